"""Each bad call raises the error that the specification gives it, and changes nothing."""

import ctypes

import numpy as np
import pytest

from softgl.gl import *
from tests.gl.helpers import refused
from tests.gl.images.helpers import *

ENUM, VALUE, OPERATION = GL_INVALID_ENUM, GL_INVALID_VALUE, GL_INVALID_OPERATION
INCOMPLETE = GL_INVALID_FRAMEBUFFER_OPERATION
T2D, FACE, RECTANGLE = GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP_POSITIVE_X, GL_TEXTURE_RECTANGLE
FB, COLOR0, RB = GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER
MULTISAMPLE, RGTC = GL_TEXTURE_2D_MULTISAMPLE, GL_COMPRESSED_RED_RGTC1
TEXELS, BOX, COLOR = noise(8, 8, 4), (0, 0, 8, 8), GL_COLOR_BUFFER_BIT


def image(
    target=T2D, level=0, internal=GL_RGBA8, size=(8, 8), border=0, layout=RGBA_BYTES, data=None
):
    glTexImage2D(target, level, internal, *size, border, *layout, data)


def sub_image(level=0, box=BOX, layout=RGBA_BYTES, data=TEXELS):
    glTexSubImage2D(T2D, level, *box, *layout, data)


def pixel_buffer(target, size):
    glBindBuffer(target, glGenBuffers(1))
    glBufferData(target, size, None, GL_STREAM_DRAW)


def blit_between(source, destination, samples=0, box=BOX, mask=COLOR, filter=GL_NEAREST):
    read_from = framebuffer(source, samples=samples)
    framebuffer(destination)
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read_from)
    glBlitFramebuffer(*BOX, *box, mask, filter)


def compressed():
    bind_new()
    glCompressedTexImage2D(T2D, 0, RGTC, 8, 8, 0, bytes(32))


