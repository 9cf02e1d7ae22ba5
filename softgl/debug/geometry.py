"""Where a draw's primitives lie: the real vertex stage, and then a look at its clip coordinates."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from softgl import device
from softgl.debug.records import Area, Draw
from softgl.debug.replay import Replay, State
from softgl.gl import submission
from softgl.isa import Dst, File, Instruction, Program, Src, Stage, interface
from softgl.isa.interpreter import Array

NOT_A_NUMBER = "not a number"
COLLAPSED = "collapsed"
BEHIND = "behind the camera"
NEAR = "before the near plane"
FAR = "beyond the far plane"
ASIDE = "off the screen"
CLIP_PLANE = "outside a clip plane"
NO_AREA = "no area"
CULLED = "wound the wrong way"


class Survey(NamedTuple):
    vertices: int  # different ones, over all instances
    primitives: int
    ended: Counter[str]  # how many go no further, by the first reason
    examples: dict[str, tuple[float, ...]]  # a gl_Position for each of those
    clipped: int  # those that go on, but reach outside the view
    area: Area  # the pixels that it may touch


def corners(replay: Replay, draw: Draw) -> Array:
    """The vertex numbers of each point, line or triangle of one instance."""
    state = replay.bound(draw).state
    return _submitted(replay, draw).corners(state.rasterizer.provoking_first, bool(state.geometry))


def drawn_corners(state: State, draw: Draw) -> int:
    """1 if points reach the rasterizer, 2 for lines and 3 for polygons."""
    declared = state.geometry and state.geometry.geometry
    return declared.output_corners if declared else draw.topology.corners


def _submitted(replay: Replay, draw: Draw) -> submission.Draw:
    return submission.Draw(replay.bound(draw).vertices, *replay.arguments(draw))


def shade(replay: Replay, draw: Draw, program: Program, vertices: Array, instances: Array) -> Array:
    return device.shade_vertices(
        program, *replay.bound(draw)[1:], draw.constants, vertices, instances
    )


@functools.lru_cache(64)
def _echo(components: int) -> Program:
    masks = ((n, components >> 4 * n & 15) for n in range(interface.VERTEX_INPUTS))
    moves = (
        Instruction("MOV", Dst(File.OUTPUT, n, mask), (Src(File.INPUT, n),))
        for n, mask in masks
        if mask
    )
    return Program(Stage.VERTEX, tuple(moves))


def vertex_inputs(replay: Replay, draw: Draw, vertices: Array, instances: Array) -> Array:
    """What the vertex program is given, as (registers, 4, lanes), in whole quads."""
    echo = _echo(replay.bound(draw).state.vertex.usage.inputs)
    echoed = shade(replay, draw, echo, vertices, instances)
    lanes = np.minimum(np.arange(len(echoed) + -len(echoed) % 4), len(echoed) - 1)
    inputs = np.zeros((interface.VERTEX_INPUTS, 4, len(lanes)), np.uint32)
    inputs[: echoed.shape[1]] = echoed[lanes].transpose(1, 2, 0)
    return inputs


def _reasons(state: State, outputs: Array) -> Iterator[tuple[str, Any]]:
    """Which of some (primitives, corners, registers, 4) each reason would end."""
    x, y, z, w = position = outputs[:, :, interface.POSITION].T.astype(np.float64)
    rasterizer = state.rasterizer
    yield NOT_A_NUMBER, ~np.isfinite(position).all((0, 1))
    yield COLLAPSED, (position == 0).all((0, 1))
    yield BEHIND, (w <= 0).all(0)
    if not rasterizer.depth_clamp:
        yield NEAR, (z < -w).all(0)
        yield FAR, (z > w).all(0)
    yield ASIDE, (x < -w).all(0) | (x > w).all(0) | (y < -w).all(0) | (y > w).all(0)
    written = (state.geometry or state.vertex).usage.outputs >> 4 * interface.CLIP_DISTANCES
    planes = rasterizer.clip_distances & written
    for plane in range(8):
        if planes >> plane & 1:
            distances = outputs[:, :, interface.CLIP_DISTANCES + plane // 4, plane % 4]
            yield CLIP_PLANE, (distances < 0).all(1)
    if len(w) == 3:
        # This has the sign of the area on the screen, even for a triangle that crosses w = 0.
        area = (np.cross(x, y, axis=0) * w).sum(0)
        if rasterizer.fill == (device.Fill.SOLID,) * 2:
            yield NO_AREA, area == 0
        is_front = (area < 0) == rasterizer.front_is_clockwise
        yield CULLED, np.where(is_front, bool(rasterizer.cull_front), bool(rasterizer.cull_back))


@np.errstate(all="ignore")
def survey(replay: Replay, draw: Draw) -> Survey:
    state, _, textures, blocks = replay.bound(draw)
    stages = state.vertex, state.geometry, state.rasterizer.provoking_first
    total = clipped = 0
    ended: Counter[str] = Counter()
    examples: dict[str, tuple[float, ...]] = {}
    low, high = np.full(2, 1.0), np.full(2, -1.0)
    for words in _submitted(replay, draw).batches(*stages, textures, blocks):
        outputs, total = words.view(np.float32), total + len(words)
        position, going = outputs[:, :, interface.POSITION], np.ones(len(words), bool)
        for reason, applies in _reasons(state, outputs):
            if (ending := going & applies).any():
                ended[reason] += int(ending.sum())
                examples.setdefault(reason, tuple(position[ending.argmax(), 0].tolist()))
                going &= ~applies
        clipped += int((going & (abs(position) > position[..., 3:]).any((1, 2))).sum())
        flat = np.where(position[..., 3:] > 0, position[..., :2] / position[..., 3:], np.nan)
        low = np.minimum(low, np.nan_to_num(flat, nan=-1).min((0, 1)))
        high = np.maximum(high, np.nan_to_num(flat, nan=1).max((0, 1)))
    vertices = len(np.unique(corners(replay, draw))) * draw.instances
    return Survey(vertices, total, ended, examples, clipped, _area(state, draw, low, high))


def _area(state: State, draw: Draw, low: Array, high: Array) -> Area:
    size, box = state.targets.layout[:2], np.array(state.viewport.box, float)
    is_solid = drawn_corners(state, draw) == 3 and state.rasterizer.fill == (device.Fill.SOLID,) * 2
    margin = 2 if is_solid else device.MAX_POINT_SIZE
    ends = [box[:2] + (end.clip(-1, 1) + 1) / 2 * box[2:] for end in (low, high)]
    x0, y0, x1, y1 = np.clip([ends[0] - margin, ends[1] + margin], 0, size).ravel().tolist()
    return int(x0), int(y0), int(max(x0, x1)), int(max(y0, y1))
