"""Time softgl beside llvmpipe on the same scenes, and check that they draw the same picture.

A frame is every GL call plus reading the pixels back. Each renderer runs in its own process, in
alternating rounds. The peer is the system's Mesa and, where MESA_PREFIX is set, that one too:
the better time counts.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import numpy as np
from PIL import Image

from benchmarks import backends, report
from benchmarks.kit import Scene

Frame = Callable[[int], float]

CHANNEL_TOLERANCE = 12
MOST_PIXELS_OFF = 0.015
PEERS = ["llvmpipe", *(["llvmpipe-prefix"] if os.environ.get("MESA_PREFIX") else [])]


@contextmanager
def playing(scene: Scene, backend: str = "softgl") -> Iterator[tuple[ModuleType, Frame]]:
    """GL, and a function that draws and reads frame n and returns the milliseconds it took."""
    size = scene.width, scene.height
    pixels = np.empty((scene.height, scene.width, 4), np.uint8)
    with backends.open_context(backend, *size) as gl:
        draw = scene.build(gl, *size)
        order = gl.GL_BGRA if backend == "llvmpipe" else gl.GL_RGBA  # the faster for each

        def frame(n: int) -> float:
            start = time.perf_counter()
            draw(n)
            gl.glReadPixels(0, 0, *size, order, gl.GL_UNSIGNED_BYTE, pixels)
            return 1000 * (time.perf_counter() - start)

        yield gl, frame


def median_time(frame: Frame, seconds: float) -> float:
    """Of at least five frames, after three to warm up."""
    for n in range(3):
        frame(n)
    times: list[float] = []
    while len(times) < 5 or sum(times) < 1000 * seconds:
        times.append(frame(len(times) % 16))
    return statistics.median(times)


def measure(args: argparse.Namespace) -> None:
    """Child process: print one scene's median frame time in ms, and save a frame of it."""
    scene = importlib.import_module(args.module).SCENES[args.scenes[0]]
    with playing(scene, args.child) as (gl, frame):
        ms = median_time(frame, args.seconds)
        frame(7)
        pixels = backends.read_rgba(gl, scene.width, scene.height)
        Image.fromarray(pixels[::-1, :, :3]).save(args.picture, compress_level=1)
        renderer = gl.glGetString(gl.GL_RENDERER) + b" / " + gl.glGetString(gl.GL_VERSION)
    print(json.dumps({"ms": ms, "renderer": renderer.decode()}))


def run_child(args: argparse.Namespace, name: str, contender: str) -> dict:
    backend, picture = contender.split("-")[0], args.out / f"{name}.{contender}.png"
    command = [sys.executable, "-m", "benchmarks.run", name, "--child", backend]
    command += ["--picture", str(picture), "--module", args.module, "--seconds", str(args.seconds)]
    env = backends.peer_environment() if contender == "llvmpipe-prefix" else None
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{contender}: " + (done.stderr.strip() or "crashed").splitlines()[-1])
    return json.loads(done.stdout.splitlines()[-1])


def pixels_off(first: Path, second: Path) -> float:
    a, b = (np.asarray(Image.open(path), np.int16) for path in (first, second))
    return float((np.abs(a - b).max(-1) > CHANNEL_TOLERANCE).mean())


def compare(args: argparse.Namespace, name: str, renderers: set[str]) -> tuple[float, float] | None:
    """Print one scene's row; returns our time and llvmpipe's, or None for a wrong picture."""
    best = dict.fromkeys([args.subject, *PEERS], float("inf"))
    for _ in range(args.rounds):
        for contender in best:
            result = run_child(args, name, contender)
            best[contender] = min(best[contender], result["ms"])
            renderers.add(result["renderer"])
    ours, peer = best[args.subject], min(best[contender] for contender in PEERS)
    off = pixels_off(*(args.out / f"{name}.{who}.png" for who in (args.subject, PEERS[-1])))
    verdict = "" if off <= MOST_PIXELS_OFF else "  WRONG PICTURE"
    print(f"{name:16}{ours:10.2f}{peer:10.2f}{peer / ours:8.2f}x{off:9.2%}{verdict}", flush=True)
    return None if verdict else (ours, peer)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="scene names (default: all)")
    parser.add_argument("--module", default="benchmarks.scenes", help="a module that has SCENES")
    parser.add_argument("--subject", default="softgl", choices=["softgl", *PEERS])
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.5, help="timed per scene and round")
    parser.add_argument("--geomean", type=float, default=0, help="fail below this mean ratio")
    parser.add_argument("--worst", type=float, default=0, help="fail if any scene is below this")
    parser.add_argument("--out", type=Path, help="folder for the pictures")
    parser.add_argument("--report", type=Path, help="write REPORT.md, a table, and REPORT.svg")
    parser.add_argument("--child", choices=backends.BACKENDS, help=argparse.SUPPRESS)
    parser.add_argument("--picture", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.child:
        measure(args)
        return 0

    known = importlib.import_module(args.module).SCENES
    if unknown := [name for name in args.scenes if name not in known]:
        parser.error(f"there is no scene {unknown[0]!r}; choose from {', '.join(known)}")
    args.out = args.out or Path(tempfile.mkdtemp(prefix="softgl-bench-"))
    args.out.mkdir(parents=True, exist_ok=True)
    print(f"{'scene':16}{'ours ms':>10}{'peer ms':>10}{'ratio':>9}{'px off':>9}")
    ratios = dict.fromkeys(args.scenes or known, 0.0)
    rows: list[report.Row] = []
    renderers: set[str] = set()
    for name in ratios:
        try:
            if times := compare(args, name, renderers):
                rows.append(report.Row(name, known[name].width, known[name].height, *times))
                ratios[name] = rows[-1].ratio
        except RuntimeError as error:
            print(f"{name:16}FAILED {error}", flush=True)
    if args.report and rows:
        report.write(rows, args.report)
    print(*sorted(renderers), f"pictures: {args.out}", sep="\n")
    good = [ratio for ratio in ratios.values() if ratio]
    mean, worst = statistics.geometric_mean(good) if good else 0.0, min(ratios, key=ratios.get)
    print(
        f"{len(good)} of {len(ratios)} scenes right; geomean {mean:.2f}x llvmpipe; "
        f"worst {worst} {ratios[worst]:.2f}x"
    )
    return int(len(good) < len(ratios) or mean < args.geomean or ratios[worst] < args.worst)


if __name__ == "__main__":
    sys.exit(main())
