"""Running the geometry stage by itself, for transform feedback, queries and selection."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from softgl.device import threads
from softgl.device.inputs import TextureTable, UniformBlocks
from softgl.device.memory import Storage, address_of
from softgl.device.textures import geometry_offset
from softgl.isa import interface
from softgl.isa.program import Program
from softgl.jit import abi
from softgl.jit.lists import LISTS, lists_task
from softgl.jit.shader import shader_routine
from softgl.raster.topology import STRIPS, assemble

Words: TypeAlias = "np.ndarray[Any, np.dtype[np.uint32]]"

_BYTES_AT_ONCE = 4 << 20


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
        _fill(inputs[:used, :, : abi.LIST_LANES], geometry, corners[lanes], numbers[lanes])
        outputs[:, : abi.EMITTED_ROW] = 0
        threads.run_tasks(task.address, address_of(job), used, geometry.usage.may_not_end)
        yield _primitives(outputs[:used, :, : abi.LIST_LANES], geometry, count, provoking_first)


def _fill(inputs: Words, program: Program, corners: Words, numbers: Any) -> None:
    words = corners.reshape(len(inputs), abi.LIST_LANES, corners.shape[1], -1)
    inputs[:, 0] = numbers.reshape(len(inputs), -1)
    for row in range(4 * interface.FIRST_CORNER, inputs.shape[1]):
        if program.usage.inputs >> row & 1:
            corner, word = divmod(row - 4 * interface.FIRST_CORNER, 4 * interface.VERTEX_OUTPUTS)
            inputs[:, row] = words[:, :, corner, word] if word < words.shape[3] else 0


def _primitives(outputs: Words, program: Program, lanes: int, provoking_first: bool) -> Words:
    assert program.geometry
    _, size, most = program.geometry
    rows = abi.emitted_rows(program)
    counts = outputs[:, abi.COUNT_ROW, :, None].copy()
    counts.reshape(-1)[lanes:] = 0
    emitted = outputs[:, abi.EMITTED_ROW :].reshape(len(outputs), most, rows, abi.LIST_LANES)
    in_strip = emitted[:, :, abi.STRIP_ROW].transpose(0, 2, 1).astype(np.int64) - (size - 1)
    completes = (np.arange(most) < counts) & (in_strip >= 0)
    ticket, lane, slot = (each[:, None] for each in np.nonzero(completes))
    steps = assemble(STRIPS[size], size + 1, provoking_first) - np.arange(2)[:, None] - (size - 1)
    slots = slot + steps[in_strip[completes] & 1]
    result = np.zeros((*slots.shape, rows), np.uint32)
    written = [row for row in range(rows) if program.usage.outputs >> row & 1]
    for row in written:
        result[:, :, row] = emitted[ticket, slots, row, lane]
    return result.reshape(*slots.shape, rows // 4, 4)
