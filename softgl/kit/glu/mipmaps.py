"""Uploading a texture with all its mipmaps. Sizes need not be powers of two, and are kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from softgl import gl
from softgl.kit.glu.enums import GLU_INVALID_VALUE
from softgl.kit.glu.errors import GLUError

_CUBE_FACES = range(gl.GL_TEXTURE_CUBE_MAP_POSITIVE_X, gl.GL_TEXTURE_CUBE_MAP_NEGATIVE_Z + 1)
_EVERY_LEVEL = 0, 0, 1000


def _build(
    call: str, target: int, internal: int, size: list[int], levels: tuple[int, ...], *pixels: Any
) -> int:
    level, base, last = levels
    if min(size) < 1 or not 0 <= level <= base <= last:
        problem = f"the size is {size}" if min(size) < 1 else f"level, base and max are {levels}"
        raise GLUError(call, GLU_INVALID_VALUE, problem)
    upload: Callable[..., None] = getattr(gl, f"glTexImage{len(size)}D")
    texture = gl.GL_TEXTURE_CUBE_MAP if target in _CUBE_FACES else target
    wanted = {
        gl.GL_TEXTURE_BASE_LEVEL: level,
        gl.GL_TEXTURE_MAX_LEVEL: last,
        gl.GL_GENERATE_MIPMAP: gl.GL_TRUE,
    }
    before = {pname: gl.glGetTexParameteriv(texture, pname) for pname in reversed(wanted)}
    try:
        for pname, value in wanted.items():
            gl.glTexParameteri(texture, pname, value)
        upload(target, level, internal, *size, 0, *pixels)
    finally:
        for pname, value in before.items():
            gl.glTexParameteri(texture, pname, value)
    return 0


def gluBuild1DMipmaps(
    target: int, internalFormat: int, width: int, format: int, type: int, data: Any
) -> int:
    return _build(
        "gluBuild1DMipmaps", target, internalFormat, [width], _EVERY_LEVEL, format, type, data
    )


def gluBuild2DMipmaps(
    target: int, internalFormat: int, width: int, height: int, format: int, type: int, data: Any
) -> int:
    return _build(
        "gluBuild2DMipmaps",
        target,
        internalFormat,
        [width, height],
        _EVERY_LEVEL,
        format,
        type,
        data,
    )


def gluBuild3DMipmaps(
    target: int,
    internalFormat: int,
    width: int,
    height: int,
    depth: int,
    format: int,
    type: int,
    data: Any,
) -> int:
    return _build(
        "gluBuild3DMipmaps",
        target,
        internalFormat,
        [width, height, depth],
        _EVERY_LEVEL,
        format,
        type,
        data,
    )


def _with_levels(dimensions: int) -> Callable[..., int]:
    name = f"gluBuild{dimensions}DMipmapLevels"

    def build(target: int, internalFormat: int, *rest: Any) -> int:
        """After the size come format, type, level, base, max and data; the data is for `level`."""
        *size, format, type, level, base, last, data = rest
        return _build(name, target, internalFormat, size, (level, base, last), format, type, data)

    build.__name__ = build.__qualname__ = name
    return build


gluBuild1DMipmapLevels = _with_levels(1)
gluBuild2DMipmapLevels = _with_levels(2)
gluBuild3DMipmapLevels = _with_levels(3)
