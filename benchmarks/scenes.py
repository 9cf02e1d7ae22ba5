"""The benchmark scenes. Each stresses a different stage, and every frame differs from the last."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit
from benchmarks.kit import Draw, Scene
from softgl.transforms import look_at, perspective


def camera(gl: ModuleType, uniform, aspect: float, radius: float, height: float) -> Draw:
    """Returns a function that clears and points the current program's camera for frame n."""
    projection = perspective(45, aspect, 0.5, 200)
    matrix_at, eye_at = uniform("view_projection"), uniform("eye")
    gl.glEnable(gl.GL_DEPTH_TEST)
    gl.glEnable(gl.GL_CULL_FACE)

    def aim(frame: int) -> None:
        eye = kit.orbit(frame, radius, height)
        kit.clear(gl)
        gl.glUniformMatrix4fv(matrix_at, 1, True, projection @ look_at(eye))
        gl.glUniform3f(eye_at, *eye)

    return aim


def then(aim: Draw, draw) -> Draw:
    def frame(n: int) -> None:
        aim(n)
        draw()

    return frame


def lit_knot(rings: int, sides: int, gl: ModuleType, width: int, height: int) -> Draw:
    uniform = kit.program(gl, glsl.MESH, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.8, 0.45, 0.25)
    return then(camera(gl, uniform, width / height, 5, 6), kit.mesh(gl, *kit.knot(rings, sides)))


def multisampled(scene: Callable[..., Draw], gl: ModuleType, width: int, height: int) -> Draw:
    """A scene at four samples a pixel, resolved by a blit."""
    draw = scene(gl, width, height)
    layouts = {
        gl.GL_COLOR_ATTACHMENT0: gl.GL_RGBA8,
        gl.GL_DEPTH_ATTACHMENT: gl.GL_DEPTH_COMPONENT24,
    }
    target = kit.renderbuffers(gl, width, height, layouts, samples=4)
    whole = 0, 0, width, height

    def frame(n: int) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
        draw(n)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    return frame


def pbr(gl: ModuleType, width: int, height: int) -> Draw:
    uniform = kit.program(gl, glsl.MESH, glsl.PBR)
    for unit, name in enumerate(("albedo", "material")):
        kit.texture(gl, kit.pattern(1024, unit), unit)
        gl.glUniform1i(uniform(name), unit)
    lights = np.array([[6, 6, 6], [-6, 5, 4], [0, 8, -6], [5, -4, 5]], np.float32)
    gl.glUniform3fv(uniform("lights"), 4, lights)
    return then(camera(gl, uniform, width / height, 4, 5), kit.mesh(gl, *kit.knot(400, 40)))


def city(gl: ModuleType, width: int, height: int) -> Draw:
    """Unsorted trilinear-textured boxes around the eye: overdraw and near-plane clipping."""
    rng = np.random.default_rng(1)
    x, z = np.mgrid[-20:21, -20:21].reshape(2, -1) * 3.0
    tall = rng.uniform(0.5, 3.5, len(x))
    order = rng.permutation(len(x))
    centres = np.vstack([np.stack([x, tall, z], -1)[order], [0, -1, 0]])
    extents = np.vstack([np.stack([x * 0 + 0.9, tall, x * 0 + 0.9], -1)[order], [70, 1, 70]])
    vertices, indices = kit.boxes(centres, extents)
    vertices[-24:, 6:] *= 30
    uniform = kit.program(gl, glsl.MESH, glsl.TEXTURED)
    kit.texture(gl, kit.pattern(512, 2))
    return then(camera(gl, uniform, width / height, 40, 9), kit.mesh(gl, vertices, indices))


