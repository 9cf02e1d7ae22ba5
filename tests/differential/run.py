"""Draw seeded random cases on softgl and on llvmpipe, and list those that disagree.

python -m tests.differential.run --cases 3000
python -m tests.differential.run --explain 1234 --out pictures
"""

import argparse
import itertools
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from softgl.gl.errors import enum_name
from tests.differential import cases
from tests.differential.peer import Peer

REQUIRED_SHARE = 0.99


def compare(peer, seed, skipped=()):
    peer.ask(cases.draw, "llvmpipe", seed, skipped)
    return cases.draw("softgl", seed, skipped), peer.answer()


def reduce(peer, seed):
    """The features that can be left out while the case still disagrees."""
    skipped = ()
    for feature in compare(peer, seed)[0].features:
        if cases.disagreement(*compare(peer, seed, (*skipped, feature))):
            skipped += (feature,)
    return skipped


def describe(seed, ours, theirs):
    return f"{seed}: {ours.summary} [{' '.join(ours.features)}] {cases.disagreement(ours, theirs)}"


def verdicts(peer, first=0):
    """For each case, what is wrong with it, or "". Those that draw nothing at all do not count."""
    for seed in itertools.count(first):
        ours, theirs = compare(peer, seed)
        if cases.disagreement(ours, theirs):
            yield describe(seed, ours, theirs)
        elif not (ours.is_blank and theirs.is_blank):
            yield ""


def _shown(argument):
    if isinstance(argument, np.ndarray):
        return (
            f"<{argument.shape} array>"
            if argument.size > 16
            else "[" + ", ".join(f"{value:.4g}" for value in argument.ravel()) + "]"
        )
    return enum_name(argument) if type(argument) is int else " ".join(str(argument).split())


class Tracer:
    """Prints each call on its way to GL."""

    def __init__(self, gl):
        self._gl = gl

    def __getattr__(self, name):
        def call(*arguments):
            print(f"{name}({', '.join(map(_shown, arguments))})")
            return found(*arguments)

        found = getattr(self._gl, name)
        return call if callable(found) else found


def side_by_side(ours, theirs):
    """A row for each picture: softgl's, llvmpipe's, and where they differ."""
    rows = []
    for name in ours.pictures.keys() & theirs.pictures.keys():
        pair = [each.pictures[name].values.astype(np.float64) for each in (ours, theirs)]
        mask = cases.differing(ours.pictures[name], theirs.pictures[name])[..., None]
        scale = max(np.nan_to_num(pair[1]).max(), 1)
        panels = [pair[0] / scale, pair[1] / scale, mask]
        panels = [
            np.resize(p.transpose(2, 0, 1), (3, *p.shape[:2])).transpose(1, 2, 0) for p in panels
        ]
        rows.append((name, np.hstack(panels)[::-1]))
    sheet = np.vstack([row for _, row in sorted(rows, key=lambda row: row[0])])
    return Image.fromarray((np.nan_to_num(sheet).clip(0, 1) * 255).astype(np.uint8))


def explain(peer, seed, folder):
    skipped = reduce(peer, seed)
    cases.draw("softgl", seed, skipped, Tracer)
    ours, theirs = compare(peer, seed, skipped)
    print(ours.error or theirs.error, describe(seed, ours, theirs), sep="")
    for name in sorted(ours.pictures.keys() & theirs.pictures.keys()):
        pair = ours.pictures[name], theirs.pictures[name]
        for y, x in np.argwhere(cases.differing(*pair))[:3]:
            print(f"  {name} at ({x}, {y}):", *(each.values[y, x].round(4) for each in pair))
    if folder and ours.pictures and theirs.pictures:
        folder.mkdir(parents=True, exist_ok=True)
        side_by_side(ours, theirs).save(folder / f"{seed}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--explain", type=int, nargs="+", metavar="SEED", help="reduce and trace")
    parser.add_argument("--out", type=Path, help="a folder for the pictures of --explain")
    options = parser.parse_args()
    with closing(Peer()) as peer:
        for seed in options.explain or ():
            explain(peer, seed, options.out)
        if options.explain:
            return 0
        agreeing = options.cases
        for line in filter(None, itertools.islice(verdicts(peer, options.first), options.cases)):
            agreeing -= 1
            print(line, flush=True)
        share = agreeing / options.cases
        print(f"{agreeing} of {options.cases} cases ({share:.2%}) agree with {peer.name}")
    return int(share < REQUIRED_SHARE)


if __name__ == "__main__":
    sys.exit(main())
