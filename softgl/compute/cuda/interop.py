"""Lending a GL buffer to kernels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from operator import index
from typing import TYPE_CHECKING

import numpy as np

from softgl.compute.cuda.arguments import Array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


@contextmanager
def map_buffer(buffer: int, dtype: DTypeLike = np.uint8) -> Iterator[Array]:
    """The memory of a buffer of the current context, as an array. GL cannot use it meanwhile."""
    from softgl.gl import buffer_data, enums
    from softgl.gl.buffer_objects import Mapping
    from softgl.gl.entry import current_context

    context, element = current_context(), np.dtype(dtype)
    if context is None:
        raise RuntimeError("map_buffer needs a current GL context")
    lent = context.shared.buffers.existing(index(buffer), ValueError)
    if lent.mapped:
        raise ValueError(f"buffer {buffer} is mapped already")
    if element.hasobject or not element.itemsize or lent.size % element.itemsize:
        raise ValueError(f"buffer {buffer} has {lent.size} bytes, which are not whole {element}")
    mapping = Mapping(0, lent.size, enums.GL_MAP_READ_BIT | enums.GL_MAP_WRITE_BIT)
    buffer_data.map_range(context, lent, mapping)
    array = np.frombuffer(lent.peek().bytes.data, element)
    try:
        yield array
    finally:
        array.flags.writeable = False  # a later write could change draws that are already recorded
        if lent.mapped is mapping:
            lent.mapped = lent.filled_from = None
