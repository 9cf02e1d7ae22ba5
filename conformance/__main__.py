"""Run piglit's shader, compiler and assembly cases on softgl or on llvmpipe."""

from __future__ import annotations

import argparse
import sys
import zipfile
from pathlib import Path

from conformance import corpus, harness


def main() -> int:
    parser = argparse.ArgumentParser("python -m conformance", description=__doc__)
    parser.add_argument("cases", type=Path, metavar="CASES", help="a zip archive or a folder")
    harness.add_arguments(parser)
    parser.add_argument("--show", metavar="NAME", help="print one case and exit")
    options = parser.parse_intermixed_args()

    try:
        cases = corpus.load(options.cases)
    except (OSError, zipfile.BadZipFile) as error:
        parser.error(f"cannot read cases from {options.cases}: {error}")
    if options.show:
        if options.show not in cases:
            parser.error(f"no case is named {options.show}")
        print(cases[options.show], end="")
        return 0
    return harness.measure(harness.select(cases, options.patterns, options.sample), options)


if __name__ == "__main__":
    sys.exit(main())
