"""Bloom through framebuffer objects. Drag to turn, scroll to zoom; hold space to see it without."""

from pathlib import Path

import softgl
from softgl import shapes
from softgl.gl import *
from softgl.transforms import multiply, rotate

SHADERS = Path(__file__).parents[1] / "shaders"
TINTS = [(1, 0.5, 0.1), (1, 0.15, 0.45), (0.65, 0.2, 1), (0.15, 0.45, 1), (0.1, 0.9, 0.85)]

show = softgl.Show("Bloom")
screen = softgl.fullscreen()
neon = softgl.Program.compile(SHADERS / "mesh.vert", SHADERS / "neon.frag")
blur, add, combine = (
    softgl.Program.compile(SHADERS / "screen.vert", SHADERS / f"{name}.frag")
    for name in ("blur", "glow", "bloom")
)
meshes = [
    shapes.icosahedron(0.5),
    *(shapes.torus(0.055, 0.55 + 0.36 * n, 8, 96) for n in range(1, 5)),
]
arrays = [softgl.VertexArray(mesh.vertices, mesh.normals, faces=mesh.faces) for mesh in meshes]
scene, glow = softgl.Target(GL_RGBA8, depth=True), softgl.Target(GL_RGBA8)
levels = {shrink: (softgl.Target(GL_RGBA8), softgl.Target(GL_RGBA8)) for shrink in (4, 10, 28)}

for frame in show:
    camera = frame.orbit(distance=6, pitch=15, spin=12)
    with scene.drawing(frame.width, frame.height):
        glEnable(GL_DEPTH_TEST)
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)
        neon.use(camera=camera.matrix, eye=camera.eye, time=frame.time)
        model = rotate(0, (0, 1, 0))
        for n in reversed(range(5)):  # each ring swings inside the one around it
            model = multiply(model, rotate(55 + (14 + 5 * n) * frame.time, (1 - n % 2, n % 2, 0.3)))
            neon.use(model=model, tint=TINTS[n])
            arrays[n].draw()
        glDisable(GL_DEPTH_TEST)

    source = scene.texture
    for shrink, (across, upward) in levels.items():
        width, height = frame.width // shrink + 1, frame.height // shrink + 1
        for target, reach in (across, (1 / width, 0)), (upward, (0, 1 / height)):
            with target.drawing(width, height):
                blur.use(source=source, reach=reach)
                screen.draw()
            source = target.texture

    tight, middle, wide = (upward.texture for _, upward in levels.values())
    with glow.drawing(frame.width // 4 + 1, frame.height // 4 + 1):
        add.use(tight=tight, middle=middle, wide=wide, strength="space" not in frame.keys)
        screen.draw()
    combine.use(scene=scene.texture, glow=glow.texture)
    screen.draw()
