"""The command line and the report of a conformance run."""

from __future__ import annotations

import argparse
import os
import sys
import textwrap
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import partial

from benchmarks import backends
from conformance import compile_cases, shader_script, workers

FAILURES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `select` and `measure` take."""
    add = parser.add_argument
    add("patterns", nargs="*", metavar="PATTERN", help="part of a case name, or a glob")
    add("--backend", choices=backends.BACKENDS, default="softgl")
    add("--sample", type=int, metavar="N", help="only N of the cases, the same ones every time")
    add("--jobs", type=int, default=1, metavar="N", help="worker processes (default: 1)")
    add("--timeout", type=float, default=60, metavar="S", help="seconds a case (default: 60)")
    add("--min-pass", type=float, default=0.98, metavar="RATE", help="default: 0.98")
    add(
        "--list-failures",
        action="store_true",
        help=f"print every failure, not only the first {FAILURES_SHOWN}",
    )


def select(cases: Mapping[str, str], patterns: list[str], sample: int | None) -> dict[str, str]:
    """The cases that match any pattern (all, if there is none), or a fixed `sample` of them."""
    names = [
        name
        for name in cases
        if not patterns or any(p in name or fnmatchcase(name, p) for p in patterns)
    ]
    names.sort(key=lambda name: zlib.crc32(name.encode()))
    return {name: cases[name] for name in sorted(names[:sample])}


def check(backend: str, name: str, text: str) -> None:
    """Run one case in a context of its own; raises if it fails."""
    if name.lower().endswith(".shader_test"):
        shader_script.check(backend, text)
    elif name.lower().endswith(".txt"):
        compile_cases.check_assembly(backend, name, text)
    else:
        compile_cases.check_glsl(backend, name, text)


def measure(cases: Mapping[str, str], options: argparse.Namespace) -> int:
    """Check each case and report; returns the exit status."""
    if not cases:
        print("no case matches", file=sys.stderr)
        return 2
    if options.backend == "llvmpipe":
        # The workers inherit these. PyOpenGL 4's default way of noticing GL errors, a debug
        # callback, misses some in a process that opens many contexts.
        os.environ.update(backends.peer_environment(), PYOPENGL_ERROR_DEBUG_OUTPUT="0")

    passed: list[str] = []
    failed = 0
    task = partial(check, options.backend)
    for name, reason in workers.run(task, cases, options.jobs, options.timeout):
        if reason is None:
            passed.append(name)
            continue
        failed += 1
        if options.list_failures or failed <= FAILURES_SHOWN:
            print(f"FAIL {name}\n{textwrap.indent(reason.strip(), '    ')}", flush=True)
    if failed > FAILURES_SHOWN and not options.list_failures:
        print(f"... and {failed - FAILURES_SHOWN} more; --list-failures prints them all")

    _print_table(_count_groups(passed), _count_groups(cases))
    rate = len(passed) / len(cases)
    print(f"conformance: {len(passed)} of {len(cases)} ({100 * rate:.2f}%)")
    return 0 if rate >= options.min_pass else 1


def _count_groups(names: Iterable[str]) -> Counter[str]:
    """A case's group is the first two folders of its name."""
    return Counter("/".join(name.split("/")[:-1][:2]) or "." for name in names)


def _print_table(passed: Counter[str], total: Counter[str]) -> None:
    width = max(map(len, ["group", *total]))
    print(f"{'group':<{width}}  passed   cases")
    for group in sorted(total):
        print(f"{group:<{width}}  {passed[group]:>6}  {total[group]:>6}")
