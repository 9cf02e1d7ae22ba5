"""Scenes of textures and of the framebuffers that draw to them."""

import ctypes

import numpy as np

from tests.gl.features.stage import PALETTE, TRIANGLE, chequer, scene

SAMPLE = "texture(image, uv)"
FLOOR = "texture(image, vec2(uv.x - 0.5, 1.0) / (1.05 - uv.y) * 0.5)"
LAYERS = chequer(4).mean(-1, keepdims=True) * PALETTE[:, None, None]


@scene()
def filters(s, gl):
    for filter in s.cells(("NEAREST", "LINEAR", "LINEAR", "NEAREST")):
        s.texture(chequer(4), filter=filter)
        s.show(SAMPLE)


@scene()
def wrap_modes(s, gl):
    s.texture(chequer(4))
    gl.glTexParameterfv(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_BORDER_COLOR, np.float32([1, 1, 1, 1]))
    for mode in s.cells(("REPEAT", "MIRRORED_REPEAT", "CLAMP_TO_EDGE", "CLAMP_TO_BORDER")):
        s.parameters(wrap_s=mode, wrap_t=mode)
        s.show("texture(image, uv * 2.0 - 0.5)")


@scene()
def mipmap_levels(s, gl):
    s.texture(np.tile(PALETTE[0], (64, 64, 1)))
    for level in range(1, 7):
        texels = np.tile(PALETTE[level % 4], (64 >> level, 64 >> level, 1))
        layout = gl.GL_RGBA, gl.GL_FLOAT
        gl.glTexImage2D(gl.GL_TEXTURE_2D, level, gl.GL_RGBA8, *texels.shape[:2], 0, *layout, texels)
    for between in s.cells(("NEAREST", "LINEAR", "LINEAR", "NEAREST")):
        s.parameters(min_filter="NEAREST_MIPMAP_" + between)
        s.show("textureLod(image, uv, uv.y * 6.0)")


@scene(levels=8)  # the level of detail may be approximated
def generated_mipmaps(s, gl):
    s.texture(chequer(64, 8), filter="LINEAR")
    gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
    s.parameters(min_filter="LINEAR_MIPMAP_LINEAR")
    s.show(FLOOR)


@scene(levels=32)  # the extension leaves the filter open
def anisotropy(s, gl):
    generated_mipmaps(s, gl)
    gl.glTexParameterf(gl.GL_TEXTURE_2D, 0x84FE, 16)  # GL_TEXTURE_MAX_ANISOTROPY
    s.cover()


@scene()
def texture_1d(s, gl):
    s.texture(PALETTE, kind="1D", filter="LINEAR")
    s.show("texture(image, length(uv - 0.5) * 2.0)", "sampler1D")


@scene()
def texture_3d(s, gl):
    s.texture(LAYERS, kind="3D", filter="LINEAR")
    s.show("texture(image, vec3(uv, uv.x + uv.y))", "sampler3D")


@scene()
def texture_arrays(s, gl):
    s.texture(LAYERS, kind="2D_ARRAY")
    s.texture(chequer(4), kind="1D_ARRAY")
    by_layer = "texture(image, vec3(uv, uv.x * 4.0 - 0.5))", "sampler2DArray"
    by_row = "texture(image, vec2(uv.x, uv.y * 4.0 - 0.5))", "sampler1DArray"
    for arguments in s.cells((by_layer, by_row, by_row, by_layer)):
        s.show(*arguments)


def _cube(s):
    """The whole sphere of directions, with +z in the middle."""
    colors = np.float32([*PALETTE, (1, 1, 1, 1), (1, 0.3, 1, 1)])
    s.texture(
        colors[:, None, None] * np.float32([[1, 0.6], [0.8, 0.4]])[..., None],
        "RGBA8",
        "CUBE_MAP",
        "LINEAR",
    )
    s.parameters("CUBE_MAP", wrap_s="CLAMP_TO_EDGE", wrap_t="CLAMP_TO_EDGE")
    s.show("texture(image, vec3(uv - 0.503, 0.2 - 2.0 * dot(uv - 0.5, uv - 0.5)))", "samplerCube")


