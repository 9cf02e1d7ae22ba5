"""RGTC compression: each channel of a 4 x 4 block is two end points and sixteen 3-bit codes.

Texels are (slices, rows, columns, channels) arrays of uint8, or int8 for the signed formats.
Blocks are (slices, block rows, block columns, channels, 8) arrays of uint8.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 4
CHANNEL_BYTES = 8


def blocks_shape(size: tuple[int, ...], channels: int) -> tuple[int, ...]:
    """The shape of the blocks for a width, height and number of slices."""
    width, height, slices = size
    return slices, -(-height // BLOCK), -(-width // BLOCK), channels, CHANNEL_BYTES


def decompress(blocks: NDArray[np.uint8], signed: bool) -> NDArray[Any]:
    """The texels of whole blocks."""
    texel_type = np.int8 if signed else np.uint8
    ends = blocks[..., :2].view(texel_type).astype(np.int32)
    words = np.ascontiguousarray(blocks).view("<u8")
    codes = (words >> _code_shifts()) & np.uint64(7)
    values = np.take_along_axis(_palette(ends, signed), codes.astype(np.intp), -1)
    slices, rows, columns, channels = blocks.shape[:4]
    tiled = values.reshape(slices, rows, columns, channels, BLOCK, BLOCK).transpose(
        0, 1, 4, 2, 5, 3
    )
    return tiled.reshape(slices, rows * BLOCK, columns * BLOCK, channels).astype(texel_type)


def compress(texels: NDArray[Any]) -> NDArray[np.uint8]:
    """Blocks that span each tile's range in eight steps. Partial tiles repeat their edge."""
    slices, height, width, channels = texels.shape
    padded = np.pad(texels, ((0, 0), (0, -height % BLOCK), (0, -width % BLOCK), (0, 0)), "edge")
    rows, columns = padded.shape[1] // BLOCK, padded.shape[2] // BLOCK
    tiled = padded.reshape(slices, rows, BLOCK, columns, BLOCK, channels).transpose(
        0, 1, 3, 5, 2, 4
    )
    values = np.maximum(tiled.reshape(slices, rows, columns, channels, -1).astype(np.int16), -127)
    high, low = values.max(-1, keepdims=True), values.min(-1, keepdims=True)
    span = np.maximum(high - low, 1)
    steps_down = ((high - values) * 7 + span // 2) // span
    codes = np.array([0, 2, 3, 4, 5, 6, 7, 1], np.uint64)[steps_down]
    words = (codes << _code_shifts()).sum(-1, np.uint64, keepdims=True)
    blocks: NDArray[np.uint8] = words.astype("<u8").view(np.uint8)
    blocks[..., :2] = np.concatenate([high, low], -1).astype(np.uint8)
    return blocks


def _code_shifts() -> NDArray[np.uint64]:
    return np.arange(16, 64, 3, dtype=np.uint64)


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
