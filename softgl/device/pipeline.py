"""Programs and fixed state, worked out once into the record that the kernels read."""

from __future__ import annotations

import copy
import ctypes
import functools
from typing import Any

from softgl.device.dials import Dials
from softgl.device.state import (
    Compare,
    DepthStencil,
    Multisample,
    Rasterizer,
    StencilFace,
    StencilOp,
    Viewport,
)
from softgl.device.targets import TargetLayout, kind_of
from softgl.device.textures import geometry_offset
from softgl.isa import interface
from softgl.isa.program import Interpolation, Program
from softgl.jit.abi import emitted_rows
from softgl.jit.merge import merge_routine
from softgl.jit.native import Routine
from softgl.jit.shader import fragment_routine, shader_routine
from softgl.raster import layout
from softgl.raster.topology import STRIPS
from softgl.units.blending import Blend

_LOWEST, _HIGHEST = -(2**31), 2**31 - 1
# The bias and threshold of layout.Comparison. Differences never reach _LOWEST.
_COMPARISONS = {
    Compare.NEVER: (0, _HIGHEST),
    Compare.LESS: (_LOWEST, -1),
    Compare.EQUAL: (_HIGHEST, _HIGHEST - 1),
    Compare.LEQUAL: (_HIGHEST, -1),
    Compare.GREATER: (0, 0),
    Compare.NOTEQUAL: (_LOWEST, _LOWEST),
    Compare.GEQUAL: (0, -1),
    Compare.ALWAYS: (0, _LOWEST),
}
_WAYS = {
    Interpolation.SMOOTH: 0,
    Interpolation.NOPERSPECTIVE: layout.LINEAR,
    Interpolation.FLAT: layout.FLAT,
}
_POINT_COORDINATES = 0b1100 << 4 * interface.PRIMITIVE
_BEYOND_X_AND_Y = 4
_EXTRA_INPUTS = 0xFE0  # primitive id, point coordinates and the footprint


def _has(components: int, register: int, component: int) -> bool:
    return bool(components >> 4 * register + component & 1)


def _set_rasterizer(state: Any, rasterizer: Rasterizer, outputs: int) -> None:
    sets_size = _has(outputs, interface.POINT_AND_EDGE, interface.X)
    state.writes_point_size = rasterizer.size_from_program and sets_size
    state.writes_edge_flag = _has(outputs, interface.POINT_AND_EDGE, interface.Y)
    state.clip_distances = (
        rasterizer.clip_distances & outputs >> 4 * interface.CLIP_DISTANCES & 0xFF
    )
    state.depth_clamp = rasterizer.depth_clamp
    state.provoking_first = rasterizer.provoking_first
    state.cull = rasterizer.cull_front * layout.CULL_FRONT | rasterizer.cull_back * layout.CULL_BACK
    state.front_is_clockwise = rasterizer.front_is_clockwise
    state.fill = rasterizer.fill
    state.offset_modes = sum(1 << fill for fill in set(rasterizer.offset_fills))


def _set_geometry(state: Any, geometry: Program, vertex: Program) -> None:
    assert geometry.geometry
    taken, drawn, most = geometry.geometry
    state.weight, state.emitted_topology = layout.geometry_weight(most), STRIPS[drawn]
    state.geometry_textures, state.emitted_rows = geometry_offset(vertex), emitted_rows(geometry)
    state.writes_layer = _has(geometry.usage.outputs, interface.POINT_AND_EDGE, interface.LAYER)
    read = 0
    for corner in range(taken):
        read |= geometry.usage.inputs >> 4 * (
            interface.FIRST_CORNER + interface.VERTEX_OUTPUTS * corner
        )
    passed = [row for row in range(4 * interface.VERTEX_OUTPUTS) if read >> row & 1]
    state.passed_count, state.passed = len(passed), tuple(passed)


