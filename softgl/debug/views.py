"""Other ways to draw a draw: how often it covers each pixel, and its outlines."""

from __future__ import annotations

import weakref

import numpy as np

from softgl import device
from softgl.debug.records import Area, Draw
from softgl.debug.replay import Replay, State
from softgl.isa import Dst, File, Instruction, Program, Stage, float_bits, immediate, interface
from softgl.isa.interpreter import Array
from softgl.units import formats
from softgl.units.blending import Blend, Equation, Factor, Function

NO_COLOR = Program(Stage.FRAGMENT, ())

_ONE = Program(
    Stage.FRAGMENT, (Instruction("MOV", Dst(File.OUTPUT, 0), (immediate(float_bits(1)),)),)
)
_SUM = Function(Equation.ADD, Factor.ONE, Factor.ONE)
_COUNTS = formats.array("r", 32, formats.Kind.FLOAT)
_scratch: weakref.WeakKeyDictionary[Replay, device.Targets] = weakref.WeakKeyDictionary()


def coverage(replay: Replay, draw: Draw, state: State, area: Area | None = None) -> Array:
    """For each pixel of an area that holds all of the draw, how many fragments it has, untested."""
    width, height, samples = state.targets.layout[:3]
    targets = _scratch.get(replay)
    if targets is None or targets.layout[:3] != (width, height, samples):
        image = device.Image(_COUNTS, width, height, 1, samples)
        targets = _scratch[replay] = device.Targets([device.Attachment(image)])
    blends = (Blend(_SUM, _SUM),) * interface.COLORS
    replay.draw(draw, state.untested()._replace(fragment=_ONE, targets=targets, blends=blends))
    x0, y0, x1, y1 = area or (0, 0, width, height)
    (image,) = targets.images
    texels = image.texels[:, y0:y1, x0:x1]
    counts: Array = texels.view(np.float32)[..., 0].max(0).astype(np.int32)
    texels[:] = 0
    return counts


def outlines(replay: Replay, draw: Draw, area: Area) -> Array:
    """The pixels on the edges of what is not culled."""
    state = replay.bound(draw).state
    thin = state.rasterizer._replace(fill=(device.Fill.OUTLINE,) * 2, line_width=1.0)
    return coverage(replay, draw, state._replace(rasterizer=thin), area) > 0
