"""Check and time pixel histories: in every scene, each must end in the colour of the picture.

Each frame goes through a capture file first, so replaying is checked as well.
"""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import softgl
from softgl import debug, gl


def captured(scene, size: tuple[int, int], file: Path) -> tuple[debug.Frame, np.ndarray]:
    """One frame of a scene, loaded from a file, and the picture that it made."""
    with softgl.Context(*size) as ctx:
        draw = scene.build(gl, *size)
        draw(0)
        with debug.capture() as frame:
            draw(1)
        picture = ctx.pixels()
    frame.save(file)
    return debug.load(file), picture


def chosen_pixels(picture: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Half from anywhere, and half from among those that differ from a corner."""
    rng, width = np.random.default_rng(0), picture.shape[1]
    drawn = (picture != picture[0, 0]).any(2).ravel()
    numbers = [*rng.integers(drawn.size, size=count // 2)]
    numbers += [*rng.choice(np.flatnonzero(drawn | ~drawn.any()), count - count // 2)]
    return [(int(number % width), int(number // width)) for number in numbers]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="scene names (default: all)")
    parser.add_argument("--module", default="benchmarks.scenes", help="a module that has SCENES")
    parser.add_argument("--pixels", type=int, default=6, help="for each scene")
    args = parser.parse_args()
    scenes, failed = importlib.import_module(args.module).SCENES, False
    print(f"{'scene':18}{'file MB':>8}{'replay':>8}{'right':>8}{'events':>8}{'slowest s':>11}")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.scenes or scenes:
            scene, file = scenes[name], Path(folder, "frame.sgc")
            frame, picture = captured(scene, (scene.width, scene.height), file)
            window, right, events, slowest = frame.capture.window, 0, 0, 0.0
            for x, y in chosen_pixels(picture, args.pixels):
                start = time.perf_counter()
                history = frame.pixel(x, y, window)
                slowest = max(slowest, time.perf_counter() - start)
                right += history.color == tuple(picture[y, x])
                events += len(history)
            same = np.array_equal(frame.pixels(window), picture)
            failed |= not same or right < args.pixels
            row = f"{file.stat().st_size / 1e6:8.1f}{'same' if same else 'DIFFERS':>8}"
            print(f"{name:18}{row}{right:>6}/{args.pixels}{events:8}{slowest:11.2f}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
