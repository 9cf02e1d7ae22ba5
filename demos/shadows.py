"""Shadow mapping. Drag to turn, scroll to zoom; the left and right arrows move the sun."""

from pathlib import Path

import softgl
from softgl import shapes
from softgl.gl import *
from softgl.transforms import apply, look_at, multiply, ortho, rotate, translate

SHADERS = Path(__file__).parents[1] / "shaders"
X, Y = (1, 0, 0), (0, 1, 0)


def upload(mesh):
    return softgl.VertexArray(mesh.vertices, mesh.normals, faces=mesh.faces)


show = softgl.Show("Shadows", samples=4)
caster = softgl.Program.compile(SHADERS / "mesh.vert", SHADERS / "depth.frag")
receiver = softgl.Program.compile(SHADERS / "mesh.vert", SHADERS / "shadows.frag")
shadow_map = softgl.Target(depth=True)
glBindTexture(GL_TEXTURE_2D, shadow_map.texture)
glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE)

floor, pillar = upload(shapes.cylinder(5, 0.3, 96)), upload(shapes.cylinder(0.22, 1.5, 20))
teapot, ring = upload(shapes.teapot(1.15, 8)), upload(shapes.torus(0.11, 0.42, 12, 32))
gem = upload(shapes.icosahedron(0.45))
PLACES = [multiply(rotate(45 * n, Y), translate(0, 2.2, 3.7)) for n in range(8)]
STILL = [(teapot, translate(0, 0.86, 0), (0.75, 0.13, 0.07))] + [
    (pillar, multiply(place, translate(0, -2.2, 0), rotate(-90, X)), (0.7, 0.67, 0.6))
    for place in PLACES
]
glEnable(GL_DEPTH_TEST)
glClearColor(0.10, 0.12, 0.17, 1)

sun_angle = 115
for frame in show:
    sun_angle += frame.dt * (8 + 90 * (("right" in frame.keys) - ("left" in frame.keys)))
    sun = apply(rotate(sun_angle, Y), (0, 0.6, 0.8))
    sun_camera = multiply(ortho(-5.2, 5.2, -4, 4, -6, 6), look_at((0, 0, 0), -sun))
    things = STILL.copy()
    for n, place in enumerate(PLACES):
        mesh, tint = (ring, (0.9, 0.55, 0.1)) if n % 2 else (gem, (0.05, 0.42, 0.5))
        things.append((mesh, multiply(place, rotate(50 * frame.time + 70 * n, (1, 2, 0))), tint))

    with shadow_map.drawing(1024, 1024):
        glClear(GL_DEPTH_BUFFER_BIT)
        caster.use(camera=sun_camera)
        for mesh, model, _ in things:
            caster.use(model=model)
            mesh.draw()

    camera = frame.orbit(distance=14, target=(0, -0.1, 0), yaw=22, pitch=30, fov=32)
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)
    receiver.use(camera=camera.matrix, eye=camera.eye)
    receiver.use(sun=sun, sun_camera=sun_camera, shadow_map=shadow_map.texture)
    for mesh, model, tint in [*things, (floor, rotate(90, X), (0.72, 0.68, 0.6))]:
        receiver.use(model=model, tint=tint)
        mesh.draw()
