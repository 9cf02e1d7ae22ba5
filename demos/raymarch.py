"""A ray-marched scene, all in one fragment shader. Drag to turn, scroll to zoom."""

from pathlib import Path

import softgl

SHADERS = Path(__file__).parents[1] / "shaders"

show = softgl.Show("Raymarch")
screen = softgl.fullscreen()
scene = softgl.Program.compile(SHADERS / "rays.vert", SHADERS / "raymarch.frag")

for frame in show:
    camera = frame.orbit(distance=6, target=(0, -0.25, 0), yaw=10, pitch=14, spin=10)
    scene.use(view=camera.view, projection=camera.projection, eye=camera.eye, time=frame.time)
    screen.draw()
