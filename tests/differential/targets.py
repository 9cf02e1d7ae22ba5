"""Where a case draws, how that is cleared, and reading it all back."""

import numpy as np

from tests.differential import formats
from tests.differential.scene import HEIGHT, WIDTH, Picture, optional

COLOR_TOLERANCE = 3 / 255
DEPTH_TOLERANCE = 2**-10  # a sliver's slope magnifies the rounding of its corners


def attach(s, gl, dice, point, name, samples=0, size=(WIDTH, HEIGHT)):
    """Give the bound framebuffer a renderbuffer, or some level or layer of a texture."""
    internal, kind = s.enum(name), "buffer" if samples else dice.word("buffer buffer 2D 2D_ARRAY")
    if kind == "buffer":
        buffer = gl.glGenRenderbuffers(1)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, buffer)
        gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, internal, *size)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, point, gl.GL_RENDERBUFFER, buffer)
        return
    texture, target = gl.glGenTextures(1), s.enum("TEXTURE_" + kind)
    layout = [s.enum(each) for each in formats.client_layout(name)[:2]]
    gl.glBindTexture(target, texture)
    if kind == "2D":
        gl.glTexImage2D(target, 0, internal, *size, 0, *layout, None)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, point, target, texture, 0)
    else:
        gl.glTexImage3D(target, 0, internal, *size, 3, 0, *layout, None)
        gl.glFramebufferTextureLayer(gl.GL_FRAMEBUFFER, point, texture, 0, dice.integer(0, 2))
    gl.glBindTexture(target, 0)


def new_framebuffer(s, gl, dice, samples):
    framebuffer = gl.glGenFramebuffers(1)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
    points = [gl.GL_COLOR_ATTACHMENT0 + index for index in range(len(s.colors))]
    for point, name in zip(points, s.colors, strict=True):
        attach(s, gl, dice, point, name, samples)
    point = "DEPTH_STENCIL_ATTACHMENT" if "STENCIL" in s.depth else "DEPTH_ATTACHMENT"
    attach(s, gl, dice, s.enum(point), s.depth, samples)
    gl.glDrawBuffers(len(points), np.array(points, np.uint32))
    return framebuffer


@optional(0.45)
def color_format(s, gl, dice):
    s.colors = [
        dice.pick(*formats.NORMALIZED, *formats.FLOATS, *formats.SIGNED[-2:], "SRGB8_ALPHA8")
    ]


@optional(0.1)
def integer_format(s, gl, dice):
    s.colors = [dice.pick(*formats.INTEGERS)]


@optional(0.12)
def more_targets(s, gl, dice):
    s.colors += [dice.pick(*formats.NORMALIZED, *formats.FLOATS) for _ in range(dice.integer(1, 2))]


@optional(0.25)
def depth_format(s, gl, dice):
    s.depth = dice.pick(*formats.DEPTHS)


@optional(0.15)
def multisampling(s, gl, dice):
    s.samples = 4


def framebuffer(s, gl, dice):
    if s.colors != ["RGBA8"] or s.depth != "DEPTH24_STENCIL8" or s.samples or dice.chance(0.3):
        s.framebuffer = new_framebuffer(s, gl, dice, s.samples)


@optional(0.5)
def srgb_writes(s, gl, dice):
    if "SRGB8_ALPHA8" in s.colors:
        s.enable("FRAMEBUFFER_SRGB")


def clear(s, gl, dice):
    gl.glClearColor(*dice.reals(4))
    gl.glClearDepth(dice.real(0.4, 0.7))
    gl.glClearStencil(dice.pick(0, 1, 2, 254, 255))
    bits = gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT
    if not formats.prefix(s.colors[0]):
        gl.glClear(bits | gl.GL_COLOR_BUFFER_BIT)
        return
    gl.glClear(bits)
    for index, name in enumerate(s.colors):
        kind = formats.prefix(name)
        values = dice.reals(4, 0, 3.9 if kind else 1).astype(formats.client_layout(name)[2])
        clear_buffer = getattr(gl, f"glClearBuffer{ {'': 'f', 'i': 'i', 'u': 'ui'}[kind] }v")
        clear_buffer(gl.GL_COLOR, index, values)


@optional(0.3)
def partial_clear(s, gl, dice):
    s.enable("SCISSOR_TEST")
    gl.glScissor(*(dice.integer(-10, 50) for _ in "xy"), *(dice.integer(0, 70) for _ in "wh"))
    gl.glColorMask(*(dice.chance(0.7) for _ in "rgba"))
    gl.glStencilMask(dice.pick(255, dice.integer(0, 255)))
    clear(s, gl, dice)
    gl.glColorMask(True, True, True, True)
    gl.glStencilMask(255)
    gl.glDisable(gl.GL_SCISSOR_TEST)


def stripes(s, gl, dice):
    """Of depth and stencil, so that most tests pass in some places and fail in others."""
    s.enable("SCISSOR_TEST")
    for x in range(0, WIDTH, 9):
        gl.glScissor(x, 0, 6, HEIGHT)
        gl.glClearDepth(x % 2)
        gl.glClearStencil(dice.pick(0, 1, 2, 3, 255))
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)
    gl.glDisable(gl.GL_SCISSOR_TEST)


def background(s, gl, dice):
    read_back(s, gl, dice)
    s.background, s.pictures = s.pictures, {}
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, s.framebuffer)


def read(s, gl, format, type, dtype, size=(WIDTH, HEIGHT)):
    values = np.zeros((*size[::-1], 4 if format.startswith("RGBA") else 1), dtype)
    gl.glReadPixels(0, 0, *size, s.enum(format), s.enum(type), values)
    return values


def read_back(s, gl, dice):
    gl.glDisable(gl.GL_SCISSOR_TEST)
    gl.glClampColor(gl.GL_CLAMP_READ_COLOR, gl.GL_FALSE)
    if s.samples:
        _resolve(s, gl, dice)
    for index, name in enumerate(s.colors):
        if s.framebuffer:
            gl.glReadBuffer(gl.GL_COLOR_ATTACHMENT0 + index)
        tolerance = COLOR_TOLERANCE + s.slack + (s.roundings + 0.01) * formats.step(name)
        if name == "SRGB8_ALPHA8" and "srgb_writes" in s.features:
            tolerance = 2 * tolerance  # the curve is steep near black
        if name == "RGB5_A1" and s.samples:
            tolerance[3] = 1  # the mean of four alphas of one bit is often a tie
        values = read(s, gl, *formats.client_layout(name))
        s.pictures[f"colour {index}"] = Picture(values, 0 if formats.prefix(name) else tolerance)
    if not s.samples:  # which sample of depth or stencil a resolve takes is left open
        depth = read(s, gl, "DEPTH_COMPONENT", "FLOAT", np.float32)
        s.pictures["depth"] = Picture(depth, DEPTH_TOLERANCE)
        if "STENCIL" in s.depth:
            s.pictures["stencil"] = Picture(read(s, gl, "STENCIL_INDEX", "INT", np.int32), 0)


def _resolve(s, gl, dice):
    resolved, whole = new_framebuffer(s, gl, dice, 0), (0, 0, WIDTH, HEIGHT)
    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, s.framebuffer)
    for index in range(len(s.colors)):
        gl.glReadBuffer(gl.GL_COLOR_ATTACHMENT0 + index)
        gl.glDrawBuffer(gl.GL_COLOR_ATTACHMENT0 + index)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, resolved)


FORMATS = color_format, more_targets, depth_format, multisampling
SET_UP = framebuffer, srgb_writes, clear, stripes, partial_clear, background
