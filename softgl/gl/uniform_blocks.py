"""From the ranges that are bound, to the device's uniform blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from softgl import device
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.linkage import SLOT_BYTES, Executable

if TYPE_CHECKING:
    from softgl.gl.context import Context


def uniform_blocks(ctx: Context, executable: Executable) -> device.UniformBlocks:
    bound = ctx.buffers.ranges[gl.GL_UNIFORM_BUFFER]
    ranges = []
    copied: set[device.Storage] = set()
    shared: set[device.Storage] = set()
    for block, binding in zip(executable.linked.blocks, executable.block_bindings, strict=True):
        source = bound[binding]
        size = source.available
        if source.buffer:
            source.buffer.dirties |= dirty.BLOCKS
            is_small = source.offset + min(size, block.size) <= source.buffer.inlined
            if is_small:
                copied.add(source.buffer.peek())
            else:
                shared.add(source.buffer.lend())
            size = min(size, block.size) if is_small else size
        if size <= block.size - SLOT_BYTES:  # the last slot may be partly padding
            ctx.warn_once(
                f"uniform block {block.name} takes {block.size} bytes, and binding {binding} has "
                f"{size}, so the rest reads as zero; see glUniformBlockBinding and glBindBufferBase"
            )
        ranges.append((source.buffer.peek(), source.offset, size) if source.buffer else None)
    return device.UniformBlocks(ranges, copied - shared)
