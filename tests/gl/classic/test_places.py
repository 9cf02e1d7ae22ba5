"""Templates outlive a change of framebuffer or viewport, and still draw in the right place."""

import numpy as np
import pytest

from softgl import gl
from tests.gl.helpers import BLUE, GREEN, RED, columns, refused
from tests.gl.images.helpers import read

POINT = gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D
ROUNDS = 6

pytestmark = pytest.mark.usefixtures("either_way")


def quad(color=(255,) * 4, turned=False):
    gl.glColor4ub(*color)
    gl.glBegin(gl.GL_QUADS)
    for s, t in (0, 0), (1, 0), (1, 1), (0, 1):
        gl.glTexCoord2f(1 - s if turned else s, t)
        gl.glVertex2f(2 * s - 1, 2 * t - 1)
    gl.glEnd()


def texture(size, format=gl.GL_RGBA8, texels=None):
    name = gl.glGenTextures(1)
    gl.glBindTexture(gl.GL_TEXTURE_2D, name)
    gl.glTexImage2D(
        gl.GL_TEXTURE_2D, 0, format, size, size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, texels
    )
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, gl.GL_NEAREST)
    return name


def test_targets_and_viewports_by_turns(ctx):
    names = [texture(4), texture(4), texture(2), texture(4, gl.GL_RGBA32F)]
    framebuffer, palette = gl.glGenFramebuffers(1), [RED, GREEN, BLUE]
    for turn in range(ROUNDS):
        wanted = [palette[(turn + n) % 3] for n in range(4)]
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
        gl.glViewport(0, 0, 4, 4)
        gl.glDisable(gl.GL_TEXTURE_2D)
        for name, color in zip(names, wanted, strict=True):
            gl.glFramebufferTexture2D(*POINT, name, 0)
            quad(color)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        gl.glEnable(gl.GL_TEXTURE_2D)
        for n, name in enumerate(names):
            place = (n + turn) % 4
            gl.glViewport(place * ctx.width // 4, 0, ctx.width // 4, ctx.height)
            gl.glBindTexture(gl.GL_TEXTURE_2D, name)
            quad()
        assert columns(ctx, 4) == [wanted[(place - turn) % 4] for place in range(4)]


@pytest.mark.filterwarnings("ignore:.*attached to its framebuffer")
def test_a_texture_that_becomes_the_target_is_read_from_a_copy(ctx):
    texels = np.random.default_rng(1).integers(0, 256, (128, 128, 4), np.uint8)
    other, source = texture(128), texture(128, texels=texels)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    gl.glViewport(0, 0, 128, 128)
    gl.glEnable(gl.GL_TEXTURE_2D)
    for _ in range(ROUNDS):
        texels = texels[:, ::-1]
        for name in other, source:
            gl.glFramebufferTexture2D(*POINT, name, 0)
            quad(turned=True)
            assert np.array_equal(read(128, 128), texels)


def test_an_incomplete_framebuffer_is_refused_after_a_complete_one(ctx):
    name = texture(4)
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, gl.glGenFramebuffers(1))
    for _ in range(ROUNDS):
        gl.glFramebufferTexture2D(*POINT, name, 0)
        quad(RED)
        gl.glFramebufferTexture2D(*POINT, 0, 0)
        for _again in range(2):
            with refused(gl.GL_INVALID_FRAMEBUFFER_OPERATION, "nothing is attached"):
                gl.glBegin(gl.GL_QUADS)
