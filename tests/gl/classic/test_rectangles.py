import numpy as np
import pytest

from softgl import gl
from tests.gl.classic.scenes import picture, texture
from tests.gl.images.helpers import framebuffer, read


@pytest.mark.parametrize(("x", "y", "zoom"), [(-7, 3, 1), (20, 290, -1)])
def test_a_large_picture_is_the_same_copied_as_shaded(make_context, x, y, zoom):
    noise = np.random.default_rng(0).integers(0, 256, (310, 320, 3), np.uint8)
    results = []
    for switch in (
        gl.GL_DITHER,
        gl.GL_ALPHA_TEST,
    ):  # the second needs a shader, and passes everything
        ctx = make_context(300, 300)
        gl.glEnable(switch)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(4, 5, 290, 280)
        gl.glWindowPos2i(x, y)
        gl.glPixelZoom(1, zoom)
        gl.glDrawPixels(320, 310, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, noise)
        results.append(ctx.pixels()[::-1])
    assert np.array_equal(*results)
    assert results[0][100, 100, :3].tolist() == noise[abs(100 - y) - (zoom < 0), 100 - x].tolist()


def test_bitmaps_that_wait_keep_their_own_colours_and_depths(ctx):
    gl.glEnable(gl.GL_DEPTH_TEST)
    for n in range(4):
        gl.glColor3ub(50 * n, 0, 0)
        gl.glWindowPos3f(2 * n, 63, n / 4)
        for _ in range(n % 3):
            gl.glBitmap(1, 1, 0, 0, 1, 0, b"\x80")
    assert ctx.pixels()[0, :8, 0].tolist() == [0, 0, 50, 0, 100, 100, 0, 0]
    assert ctx.depth()[0, 2:6].tolist() == [0.25, 1, 0.5, 0.5]


def test_depth_and_stencil_are_copied_together(ctx):
    gl.glEnable(gl.GL_SCISSOR_TEST)
    gl.glScissor(0, 0, 2, 2)
    gl.glClearDepth(0.25)
    gl.glClearStencil(0x35)
    gl.glClear(gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)
    gl.glDisable(gl.GL_SCISSOR_TEST)
    gl.glStencilMask(0x0F)
    gl.glWindowPos2i(10, 0)
    gl.glCopyPixels(0, 0, 4, 4, gl.GL_DEPTH_STENCIL)
    stencil = gl.glReadPixels(9, 0, 4, 1, gl.GL_STENCIL_INDEX, gl.GL_UNSIGNED_BYTE)
    assert list(bytes(stencil)) == [0, 5, 5, 0]
    assert ctx.depth()[-1, 9:13].tolist() == [1, 0.25, 0.25, 1]


def test_pixels_and_bitmaps_are_textured_at_the_raster_coordinates(ctx):
    gl.glActiveTexture(gl.GL_TEXTURE2)
    texture(gl)
    for column in 1, 6:
        gl.glMultiTexCoord2f(gl.GL_TEXTURE2, (column + 0.5) / 8, 2.5 / 8)
        gl.glWindowPos2i(column, 63)
        gl.glBitmap(1, 1, 0, 0, 1, 0, b"\x80")
        gl.glDrawPixels(1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, b"\xff" * 4)
    assert np.array_equal(ctx.pixels()[0, [1, 2, 6, 7]], picture()[2, [1, 1, 6, 6]])


def test_a_picture_may_be_wider_than_any_texture(ctx):
    noise = np.random.default_rng(0).integers(0, 256, (1, 20000, 4), np.uint8)
    gl.glEnable(gl.GL_ALPHA_TEST)
    gl.glWindowPos2i(64 - 20000, 63)
    gl.glDrawPixels(20000, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, noise)
    assert np.array_equal(ctx.pixels()[0], noise[0, -64:])


def test_copying_srgb_pixels_leaves_them_as_they_were(ctx):
    framebuffer(gl.GL_SRGB8_ALPHA8)
    gl.glDrawPixels(1, 1, gl.GL_RED, gl.GL_UNSIGNED_BYTE, b"\x80")
    gl.glEnable(gl.GL_FRAMEBUFFER_SRGB)
    gl.glWindowPos2i(1, 0)
    gl.glCopyPixels(0, 0, 1, 1, gl.GL_COLOR)
    assert read(2, 1)[0, :, 0].tolist() == [128, 128]


