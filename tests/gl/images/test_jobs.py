"""Many passes in one job, and many rounds in one pass, must come out as if done one by one."""

import random
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl.gl import *
from softgl.jit import stubs
from tests.gl.images.helpers import *

SIDES = 4, 8, 70


class Sprites:
    """Small textures that are painted, copied, uploaded and sampled by turns."""

    def __init__(self, seed):
        self.random, self.sides = random.Random(seed), {}
        self.drawn, self.read = glGenFramebuffers(2)
        glEnable(GL_TEXTURE_2D)
        for _ in range(4):
            self.make()

    def noise(self, side, channels=4):
        return noise(side, side, channels, seed=self.random.getrandbits(32))

    def bind_one(self):
        name = self.random.choice(list(self.sides))
        glBindTexture(GL_TEXTURE_2D, name)
        return name

    def attach_two(self):
        """Returns the one to read."""
        names = self.random.sample(list(self.sides), 2)
        for target, framebuffer, name in zip(
            (GL_READ_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER), (self.read, self.drawn), names, strict=True
        ):
            glBindFramebuffer(target, framebuffer)
            glFramebufferTexture2D(target, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0)
        return names[0]

    def define(self, name):
        side = self.sides[name] = self.random.choice(SIDES)
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, *RGBA_BYTES, self.noise(side))
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR)

    def make(self):
        self.define(bind_new(filter=GL_LINEAR))

    def redefine(self):
        self.define(self.bind_one())

    def replace(self):
        name = self.bind_one()
        glDeleteTextures([name])
        del self.sides[name]
        self.make()

    def patch(self):
        self.bind_one()
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, GL_RGB, GL_UNSIGNED_BYTE, self.noise(4, 3))

    def mipmap(self):
        self.bind_one()
        glGenerateMipmap(GL_TEXTURE_2D)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR)

    def clear(self):
        self.attach_two()
        glClearColor(self.random.random(), 0.5, self.random.random(), 1)
        glClear(GL_COLOR_BUFFER_BIT)

    def blit(self):
        self.attach_two()
        right = self.random.choice((4, 7))
        glBlitFramebuffer(0, 0, 4, 4, 0, 0, right, 4, GL_COLOR_BUFFER_BIT, GL_LINEAR)

    def copy(self):
        self.attach_two()
        self.bind_one()
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, 3, 3)

    def paint(self):
        glBindTexture(GL_TEXTURE_2D, self.attach_two())
        self.sprite(0, 0)

    def show(self):
        glBindFramebuffer(GL_FRAMEBUFFER, 0)
        self.bind_one()
        self.sprite(self.random.randrange(56), self.random.randrange(56))

    def sprite(self, x, y):
        """It repeats, so it reads the aprons, which must be renewed after each change."""
        glViewport(x, y, 8, 8)
        glBegin(GL_QUADS)
        for s, t in (-1, -1), (1, -1), (1, 1), (-1, 1):
            glTexCoord2f(s * 1.1, t * 0.9)
            glVertex2f(s, t)
        glEnd()


def play(seed, after_each):
    with softgl.Context(64, 64) as ctx:
        sprites = Sprites(seed)
        actions = "redefine replace patch mipmap clear blit copy paint paint show show show"
        for step in range(250):
            getattr(sprites, sprites.random.choice(actions.split()))()
            after_each(ctx)
            if step % 50 == 49:
                glFinish()
        levels = [glBindTexture(GL_TEXTURE_2D, name) or level().tobytes() for name in sprites.sides]
        return ctx.pixels().tobytes(), levels


def forget_everything(ctx):
    glFinish()
    ctx.textures.spares = type(ctx.textures.spares)()


@given(st.integers(0, 2**32))
def test_small_passes_and_transfers_keep_their_order(seed):
    stubs.load()
    assert play(seed, lambda _: None) == play(seed, forget_everything)


@pytest.mark.parametrize("deletes", [True, False])
def test_large_textures_do_not_pile_up_behind_draws_that_nobody_waits_for(ctx, deletes):
    glEnable(GL_TEXTURE_2D)
    name, images = bind_new(), []
    for n in range(40):
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4096, 2048 + n % 2, 0, *RGBA_BYTES, None)
        (image,) = ctx.textures.current(GL_TEXTURE_2D).faces[0][0].images.values()
        images.append(weakref.ref(image))
        glRectf(0, 0, 0.1, 0.1)
        if deletes:
            glDeleteTextures([name])
            name = bind_new()
        assert sum(each() is not None for each in images) <= 10  # of 32 MiB


def test_a_blit_keeps_neither_side_alive(ctx):
    names = [texture_2d(noise(8, 8, 4)) for _ in range(2)]
    images = [ctx.textures.names.objects[name].faces[0][0].images.values() for name in names]
    images = [weakref.ref(*each) for each in images]
    targets = [draw_to(name) for name in names]
    for read, drawn in (targets[0], 0), (0, targets[1]):
        glBindFramebuffer(GL_READ_FRAMEBUFFER, read)
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn)
        for side in 8, 4:
            glBlitFramebuffer(0, 0, 8, 8, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST)
    glDeleteFramebuffers(targets)
    glDeleteTextures(names)
    assert [image() for image in images] == [None, None]


BULKY = """#version 330
out vec4 bulk[24];
void main() {
    // Stretches that are off the screen take no room, so threads then take more than they can hold.
    float away = gl_VertexID / 150000 % 2 == 0 ? 9.0 : 0.0;
    int cell = gl_VertexID / 1500 % 256;
    gl_Position = vec4((vec2(cell % 16, cell / 16) + 0.5) / 8.0 - 1.0 + away, 0.0, 1.0);
    for (int n = 0; n < 24; n++) bulk[n] = vec4(gl_VertexID % 7);
}"""
SUM = """#version 330
in vec4 bulk[24];
out vec4 color;
void main() { color = vec4(0.0); for (int n = 0; n < 24; n++) color += bulk[n]; }"""


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_chunk_is_drawn_once_though_a_thread_runs_out_of_room(ctx, threads):
    count = 600_000
    framebuffer(GL_R32F, size=(256, 256))
    glViewport(0, 0, 256, 256)
    use(SUM, BULKY)
    glEnable(GL_BLEND)
    glBlendFunc(GL_ONE, GL_ONE)
    softgl.set_threads(threads)
    try:
        glDrawArrays(GL_POINTS, 0, count)
        sums = read(256, 256, (GL_RED, GL_FLOAT)).reshape(16, 16, 16, 16).sum((1, 3))
    finally:
        softgl.set_threads(None)
    shown = np.arange(count)[np.arange(count) // 150000 % 2 == 1]
    assert np.array_equal(sums.ravel(), np.bincount(shown // 1500 % 256, 24 * (shown % 7), 256))
