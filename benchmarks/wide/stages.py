"""Scenes whose time is in the pipeline: its less common stages, and very small and large frames."""

from __future__ import annotations

from functools import partial
from types import ModuleType

import numpy as np

from benchmarks import glsl, kit, scenes
from benchmarks.kit import Draw, Scene
from benchmarks.scenes import camera, then
from benchmarks.wide import shaders
from softgl.transforms import rotate


def leaf() -> np.ndarray:
    picture = kit.pattern(64, 5)
    picture[..., 3] = 255 * np.clip(3 - np.hypot(*(np.mgrid[:64, :64] - 31.5)) / 10, 0, 1)
    return picture


def foliage(gl: ModuleType, width: int, height: int) -> Draw:
    """3,000 depth-tested billboards, cut out by `discard`."""
    rng = np.random.default_rng(4)
    aim = camera(gl, kit.program(gl, glsl.BILLBOARD, shaders.LEAVES), width / height, 9, 2)
    kit.texture(gl, leaf())
    rows = np.hstack([rng.uniform(-3, 3, (3000, 3)), rng.uniform(0.2, 1, (3000, 3))])
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, rows.astype(np.float32), (3, 3), divisor=1)
    return then(aim, lambda: gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows)))


def outline(gl: ModuleType, width: int, height: int) -> Draw:
    """A knot marks the stencil buffer, and a fatter one shows around it."""
    vertices, indices = kit.knot(300, 30)
    knot = kit.mesh(gl, vertices, indices)
    vertices[:, :3] += 0.1 * vertices[:, 3:6]
    fatter = kit.mesh(gl, vertices, indices)
    passes = []
    for fragment, tint in (glsl.BLINN, (0.2, 0.5, 0.8)), (shaders.TINT, (1, 0.6, 0)):
        uniform = kit.program(gl, glsl.MESH, fragment)
        gl.glUniform3f(uniform("tint"), *tint)
        passes.append((uniform.handle, camera(gl, uniform, width / height, 5, 6)))
    gl.glEnable(gl.GL_STENCIL_TEST)
    gl.glStencilOp(gl.GL_KEEP, gl.GL_KEEP, gl.GL_REPLACE)

    def frame(n: int) -> None:
        gl.glStencilMask(0xFF)
        gl.glClear(gl.GL_STENCIL_BUFFER_BIT)
        for program, aim in reversed(passes):
            gl.glUseProgram(program)
            aim(n)
        gl.glStencilFunc(gl.GL_ALWAYS, 1, 0xFF)
        knot()
        gl.glUseProgram(passes[1][0])
        gl.glStencilFunc(gl.GL_NOTEQUAL, 1, 0xFF)
        gl.glStencilMask(0)
        fatter()

    return frame


