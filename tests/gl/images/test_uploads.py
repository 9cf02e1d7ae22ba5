import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import softgl
from softgl.gl import *
from softgl.gl.images.formats import Aspect, internal_formats
from softgl.jit import stubs
from tests.gl.helpers import refused
from tests.gl.images.helpers import *


def test_every_colour_format_keeps_its_components_and_no_others(ctx):
    expected = {
        GL_RED: "r001", GL_RG: "rg01", GL_RGB: "rgb1", GL_RGBA: "rgba", GL_ALPHA: "000a",
        GL_LUMINANCE: "r001", GL_LUMINANCE_ALPHA: "r00a", GL_INTENSITY: "r001",
    }  # fmt: skip
    for enum, internal in internal_formats().items():
        if Aspect.COLOR not in internal.parts or internal.is_integer:
            continue
        color = {"r": 0.75, "g": 0.5, "b": 0.25, "a": 1 / 3, "0": 0, "1": 1}
        texture_2d(np.float32([[[color[c] for c in "rgba"]]]), enum, RGBA_FLOATS)
        stored = glGetTexImage(GL_TEXTURE_2D, 0, *RGBA_FLOATS).ravel()
        bits = [min(n, 7) for n in internal.parts[Aspect.COLOR].bits]
        error = np.abs(stored - [color[c] for c in expected[internal.base]])
        assert (error <= [0.51 / (2**n - 1) if n else 0 for n in bits]).all(), hex(enum)


@pytest.mark.parametrize(
    ("layout", "pixel", "rgba"),
    [
        ((GL_BGRA, GL_UNSIGNED_BYTE), np.uint8([1, 2, 3, 4]), (3, 2, 1, 4)),
        ((GL_RGBA, GL_UNSIGNED_INT_8_8_8_8), np.uint32([0x01020304]), (1, 2, 3, 4)),
        ((GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV), np.uint32([0x01020304]), (2, 3, 4, 1)),
        ((GL_RGB, GL_UNSIGNED_SHORT_5_6_5), np.uint16([0xF800]), (255, 0, 0, 255)),
        ((GL_RGB, GL_UNSIGNED_BYTE_2_3_3_REV), np.uint8([0xC0]), (0, 0, 255, 255)),
        ((GL_RGBA, GL_UNSIGNED_SHORT_1_5_5_5_REV), np.uint16([0x801F]), (255, 0, 0, 255)),
        ((GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE), b"\x07\x09", (7, 7, 7, 9)),
        ((GL_GREEN, GL_SHORT), [32767], (0, 255, 0, 255)),
        ((GL_RGB, GL_FLOAT), np.float64([2, -1, 0.2]), (255, 0, 51, 255)),
        ((GL_RGB, GL_HALF_FLOAT), np.float16([1, 0, 0.2]), (255, 0, 51, 255)),
        ((GL_RGB, GL_UNSIGNED_BYTE), (ctypes.c_ubyte * 3)(5, 6, 7), (5, 6, 7, 255)),
    ],
)
def test_client_layouts(ctx, layout, pixel, rgba):
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, *layout, pixel)
    assert tuple(level().ravel()) == rgba


@given(
    size=st.tuples(*[st.integers(1, 5)] * 3),
    skips=st.tuples(*[st.integers(0, 2)] * 3),
    spare=st.tuples(*[st.integers(2, 4)] * 2),
    alignment=st.sampled_from([1, 2, 4, 8]),
)
def test_store_modes_pick_a_box_out_of_a_larger_image(size, skips, spare, alignment):
    (width, height, depth), (x, y, z) = size, skips
    length, rows = width + spare[0], height + spare[1]
    memory = noise(depth + z, rows, -(-3 * length // alignment) * alignment)
    box = np.s_[z:, y : y + height, 3 * x : 3 * (x + width)]
    modes = {"ALIGNMENT": alignment, "ROW_LENGTH": length, "IMAGE_HEIGHT": rows}
    modes |= {"SKIP_PIXELS": x, "SKIP_ROWS": y, "SKIP_IMAGES": z}
    with softgl.Context(1, 1):
        for name, value in modes.items():
            glPixelStorei(globals()["GL_UNPACK_" + name], value)
            glPixelStorei(globals()["GL_PACK_" + name], value)
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB8, *size, 0, GL_RGB, GL_UNSIGNED_BYTE, memory)
        tight = glGetTexImage(GL_TEXTURE_3D, 0, GL_RGB, GL_UNSIGNED_BYTE)
        loose, expected = np.zeros_like(memory), np.zeros_like(memory)
        glGetTexImage(GL_TEXTURE_3D, 0, GL_RGB, GL_UNSIGNED_BYTE, loose)
    expected[box] = memory[box]
    assert tight == memory[box].tobytes()
    assert np.array_equal(loose, expected)


def test_large_uploads_convert_as_small_ones_do(ctx):
    texels = noise(100, 100, 3)
    texture_2d(texels[::-1], GL_RGB8, (GL_BGR, GL_UNSIGNED_BYTE))
    assert np.array_equal(level()[..., :3], texels[::-1, :, ::-1])


def test_swapped_bytes(ctx):
    glPixelStorei(GL_UNPACK_SWAP_BYTES, True)
    texture_2d(np.uint16([[0x1234]]), GL_R16, (GL_RED, GL_UNSIGNED_SHORT))
    assert glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_SHORT).item() == 0x3412
    glPixelStorei(GL_PACK_SWAP_BYTES, True)
    assert glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_SHORT, np.uint16([0])) == 0x1234


