"""The model viewer's loop."""

from __future__ import annotations

from argparse import Namespace
from functools import cache

import numpy as np

from softgl import gl
from softgl.kit import transforms
from softgl.kit.models.drawing import Drawable, compile_variant
from softgl.kit.models.loading import load_model
from softgl.kit.models.parts import Part, bounding_sphere, framing_distance
from softgl.kit.shapes import teapot
from softgl.window.show import Show

_FOV = 30


def view(args: Namespace) -> None:
    parts = load_model(args.model) if args.model else [_glazed_teapot()]
    centre, radius = bounding_sphere(parts)
    up = args.up or ("z" if args.model and args.model.suffix.lower() == ".stl" else "y")
    upright = transforms.multiply(
        transforms.rotate(-90 if up == "z" else 0, (1, 0, 0)),
        transforms.scale(1 / radius),
        transforms.translate(*-centre),
    )
    show = Show(args.model.name if args.model else "Teapot", samples=4, args=args)
    model = Drawable(parts, cache(compile_variant))
    wires = False
    gl.glClearColor(0.13, 0.15, 0.19, 1)
    gl.glPointSize(2)
    for frame in show:
        wires ^= "w" in frame.pressed
        distance = framing_distance(transforms.perspective(_FOV, frame.aspect, 1, 2))
        camera = frame.orbit(distance, spin=30, fov=_FOV)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE if wires else gl.GL_FILL)
        model.draw(transforms.multiply(camera.view, upright), camera.projection, lit=not wires)


def _glazed_teapot() -> Part:
    mesh = teapot()
    rows, columns = np.abs(np.mgrid[:256, :256] - 127.5)
    glaze = np.full((256, 256, 4), (244, 241, 233, 255), np.uint8)
    glaze[(rows > 116) | (np.abs(rows - 100) < 3)] = 30, 72, 160, 255
    glaze[np.abs(rows + 3 * np.abs(columns % 64 - 32) - 50) < 16] = 48, 104, 190, 255
    return Part(mesh.vertices, mesh.faces, mesh.normals, None, mesh.texcoords, glaze, (1, 1, 1, 1))
