"""A data set of colour, depth and object masks: copies of a model, scattered anew in each frame.

python demos/dataset/render.py [MODEL] [-o FOLDER] [--frames N] [--workers N]
"""

import argparse
import functools
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import softgl
from softgl import shapes, transforms

SIZE, INTRINSICS, COPIES = (320, 240), (300, 300, 159.5, 119.5), 6


def load(model):
    """The model's vertices, scaled to a radius of 1, and its faces."""
    if model is None:
        mesh = shapes.teapot()
    else:
        import trimesh

        mesh = trimesh.load_mesh(model)
    vertices = mesh.vertices - mesh.vertices.mean(0)
    return vertices / np.linalg.norm(vertices, axis=1).max(), mesh.faces


def draw(seed, mesh):
    vertices, faces = mesh
    random = np.random.default_rng(seed)
    poses = [
        transforms.multiply(
            transforms.translate(*random.uniform((-2, -1.4, 4.5), (2, 1.4, 8))),
            transforms.rotate(random.uniform(0, 360), random.normal(size=3)),
        )
        for _ in range(COPIES)
    ]
    color, depth, ids = softgl.render_mesh(
        np.concatenate([transforms.apply(pose, vertices) for pose in poses]),
        np.concatenate([faces + copy * len(vertices) for copy in range(COPIES)]),
        SIZE,
        np.eye(4),
        INTRINSICS,
        colors=random.uniform(0.2, 1, (COPIES, 3)).repeat(len(vertices), 0),
        ids=np.arange(COPIES).repeat(len(faces)),
    )
    # Depth in thousandths, and masks with 0 for the background, as data sets usually have them.
    return color, np.rint(1000 * depth).astype(np.uint16), (ids + 1).astype(np.uint8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a file that trimesh reads (default: a teapot)")
    parser.add_argument("-o", "--output", type=Path, default="dataset")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    setup = functools.partial(load, options.model)
    with ProcessPoolExecutor(options.workers) as executor:
        results = softgl.render_frames(draw, options.frames, SIZE, setup, executor)
        for number, pictures in enumerate(results):
            for name, picture in zip(("color", "depth", "mask"), pictures, strict=True):
                Image.fromarray(picture).save(options.output / f"{number:05}.{name}.png")
    print(f"wrote {options.frames} frames to {options.output}")
