"""Running the vertex stage by itself, for transform feedback and selection."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from softgl.device import threads
from softgl.device.inputs import TextureTable, UniformBlocks, VertexInput
from softgl.device.memory import BYTES_START, SLACK, Bytes, address_of
from softgl.isa.interface import FIRST_VARYING
from softgl.isa.program import Program
from softgl.jit.abi import SLACK_BYTES
from softgl.jit.native import Routine
from softgl.jit.shader import shader_routine
from softgl.raster import layout
from softgl.raster.loader import kernels

Words: TypeAlias = "np.ndarray[Any, np.dtype[np.uint32]]"


Stream = tuple[Bytes, Sequence[int]]
"""Memory to fill, and the output words (4 * register + component) that each vertex puts there."""


@lru_cache(16)
def _state_of(routine: Routine) -> Any:
    return layout.PipelineState(vertex_shader=routine.address, reads_vertex_ids=True)


class VertexStage:
    """A program with all that it reads but its constants, to run on the same vertices again.

    It runs at once, so first settle any image that the program samples.
    """

    def __init__(
        self,
        program: Program,
        vertices: VertexInput,
        textures: TextureTable,
        blocks: UniformBlocks,
        vertex_ids: Any,
        instance_ids: Any = None,
    ) -> None:
        """Without instance ids, the vertex ids are a range."""
        if instance_ids is None:
            ids, listing = None, (0, vertex_ids.start, len(vertex_ids))
        else:
            pairs = np.ascontiguousarray(np.broadcast_arrays(vertex_ids, instance_ids), np.int64)
            ids = pairs.astype(np.uint32).reshape(2, -1)
            listing = address_of(ids), 0, ids.shape[1]
        routine, self._count = shader_routine(program), listing[2]
        state, self._written = _state_of(routine), program.usage.outputs
        draw = layout.Draw(
            ctypes.addressof(state), vertices.address, textures.address, blocks.address
        )
        self._job = layout.VertexJob(ctypes.addressof(draw), 0, *listing)
        self._inlined = blocks.inlined
        self._owners = ids, routine, state, draw, vertices, textures, blocks

    def _send(self, owner: object, moves: list[tuple[int, int, int]]) -> None:
        table = array("q")
        for row, start, step in moves:
            table.extend((row if self._written >> row & 1 else -1, start, step))
        self._destination = owner, table
        self._job.moves, self._job.move_count = table.buffer_info()[0], len(moves)

    def send_to_streams(self, streams: Sequence[Stream]) -> None:
        """The program must read none of that memory."""
        moves = []
        for memory, words in streams:
            if len(memory) != 4 * len(words) * self._count:
                raise ValueError("a stream must have room for just these vertices")
            start = address_of(memory)
            moves += [(word, start + 4 * n, len(words)) for n, word in enumerate(words)]
        self._send(streams, moves)

    def send_to_new_array(self) -> Words:
        """It is shaped (vertices, registers, 4), and words that are not written are zero."""
        registers = max(FIRST_VARYING, -(-self._written.bit_length() // 4))
        rows = np.zeros((4 * registers, self._count), np.uint32)
        start, used = address_of(rows), [n for n in range(len(rows)) if self._written >> n & 1]
        self._send(rows, [(n, start + 4 * n * self._count, 1) for n in used])
        return rows.T.reshape(-1, registers, 4)

    def run(self, constants: bytes | bytearray) -> None:
        snapshot = b"".join((*self._inlined, constants, SLACK))
        end = id(snapshot) + BYTES_START + len(snapshot) - SLACK_BYTES
        self._job.constants = end - len(constants)
        tickets = -(-self._count // layout.VERTICES_A_TICKET)
        threads.run_tasks(kernels().vertex_task, ctypes.addressof(self._job), tickets)


def shade_vertices(
    program: Program,
    vertices: VertexInput,
    textures: TextureTable,
    blocks: UniformBlocks,
    constants: bytes | bytearray,
    vertex_ids: Any,
    instance_ids: Any = 0,
) -> Words:
    """Run a `VertexStage` once, into a new array."""
    stage = VertexStage(program, vertices, textures, blocks, vertex_ids, instance_ids)
    outputs = stage.send_to_new_array()
    stage.run(constants)
    return outputs
