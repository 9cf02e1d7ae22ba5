"""The texture functions. A name spells out what it does: texture[Proj][Lod|Grad][Offset]."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from softgl.ir.builder import Builder
from softgl.ir.code import Value
from softgl.ir.constants import decode
from softgl.isa.instruction import AXES, COORDINATES, Texture
from softgl.isa.interface import MAX_TEXEL_OFFSET, MIN_TEXEL_OFFSET
from softgl.lang.library.table import TABLE, Builtin
from softgl.lang.types import BY_NAME, FLOAT, INT, Sampling, Type, vector
from softgl.lang.versions import DESKTOP, Since
from softgl.units.sampling import Target

_TARGETS = {
    ("1D", False): Target.TEXTURE_1D,
    ("2D", False): Target.TEXTURE_2D,
    ("3D", False): Target.TEXTURE_3D,
    ("Cube", False): Target.CUBE,
    ("2DRect", False): Target.RECTANGLE,
    ("1D", True): Target.ARRAY_1D,
    ("2D", True): Target.ARRAY_2D,
    ("Buffer", False): Target.BUFFER,
    ("2DMS", False): Target.MULTISAMPLE,
    ("2DMS", True): Target.MULTISAMPLE_ARRAY,
}
_SAMPLERS = {type: type.sampling for type in BY_NAME.values() if type.sampling}
_WITH_LEVELS = ("1D", "2D", "3D", "Cube")
_OPCODES = {"": "TEX", "Bias": "TXB", "Lod": "TXL", "Grad": "TXD"}

_MODERN = Since(130, 300)
_EXPLICIT_LOD = ("GL_ARB_shader_texture_lod",)
# Where the functions that name their sampler's shape exist; DESKTOP if it is not here.
_OLD_NAMES = {
    "texture2D": Since(110, 100, es_until=300),
    "textureCube": Since(110, 100, es_until=300),
    "texture3D": Since(110, 0, ("GL_OES_texture_3D",)),
    **dict.fromkeys(
        ("texture2DRect", "shadow2DRect"), Since(140, 0, ("GL_ARB_texture_rectangle",))
    ),
    **dict.fromkeys(
        ("texture1DArray", "texture2DArray", "shadow1DArray", "shadow2DArray"),
        Since(0, 0, ("GL_EXT_texture_array",)),
    ),
}


class Lookup(NamedTuple):
    """One way of sampling."""

    projective: bool
    level: str  # where the level of detail comes from: a key of _OPCODES
    offset: bool

    def suits(self, sampling: Sampling) -> bool:
        shape, arrayed, shadow, _ = sampling
        four_coordinates = shadow and (shape == "Cube" or (shape == "2D" and arrayed))
        return not (
            shape in ("Buffer", "2DMS")
            or (self.projective and (arrayed or shape == "Cube"))
            or (self.offset and shape == "Cube")
            or (self.level in ("Bias", "Lod") and shape == "2DRect")
            or (self.level == "Lod" and four_coordinates)
            or (self.level == "Bias" and four_coordinates and arrayed)
        )


def _target(sampling: Sampling) -> Target:
    return _TARGETS[sampling.shape, sampling.arrayed]


def _texture(sampling: Sampling, offset: Value = ()) -> Texture:
    steps = decode("int", offset)
    assert steps is not None, "the checker lets only constant offsets through"
    x, y, z = (min(max(int(n), MIN_TEXEL_OFFSET), MAX_TEXEL_OFFSET) for n in (*steps, 0, 0, 0)[:3])
    return Texture(0, _target(sampling), sampling.shadow, (x, y, z))


def _sample(
    lookup: Lookup,
    sampling: Sampling,
    result: Type,
    builder: Builder,
    sampler: Value,
    point: Value,
    *rest: Value,
) -> Value:
    levels = list(rest)
    offset = levels.pop(0 if lookup.level == "Bias" else -1) if lookup.offset else ()
    if lookup.projective:
        point = builder.op("DIV", point[:-1], point[-1:])
    coordinates = point[: COORDINATES[_target(sampling)]]
    if sampling.shadow:
        coordinates = (*coordinates, *coordinates[-1:] * (3 - len(coordinates)), point[-1])
    texture = _texture(sampling, offset)
    texel = builder.sample(_OPCODES[lookup.level], sampler, texture, coordinates, *levels)
    return texel[: result.size]


def _lookups(
    lookup: Lookup, sampler: Type, result: Type, since: Since, stage: str | None = None
) -> Iterator[Builtin]:
    sampling = _SAMPLERS[sampler]
    if not lookup.suits(sampling):
        return
    target = _target(sampling)
    size = max(COORDINATES[target] + 1, 3) if sampling.shadow else COORDINATES[target]
    gradient, offset = vector("float", AXES[target]), [vector("int", AXES[target])] * lookup.offset
    rest = {
        "": offset,
        "Bias": [*offset, FLOAT],
        "Lod": [FLOAT, *offset],
        "Grad": [gradient, gradient, *offset],
    }[lookup.level]
    constant = (2 + rest.index(offset[0]),) if offset else ()
    emit = partial(_sample, lookup, sampling, result)
    stage = "fragment" if lookup.level == "Bias" else stage
    for count in sorted({size + 1, 4}) if lookup.projective else [size]:
        parameters = (sampler, vector("float", count), *rest)
        yield Builtin(parameters, result, emit, since, stage, (), constant, foldable=False)


def _modern(lookup: Lookup) -> Iterator[Builtin]:
    for sampler, sampling in _SAMPLERS.items():
        result = FLOAT if sampling.shadow else vector(sampling.base, 4)
        desktop_only = lookup == (False, "", True) and sampling.shadow and sampling.arrayed
        yield from _lookups(lookup, sampler, result, Since(130) if desktop_only else _MODERN)


def _old(lookup: Lookup, sampler: Type, since: Since) -> Iterator[Builtin]:
    overloads = partial(_lookups, lookup, sampler, vector("float", 4))
    if lookup.level == "Grad":
        yield from overloads(Since(0, 0, _EXPLICIT_LOD))
    elif lookup.level == "Lod":
        yield from overloads(since, "vertex")
        yield from overloads(Since(130, 0, _EXPLICIT_LOD) if since.desktop else since)
    else:
        yield from overloads(since)


def _fetch(
    sampling: Sampling, with_offset: bool, builder: Builder, sampler: Value, *rest: Value
) -> Value:
    point, *level = rest
    texture = _texture(sampling, level.pop() if with_offset else ())
    return builder.sample("TXF", sampler, texture, point, level[0] if level else (0,))


def _fetches(with_offset: bool) -> Iterator[Builtin]:
    for sampler, sampling in _SAMPLERS.items():
        shape, _, shadow, base = sampling
        if shadow or shape == "Cube" or (with_offset and shape in ("Buffer", "2DMS")):
            continue
        target = _target(sampling)
        parameters = (
            sampler,
            vector("int", COORDINATES[target]),
            *[INT] * (shape in (*_WITH_LEVELS, "2DMS")),
            *[vector("int", AXES[target])] * with_offset,
        )
        emit = partial(_fetch, sampling, with_offset)
        constant = (len(parameters) - 1,) * with_offset
        yield Builtin(parameters, vector(base, 4), emit, _MODERN, None, (), constant, False)


def _size(
    sampling: Sampling, result: Type, builder: Builder, sampler: Value, level: Value = (0,)
) -> Value:
    return builder.sample("TXQ", sampler, _texture(sampling), level)[: result.size]


def _sizes() -> Iterator[Builtin]:
    for sampler, sampling in _SAMPLERS.items():
        result = vector("int", 2 if sampling.shape == "Cube" else COORDINATES[_target(sampling)])
        parameters = (sampler, *[INT] * (sampling.shape in _WITH_LEVELS))
        yield Builtin(parameters, result, partial(_size, sampling, result), _MODERN, foldable=False)


def _declare() -> None:
    TABLE["textureSize"] = [_sizes]
    TABLE["texelFetch"] = [partial(_fetches, False)]
    TABLE["texelFetchOffset"] = [partial(_fetches, True)]
    for projective, level, offset in product((False, True), _OPCODES, (False, True)):
        lookup = Lookup(projective, level, offset)
        suffix = "Proj" * projective + level.removesuffix("Bias") + "Offset" * offset
        TABLE.setdefault(f"texture{suffix}", []).append(partial(_modern, lookup))
        for sampler, sampling in _SAMPLERS.items():
            shape, arrayed, shadow, base = sampling
            if offset or base != "float" or not lookup.suits(sampling):
                continue
            if (shadow and shape == "Cube") or (arrayed and level == "Grad"):
                continue
            stem = f"{'shadow' if shadow else 'texture'}{shape}{'Array' * arrayed}"
            expand = partial(_old, lookup, sampler, _OLD_NAMES.get(stem, DESKTOP))
            TABLE.setdefault(stem + suffix + "ARB" * (level == "Grad"), []).append(expand)


_declare()
