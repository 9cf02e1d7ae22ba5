"""Reflections from a cube map. Drag to turn, scroll to zoom; space changes the metal."""

from pathlib import Path

import softgl
from softgl import shapes
from softgl.gl import *
from softgl.transforms import look_at, perspective, rotate

SHADERS = Path(__file__).parents[1] / "shaders"
METALS = [(1.15, 1.15, 1.2), (1.4, 1.1, 0.5), (1.35, 0.85, 0.65)]
FACES = [  # where each face of a cube map looks, and its up
    ((1, 0, 0), (0, -1, 0)),
    ((-1, 0, 0), (0, -1, 0)),
    ((0, 1, 0), (0, 0, 1)),
    ((0, -1, 0), (0, 0, -1)),
    ((0, 0, 1), (0, -1, 0)),
    ((0, 0, -1), (0, -1, 0)),
]

show = softgl.Show("Reflections", samples=4)
screen = softgl.fullscreen()
sunset = softgl.Program.compile(SHADERS / "rays.vert", SHADERS / "sunset.frag")
skybox = softgl.Program.compile(SHADERS / "rays.vert", SHADERS / "skybox.frag")
mirror = softgl.Program.compile(SHADERS / "mesh.vert", SHADERS / "mirror.frag")
mesh = shapes.teapot(1, 14)
teapot = softgl.VertexArray(mesh.vertices, mesh.normals, faces=mesh.faces)

cube_map = glGenTextures(1)
glBindTexture(GL_TEXTURE_CUBE_MAP, cube_map)
glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR)
glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS)
with softgl.Target(GL_RGBA8).drawing(768, 768):
    for n, (ahead, up) in enumerate(FACES):
        sunset.use(view=look_at((0, 0, 0), ahead, up), projection=perspective(90, 1, 1, 2))
        screen.draw()
        glCopyTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + n, 0, GL_RGBA8, 0, 0, 768, 768, 0)

glEnable(GL_DEPTH_TEST)
metal = 0
for frame in show:
    metal += "space" in frame.pressed
    camera = frame.orbit(distance=3.6, yaw=20, pitch=6, spin=-8, fov=45)
    glClear(GL_DEPTH_BUFFER_BIT)
    mirror.use(camera=camera.matrix, eye=camera.eye, surroundings=cube_map)
    mirror.use(model=rotate(15 * frame.time + 10, (0, 1, 0)), tint=METALS[metal % len(METALS)])
    teapot.draw()
    skybox.use(view=camera.view, projection=camera.projection, surroundings=cube_map)
    screen.draw()
