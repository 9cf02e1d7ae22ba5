"""Time each scene on one thread and on several, and print the share of it that stays serial.

"Python" is the part of a one-thread frame that is spent outside the passes, where no other thread
can help. "Serial" is what Amdahl's law makes of the measured speed-up, so it also counts set-up
inside a pass, imbalance, and cores that share their units or their memory.
"""

from __future__ import annotations

import argparse
import importlib
import time
from unittest.mock import patch

import softgl
from benchmarks.run import Frame, median_time, playing
from softgl.device import threads


def python_share(frame: Frame) -> float:
    run_job, in_passes = threads.run_job, []

    def timed_pass(*arguments: object) -> None:
        start = time.perf_counter()
        run_job(*arguments)
        in_passes.append(1000 * (time.perf_counter() - start))

    with patch.object(threads, "run_job", timed_pass):
        total = sum(frame(n) for n in range(8))
    return 1 - sum(in_passes) / total


def time_with(count: int, frame: Frame, seconds: float) -> float:
    softgl.set_threads(count)
    return median_time(frame, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="scene names (default: all)")
    parser.add_argument("--module", default="benchmarks.scenes", help="a module that has SCENES")
    parser.add_argument("--threads", type=int, default=2, choices=range(2, 33), metavar="N")
    parser.add_argument("--seconds", type=float, default=0.4, help="timed per scene and count")
    parser.add_argument("--rounds", type=int, default=3, help="the best median of these counts")
    args = parser.parse_args()
    known, count = importlib.import_module(args.module).SCENES, args.threads
    print(f"| Scene | One thread, ms | {count} threads, ms | Speed-up | Python | Serial |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in args.scenes or known:
        with playing(known[name]) as (_, frame):
            rounds = [
                [time_with(each, frame, args.seconds) for each in (count, 1)]
                for _ in range(args.rounds)
            ]
            (several, one), python = map(min, zip(*rounds, strict=True)), python_share(frame)
        serial = min(max((count * several / one - 1) / (count - 1), 0), 1)
        print(
            f"| `{name}` | {one:.2f} | {several:.2f} | {one / several:.2f} "
            f"| {python:.1%} | {serial:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
