"""Textures that are made, drawn and deleted over and over, and so inherit each other's storage."""

import weakref

import numpy as np
import pytest

from softgl.gl import *
from softgl.gl.entry import current_context
from tests.gl.images.helpers import *

LABELS = 40


def image_of_bound(ctx):
    (image,) = ctx.textures.current(GL_TEXTURE_2D).faces[0][0].images.values()
    return image


@pytest.fixture
def used(ctx):
    """The images of a frame of labels."""
    lasting = texture_2d(noise(1, 1, 4))
    shade("texture(image, uv)")
    images = []
    for n in range(LABELS):
        name = texture_2d(noise(2, 2, 4, seed=n))
        images.append(image_of_bound(ctx))
        cover()
        glDeleteTextures([name])
    glBindTexture(GL_TEXTURE_2D, lasting)
    cover()  # or the last label would stay bound, and writing its heir would end the next job
    glFinish()
    return images


def test_each_label_shows_its_own_texels(ctx, used):
    inherited = 0
    for n in range(LABELS):
        name = texture_2d(noise(2, 2, 4, seed=100 + n))
        inherited += image_of_bound(ctx) in used
        glViewport(2 * (n % 8), 2 * (n // 8), 2, 2)
        cover()
        glDeleteTextures([name])
    cells = read(16, 10).reshape(5, 2, 8, 2, 4).swapaxes(1, 2).reshape(LABELS, 2, 2, 4)
    assert np.array_equal(cells, [noise(2, 2, 4, seed=100 + n) for n in range(LABELS)])
    assert 0 < inherited < LABELS


def test_an_heir_is_sampled_by_its_own_parameters(ctx, used):
    texels = noise(2, 2, 4)
    texture_2d(texels)
    assert image_of_bound(ctx) in used
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ONE)
    cover()
    assert read(1, 1).ravel().tolist() == [255, *texels[0, 0, 1:]]


def test_a_texture_without_pixels_starts_black(ctx, used):
    bind_new()
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, *RGBA_BYTES, None)
    assert not level().any()


def test_a_deleted_texture_that_is_still_attached_keeps_its_texels(ctx, used):
    name = texture_2d(noise(2, 2, 4))
    target = draw_to(name)
    glBindFramebuffer(GL_FRAMEBUFFER, 0)
    cover()
    glDeleteTextures([name])
    glFinish()
    for n in range(LABELS):
        texture_2d(noise(2, 2, 4, seed=1 + n))
    glBindFramebuffer(GL_FRAMEBUFFER, target)
    assert np.array_equal(read(2, 2), noise(2, 2, 4))


def test_labels_of_ever_new_sizes_are_not_hoarded(ctx, used):
    images = []
    for n in range(300):
        name = texture_2d(np.zeros((32, 300 + n, 4), np.uint8))
        images.append(weakref.ref(image_of_bound(ctx)))
        cover()
        glDeleteTextures([name])
    glFinish()
    assert sum(image().memory.size for image in images if image()) < 5 << 20


def test_classic_labels_show_their_own_texels_frame_after_frame(ctx):
    glEnable(GL_TEXTURE_2D)
    for frame in range(5):
        expected = noise(LABELS, 2, 2, 4, seed=frame)
        for n in range(LABELS):
            name = texture_2d(expected[n])
            if frame == 3 and n % 3 == 0:
                glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ZERO)
                expected[n, ..., 1] = 0
            glBegin(GL_QUADS)
            for s, t in (0, 0), (1, 0), (1, 1), (0, 1):
                glTexCoord2f(s, t)
                glVertex2f((n % 8 + s) / 16 - 1, (n // 8 + t) / 16 - 1)
            glEnd()
            glDeleteTextures([name])
        cells = read(16, 10).reshape(5, 2, 8, 2, 4).swapaxes(1, 2).reshape(LABELS, 2, 2, 4)
        assert np.array_equal(cells, expected)


def paint_and_discard(n, size=(4, 4), delete_framebuffer_first=True):
    """Through a framebuffer made for it. Returns the texture, and what it was drawn to with."""
    name = bind_new()
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, *size, 0, *RGBA_BYTES, None)
    glBindTexture(GL_TEXTURE_2D, 0)
    target = framebuffer(GL_DEPTH24_STENCIL8, size=size)
    depth = glGetIntegerv(GL_RENDERBUFFER_BINDING)
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0)
    glDrawBuffer(GL_COLOR_ATTACHMENT0)
    images = current_context().framebuffers.draw.images()
    assert not read(*size).any()
    assert not glReadPixels(0, 0, *size, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8).any()
    glClearColor(n / 255, 0, 0, 1)
    glClearStencil(7)
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)
    if delete_framebuffer_first:
        glDeleteFramebuffers([target])
    glDeleteRenderbuffers([depth])
    glDeleteFramebuffers([target])
    return name, images


def show_and_delete(names):
    for n, name in enumerate(names):
        glBindTexture(GL_TEXTURE_2D, name)
        glViewport(n, 0, 1, 1)
        cover()
    glDeleteTextures(names)
    return read(len(names), 1)[0, :, 0].tolist()


@pytest.mark.parametrize("order", [True, False])
def test_framebuffers_of_spares_start_blank_and_hold_their_own_pictures(ctx, order):
    texture_2d(noise(1, 1, 4))
    shade("texture(image, uv)")
    seen = []
    for frame in range(6):
        shades = [20 * frame + n + 1 for n in range(10)]
        names, images = zip(*(paint_and_discard(n, (4, 4), order) for n in shades), strict=True)
        seen += images
        assert show_and_delete(list(names)) == shades
    assert len(set(seen)) < len(seen)


def test_framebuffers_of_spares_are_not_hoarded(ctx):
    texture_2d(noise(1, 1, 4))
    shade("texture(image, uv)")
    seen = []
    for n in range(400):
        name, images = paint_and_discard(1, (100 + n // 4, 100))
        seen += [weakref.ref(each[0].storage) for each in images.layers.values()]
        show_and_delete([name])
    assert sum(each.byte_count for each in {each() for each in seen} if each) < 9 << 20


def test_a_deleted_renderbuffer_that_is_still_attached_keeps_its_pixels(ctx, used):
    kept = framebuffer(GL_RGBA8)
    name = glGetIntegerv(GL_RENDERBUFFER_BINDING)
    glClearColor(1, 1, 1, 1)
    glClear(GL_COLOR_BUFFER_BIT)
    glBindFramebuffer(GL_FRAMEBUFFER, 0)
    glDeleteRenderbuffers([name])
    glFinish()
    framebuffer(GL_RGBA8)
    glBindFramebuffer(GL_FRAMEBUFFER, kept)
    assert (read(8, 8) == 255).all()