def raymarch(gl: ModuleType, width: int, height: int) -> Draw:
    time_at = kit.program(gl, glsl.FULLSCREEN, glsl.RAYMARCH)("time")

    def frame(n: int) -> None:
        gl.glUniform1f(time_at, 0.05 * n)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def blur(gl: ModuleType, width: int, height: int) -> Draw:
    """Two nine-tap passes through a framebuffer object."""
    step_at = kit.program(gl, glsl.FULLSCREEN, glsl.BLUR)("step_size")
    picture = kit.texture(gl, kit.photo(width, height, 3), mipmaps=False)
    halfway = kit.texture(gl, np.zeros((height, width, 4), np.uint8), mipmaps=False)
    target = kit.framebuffer(gl, gl.GL_COLOR_ATTACHMENT0, halfway)

    def frame(n: int) -> None:
        reach = 1.5 + 0.01 * n
        passes = (target, picture, (reach / width, 0)), (0, halfway, (0, reach / height))
        for destination, source, step in passes:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, destination)
            gl.glBindTexture(gl.GL_TEXTURE_2D, source)
            gl.glUniform2f(step_at, *step)
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def particles(gl: ModuleType, width: int, height: int) -> Draw:
    """4,000 alpha-blended textured billboards."""
    rng = np.random.default_rng(4)
    aim = camera(gl, kit.program(gl, glsl.BILLBOARD, glsl.SPRITE), width / height, 9, 2)
    gl.glDisable(gl.GL_DEPTH_TEST)
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
    sprite = np.full((64, 64, 4), 255, np.uint8)
    sprite[..., 3] = 255 * np.clip(1 - np.hypot(*(np.mgrid[:64, :64] - 31.5)) / 32, 0, 1)
    kit.texture(gl, sprite, mipmaps=False)
    rows = np.hstack([rng.uniform(-3, 3, (4000, 3)), rng.uniform(0.2, 1, (4000, 3))])
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, rows.astype(np.float32), (3, 3), divisor=1)
    return then(aim, lambda: gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows)))


def shadows(gl: ModuleType, width: int, height: int) -> Draw:
    """A 1024 x 1024 depth pass, then nine filtered shadow look-ups a pixel."""
    light = perspective(60, 1, 4, 40) @ look_at((4, 12, 5))
    caster = kit.program(gl, glsl.MESH, glsl.DEPTH_ONLY)
    gl.glUniformMatrix4fv(caster("view_projection"), 1, True, light)
    receiver = kit.program(gl, glsl.MESH, glsl.SHADOWED)
    gl.glUniformMatrix4fv(receiver("light_projection"), 1, True, light)
    aim = camera(gl, receiver, width / height, 8, 7)
    floor = kit.boxes(np.array([[0, -2.2, 0]]), np.array([[5, 0.2, 5]]))
    meshes = kit.mesh(gl, *kit.knot(500, 50)), kit.mesh(gl, *floor)
    depth = gl.glGenTextures(1)
    gl.glBindTexture(gl.GL_TEXTURE_2D, depth)
    layout = gl.GL_DEPTH_COMPONENT24, 1024, 1024, 0, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *layout, None)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)
    target = kit.framebuffer(gl, gl.GL_DEPTH_ATTACHMENT, depth)
    gl.glDrawBuffer(gl.GL_NONE)
    gl.glReadBuffer(gl.GL_NONE)
    passes = (target, 1024, caster.handle), (width, height, receiver.handle)
    return shadowed(gl, *passes, aim, meshes)


def shadowed(
    gl: ModuleType,
    casting: tuple[int, int, int],
    receiving: tuple[int, int, int],
    aim: Draw,
    meshes: Sequence[Callable[[], None]],
) -> Draw:
    """The meshes go to a square shadow map with one program, and to the window with another."""
    (target, side, caster), (width, height, receiver) = casting, receiving

    def frame(n: int) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
        gl.glViewport(0, 0, side, side)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        gl.glUseProgram(caster)
        for draw in meshes:
            draw()
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        gl.glViewport(0, 0, width, height)
        gl.glUseProgram(receiver)
        aim(n)
        for draw in meshes:
            draw()

    return frame


def instances(gl: ModuleType, width: int, height: int) -> Draw:
    """20,000 cubes in one instanced draw."""
    uniform = kit.program(gl, glsl.INSTANCED, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.3, 0.6, 0.8)
    vertices, indices = kit.boxes(np.zeros((1, 3)), np.full((1, 3), 0.07))
    kit.mesh(gl, vertices, indices)
    offsets = np.random.default_rng(5).uniform(-4, 4, (20_000, 3)).astype(np.float32)
    kit.attributes(gl, offsets, (3,), first=3, divisor=1)
    shape = gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, None, len(offsets)
    aim = camera(gl, uniform, width / height, 12, 5)
    return then(aim, lambda: gl.glDrawElementsInstanced(*shape))


