"""Running the geometry stage by itself, for transform feedback, queries and selection."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from softgl.device import threads
from softgl.device.inputs import TextureTable, UniformBlocks
from softgl.device.memory import Storage, address_of
from softgl.device.textures import geometry_offset
from softgl.device.vertices import Words
from softgl.isa import interface
from softgl.isa.program import Program
from softgl.jit import abi
from softgl.jit.lists import LISTS, lists_task
from softgl.jit.shader import shader_routine
from softgl.raster.topology import STRIPS, assemble

_BYTES_AT_ONCE = 4 << 20


@cache
def _keep_freed_pages() -> None:
    """glibc keeps freed memory up to twice the largest block that it has seen freed.

    Until that is more than a batch's arrays, each batch spends longer on new pages than on work.
    """
    np.empty(4 * _BYTES_AT_ONCE, np.uint8)


def shade_primitives(
    vertex: Program,
    geometry: Program,
    textures: TextureTable,
    blocks: UniformBlocks,
    constants: bytes | bytearray,
    corners: Words,
    numbers: Any,
    provoking_first: bool = False,
) -> Iterator[Words]:
    """The primitives that are emitted for some others, whose ids are `numbers`, in batches.

    `corners` and the batches are output words, shaped (primitives, corners, registers, 4); those
    that are not written are zero. It runs at once, so first settle any image that is sampled.
    """
    assert geometry.geometry
    _keep_freed_pages()
    routine, task, snapshot = shader_routine(geometry), lists_task(), Storage.holding(constants)
    shared = snapshot.address, textures.address + geometry_offset(vertex), blocks.address
    input_rows = max(geometry.usage.inputs.bit_length(), 1)
    output_rows = abi.EMITTED_ROW + geometry.geometry.max_vertices * abi.emitted_rows(geometry)
    lists = max(1, _BYTES_AT_ONCE // ((input_rows + output_rows) * abi.ROW_BYTES))
    lists = min(lists, max(1, -(-len(corners) // abi.LIST_LANES)))
    inputs, outputs = (
        np.empty((lists, rows, abi.ROW_WORDS), np.uint32) for rows in (input_rows, output_rows)
    )
    rows = address_of(inputs), inputs.strides[0], address_of(outputs), outputs.strides[0]
    job = np.array((routine.address, *shared, *rows), LISTS)
    for start in range(0, len(corners), lists * abi.LIST_LANES):
        count = min(lists * abi.LIST_LANES, len(corners) - start)
        used = -(-count // abi.LIST_LANES)
        # The last list is filled up with copies, since other inputs might make a loop endless.
        lanes = start + np.minimum(np.arange(used * abi.LIST_LANES), count - 1)
        _fill(
            inputs[:used, :, : abi.LIST_LANES], geometry, corners, numbers, lanes.reshape(used, -1)
        )
        outputs[:, : abi.EMITTED_ROW] = 0
        threads.run_tasks(task.address, address_of(job), used)
        yield _primitives(outputs[:used], geometry, count, provoking_first)


def _fill(inputs: Words, program: Program, corners: Words, numbers: Any, lanes: Any) -> None:
    inputs[:, 0] = numbers[lanes]
    for row in range(4 * interface.FIRST_CORNER, inputs.shape[1]):
        if program.usage.inputs >> row & 1:
            corner, register = divmod(row // 4 - interface.FIRST_CORNER, interface.VERTEX_OUTPUTS)
            given = register < corners.shape[2]
            inputs[:, row] = corners[:, corner, register, row % 4][lanes] if given else 0


def _primitives(outputs: Words, program: Program, lanes: int, provoking_first: bool) -> Words:
    assert program.geometry
    size, rows = program.geometry.output_corners, abi.emitted_rows(program)
    words, slot_words = outputs.reshape(-1), rows * abi.ROW_WORDS
    # Where each lane's first vertex, and then each vertex in order, has its first word.
    starts = np.arange(len(outputs))[:, None] * outputs[0].size + np.arange(abi.LIST_LANES)
    starts = starts.reshape(-1)[:lanes] + abi.EMITTED_ROW * abi.ROW_WORDS
    counts = outputs[:, abi.COUNT_ROW, : abi.LIST_LANES].reshape(-1)[:lanes].astype(np.int64)
    before = np.cumsum(counts) - counts
    places = np.repeat(starts - before * slot_words, counts) + np.arange(counts.sum()) * slot_words
    in_strip = words[places + abi.STRIP_ROW * abi.ROW_WORDS].astype(np.int64) - (size - 1)
    completes = np.flatnonzero(in_strip >= 0)
    steps = assemble(STRIPS[size], size + 1, provoking_first) - np.arange(2)[:, None] - (size - 1)
    corners = places[completes, None] + steps.take(in_strip[completes] & 1, axis=0) * slot_words
    result = np.zeros((rows, *corners.shape), np.uint32)
    for row in range(rows):
        if program.usage.outputs >> row & 1:
            result[row] = words[row * abi.ROW_WORDS :].take(corners)
    return result.reshape(rows // 4, 4, *corners.shape).transpose(2, 3, 0, 1)
