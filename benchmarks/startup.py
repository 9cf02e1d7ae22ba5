"""Time a first picture and 100 small tests, from an empty cache and a full one, beside llvmpipe.

Each figure is a new process, from its start to its end. Python's own bytecode is compiled already,
as it is after `pip install`.
"""

from __future__ import annotations

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import backends

ROOT = Path(__file__).parents[1]


def seconds(backend: str, tests: int, cache: str) -> float:
    env = backends.peer_environment() if backend == "llvmpipe" else dict(os.environ)
    env.update(SOFTGL_CACHE_DIR=cache, MESA_SHADER_CACHE_DIR=cache)
    command = [sys.executable, "-m", "benchmarks.small_tests", backend, str(tests)]
    start = time.perf_counter()
    subprocess.run(command, env=env, cwd=ROOT, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=100)
    tests = parser.parse_args().tests
    for package in "softgl", "benchmarks":
        compileall.compile_dir(ROOT / package, quiet=1)
    print("| Seconds | softgl | llvmpipe |\n|---|--:|--:|")
    for name, count, repeats in ("First picture", 1, 7), (f"{tests} small tests", tests, 1):
        cold, warm = [], []
        for backend in backends.BACKENDS:
            with tempfile.TemporaryDirectory() as cache:
                cold.append(seconds(backend, count, cache))
                warm.append(min(seconds(backend, count, cache) for _ in range(repeats)))
        for state, (ours, peer) in ("empty", cold), ("full", warm):
            print(f"| {name}, cache {state} | {ours:.2f} | {peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