def test_pixel_buffers_carry_pixels_both_ways(ctx):
    texels = noise(4, 4, 4)
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer := glGenBuffers(1))
    glBufferData(GL_PIXEL_UNPACK_BUFFER, bytes(8) + texels.tobytes(), GL_STREAM_DRAW)
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 4, 0, *RGBA_BYTES, ctypes.c_void_p(8))
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer)
    glGetTexImage(GL_TEXTURE_2D, 0, *RGBA_BYTES, 0)
    assert bytes(glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, 64)) == texels.tobytes()


def test_depth_and_stencil_travel_together(ctx):
    words, layout = np.uint32([[0xFFFFFF07, 0x80000081]]), (GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8)
    texture_2d(words, GL_DEPTH24_STENCIL8, layout)
    assert np.array_equal(level(layout=layout)[..., 0], words)
    assert level(layout=(GL_DEPTH_COMPONENT, GL_FLOAT)).ravel() == pytest.approx([1, 0.5])


def test_transfer_modes_scale_bias_and_map(ctx):
    glPixelTransferf(GL_RED_SCALE, 0.5)
    glPixelTransferf(GL_GREEN_BIAS, 0.2)
    texture_2d(np.uint8([[[200, 0, 9, 255]]]))
    assert level().ravel().tolist() == [100, 51, 9, 255]
    glPixelTransferi(GL_MAP_COLOR, True)
    glPixelMapusv(GL_PIXEL_MAP_B_TO_B, 2, [65535, 0])
    texture_2d(np.uint8([[[200, 0, 9, 255]]]))
    assert level().ravel().tolist() == [0, 0, 255, 0]
    assert glGetPixelMapfv(GL_PIXEL_MAP_B_TO_B).tolist() == [1, 0]


def test_fractions_passed_as_bytes_are_pointed_out(ctx):
    with pytest.warns(GLWarning, match="pass GL_FLOAT"):
        texture_2d(np.full((2, 2, 4), 0.5))


def test_colour_indices_are_shifted_and_looked_up(ctx):
    palette = noise(4, 4) / np.float32(255)
    for channel, column in zip("RGBA", palette.T, strict=True):
        glPixelMapfv(globals()["GL_PIXEL_MAP_I_TO_" + channel], 4, column.copy())
    glPixelTransferf(GL_RED_SCALE, 0)
    glPixelTransferi(GL_INDEX_SHIFT, 1)
    glPixelTransferi(GL_INDEX_OFFSET, -1)
    for kind, indices, looked_up in (
        (GL_FLOAT, np.float32([0, 0.5, 1, 3.5]), [3, 0, 1, 2]),
        (GL_BITMAP, b"\x60", [3, 1, 1, 3]),
    ):
        glTexImage1D(GL_TEXTURE_1D, 0, GL_RGBA8, 4, 0, GL_COLOR_INDEX, kind, indices)
        assert np.array_equal(level(GL_TEXTURE_1D), noise(4, 4)[looked_up])
    with pytest.raises(GLError, match="no colour indices"):
        glReadPixels(0, 0, 1, 1, GL_COLOR_INDEX, GL_UNSIGNED_BYTE)
    assert glGetError() == GL_INVALID_OPERATION


def test_a_proxy_tells_whether_an_image_could_be_made(ctx):
    for width, reported in ((512, 512), (1 << 20, 0)):
        glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA8, width, 4, 0, *RGBA_BYTES, None)
        assert glGetTexLevelParameteriv(GL_PROXY_TEXTURE_2D, 0, GL_TEXTURE_WIDTH) == reported


def test_a_level_describes_itself(ctx):
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 2, GL_RGB10_A2, 5, 4, 3, 0, *RGBA_BYTES, None)
    expected = {
        GL_TEXTURE_WIDTH: 5, GL_TEXTURE_HEIGHT: 4, GL_TEXTURE_DEPTH: 3, GL_TEXTURE_GREEN_SIZE: 10,
        GL_TEXTURE_ALPHA_SIZE: 2, GL_TEXTURE_DEPTH_SIZE: 0, GL_TEXTURE_INTERNAL_FORMAT: GL_RGB10_A2,
        GL_TEXTURE_RED_TYPE: GL_UNSIGNED_NORMALIZED, GL_TEXTURE_LUMINANCE_TYPE: GL_NONE,
    }  # fmt: skip
    assert {p: glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 2, p) for p in expected} == expected