# Texture 1 is bound and holds TEXELS. A row's steps run in order, and the last is refused.
# fmt: off
BAD_CALLS = [
    (ENUM, "GL_TEXTURE_3D is not", lambda: image(GL_TEXTURE_3D)),
    (ENUM, "GL_TEXTURE_CUBE_MAP is not", lambda: image(GL_TEXTURE_CUBE_MAP)),
    (VALUE, "level is -1", lambda: image(level=-1)),
    (VALUE, "level is 15", lambda: image(level=15)),
    (VALUE, "only level 0", lambda: image(RECTANGLE, 1)),
    (VALUE, "GL_FLOAT is not an internal", lambda: image(internal=GL_FLOAT)),
    (VALUE, "height is -2", lambda: image(size=(8, -2))),
    (VALUE, "width is 16385", lambda: image(size=(16385, 1))),
    (VALUE, "border is 2", lambda: image(border=2)),
    (VALUE, "square, not 8 x 4", lambda: image(FACE, size=(8, 4))),
    (ENUM, "GL_RGBA8 is an internal format", lambda: image(layout=(GL_RGBA8, GL_FLOAT))),
    (ENUM, "GL_DOUBLE is not", lambda: image(layout=(GL_RGBA, GL_DOUBLE))),
    (OPERATION, "goes with GL_RGB,", lambda: image(layout=(GL_RGBA, GL_UNSIGNED_SHORT_5_6_5))),
    (OPERATION, "needs GL_DEPTH_COMPONENT", lambda: image(internal=GL_DEPTH_COMPONENT24)),
    (OPERATION, "ends in _INTEGER", lambda: image(internal=GL_RGBA8UI)),
    (OPERATION, "does not end in", lambda: image(layout=(GL_RGBA_INTEGER, GL_INT))),
    (VALUE, "take 256 bytes, but the array holds 255", lambda: image(data=bytes(255))),
    (VALUE, "GL_UNPACK_ALIGNMENT, 1",
     lambda: image(size=(3, 3), layout=(GL_RGB, GL_UNSIGNED_BYTE), data=noise(3, 3, 3))),
    (GL_OUT_OF_MEMORY, "4294967296 bytes", lambda: image(internal=GL_RGBA32F, size=(16384, 16384))),
    (VALUE, "width of 8 at offset 1", lambda: sub_image(box=(1, 0, 8, 8))),
    (OPERATION, "level 1 of texture 1 has no image", lambda: sub_image(level=1)),
    (VALUE, "pixels is None", lambda: sub_image(data=None)),
    (OPERATION, "buffer 1 holds 100",
     lambda: pixel_buffer(GL_PIXEL_UNPACK_BUFFER, 100), lambda: sub_image(data=None)),
    (OPERATION, "not a multiple of the type's 4",
     lambda: pixel_buffer(GL_PIXEL_UNPACK_BUFFER, 9999),
     lambda: sub_image(layout=RGBA_FLOATS, data=ctypes.c_void_p(2))),
    (OPERATION, "first bound to GL_TEXTURE_2D", lambda: glBindTexture(GL_TEXTURE_3D, 1)),
    (ENUM, "GL_TEXTURE0 \\+ n", lambda: glActiveTexture(1)),
    (ENUM, "GL_LINEAR_MIPMAP_LINEAR is not",
     lambda: glTexParameteri(T2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR_MIPMAP_LINEAR)),
    (ENUM, "GL_LINEAR is not a valid GL_TEXTURE_WRAP_S",
     lambda: glTexParameterf(T2D, GL_TEXTURE_WRAP_S, float(GL_LINEAR))),
    (ENUM, "four values", lambda: glTexParameterf(T2D, GL_TEXTURE_BORDER_COLOR, 1)),
    (VALUE, "BASE_LEVEL is -1", lambda: glTexParameteri(T2D, GL_TEXTURE_BASE_LEVEL, -1)),
    (VALUE, "is 0.5", lambda: glTexParameterf(T2D, GL_TEXTURE_MAX_ANISOTROPY, 0.5)),
    (ENUM, "cannot repeat", lambda: glTexParameteri(RECTANGLE, GL_TEXTURE_WRAP_S, GL_REPEAT)),
    (OPERATION, "only level 0", lambda: glTexParameteri(RECTANGLE, GL_TEXTURE_BASE_LEVEL, 1)),
    (ENUM, "never filtered",
     lambda: glTexParameteri(MULTISAMPLE, GL_TEXTURE_MIN_FILTER, GL_LINEAR)),
    (OPERATION, "no sampler 7", lambda: glBindSampler(0, 7)),
    (VALUE, "not GL_TEXTUREn", lambda: glBindSampler(GL_TEXTURE0, 0)),
    (ENUM, "BASE_LEVEL is not",
     lambda: glSamplerParameteri(glGenSamplers(1), GL_TEXTURE_BASE_LEVEL, 1)),
    (ENUM, "RECTANGLE is not", lambda: glGenerateMipmap(RECTANGLE)),
    (OPERATION, "six faces", lambda: image(FACE), lambda: glGenerateMipmap(GL_TEXTURE_CUBE_MAP)),
    (ENUM, "GL_RGBA is not a valid sized", lambda: glTexStorage2D(T2D, 1, GL_RGBA, 8, 8)),
    (OPERATION, "levels is 5", lambda: glTexStorage2D(T2D, 5, GL_RGBA8, 8, 8)),
    (OPERATION, "fixed by glTexStorage", bind_new,
     lambda: glTexStorage2D(T2D, 1, GL_R8, 8, 8), image),
    (ENUM, "GL_RGB8 is not", lambda: glTexBuffer(GL_TEXTURE_BUFFER, GL_RGB8, 0)),
    (ENUM, "GL_RGBA8 is not a valid compressed",
     lambda: glCompressedTexImage2D(T2D, 0, GL_RGBA8, 4, 4, 0, bytes(8))),
    (VALUE, "take 32 bytes, not 8",
     lambda: glCompressedTexImage2D(T2D, 0, RGTC, 8, 8, 0, bytes(8))),
    (OPERATION, "whole blocks", compressed,
     lambda: glCompressedTexSubImage2D(T2D, 0, 2, 0, 4, 4, RGTC, bytes(8))),
    (OPERATION, "not compressed", lambda: glGetCompressedTexImage(T2D, 0, np.zeros(999, np.uint8))),
    (OPERATION, "has no GL_DEPTH_COMPONENT",
     lambda: glGetTexImage(T2D, 0, GL_DEPTH_COMPONENT, GL_FLOAT)),
    (VALUE, "is 3; it must be 1, 2, 4 or 8", lambda: glPixelStorei(GL_PACK_ALIGNMENT, 3)),
    (VALUE, "ROW_LENGTH is -1", lambda: glPixelStorei(GL_UNPACK_ROW_LENGTH, -1)),
    (VALUE, "power of two", lambda: glPixelMapfv(GL_PIXEL_MAP_S_TO_S, 3, [0, 1, 2])),
    (VALUE, "size is -1 x 8", lambda: glReadPixels(0, 0, -1, 8, *RGBA_BYTES, noise(8))),
    (OPERATION, "take 256 bytes, but the array holds 8",
     lambda: glReadPixels(*BOX, *RGBA_BYTES, noise(8))),
    (OPERATION, "cannot be read as", lambda: glReadPixels(*BOX, GL_RGBA_INTEGER, GL_INT)),
    (OPERATION, "no depth attachment", lambda: framebuffer(GL_RGBA8),
     lambda: glReadPixels(*BOX, GL_DEPTH_COMPONENT, GL_FLOAT)),
    (OPERATION, "resolve it", lambda: framebuffer(GL_RGBA8, samples=4), lambda: read(8, 8)),
    (OPERATION, "read buffer, GL_COLOR_ATTACHMENT1", lambda: framebuffer(GL_RGBA8),
     lambda: glReadBuffer(COLOR0 + 1), lambda: read(8, 8)),
    (OPERATION, "same signedness", lambda: framebuffer(GL_RGBA8UI),
     lambda: glCopyTexSubImage2D(T2D, 0, 0, 0, *BOX)),
    (VALUE, "mask 0x1 ", lambda: glClear(1)),
    (ENUM, "GL_DEPTH is not", lambda: glClearBufferiv(GL_DEPTH, 0, [1])),
    (VALUE, "not GL_DRAW_BUFFERn", lambda: glClearBufferfv(GL_COLOR, GL_DRAW_BUFFER0, [1] * 4)),
    (INCOMPLETE, "nothing is attached", framebuffer, lambda: glClear(COLOR)),
    (INCOMPLETE, "level 2 of texture 1.*no pixels", lambda: draw_to(1, 2), lambda: read(8, 8)),
    (OPERATION, "default framebuffer takes no",
     lambda: glFramebufferTexture2D(FB, COLOR0, T2D, 1, 0)),
    (OPERATION, "no texture 9", lambda: draw_to(9)),
    (OPERATION, "is a GL_TEXTURE_2D, but", framebuffer,
     lambda: glFramebufferTexture2D(FB, COLOR0, FACE, 1, 0)),
    (OPERATION, "this call attaches", framebuffer,
     lambda: glFramebufferTextureLayer(FB, COLOR0, 1, 0, 0)),
    (ENUM, "GL_BACK is not", framebuffer, lambda: glFramebufferTexture2D(FB, GL_BACK, T2D, 1, 0)),
    (OPERATION, "limit is 8", framebuffer,
     lambda: glFramebufferTexture2D(FB, COLOR0 + 8, T2D, 1, 0)),
    (OPERATION, "no renderbuffer is bound", lambda: glRenderbufferStorage(RB, GL_RGBA8, 8, 8)),
    (ENUM, "GL_COMPRESSED_RED_RGTC1 is not", lambda: framebuffer(RGTC)),
    (VALUE, "samples is 64", lambda: framebuffer(GL_RGBA8, samples=64)),
    (OPERATION, "has no GL_COLOR_ATTACHMENT0", lambda: glDrawBuffer(COLOR0)),
    (OPERATION, "has no GL_BACK", framebuffer, lambda: glDrawBuffer(GL_BACK)),
    (OPERATION, "more than once", framebuffer, lambda: glDrawBuffers(2, [COLOR0, COLOR0])),
    (ENUM, "several buffers", lambda: glDrawBuffers(1, [GL_FRONT_AND_BACK])),
    (VALUE, "9 draw buffers", lambda: glDrawBuffers(9, [GL_NONE] * 9)),
    (OPERATION, "only be blitted with GL_NEAREST",
     lambda: glBlitFramebuffer(*BOX, *BOX, GL_DEPTH_BUFFER_BIT, GL_LINEAR)),
    (OPERATION, "GL_RGBA8 to GL_RGBA8UI", lambda: blit_between(GL_RGBA8, GL_RGBA8UI)),
    (OPERATION, "need GL_NEAREST", lambda: blit_between(GL_R8I, GL_R8I, filter=GL_LINEAR)),
    (OPERATION, "scale 8 x 8 to 4 x 4", lambda: blit_between(GL_R8, GL_R8, 4, (0, 0, 4, 4))),
    (OPERATION, "depth cannot be blitted",
     lambda: blit_between(GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24, mask=GL_DEPTH_BUFFER_BIT)),
]
# fmt: on


@pytest.mark.parametrize("row", BAD_CALLS, ids=[row[1] for row in BAD_CALLS])
def test_a_bad_call_is_refused_and_changes_nothing(ctx, row):
    code, message, *steps, bad_call = row
    texture_2d(TEXELS)
    for step in steps:
        step()
    with refused(code, message):
        bad_call()
    glBindTexture(T2D, 1)
    assert np.array_equal(level(), TEXELS)
    assert glGetTexParameteriv(T2D, GL_TEXTURE_MAG_FILTER) == GL_NEAREST
    assert not ctx.pixels().any()
