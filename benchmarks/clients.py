"""Time programs for pyrender, moderngl and PyOpenGL under `softgl run`, beside llvmpipe.

A frame row is the program's own median frame, read-back included. A script row is the whole
process drawing one frame, with warm caches on both sides. The best of the rounds counts, and the
better of the two Mesas where MESA_PREFIX is set.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import backends
from benchmarks.run import MOST_PIXELS_OFF, PEERS, pixels_off

PROGRAMS = Path(__file__).with_name("programs")
TARGETS = {
    "pyrender-frame": 2,
    "moderngl-frame": 2,
    "pyopengl-frame": 1,
    "pyrender-script": 1,
    "moderngl-script": 1,
    "pyopengl-script": 1,
}


def milliseconds(row: str, contender: str, picture: Path) -> float:
    library, kind = row.split("-")
    launcher = ["-m", "softgl", "run"] if contender == "softgl" else []
    command = [sys.executable, *launcher, PROGRAMS / f"with_{library}.py", picture]
    env = backends.peer_environment() if contender == "llvmpipe-prefix" else dict(os.environ)
    env.update(LIBGL_ALWAYS_SOFTWARE="1", EGL_LOG_LEVEL="fatal", PYTHONDONTWRITEBYTECODE="")
    start = time.perf_counter()
    done = subprocess.run(
        command + ["--once"] * (kind == "script"), env=env, check=True, stdout=subprocess.PIPE
    )
    return 1000 * (time.perf_counter() - start) if kind == "script" else float(done.stdout)


def compare(row: str, rounds: int, out: Path) -> bool:
    pictures = {who: out / f"{row}.{who}.png" for who in ("softgl", *PEERS)}
    runs = [
        [milliseconds(row, *each) for each in pictures.items()]
        for _ in range(rounds * (3 if row.endswith("script") else 1))
    ]
    ours, *peers = map(min, zip(*runs, strict=True))
    ratio, off = min(peers) / ours, pixels_off(pictures["softgl"], pictures[PEERS[-1]])
    verdict = "WRONG PICTURE" if off > MOST_PIXELS_OFF else "SLOW" * (ratio < TARGETS[row])
    figures = f"{ours:10.1f}{min(peers):10.1f}{ratio:8.2f}x{TARGETS[row]:7}x{off:9.2%}"
    print(f"{row:16}{figures}  {verdict}", flush=True)
    return not verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    if unknown := set(args.rows) - TARGETS.keys():
        parser.error(f"there is no row {unknown.pop()!r}; choose from {', '.join(TARGETS)}")
    out = Path(tempfile.mkdtemp(prefix="softgl-bench-"))
    print(f"{'':16}{'ours ms':>10}{'peer ms':>10}{'ratio':>9}{'target':>8}{'px off':>9}")
    results = [compare(row, args.rounds, out) for row in args.rows or TARGETS]
    print(f"pictures: {out}")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