def deferred(gl: ModuleType, width: int, height: int) -> Draw:
    """Three targets, two of them float, then eight lights over the whole screen."""
    lighting = kit.program(gl, glsl.FULLSCREEN, shaders.LIGHT_PASS)
    lights = np.random.default_rng(1).uniform(-5, 5, (8, 3)).astype(np.float32)
    gl.glUniform3fv(lighting("lights"), 8, lights)
    target = kit.renderbuffers(gl, width, height, {gl.GL_DEPTH_ATTACHMENT: gl.GL_DEPTH_COMPONENT24})
    layouts = {"positions": gl.GL_RGBA32F, "normals": gl.GL_RGBA16F, "colors": gl.GL_RGBA8}
    for n, (name, layout) in enumerate(layouts.items()):
        texture = kit.empty_texture(gl, layout, width, height, unit=1 + n)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, gl.GL_NEAREST)
        attachment = gl.GL_COLOR_ATTACHMENT0 + n
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, gl.GL_TEXTURE_2D, texture, 0)
        gl.glUniform1i(lighting(name), 1 + n)
    gl.glDrawBuffers(3, [gl.GL_COLOR_ATTACHMENT0 + n for n in range(3)])
    geometry = kit.program(gl, glsl.MESH, shaders.GEOMETRY_PASS)
    kit.texture(gl, kit.pattern(512, 2))
    draw = then(camera(gl, geometry, width / height, 4, 5), kit.mesh(gl, *kit.knot(400, 40)))

    def frame(n: int) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
        gl.glUseProgram(geometry.handle)
        gl.glEnable(gl.GL_DEPTH_TEST)
        draw(n)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        gl.glUseProgram(lighting.handle)
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def glow(gl: ModuleType, width: int, height: int) -> Draw:
    """Particles added up in a half-float target, then tone mapped."""
    draw = scenes.particles(gl, width, height)
    particles = int(gl.glGetIntegerv(gl.GL_CURRENT_PROGRAM))
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE)
    light = kit.empty_texture(gl, gl.GL_RGBA16F, width, height, unit=1)
    target = kit.framebuffer(gl, gl.GL_COLOR_ATTACHMENT0, light)
    tone_map = kit.program(gl, glsl.FULLSCREEN, shaders.TONE_MAP)
    gl.glUniform1i(tone_map("source"), 1)

    def frame(n: int) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target)
        gl.glUseProgram(particles)
        gl.glEnable(gl.GL_BLEND)
        draw(n)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        gl.glUseProgram(tone_map.handle)
        gl.glDisable(gl.GL_BLEND)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def skybox(gl: ModuleType, width: int, height: int) -> Draw:
    """A cube map as the sky, and mirrored in a knot."""
    gl.glBindTexture(gl.GL_TEXTURE_CUBE_MAP, gl.glGenTextures(1))
    layout = gl.GL_RGBA8, 512, 512, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
    for face in range(6):
        gl.glTexImage2D(
            gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, *layout, kit.pattern(512, face)
        )
    gl.glTexParameteri(gl.GL_TEXTURE_CUBE_MAP, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    for wrap in gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T:
        gl.glTexParameteri(gl.GL_TEXTURE_CUBE_MAP, wrap, gl.GL_CLAMP_TO_EDGE)
    sky = kit.program(gl, glsl.FULLSCREEN, shaders.SKY)
    mirror = kit.program(gl, glsl.MESH, shaders.MIRROR)
    aim, knot = camera(gl, mirror, width / height, 6, 6), kit.mesh(gl, *kit.knot(300, 30))
    turn_at = sky("turn")

    def frame(n: int) -> None:
        aim(n)
        gl.glUseProgram(sky.handle)
        gl.glUniform1f(turn_at, 0.5 + 0.02 * n)
        gl.glDepthMask(False)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
        gl.glDepthMask(True)
        gl.glUseProgram(mirror.handle)
        knot()

    return frame


def volume(gl: ModuleType, _width: int, _height: int) -> Draw:
    """Rays marched through a 128 x 128 x 128 texture."""
    z, y, x = np.mgrid[:128, :128, :128] * (2 * np.pi / 128)
    density = (255 * np.abs(np.sin(2 * x + z) * np.sin(y) * np.cos(2 * z))).astype(np.uint8)
    gl.glBindTexture(gl.GL_TEXTURE_3D, gl.glGenTextures(1))
    layout = gl.GL_R8, 128, 128, 128, 0, gl.GL_RED, gl.GL_UNSIGNED_BYTE
    gl.glTexImage3D(gl.GL_TEXTURE_3D, 0, *layout, density)
    gl.glTexParameteri(gl.GL_TEXTURE_3D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    turn_at = kit.program(gl, glsl.FULLSCREEN, shaders.VOLUME)("turn")

    def frame(n: int) -> None:
        gl.glUniform1f(turn_at, 0.05 * n)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    return frame


def skinning(gl: ModuleType, width: int, height: int) -> Draw:
    """200,000 triangles under a long vertex shader: four bones, ripples and four lights."""
    uniform = kit.program(gl, shaders.SKINNED, glsl.NORMAL_COLOR)
    vertices, indices = kit.knot(1000, 100)
    knot = kit.mesh(gl, vertices, indices)
    along, joint = np.modf(vertices[:, 6:7] * 32 / 12)
    weights = np.hstack([1 - along, 2 - along, 1 + along, along]) / 4
    skin = np.hstack([(joint + np.arange(4)) % 32, weights]).astype(np.float32)
    kit.attributes(gl, skin, (4, 4), first=3)
    poses = [[rotate(6 * np.sin(b + n / 4), (1, 0, 1)) for b in range(32)] for n in range(16)]
    bones, bones_at = np.array(poses, np.float32), uniform("bones")
    aim = camera(gl, uniform, width / height, 5, 6)

    def frame(n: int) -> None:
        aim(n)
        gl.glUniformMatrix4fv(bones_at, 32, True, bones[n % 16])
        knot()

    return frame


def unindexed(gl: ModuleType, width: int, height: int) -> Draw:
    """200,000 separate triangles, as an STL file has them."""
    uniform = kit.program(gl, glsl.MESH, glsl.BLINN)
    gl.glUniform3f(uniform("tint"), 0.6, 0.6, 0.65)
    vertices, indices = kit.knot(1000, 100)
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    kit.attributes(gl, vertices[indices], (3, 3, 2))
    aim = camera(gl, uniform, width / height, 5, 6)
    return then(aim, lambda: gl.glDrawArrays(gl.GL_TRIANGLES, 0, len(indices)))


def plot(gl: ModuleType, _width: int, _height: int) -> Draw:
    """Twenty curves of 10,000 points, two pixels wide."""
    tint_at = kit.program(gl, shaders.GLYPH, shaders.TINT)("tint")
    rng = np.random.default_rng(3)
    y = np.cumsum(rng.normal(0, 0.003, (20, 10_000)), 1) + np.linspace(-0.7, 0.7, 20)[:, None]
    gl.glBindVertexArray(gl.glGenVertexArrays(1))
    points = np.stack([np.broadcast_to(np.linspace(-1, 1, 10_000), y.shape), y], -1)
    kit.attributes(gl, points.astype(np.float32), (2,))
    gl.glLineWidth(2)

    def frame(n: int) -> None:
        kit.clear(gl)
        for curve in range(20):
            gl.glUniform3f(tint_at, curve / 20, 0.7, 1 - curve / 20)
            gl.glDrawArrays(gl.GL_LINE_STRIP, 10_000 * curve, 9_900 + n % 16)

    return frame


SCENES = {
    "foliage": Scene(foliage),
    "stencil": Scene(outline),
    "deferred": Scene(deferred),
    "hdr_glow": Scene(glow, 960, 540),
    "skybox": Scene(skybox, 1920, 1080),
    "volume": Scene(volume, 256, 256),
    "skinning": Scene(skinning, 640, 480),
    "unindexed": Scene(unindexed, 800, 600),
    "plot": Scene(plot),
    "msaa_blend": Scene(partial(scenes.multisampled, scenes.particles), 640, 360),
    "mesh_64": Scene(partial(scenes.lit_knot, 50, 8), 64, 64),
    "mesh_4k": Scene(partial(scenes.lit_knot, 500, 50), 3840, 2160),
}