def _set_samples(state: Any, multisample: Multisample, samples: int) -> None:
    state.samples, state.sample_mask = samples, (1 << samples) - 1
    centre = layout.PIXEL // 2
    state.sample_x = state.sample_y = (centre,) * layout.MAX_SAMPLES
    if samples > 1 and multisample.enabled:
        state.sample_x, state.sample_y = zip(*layout.SAMPLE_PLACES, strict=True)
        state.sample_reach = max(state.sample_x) - centre
        state.sample_mask &= multisample.sample_mask
        state.alpha_to_coverage = multisample.alpha_to_coverage
        state.alpha_to_one = multisample.alpha_to_one


def _stencil_side(face: StencilFace) -> tuple[Any, ...]:
    reference = min(max(face.reference, 0), 0xFF)
    changes = {
        StencilOp.KEEP: (0xFF, 0, 0, 0, 0xFF),
        StencilOp.ZERO: (0, 0, 0, 0, 0xFF),
        StencilOp.REPLACE: (0, reference, 0, 0, 0xFF),
        StencilOp.INCREMENT: (0xFF, 0, 1, 0, 0xFF),
        StencilOp.DECREMENT: (0xFF, 0, -1, 0, 0xFF),
        StencilOp.INVERT: (0xFF, 0xFF, 0, 0, 0xFF),
        StencilOp.INCREMENT_WRAP: (0xFF, 0, 1, 0, 0x100),
        StencilOp.DECREMENT_WRAP: (0xFF, 0, -1, -1, 0xFF),
    }
    masks = reference & face.read_mask, face.read_mask & 0xFF, face.write_mask & 0xFF
    operations = face.on_fail, face.on_depth_fail, face.on_pass
    return _COMPARISONS[face.compare], *masks, *(changes[each] for each in operations)


def _set_tests(state: Any, tests: DepthStencil, targets: TargetLayout) -> None:
    state.writes_depth = targets.has_depth and tests.depth_write
    compares = targets.has_depth and tests.depth_compare != Compare.ALWAYS
    state.tests_depth = compares or state.writes_depth
    state.depth_comparison = _COMPARISONS[tests.depth_compare]
    if tests.stencil and targets.has_stencil:
        state.tests_stencil = True
        state.writes_stencil = any(
            face.write_mask & 0xFF and (face.on_fail or face.on_depth_fail or face.on_pass)
            for face in tests.stencil
        )
        state.stencil = tuple(map(_stencil_side, tests.stencil))
    # Writes that are still to come can only turn a failed NOTEQUAL into a pass.
    state.rejects_early = (
        compares
        and tests.depth_compare != Compare.NOTEQUAL
        and not (state.writes_stencil or state.shader_sets_depth)
    )