@scene()
def cube_map(s, gl):
    _cube(s)


@scene()
def seamless_cube_map(s, gl):
    s.enable("TEXTURE_CUBE_MAP_SEAMLESS")
    _cube(s)


@scene()
def rectangle_texture(s, gl):
    s.texture(chequer(12)[:9], kind="RECTANGLE", filter="LINEAR")
    s.show("texture(image, gl_FragCoord.xy / 5.0)", "sampler2DRect")


@scene()
def buffer_texture(s, gl):
    gl.glBindTexture(gl.GL_TEXTURE_BUFFER, gl.glGenTextures(1))
    gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, s.buffer("TEXTURE_BUFFER", chequer(8)))
    s.show("texelFetch(image, int(uv.x * 8.0) + 8 * int(uv.y * 8.0))", "samplerBuffer")


@scene()
def multisample_texture(s, gl):
    """Each of the four samples of a small triangle, enlarged."""
    s.multisampled(8)
    s.draw("TRIANGLES", TRIANGLE, PALETTE[3])
    s.onscreen()
    sample = "int(uv.x * 2.0) + 2 * int(uv.y * 2.0)"
    s.show(f"texelFetch(image, ivec2(uv * 16.0) % 8, {sample})", "sampler2DMS")


@scene()
def shadow_comparison(s, gl):
    depths = np.hypot(*np.indices((8, 8), np.float32) - 3.4)[..., None] / 5
    s.texture(depths, "DEPTH_COMPONENT24", layout="DEPTH_COMPONENT FLOAT")
    s.parameters(compare_mode="COMPARE_REF_TO_TEXTURE")
    for filter, function in s.cells(
        [(f, c) for f in ("NEAREST", "LINEAR") for c in ("LESS", "GREATER")]
    ):
        s.parameters(min_filter=filter, mag_filter=filter, compare_func=function)
        s.show("texture(image, vec3(uv, 0.6))", "sampler2DShadow")


@scene()
def sampler_objects(s, gl):
    s.texture(chequer(4))
    sampler = gl.glGenSamplers(1)
    gl.glSamplerParameteri(sampler, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    gl.glSamplerParameteri(sampler, gl.GL_TEXTURE_WRAP_S, gl.GL_MIRRORED_REPEAT)
    for bound in s.cells((0, sampler, sampler, 0)):
        gl.glBindSampler(0, bound)
        s.show("texture(image, uv * 2.0)")


@scene()
def swizzles(s, gl):
    s.texture(chequer(4))
    for sources in s.cells(
        ("RED GREEN BLUE", "BLUE GREEN RED", "GREEN GREEN GREEN", "ONE RED ZERO")
    ):
        s.parameters(
            **{f"swizzle_{c}": name for c, name in zip("rgb", sources.split(), strict=True)}
        )
        s.show(SAMPLE)


def _ramps():
    y, x = np.indices((16, 16), np.float32) / 15
    return np.stack([x, y, 1 - x, 1 - y], -1)


@scene()
def packed_formats(s, gl):
    for internal in s.cells(("RGBA4", "RGB565", "RGB9_E5", "R11F_G11F_B10F")):
        s.texture(_ramps() ** 2, internal)
        s.show(SAMPLE)


@scene()
def signed_and_float_formats(s, gl):
    for internal in s.cells(("RGBA8", "RGBA8_SNORM", "RGBA16F", "RG32F")):
        s.texture(_ramps() * 4 - 2, internal)
        s.show(SAMPLE + " / 4.0 + 0.5")


@scene()
def integer_formats(s, gl):
    texels = (_ramps() * 15 * 20).round().astype(np.int32)
    for internal, prefix in s.cells(
        (("RGBA8UI", "u"), ("RGBA8I", "i"), ("RG16I", "i"), ("RGB32UI", "u"))
    ):
        s.texture(texels, internal, layout="RGBA_INTEGER INT")
        s.show(f"vec4({SAMPLE}) / 300.0", prefix + "sampler2D")


@scene()
def legacy_formats(s, gl):
    for internal in s.cells(("LUMINANCE8", "ALPHA8", "LUMINANCE8_ALPHA8", "INTENSITY8")):
        s.texture(_ramps(), internal)
        s.show(SAMPLE + ".rbaa")


@scene()
def rgtc(s, gl):
    s.texture(chequer(1))
    blocks = np.random.default_rng(3).integers(0, 256, 64, np.uint8)
    gl.glCompressedTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_COMPRESSED_RG_RGTC2, 8, 8, 0, blocks)
    s.show(SAMPLE)


