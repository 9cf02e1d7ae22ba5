"""Times Brook and CUDA kernels against numpy and numba: python -m benchmarks.compute [NAME...]"""

import argparse
import time

import numpy as np

from benchmarks.workloads import WORKLOADS

SIZES = 1_000, 4_000_000
_SECONDS = 0.4  # spent on each figure
_REST = 0.2  # for the threads of the library that ran before, which spin for a while


def best_time(function):
    """The shortest of several calls. The first, which may compile, counts only if it is slow."""
    time.sleep(_REST)
    times, spent = [], 0.0
    while len(times) < 2 or spent - times[0] < _SECONDS:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times)


def agreeing(result, expected):
    """The share of values that agree: on a fractal's or a shadow's edge, rounding decides."""
    return np.isclose(result, expected, rtol=1e-3, atol=2e-3).mean()


def measure(name, size):
    work = WORKLOADS[name](size)
    numpy_time = best_time(work.numpy)
    expected = work.result.copy()

    def checked_time(function):
        work.result[...] = 0
        seconds = best_time(function)
        if agreeing(work.result, expected) < 0.99:
            raise SystemExit(f"{name}: a result differs from numpy's")
        return seconds

    numba_time = work.numba and checked_time(work.numba)
    for model, function in work.ours.items():
        seconds = checked_time(function)
        others = (f"{other / seconds:.2f}x" if other else "" for other in (numpy_time, numba_time))
        shown = f"{seconds * 1e3:.2f} ms" if seconds > 1e-3 else f"{seconds * 1e6:.1f} µs"
        print(f"| {name} | {model} | {size:,} | {shown} | {' | '.join(others)} |", flush=True)


def against_the_simulator():
    from benchmarks.simulator import pairs

    print("\n| Kernel of 1,024 threads | Time | Against numba's CUDA simulator |\n|---|--:|--:|")
    for name, result, ours, simulated in pairs():
        simulated_time, expected = best_time(simulated), result.copy()
        result[...] = 0
        seconds = best_time(ours)
        if agreeing(result, expected) < 1:
            raise SystemExit(f"{name}: a result differs from the simulator's")
        print(f"| {name} | {seconds * 1e6:.1f} µs | {simulated_time / seconds:,.0f}x |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(WORKLOADS)}")
    chosen = parser.parse_args().names
    names = chosen or WORKLOADS
    if unknown := [name for name in names if name not in WORKLOADS]:
        parser.error(f"there is no workload {unknown[0]!r}")
    print(
        "| Work | In | Elements | Time | Against numpy | Against numba |\n|---|---|--:|--:|--:|--:|"
    )
    for name in names:
        for size in SIZES:
            measure(name, size)
    if not chosen:
        against_the_simulator()


if __name__ == "__main__":
    main()
