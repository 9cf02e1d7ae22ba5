"""The image that a call names by target and level, and the checks on its size."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from softgl.gl import enums as gl
from softgl.gl.arrays import Bytes
from softgl.gl.errors import InvalidOperation, InvalidValue, bad_enum, check_not_negative, enum_name
from softgl.gl.images import limits
from softgl.gl.images.formats import Aspect, InternalFormat, internal_formats
from softgl.gl.images.pixel_store import Size
from softgl.gl.images.storage import Storage
from softgl.gl.images.textures import CUBE_FACES, PROXIES, SHAPES, Texture
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context

IMAGE_TARGETS = {
    1: (gl.GL_TEXTURE_1D,),
    2: (gl.GL_TEXTURE_2D, gl.GL_TEXTURE_RECTANGLE, gl.GL_TEXTURE_1D_ARRAY, *CUBE_FACES),
    3: (gl.GL_TEXTURE_3D, gl.GL_TEXTURE_2D_ARRAY),
}
"""The targets of the calls that end in 1D, 2D and 3D."""

DIMENSIONS = {target: count for count, targets in IMAGE_TARGETS.items() for target in targets}
ANY_IMAGE_TARGET = {*SHAPES, *CUBE_FACES, *PROXIES} - {gl.GL_TEXTURE_CUBE_MAP}
AXES = ("width", "height", "depth")
_NO_OFFSET, _ONE_TEXEL = (0, 0), (1, 1)  # along the axes that a call lacks


def texture_target(target: int) -> int:
    """What a cube's face or a proxy is bound as."""
    return gl.GL_TEXTURE_CUBE_MAP if target in CUBE_FACES else PROXIES.get(target, target)


def with_proxies(targets: Collection[int]) -> tuple[int, ...]:
    bound_as = {texture_target(target) for target in targets}
    return (*targets, *(proxy for proxy, target in PROXIES.items() if target in bound_as))


class Level(NamedTuple):
    texture: Texture
    face: int
    number: int
    storage: Storage | None
    is_proxy: bool = False

    @property
    def is_face(self) -> bool:
        return self.texture.target == gl.GL_TEXTURE_CUBE_MAP

    def __str__(self) -> str:
        face = f", {enum_name(CUBE_FACES[self.face])}," if self.is_face else ""
        return f"level {self.number}{face} of {self.texture}"

    def size_of(self, storage: Storage | None) -> Size:
        """The width, height and depth that GL sees."""
        if storage is None:
            return 0, 0, 0
        return (*storage.size[:2], 1) if self.is_face else storage.size

    def defined(self) -> Storage:
        if self.storage is None:
            raise InvalidOperation(f"{self} has no image yet; glTexImage gives it one")
        return self.storage

    def compressed_blocks(self) -> Bytes:
        """A view of the level's RGTC blocks."""
        storage = self.defined()
        if storage.blocks is None:
            raise InvalidOperation(f"{self} is {enum_name(storage.format.enum)}: not compressed")
        return storage.blocks[self.face : self.face + 1] if self.is_face else storage.blocks

    def place(self, offset: Size, size: Size) -> tuple[int, int, int]:
        """Where a region starts in the level's storage. Refuses one that does not fit."""
        storage = self.storage or self.defined()
        x, y, z = start = (offset + _NO_OFFSET)[:3]
        if storage.border:
            framed = self.texture.shape.shrinking
            x, y, z = start = tuple(at + (axis < framed) for axis, at in enumerate(start))
        (columns, rows, slices), (width, height, depth) = (size + _ONE_TEXEL)[:3], storage.size
        if not (
            0 <= x <= x + columns <= width
            and 0 <= y <= y + rows <= height
            and 0 <= z <= z + slices <= depth
        ):
            for axis, given, at, length, whole in zip(
                AXES, offset, start, size, storage.size, strict=False
            ):
                if not 0 <= at <= at + length <= whole:
                    raise InvalidValue(
                        f"a {axis} of {length} at offset {given} does not fit in {self}, "
                        f"whose {axis} is {whole}"
                    )
        return x, y, z + self.face


def storage_for(
    ctx: Context,
    texture: Texture,
    number: int,
    internal: InternalFormat,
    size: Size,
    border: int = 0,
) -> Storage:
    """Storage that a level could be given: its own or a fellow face's, if that fits."""
    faces = texture.faces
    whole = (*size[:2], 6) if len(faces) > 1 else (size + _ONE_TEXEL)[:3]
    for face in faces:
        storage = face.get(number)
        fits = storage and storage.size == whole and storage.border == border
        if storage and fits and storage.format.matches(internal):
            storage.format = internal
            return storage
    return Storage(internal, whole, 0, True, border).allocate(ctx)