def draw_calls(gl: ModuleType, width: int, height: int, count: int = 2000) -> Draw:
    """Cubes, each with its own uniforms and draw call."""
    uniform = kit.program(gl, glsl.MESH, glsl.BLINN)
    offset_at, tint_at = uniform("offset"), uniform("tint")
    cube = kit.mesh(gl, *kit.boxes(np.zeros((1, 3)), np.full((1, 3), 0.12)))
    rng = np.random.default_rng(6)
    rows = np.hstack([rng.uniform(-4, 4, (count, 3)), rng.uniform(0.2, 0.9, (count, 3))]).tolist()

    def draw() -> None:
        for x, y, z, r, g, b in rows:
            gl.glUniform3f(offset_at, x, y, z)
            gl.glUniform3f(tint_at, r, g, b)
            cube()

    return then(camera(gl, uniform, width / height, 12, 5), draw)


def point_cloud(gl: ModuleType, width: int, height: int) -> Draw:
    """A million two-pixel points."""
    aim = camera(gl, kit.program(gl, glsl.MESH, glsl.NORMAL_COLOR), width / height, 5, 6)
    vertices, _ = kit.knot(3999, 249)
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, vertices, (3, 3, 2))
    gl.glPointSize(2)
    return then(aim, lambda: gl.glDrawArrays(gl.GL_POINTS, 0, len(vertices)))


def wireframe(gl: ModuleType, width: int, height: int) -> Draw:
    aim = camera(gl, kit.program(gl, glsl.MESH, glsl.NORMAL_COLOR), width / height, 5, 6)
    gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE)
    return then(aim, kit.mesh(gl, *kit.knot(500, 40)))


def fixed_function(compiled: bool, gl: ModuleType, width: int, height: int) -> Draw:
    """A lit mesh of 20,000 glVertex calls, sent each frame or replayed from a display list."""
    rings, sides = 400, 24
    strips = kit.knot(rings, sides)[0].reshape(rings + 1, sides + 1, 8)[..., :6]
    strips = np.stack([strips[1:], strips[:-1]], 2).reshape(rings, -1, 6).tolist()
    for switch in (gl.GL_DEPTH_TEST, gl.GL_LIGHTING, gl.GL_LIGHT0, gl.GL_COLOR_MATERIAL):
        gl.glEnable(switch)
    gl.glLightfv(gl.GL_LIGHT0, gl.GL_POSITION, (0.3, 0.6, 1, 0))
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glFrustum(-width / height * 0.4, width / height * 0.4, -0.4, 0.4, 1, 50)
    gl.glMatrixMode(gl.GL_MODELVIEW)

    def send() -> None:
        for ring, strip in enumerate(strips):
            gl.glColor3f(ring / rings, 0.5, 1 - ring / rings)
            gl.glBegin(gl.GL_TRIANGLE_STRIP)
            for x, y, z, nx, ny, nz in strip:
                gl.glNormal3f(nx, ny, nz)
                gl.glVertex3f(x, y, z)
            gl.glEnd()

    if compiled:
        name = gl.glGenLists(1)
        gl.glNewList(name, gl.GL_COMPILE)
        send()
        gl.glEndList()

    def frame(n: int) -> None:
        kit.clear(gl)
        gl.glLoadIdentity()
        gl.glTranslatef(0, 0, -9)
        gl.glRotatef(50, 1, 0, 0)
        gl.glRotatef(n, 0, 1, 0)
        if compiled:
            gl.glCallList(name)
        else:
            send()

    return frame


SCENES = {
    "mesh_1m": Scene(partial(lit_knot, 2500, 200)),
    "mesh_50k": Scene(partial(lit_knot, 500, 50)),
    "pbr": Scene(pbr),
    "city": Scene(city),
    "raymarch": Scene(raymarch),
    "blur": Scene(blur),
    "particles": Scene(particles),
    "shadows": Scene(shadows),
    "instances": Scene(instances),
    "draw_calls": Scene(draw_calls),
    "point_cloud": Scene(point_cloud),
    "wireframe": Scene(wireframe),
    "immediate": Scene(partial(fixed_function, False)),
    "display_list": Scene(partial(fixed_function, True)),
    "msaa": Scene(partial(multisampled, partial(lit_knot, 500, 50))),
    "thumbnail": Scene(partial(lit_knot, 100, 10), width=128, height=128),
}