def test_parameters_come_back_in_each_spelling(ctx):
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, [0, 1, 0.5, -1])
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, [GL_ONE, GL_RED, GL_ZERO, GL_BLUE])
    border = glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR)
    assert border.tolist() == [0, 2**31 - 1, 2**30, 1 - 2**31]
    assert glGetTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A) == GL_BLUE
    glSamplerParameterIuiv(
        sampler := glGenSamplers(1), GL_TEXTURE_BORDER_COLOR, [1, 2, 3, 2**32 - 1]
    )
    assert glGetSamplerParameterIuiv(sampler, GL_TEXTURE_BORDER_COLOR)[3] == 2**32 - 1


def test_mipmaps_are_means_down_to_one_texel(ctx):
    texels = np.random.default_rng(1).random((4, 8, 4), np.float32)
    texture_2d(texels, GL_RGBA32F, RGBA_FLOATS)
    glGenerateMipmap(GL_TEXTURE_2D)
    halved = texels.reshape(2, 2, 4, 2, 4).mean((1, 3))
    assert level(number=1, layout=RGBA_FLOATS) == pytest.approx(halved, abs=1e-6)
    assert level(number=3, layout=RGBA_FLOATS).ravel() == pytest.approx(
        texels.mean((0, 1)), abs=1e-6
    )


def test_srgb_mipmaps_average_light_and_follow_changes_when_asked(ctx):
    texture_2d(np.zeros((1, 2, 4), np.uint8), GL_SRGB8_ALPHA8)
    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, True)
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, *RGBA_BYTES, b"\xff" * 4)
    assert level(number=1).ravel() == pytest.approx([188, 188, 188, 127.5], abs=0.5)


def test_rgtc_blocks_decode_as_the_specification_says(ctx):
    codes = sum(code % 8 << 3 * code for code in range(16)).to_bytes(6, "little")
    blocks = bytes([210, 70]) + codes + bytes([50, 100]) + codes
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RG_RGTC2, 4, 4, 0, blocks)
    red, green = level()[:2].reshape(8, 4).T[:2].tolist()
    assert red == [210, 70, 190, 170, 150, 130, 110, 90]
    assert green == [50, 100, 60, 70, 80, 90, 0, 255]
    assert glGetCompressedTexImage(GL_TEXTURE_2D, 0).tobytes() == blocks


@given(
    width=st.integers(1, 9), height=st.integers(1, 9), signed=st.booleans(), seed=st.integers(0, 99)
)
def test_compression_is_close_and_its_blocks_can_be_uploaded_again(width, height, signed, seed):
    internal = GL_COMPRESSED_SIGNED_RG_RGTC2 if signed else GL_COMPRESSED_RG_RGTC2
    texels = np.random.default_rng(seed).uniform(-signed, 1, (height, width, 2)).astype(np.float32)
    with softgl.Context(1, 1):
        texture_2d(texels, internal, (GL_RG, GL_FLOAT))
        stored, blocks = level(layout=(GL_RG, GL_FLOAT)), glGetCompressedTexImage(GL_TEXTURE_2D, 0)
        bind_new()
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, internal, width, height, 0, len(blocks), blocks)
        assert np.array_equal(level(layout=(GL_RG, GL_FLOAT)), stored)
    assert np.abs(stored - texels).max() <= (1 + signed) * (1 / 14 + 1 / 255)


@pytest.mark.parametrize("internal", [GL_RGBA8, GL_RGB8, GL_SRGB8_ALPHA8, GL_LUMINANCE, GL_R8])
@pytest.mark.parametrize(("format", "channels"), [(GL_RGB, 3), (GL_BGRA, 4), (GL_LUMINANCE, 1)])
def test_small_patches_are_written_alike_by_the_stub_and_by_numpy(ctx, internal, format, channels):
    stubs.load()
    target, texels, results = GL_TEXTURE_2D_ARRAY, noise(3, 12, channels), []
    for pixels in texels, bytearray(texels):  # the stub takes only the first
        bind_new(target)
        glTexImage3D(target, 0, internal, 16, 5, 3, 0, *RGBA_BYTES, noise(3, 5, 16, 4, seed=1))
        glTexSubImage3D(target, 0, 4, 1, 2, 12, 3, 1, format, GL_UNSIGNED_BYTE, pixels)
        with refused(GL_INVALID_VALUE, "depth"):
            glTexSubImage3D(target, 0, 4, 1, 3, 12, 3, 1, format, GL_UNSIGNED_BYTE, pixels)
        results.append(level(target))
    assert np.array_equal(*results)
    assert np.array_equal(results[0][2, 1:4, 4:, 0], texels[..., 2 * (format == GL_BGRA)])
