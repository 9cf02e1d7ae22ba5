"""Small sub-images whose bytes need only be moved, such as the glyphs of an atlas.

Checking and describing one with numpy takes many times as long as copying it, so a stub does both.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from softgl.device.upload import byte_mover
from softgl.gl import enums as gl
from softgl.gl.arrays import Array
from softgl.gl.images.formats import COLOR, ClientFormat, client_format, internal_formats
from softgl.gl.images.levels import Level
from softgl.gl.images.pixel_store import Size, StoreModes
from softgl.gl.stubbed import shortcut

if TYPE_CHECKING:
    from softgl.gl.context import Context

_MOST_BYTES = 1 << 14  # numpy is quicker at more
_copy = shortcut("patch")


@lru_cache(1024)
def _plan(enum: int, format: int, type: int, modes: StoreModes, size: Size) -> Any:
    """A PATCH, or None if there is more to do than that."""
    internal, client = internal_formats()[enum], client_format(format, type)
    given, stored = client.parts.get(COLOR), internal.parts.get(COLOR)
    if internal.compressed or modes.swap_bytes or format == gl.GL_COLOR_INDEX:
        return None
    is_small = min(size) > 0 and size[0] * size[1] * client.size <= _MOST_BYTES
    if not (is_small and size[2:] in ((), (1,)) and given and stored):
        return None
    start, row, _, end = modes.layout(size, client.size)
    routine = byte_mover(given, stored) if row + end < 2**62 else None
    if routine is None:
        return None
    texels = client.size, stored.size
    return client.element, routine, routine.address, *size[:2], *texels, start, row, end


def try_patch(
    ctx: Context, level: Level, offset: Size, size: Size, client: ClientFormat, pixels: Array
) -> bool:
    """Write a rectangle, if it is the usual case and has nothing wrong with it."""
    storage = level.storage
    if storage is None or storage.border or ctx.pixel_transfer.active:
        return False
    plan = _plan(storage.format.enum, client.format, client.type, ctx.pixel_store.unpack, size)
    if plan is None or ctx.buffers.bound[gl.GL_PIXEL_UNPACK_BUFFER]:
        return False
    image, (x, y, layer) = storage.images[COLOR], (*offset, level.face)[:3]
    if type(layer) is not int or not 0 <= layer < image.layers:
        return False
    ctx.commands.settle(image)
    address = image.address + layer * image.plane_bytes
    try:
        return _copy(plan, pixels, x, y, address, image.row_bytes, image.width, image.height)
    finally:
        image.note_change()
