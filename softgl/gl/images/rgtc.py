"""RGTC compression: each channel of a 4 x 4 block is two end points and sixteen 3-bit codes.

Texels are (slices, rows, columns, channels) arrays of uint8, or int8 for the signed formats.
Blocks are (slices, block rows, block columns, channels, 8) arrays of uint8.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 4
CHANNEL_BYTES = 8
_CODE_SHIFTS = {divmod(n, BLOCK): 16 + 3 * n for n in range(BLOCK * BLOCK)}  # by row and column
_CODES = np.array([0, 2, 3, 4, 5, 6, 7, 1], np.uint64)  # from the high end down


def blocks_shape(size: tuple[int, ...], channels: int) -> tuple[int, ...]:
    """The shape of the blocks for a width, height and number of slices."""
    width, height, slices = size
    return slices, -(-height // BLOCK), -(-width // BLOCK), channels, CHANNEL_BYTES


def decompress(blocks: NDArray[np.uint8], signed: bool) -> NDArray[Any]:
    """The texels of whole blocks."""
    slices, rows, columns, channels = blocks.shape[:4]
    words = np.ascontiguousarray(blocks).view("<i8")[..., 0]
    palettes, starts = _palettes(signed), (words & 0xFFFF) << 3
    texels = np.empty((slices, rows, BLOCK, columns, BLOCK, channels), palettes.dtype)
    for (y, x), shift in _CODE_SHIFTS.items():  # numpy is slow along short axes
        texels[:, :, y, :, x] = palettes.take(words >> shift & 7 | starts)
    return texels.reshape(slices, rows * BLOCK, columns * BLOCK, channels)


def compress(texels: NDArray[Any]) -> NDArray[np.uint8]:
    """Blocks that span each tile's range in eight steps. Partial tiles repeat their edge."""
    _, height, width, _ = texels.shape
    padded = np.pad(texels, ((0, 0), (0, -height % BLOCK), (0, -width % BLOCK), (0, 0)), "edge")
    values = np.array([padded[:, y::BLOCK, x::BLOCK] for y, x in _CODE_SHIFTS], np.int16)
    values.clip(-127, None, values)
    high, low = values.max(0), values.min(0)
    span = np.maximum(high - low, 1)
    words = (high & 0xFF).astype("<u8") | (low & 0xFF).astype("<u8") << 8
    for value, shift in zip(values, _CODE_SHIFTS.values(), strict=True):
        words |= (_CODES << shift).take(((high - value) * 7 + span // 2) // span)
    blocks: NDArray[np.uint8] = words[..., None].view(np.uint8)
    return blocks


@cache
def _palettes(signed: bool) -> NDArray[Any]:
    """Eight values for each pair of end points."""
    texel_type = np.int8 if signed else np.uint8
    ends = np.arange(1 << 16, dtype="<u2").view(texel_type).reshape(-1, 2)
    return _palette(ends.astype(np.int32), signed).astype(texel_type).ravel()


def _palette(ends: NDArray[np.int32], signed: bool) -> NDArray[np.int32]:
    """The eight values that a block's codes choose from."""
    lowest, highest = (-127, 127) if signed else (0, 255)
    first, second = np.maximum(ends[..., :1], lowest), np.maximum(ends[..., 1:], lowest)

    def ramp(weights: list[int], total: int) -> NDArray[np.int32]:
        share = np.array(weights, np.int32)
        doubled = 2 * (first * (total - share) + second * share)
        return ((doubled + total) // (2 * total)).astype(np.int32)

    eight_steps = ramp([0, 7, 1, 2, 3, 4, 5, 6], 7)
    six_steps = ramp([0, 5, 1, 2, 3, 4, 0, 0], 5)
    six_steps[..., 6:] = lowest, highest
    return np.where(ends[..., :1] > ends[..., 1:], eight_steps, six_steps)