def _set_fragment_inputs(state: Any, fragment: Program) -> None:
    inputs = fragment.usage.inputs
    state.system_inputs = inputs & 0xFFF
    state.interpolations = _has(inputs, interface.FRAG_COORD, interface.W)
    state.has_extras = bool(inputs & _EXTRA_INPUTS)
    state.counts_stipple = _has(inputs, interface.FOOTPRINT, interface.W)
    state.varyings = max(0, -(-inputs.bit_length() // 4) - interface.FIRST_VARYING)
    for number in range(state.varyings):
        interpolation, centroid = fragment.varying(number)
        way = _WAYS[interpolation]
        if way == layout.FLAT:
            state.has_flat_varyings = True
        else:
            way |= layout.CENTROID * bool(centroid and state.sample_reach)
            state.interpolations |= 1 << way
        state.ways[number] = way
        state.components[number] = (
            inputs >> 4 * (interface.FIRST_VARYING + number) & 0xF
        ).bit_length()


class Pipeline:
    """Use `pipeline`, which keeps the recent ones. It serves targets of any size."""

    __slots__ = (
        "_routines", "address", "fragment", "geometry", "kind", "stages", "state",
        "takes_derivatives", "targets", "vertex",
    )  # fmt: skip

    def __init__(
        self,
        vertex: Program,
        fragment: Program,
        targets: TargetLayout,
        viewport: Viewport,
        rasterizer: Rasterizer = Rasterizer(),  # noqa: B008
        tests: DepthStencil = DepthStencil(),  # noqa: B008
        multisample: Multisample = Multisample(),  # noqa: B008
        blends: tuple[Blend, ...] = (Blend(),) * interface.COLORS,
        blend_color: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0),
        geometry: Program | None = None,
    ) -> None:
        self.vertex, self.fragment, self.targets = vertex, fragment, targets
        self.kind = kind_of(targets[2:])
        self.stages: tuple[Any, ...] = viewport, rasterizer, tests, multisample, blends, blend_color
        self.geometry, self.takes_derivatives = geometry, fragment.usage.derivatives
        self._routines: list[Routine] = []
        state: Any = layout.PipelineState(weight=1)
        self.state = state
        self.address = ctypes.addressof(state)

        state.kills = fragment.usage.kills
        state.shader_sets_depth = fragment.usage.writes_depth and targets.has_depth
        state.reads_vertex_ids = vertex.usage.inputs >> 4 * interface.VERTEX_IDS
        _set_rasterizer(state, rasterizer, (geometry or vertex).usage.outputs)
        _set_samples(state, multisample, targets.samples)
        state.smooth_points = rasterizer.smooth_points and not state.sample_reach
        is_sprite = rasterizer.point_sprites or fragment.usage.inputs & _POINT_COORDINATES
        state.whole_points = not (is_sprite or state.smooth_points or state.sample_reach)
        state.smooth_lines = rasterizer.smooth_lines and not state.sample_reach
        _set_tests(state, tests, targets)
        integers = [format is not None and format.is_integer for format in targets.colors]
        has_alpha = _has(fragment.usage.outputs, 0, interface.W) and not any(integers[:1])
        state.alpha_to_coverage &= has_alpha
        state.alpha_to_one &= not any(integers)
        state.tests_late = state.kills or state.shader_sets_depth or state.alpha_to_coverage
        self._set_mergers(blends)
        state.shades = bool(state.merger_count or state.tests_late)
        state.vertex_shader = self._keep(shader_routine(vertex))
        if geometry:
            _set_geometry(state, geometry, vertex)
            state.geometry_shader = self._keep(shader_routine(geometry))
        if state.shades:
            _set_fragment_inputs(state, fragment)
            state.fragment_shader = self._keep(fragment_routine(fragment))
        is_plain = not geometry and targets.samples == 1 and state.system_inputs < _BEYOND_X_AND_Y
        state.allows_spots = is_plain and (state.deferred or not state.shades)

    def own_dials(self) -> Dials:
        viewport, rasterizer, *_, color = self.stages
        offset = rasterizer.offset_factor, rasterizer.offset_units
        amounts = rasterizer.point_size, rasterizer.line_width, *offset, color
        return Dials(viewport, rasterizer.depth_clamp, amounts)

    def dialled(self, dials: Dials) -> Pipeline:
        """The same, with these for its own."""
        twin, (_, rasterizer, *others, _) = copy.copy(self), self.stages
        size, width, factor, units, color = dials.amounts
        rasterizer = rasterizer._replace(
            point_size=size, line_width=width, offset_factor=factor, offset_units=units
        )
        viewport = Viewport(dials.box, dials.depth_range, dials.scissor)
        twin.stages = viewport, rasterizer, *others, color
        return twin

    def _keep(self, routine: Routine) -> int:
        self._routines.append(routine)
        return routine.address

    def _set_mergers(self, blends: tuple[Blend, ...]) -> None:
        state, samples = self.state, self.targets.samples
        attached = [(n, format) for n, format in enumerate(self.targets.colors) if format]
        written = [
            (n, format, blends[n].for_format(format))
            for n, format in attached
            if self.fragment.usage.outputs >> 4 * n & 0xF and blends[n].writes(format)
        ]
        state.merger_count = len(written)
        state.deferred = (
            0 < len(written) == len(attached)
            and not state.tests_late
            and all(blend.overwrites(format) for _, format, blend in written)
        )
        for merger, (target, format, blend) in zip(state.mergers, written, strict=False):
            merger.target = target
            merger.quads = self._keep(merge_routine(format, blend, True, samples))
            if state.deferred:
                merger.loose = self._keep(merge_routine(format, blend, False, samples))


pipeline = functools.lru_cache(256)(Pipeline)
