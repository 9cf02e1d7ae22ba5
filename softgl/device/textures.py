"""The table through which a draw's shaders reach their textures."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import cast

from softgl.device.inputs import TextureTable
from softgl.device.memory import Image
from softgl.isa.program import Program
from softgl.jit.sampler import sampler_routine
from softgl.units.texture import Texture


def geometry_offset(vertex: Program) -> int:
    """What to add to a table's address for the geometry program that follows this one."""
    return -16 * len(vertex.usage.lookups)


def texture_table(
    vertex: Program,
    fragment: Program | None,
    textures: Mapping[int, Texture],
    geometry: Program | None = None,
) -> TextureTable:
    """`textures` has a texture of `Image`s for each slot that the programs read.

    An entry is the addresses of a routine and a descriptor. Entry `i` serves the fragment
    program's look-up `i`, and entry `-1 - i` the vertex program's. A geometry program's
    entries come before those, in the same way.
    """
    before = (vertex.usage.lookups + (geometry.usage.lookups if geometry else ()))[::-1]
    after = fragment.usage.lookups if fragment else ()
    used = [(textures[slot], lookup) for slot, lookup in before + after]
    routines = [sampler_routine(*texture.state.specialize(lookup)) for texture, lookup in used]
    entries = (ctypes.c_uint64 * (2 * len(used)))()
    entries[0::2] = [routine.address for routine in routines]
    entries[1::2] = [texture.address for texture, _ in used]
    return TextureTable(
        ctypes.addressof(entries) + 16 * len(before),
        frozenset(cast(Image, level) for texture, _ in used for level in texture.levels),
        any(textures[slot].state.needs_quads(lookup) for slot, lookup in after),
        (entries, routines),
        {slot: textures[slot] for slot, _ in before + after},
    )
