"""The codec over numpy arrays, whose last axis is an element's bytes or its four channels."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from softgl.lanes import I32, U8, DType, NumpyLanes, Value
from softgl.units import codec
from softgl.units.formats import Format

Array: TypeAlias = "np.ndarray[Any, Any]"

_CHUNK = 1 << 15  # elements at a time, so that temporaries stay in cache


def _apply(
    formula: Callable[[list[Value]], Sequence[Value]], source: Array, dtype: DType, columns: int
) -> Array:
    """Run a formula from the columns of `source` to the columns of a new array."""
    rows = source.reshape(-1, source.shape[-1])
    result = np.empty((len(rows), columns), dtype)
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        lanes = NumpyLanes(len(chunk))
        for column, value in enumerate(formula([lanes.wrap(c.copy()) for c in chunk.T])):
            result[start : start + _CHUNK, column] = value.data
    return result.reshape(*source.shape[:-1], columns)


def _words(elements: Array, format: Format) -> Array:
    if format.size % 4 == 0:
        return np.ascontiguousarray(elements).view(I32)
    padded = np.zeros((*elements.shape[:-1], 4 * codec.word_count(format)), U8)
    padded[..., : format.size] = elements
    return padded.view(I32)


def _encoded(
    formula: Callable[[list[Value]], Sequence[Value]], source: Array, format: Format
) -> Array:
    words = _apply(formula, source, I32, codec.word_count(format))
    return np.ascontiguousarray(words.view(U8)[..., : format.size])


def unpack(elements: Array, format: Format) -> Array:
    """From (..., size) uint8 to (..., 4) float32, int32 or uint32."""
    words = _words(elements, format)
    return _apply(lambda w: codec.decode(format, w), words, codec.channel_type(format), 4)


def as_channels(colors: Array | Sequence[float], format: Format) -> Array:
    """Numbers as the type of a format's channels; integers saturate."""
    channels, dtype = np.asarray(colors), codec.channel_type(format)
    with np.errstate(all="ignore"):
        if format.is_integer and channels.dtype != dtype:
            limits = np.iinfo(dtype)
            channels = np.fmin(np.fmax(channels.astype(np.float64), limits.min), limits.max)
        return channels.astype(dtype, copy=False)


def pack(colors: Array | Sequence[float], format: Format) -> Array:
    """From (..., 4) numbers to (..., size) uint8, with padding zero."""
    return _encoded(lambda color: codec.encode(format, color), as_channels(colors, format), format)


@functools.cache
def _converted_zeros(source: Format, destination: Format) -> Array:
    return pack(unpack(np.zeros(source.size, U8), source), destination)


def convert(elements: Array, source: Format, destination: Format, clamp: bool = False) -> Array:
    """(..., size) uint8 in another format, as a new array. `clamp` limits floats to 0..1."""
    if source == destination and not clamp and sum(source.bits) == 8 * source.size:
        return elements.copy()
    moves = codec.byte_moves(source, destination, clamp)
    if moves is None:
        words = _words(elements, source)
        return _encoded(
            lambda w: codec.transcode(source, w, destination, clamp), words, destination
        )
    constants = _converted_zeros(source, destination)
    result = np.empty((*elements.shape[:-1], destination.size), U8)
    for byte in range(destination.size):
        result[..., byte] = elements[..., moves[byte]] if byte in moves else constants[byte]
    return result