@scene()
def srgb_textures(s, gl):
    for internal in s.cells(("RGBA8", "SRGB8_ALPHA8", "SRGB8", "SLUMINANCE8")):
        s.texture(_ramps(), internal)
        s.show(SAMPLE)


@scene()
def srgb_framebuffer(s, gl):
    s.offscreen("SRGB8_ALPHA8")
    for switch in s.cells((gl.glDisable, gl.glEnable, gl.glEnable, gl.glDisable)):
        switch(gl.GL_FRAMEBUFFER_SRGB)
        s.draw("TRIANGLES", TRIANGLE)
    s.resolve()


@scene()
def pixel_buffers_and_store_modes(s, gl):
    """The middle of the picture goes through a buffer into a texture, which covers it all."""
    s.draw("TRIANGLES", TRIANGLE)
    s.texture(chequer(24))
    layout, start = (gl.GL_BGRA, gl.GL_UNSIGNED_BYTE), ctypes.c_void_p(0)
    carrier = s.buffer("PIXEL_PACK_BUFFER", np.zeros(64 * 64, np.uint32))
    gl.glReadPixels(0, 0, 64, 64, *layout, start)
    gl.glBindBuffer(gl.GL_PIXEL_PACK_BUFFER, 0)
    gl.glBindBuffer(gl.GL_PIXEL_UNPACK_BUFFER, carrier)
    for mode, value in (("ROW_LENGTH", 64), ("SKIP_PIXELS", 20), ("SKIP_ROWS", 44)):
        gl.glPixelStorei(s.enum("UNPACK_" + mode), value)
    gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 4, 4, 16, 16, *layout, start)
    s.show(SAMPLE)


@scene()
def multiple_render_targets(s, gl):
    textures = s.offscreen("RGBA8", "RGBA16F", "RG8", "R32F", size=32)
    outputs = "".join(f"layout(location = {n}) out vec4 extra{n};" for n in (1, 2, 3))
    s.program("extra1 = 1.0 - tint; extra2 = uv.xyxy; extra3 = tint.gggg;", outputs)
    s.draw("TRIANGLES", TRIANGLE)
    s.onscreen()
    for texture in s.cells(textures):
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        s.show(SAMPLE)


@scene()
def blits(s, gl):
    s.offscreen("RGBA8", size=16)
    s.draw("TRIANGLES", TRIANGLE)
    gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
    for box, filter in (
        ((8, 8, 24, 24), gl.GL_NEAREST),
        ((32, 0, 64, 32), gl.GL_NEAREST),
        ((0, 32, 32, 64), gl.GL_LINEAR),
        ((64, 64, 32, 32), gl.GL_LINEAR),
    ):
        gl.glBlitFramebuffer(0, 0, 16, 16, *box, gl.GL_COLOR_BUFFER_BIT, filter)
    s.onscreen()


@scene()
def copied_texture(s, gl):
    s.draw("TRIANGLES", TRIANGLE)
    s.texture(chequer(1), filter="LINEAR")
    gl.glCopyTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGB8, 0, 0, 64, 64, 0)
    s.show("texture(image, uv * 2.0)")
