"""Frames a second for 1,000 thumbnails by render_frames: python -m benchmarks.thumbnails"""

import time
from concurrent.futures import ProcessPoolExecutor

import softgl
from benchmarks.scenes import SCENES
from softgl import gl

FRAMES, SIZE = 1000, (128, 128)


def setup():
    return SCENES["thumbnail"].build(gl, *SIZE)


def draw(frame, scene):
    scene(frame)


def rate(executor):
    list(softgl.render_frames(draw, 100, SIZE, setup, executor))  # starts the workers
    start = time.perf_counter()
    count = sum(1 for _ in softgl.render_frames(draw, FRAMES, SIZE, setup, executor))
    return count / (time.perf_counter() - start)


if __name__ == "__main__":
    for workers in 1, 2:
        with ProcessPoolExecutor(workers) as executor:
            print(f"{workers} worker processes: {rate(executor):.0f} frames a second")
    print(f"no executor: {rate(None):.0f} frames a second")