_level = partial(tuple.__new__, Level)  # from all its fields, in a third of the time


@cache
def named(target: int, level: int) -> tuple[int, int, int]:
    """What the image's texture is bound as, its face and its level."""
    check_level(texture_target(target), level)
    face = int(target) - CUBE_FACES[0] if target in CUBE_FACES else 0
    return texture_target(target), face, int(level)


def select(ctx: Context, target: int, level: int, allowed: Collection[int]) -> Level:
    if target not in allowed:
        raise bad_enum("target for this call", target, allowed)
    state, (bound_as, face, number) = ctx.textures, named(target, level)
    if target in PROXIES:
        return Level(state.defaults[bound_as], 0, number, state.proxies.get((target, number)), True)
    texture = state.bound[bound_as][state.active]
    return _level((texture, face, number, texture.faces[face].get(number), False))


def check_level(target: int, level: int) -> None:
    levels = SHAPES[target].levels
    if level not in range(levels):
        allowed = f"levels 0 to {levels - 1}" if levels > 1 else "only level 0"
        raise InvalidValue(f"level is {level}, but a {enum_name(target)} has {allowed}")


@cache
def texture_format(target: int, enum: int) -> InternalFormat:
    """Refuses a format that GL does not have, or that does not go with the texture's target."""
    internal = internal_formats().get(enum)
    if internal is None or internal.base == gl.GL_STENCIL_INDEX:
        raise InvalidValue(f"{enum_name(enum)} is not an internal format for a texture")
    if Aspect.DEPTH in internal.parts and target == gl.GL_TEXTURE_3D:
        raise InvalidOperation(f"a GL_TEXTURE_3D cannot hold depth, as {enum_name(enum)} does")
    if internal.compressed and SHAPES[target].shrinking != 2:
        raise InvalidOperation(
            f"{enum_name(enum)} is for 2D textures, their arrays and cube maps, "
            f"not {enum_name(target)}"
        )
    return internal


def checked_size(level: Level, size: Size, border: int = 0) -> Size:
    texture, _, number, _, is_proxy = level
    return size_for(texture.target, number, is_proxy, size, border)


@lru_cache(1024)
def size_for(target: int, level: int, is_proxy: bool, size: Size, border: int) -> Size:
    """The size, border included, in whole numbers. Only a proxy may be too large."""
    size = whole_numbers(size)
    if min(size) < 0:
        check_not_negative(**dict(zip(AXES, size, strict=False)))
    framed = SHAPES[target].shrinking
    if border and not (border == 1 and framed):
        raise InvalidValue(f"border is {border}; use 0")
    if border and min(size[:framed]) < 2:
        raise InvalidValue(f"the size {' x '.join(map(str, size))} has no room for the border")
    if target == gl.GL_TEXTURE_CUBE_MAP and size[0] != size[1]:
        raise InvalidValue(f"the faces of a cube map must be square, not {size[0]} x {size[1]}")
    if not is_proxy and (reason := _too_large(target, level, size, border)):
        raise InvalidValue(reason)
    return size


def checked_border(internal: InternalFormat, border: int) -> int:
    if border and internal.compressed:
        raise InvalidOperation(f"border is {border}, but a compressed image cannot have one")
    return int(border)


def whole_number(value: float) -> int:
    """PyOpenGL takes sizes that come from a division, such as 256 / 2."""
    return value if type(value) is int else round(float(value))


def whole_numbers(values: Size) -> Size:
    for value in values:
        if type(value) is not int:
            return tuple(map(whole_number, values))
    return values


def _too_large(target: int, level: int, size: Size, border: int) -> str | None:
    shape = SHAPES[target]
    for axis, (length, largest) in enumerate(zip(size, shape.largest, strict=False)):
        limit = largest
        if axis < shape.shrinking:
            limit = min((largest >> level) + 2 * border, limits.TEXTURE_SIZE)
        if length > limit:
            return f"{AXES[axis]} is {length}; the limit for level {level} is {limit}"
    return None


def try_proxy(ctx: Context, target: int, level: Level, storage: Storage) -> None:
    """Remember the description of an image if it could be made, and forget the level if not."""
    reason = _too_large(level.texture.target, level.number, storage.size, storage.border)
    if reason or not storage.fits_in_memory:
        ctx.textures.proxies.pop((target, level.number), None)
    else:
        ctx.textures.proxies[target, level.number] = storage


def check_mutable(texture: Texture) -> None:
    if texture.immutable_levels:
        raise InvalidOperation(
            f"the size and format of {texture} were fixed by glTexStorage; use glTexSubImage"
        )
