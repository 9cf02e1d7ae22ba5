"""The model viewer's loop."""

from __future__ import annotations

from argparse import Namespace
from functools import cache

import numpy as np

from softgl import gl
from softgl.kit import transforms
from softgl.kit.models.drawing import Drawable, compile_variant
from softgl.kit.models.loading import load_model
from softgl.kit.models.parts import PITCH, YAW, Part, framing
from softgl.kit.shapes import teapot
from softgl.window.show import Show

_FOV = 30


def view(args: Namespace) -> None:
    parts = load_model(args.model) if args.model else [_glazed_teapot()]
    if args.up == "z" or (not args.up and args.model and args.model.suffix.lower() == ".stl"):
        parts = [_stood_up(part) for part in parts]
    centre, distance = framing(
        parts, transforms.perspective(_FOV, args.size[0] / args.size[1], 1, 2)
    )
    in_view = transforms.multiply(transforms.scale(1 / distance), transforms.translate(*-centre))
    show = Show(args.model.name if args.model else "Teapot", samples=4, args=args)
    model = Drawable(parts, cache(compile_variant))
    wires = False
    gl.glClearColor(0.13, 0.15, 0.19, 1)
    gl.glPointSize(2)
    for frame in show:
        wires ^= "w" in frame.pressed
        camera = frame.orbit(1, yaw=YAW, pitch=PITCH, spin=30, fov=_FOV)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE if wires else gl.GL_FILL)
        model.draw(transforms.multiply(camera.view, in_view), camera.projection, lit=not wires)


def _stood_up(part: Part) -> Part:
    z_to_y = transforms.rotate(-90, (1, 0, 0))
    return part._replace(placements=[transforms.multiply(z_to_y, p) for p in part.placements])


def _glazed_teapot() -> Part:
    mesh = teapot()
    rows, columns = np.abs(np.mgrid[:256, :256] - 127.5)
    glaze = np.full((256, 256, 4), (244, 241, 233, 255), np.uint8)
    glaze[(rows > 116) | (np.abs(rows - 100) < 3)] = 30, 72, 160, 255
    glaze[np.abs(rows + 3 * np.abs(columns % 64 - 32) - 50) < 16] = 48, 104, 190, 255
    return Part(mesh.vertices, mesh.faces, mesh.normals, None, mesh.texcoords, glaze, (1, 1, 1, 1))
