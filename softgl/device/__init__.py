"""The "hardware": memory, frozen pipeline state, the command buffer and the threads.

Nothing here knows a GL enum, and nothing that is passed in can make a kernel leave its buffers.
"""

from softgl.device.commands import CommandBuffer
from softgl.device.dials import Dials
from softgl.device.geometry import shade_primitives
from softgl.device.inputs import Attribute, TextureTable, UniformBlocks, VertexInput
from softgl.device.memory import Image, Storage
from softgl.device.pipeline import Pipeline, pipeline
from softgl.device.runs import Runs
from softgl.device.state import (
    Compare,
    DepthStencil,
    Fill,
    Multisample,
    Rasterizer,
    StencilFace,
    StencilOp,
    Viewport,
)
from softgl.device.targets import Attachment, TargetLayout, Targets
from softgl.device.transfers import Operation
from softgl.device.vertices import shade_vertices
from softgl.raster.layout import MAX_LINE_WIDTH, MAX_POINT_SIZE, MAX_SIZE, SAMPLE_PLACES
from softgl.raster.topology import Topology, assemble

__all__ = [
    "MAX_LINE_WIDTH", "MAX_POINT_SIZE", "MAX_SIZE", "SAMPLE_PLACES",
    "Attachment", "Attribute", "CommandBuffer", "Compare", "DepthStencil", "Dials", "Fill", "Image",
    "Multisample", "Operation", "Pipeline", "Rasterizer", "Runs", "StencilFace", "StencilOp",
    "Storage", "TargetLayout", "Targets", "TextureTable", "Topology", "UniformBlocks",
    "VertexInput", "Viewport",
    "assemble", "pipeline", "shade_primitives", "shade_vertices",
]  # fmt: skip
