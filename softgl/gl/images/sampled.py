"""A texture as a shader sees it: whether it is complete, and its device texture if so."""

from __future__ import annotations

from functools import cache, lru_cache

from softgl import device
from softgl.gl import enums as gl
from softgl.gl.errors import enum_name
from softgl.gl.images import limits, parameters
from softgl.gl.images.formats import Aspect, InternalFormat, internal_formats
from softgl.gl.images.parameters import SamplerParameters, TextureParameters
from softgl.gl.images.storage import Storage
from softgl.gl.images.textures import CUBE_FACES, MULTISAMPLE_TARGETS, SHAPES, Texture
from softgl.units import formats
from softgl.units.sampling import Sampler
from softgl.units.texture import Texture as DeviceTexture

_NEAREST = {gl.GL_NEAREST, gl.GL_NEAREST_MIPMAP_NEAREST}


class Incomplete(Exception):
    """Says why a texture cannot be sampled."""


def _size(size: tuple[int, ...], texture: Texture) -> str:
    return " x ".join(map(str, size[: len(texture.shape.largest)]))


def _check_faces(texture: Texture, number: int) -> None:
    for face, images in zip(CUBE_FACES, texture.faces, strict=False):
        if number not in images:
            raise Incomplete(f"level {number} of {enum_name(face)} is missing")
        if images[number] is not texture.faces[0][number]:
            raise Incomplete(f"{enum_name(face)} differs from the first face in size or format")


def _check_mipmap(
    texture: Texture, sampler: SamplerParameters, base: Storage, number: int, step: int
) -> None:
    storage, expected = texture.faces[0].get(number), texture.level_size(base, step)
    if storage is None:
        raise Incomplete(
            f"its minification filter, {enum_name(sampler.min_filter)}, needs mipmaps and level "
            f"{number} is missing; call glGenerateMipmap, or set GL_TEXTURE_MIN_FILTER to GL_LINEAR"
        )
    if storage.border != base.border:
        raise Incomplete(f"level {number} has a border of {storage.border}, not {base.border}")
    if storage.size != expected:
        raise Incomplete(
            f"level {number} is {_size(storage.size, texture)}, not {_size(expected, texture)}"
        )
    if not storage.format.matches(base.format):
        raise Incomplete(
            f"level {number} is {enum_name(storage.format.enum)}, not {enum_name(base.format.enum)}"
        )


def used_levels(texture: Texture, sampler: SamplerParameters) -> list[Storage]:
    """The levels that sampling may read, base level first. Raises `Incomplete`."""
    numbers = texture.level_range()
    if not numbers:
        raise Incomplete(f"level {numbers.start} has no image (glTexImage gives it one)")
    base = texture.faces[0][numbers.start]
    if texture.target in MULTISAMPLE_TARGETS:
        return [base]
    if base.format.is_integer and not {sampler.mag_filter, sampler.min_filter} <= _NEAREST:
        raise Incomplete(
            f"{enum_name(base.format.enum)} needs both of its filters set to GL_NEAREST"
        )
    if parameters.MIN_FILTERS[sampler.min_filter][1] is None:
        numbers = numbers[:1]
    elif (
        texture.parameters.base_level > texture.parameters.max_level
        and not texture.immutable_levels
    ):
        raise Incomplete("GL_TEXTURE_BASE_LEVEL is above GL_TEXTURE_MAX_LEVEL")
    used = []
    for number in numbers:
        if number > numbers.start:
            _check_mipmap(texture, sampler, base, number, number - numbers.start)
        if len(texture.faces) > 1:
            _check_faces(texture, number)
        used.append(texture.faces[0][number])
    return used


def buffer_image(texture: Texture) -> tuple[InternalFormat, device.Image]:
    """Raises `Incomplete`."""
    buffer, internal = texture.buffer, texture.buffer_format
    if buffer is None or internal is None:
        raise Incomplete("it has no buffer (glTexBuffer gives it one)")
    stored = internal.parts[Aspect.COLOR]
    length = min(buffer.size // stored.size, limits.BUFFER_TEXELS)
    return internal, device.Image.over(buffer.lend().bytes, stored, length)


@lru_cache(256)
def device_sampler(
    enum: int,
    own: TextureParameters,
    sampler: SamplerParameters,
    unit_bias: float,
    seamless: bool,
    framed: bool,
) -> Sampler:
    internal = internal_formats()[enum]
    is_depth = Aspect.DEPTH in internal.parts
    channels = parameters.DEPTH_MODES[own.depth_mode] if is_depth else "rgba"
    swizzle = "".join(parameters.SWIZZLES[source] for source in own.swizzle)
    compares = is_depth and sampler.compare_mode != gl.GL_NONE
    border, wraps = sampler.border, (sampler.wrap_s, sampler.wrap_t, sampler.wrap_r)
    if is_depth and not internal.has_float_depth:
        border = (min(max(border[0], 0.0), 1.0),) * 4
    return Sampler(
        parameters.MAG_FILTERS[sampler.mag_filter],
        *parameters.MIN_FILTERS[sampler.min_filter],
        wrap=tuple(parameters.WRAPS[mode] for mode in wraps),
        compare=parameters.COMPARISONS[sampler.compare_func] if compares else None,
        clamp_reference=not internal.has_float_depth,
        swizzle=swizzle.translate(str.maketrans("rgba", channels)),
        seamless=seamless,
        min_lod=sampler.min_lod,
        max_lod=sampler.max_lod,
        lod_bias=sampler.lod_bias + unit_bias,
        anisotropy=sampler.anisotropy,
        border=border,
        framed=framed,
    )


@cache
def opaque_black(target: int, integer: bool) -> DeviceTexture:
    """What an incomplete texture reads as."""
    layers = 6 if target == gl.GL_TEXTURE_CUBE_MAP else 1
    image = device.Image(formats.RGBA32I if integer else formats.RGBA8, 1, 1, layers)
    return DeviceTexture(SHAPES[target].device, [image], Sampler(swizzle="0001"))
