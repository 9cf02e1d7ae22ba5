"""Running the vertex stage by itself, for transform feedback and selection."""

from __future__ import annotations

import ctypes
from typing import Any, TypeAlias

import numpy as np

from softgl.device import threads
from softgl.device.inputs import TextureTable, UniformBlocks, VertexInput
from softgl.device.memory import BYTES_START, SLACK, address_of
from softgl.isa.interface import FIRST_VARYING
from softgl.isa.program import Program
from softgl.jit.abi import SLACK_BYTES
from softgl.jit.shader import shader_routine
from softgl.raster import layout
from softgl.raster.loader import kernels

Words: TypeAlias = "np.ndarray[Any, np.dtype[np.uint32]]"


class VertexStage:
    """A program with all that it reads but its constants, to run on the same vertices again."""

    def __init__(
        self,
        program: Program,
        vertices: VertexInput,
        textures: TextureTable,
        blocks: UniformBlocks,
        vertex_ids: Any,
        instance_ids: Any = 0,
    ) -> None:
        pairs = np.ascontiguousarray(np.broadcast_arrays(vertex_ids, instance_ids), np.int64)
        ids = pairs.astype(np.uint32).reshape(2, -1)
        written, routine = program.usage.outputs, shader_routine(program)
        registers = max(FIRST_VARYING, -(-written.bit_length() // 4))
        outputs = np.zeros((4 * registers, ids.shape[1]), np.uint32)
        self._written = np.array([written >> row & 1 for row in range(len(outputs))], np.uint8)
        self.outputs = outputs.T.reshape(-1, registers, 4)
        state = layout.PipelineState(vertex_shader=routine.address, reads_vertex_ids=True)
        addresses = ctypes.addressof(state), vertices.address, textures.address, blocks.address
        draw = layout.Draw(*addresses)
        arrays = address_of(ids), address_of(outputs), address_of(self._written)
        self._job = layout.VertexJob(ctypes.addressof(draw), 0, *arrays, *outputs.shape)
        self._tickets = -(-ids.shape[1] // layout.VERTICES_A_TICKET)
        self._inlined = blocks.inlined
        self._owners = ids, routine, state, draw, vertices, textures, blocks

    def run(self, constants: bytes | bytearray) -> Words:
        """As `shade_vertices`. The next run writes to the same array."""
        snapshot = b"".join((*self._inlined, constants, SLACK))
        end = id(snapshot) + BYTES_START + len(snapshot) - SLACK_BYTES
        self._job.constants = end - len(constants)
        threads.run_tasks(kernels().vertex_task, ctypes.addressof(self._job), self._tickets)
        return self.outputs


def shade_vertices(
    program: Program,
    vertices: VertexInput,
    textures: TextureTable,
    blocks: UniformBlocks,
    constants: bytes | bytearray,
    vertex_ids: Any,
    instance_ids: Any = 0,
) -> Words:
    """The output words, shaped (vertices, registers, 4); those that are not written are zero.

    It runs at once, so first settle any image that the program samples.
    """
    return VertexStage(program, vertices, textures, blocks, vertex_ids, instance_ids).run(constants)