@pytest.mark.parametrize("switch", ["DITHER", "ALPHA_TEST", "BLEND"])
@pytest.mark.parametrize("format", ["RGBA8", "RG8", "RGB10_A2", "RGBA4", "RGBA16F", "RGBA16"])
def test_pixels_are_copied_the_same_as_stored_as_by_way_of_floats(ctx, format, switch):
    values, results = np.random.default_rng(0).random((8, 8, 4), np.float32), []
    for depth_scale in 1, 2:  # any transfer mode asks for floats
        framebuffer(getattr(gl, f"GL_{format}"))
        gl.glWindowPos2i(0, 0)
        gl.glDrawPixels(8, 8, gl.GL_RGBA, gl.GL_FLOAT, values)
        before = read(8, 8)
        gl.glPushAttrib(gl.GL_ALL_ATTRIB_BITS)
        gl.glPixelTransferf(gl.GL_DEPTH_SCALE, depth_scale)
        gl.glEnable(getattr(gl, f"GL_{switch}"))
        gl.glBlendFunc(gl.GL_SRC_COLOR, gl.GL_ZERO)
        gl.glWindowPos2i(2, 1)
        gl.glCopyPixels(0, 0, 7, 6, gl.GL_COLOR)
        gl.glPopAttrib()
        results.append(read(8, 8))
    assert np.array_equal(*results)
    assert np.array_equal(results[0][1:7, 2:], before[:6, :6]) == (switch != "BLEND")


BLENDS = {
    "alpha": lambda: gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA),
    "constant": lambda: gl.glBlendFunc(gl.GL_CONSTANT_COLOR, gl.GL_DST_ALPHA),
    "least": lambda: gl.glBlendEquation(gl.GL_MIN),
    "masked": lambda: gl.glColorMask(True, False, True, False),
    "logic": lambda: (gl.glEnable(gl.GL_COLOR_LOGIC_OP), gl.glLogicOp(gl.GL_XOR)),
}


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize(
    ("given", "stored"),
    [(gl.GL_RGBA, gl.GL_RGBA8), (gl.GL_BGR, gl.GL_RGBA8), (gl.GL_LUMINANCE_ALPHA, gl.GL_RGB565)],
)
def test_small_pictures_are_the_same_blended_as_shaded(make_context, blend, given, stored):
    results = []
    for switch in gl.GL_DITHER, gl.GL_ALPHA_TEST:
        make_context()
        framebuffer(stored, size=(80, 80))
        gl.glEnable(switch)
        gl.glEnable(gl.GL_BLEND)
        BLENDS[blend]()
        noise = np.random.default_rng(0).integers(0, 256, (30, 40, 4), np.uint8)
        for n, (x, y) in enumerate([(-5, -3), (20.5, 21), (50, 60), (31, 15), (60, 70)]):
            gl.glBlendColor(0.2 * n, 0.5, 0.9, 0.3)
            gl.glWindowPos2f(x, y)
            gl.glPixelZoom(1, -1 if n == 2 else 1)
            gl.glDrawPixels(37, 30, given, gl.GL_UNSIGNED_BYTE, noise)
            noise += 77  # the call has taken its copy
            gl.glRectf(0, 0.1 * n, 0.3, 0.1 * n + 0.05)
        results.append(read(80, 80))
    assert np.array_equal(*results)


def test_a_lit_raster_position_follows_the_lights(ctx):
    gl.glEnable(gl.GL_LIGHTING)
    reds = []
    for change in (
        lambda: None,
        lambda: gl.glEnable(gl.GL_LIGHT0),
        lambda: gl.glLightfv(gl.GL_LIGHT0, gl.GL_DIFFUSE, (0.5, 0, 0, 1)),
        lambda: gl.glDisable(gl.GL_LIGHT0),
    ):
        change()
        gl.glRasterPos2f(0, 0)
        reds.append(gl.glGetFloatv(gl.GL_CURRENT_RASTER_COLOR)[0])
    assert reds == pytest.approx([0.04, 0.84, 0.44, 0.04])


def test_a_bitmap_is_read_again_after_its_array_or_the_store_modes_change(ctx):
    bits = np.uint8([0x80])
    for row in range(3):
        gl.glWindowPos2i(0, 63 - row)
        gl.glBitmap(8, 1, 0, 0, 0, 0, bits)
        bits[0] = 0x40
        gl.glPixelStorei(gl.GL_UNPACK_LSB_FIRST, row == 1)
    assert ctx.pixels()[:3, :8, 0].argmax(1).tolist() == [0, 1, 6]
