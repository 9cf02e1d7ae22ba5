"""Python in the place of a pipeline's routines, to see what the rasterizer really hands them."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from softgl import device
from softgl.debug.records import Draw
from softgl.debug.replay import NO_WRITES, Replay, State
from softgl.isa import (
    Dst,
    File,
    Instruction,
    Interpolation,
    Program,
    Src,
    Varying,
    immediate,
    interface,
)
from softgl.isa.interpreter import Array
from softgl.jit import abi
from softgl.lanes import I32


def _prototype(parameters: tuple[Any, ...]) -> Any:
    kinds = (ctypes.c_int32 if kind == I32 else ctypes.c_uint64 for kind in parameters)
    return ctypes.CFUNCTYPE(None, *kinds)


_Shader, _Merge = _prototype(abi.SHADER), _prototype(abi.MERGE)
_SAMPLES = 0x1111  # the bits of a quad's mask that are its first pixel's


def _words(address: int, count: int) -> Array:
    return np.frombuffer(memoryview((ctypes.c_uint32 * count).from_address(address)), np.uint32)


def _registers(address: int, count: int) -> Array:
    """Rows as (registers, 4, lanes)."""
    return _words(address, 4 * count * abi.ROW_WORDS).reshape(count, 4, abi.ROW_WORDS)


@functools.lru_cache(64)
def _mask(components: int, registers: int) -> Array:
    bits = [interface.TRUE * (components >> n & 1) for n in range(4 * registers)]
    return np.array(bits, np.uint32).reshape(registers, 4, 1)


def _used(rows: Array, components: int) -> Array:
    """A copy in which the other rows, which are stale, are zero."""
    result: Array = rows & _mask(components, len(rows))
    return result


class _Tap:
    """A pipeline of its own, whose routines can be wrapped. Callbacks cannot raise, so it does."""

    def __init__(self, state: State) -> None:
        self.state, self.pipeline = state, state.pipeline(shared=False)
        self._callbacks: list[Any] = []
        self._error: BaseException | None = None

    def wrap(self, prototype: Any, address: int, wrapper: Callable[..., None]) -> int:
        """The address of a routine that calls `wrapper` with the old one and the arguments."""
        routine = prototype(address) if address else None

        def callback(*arguments: int) -> None:
            try:
                wrapper(routine, *arguments)
            except BaseException as error:
                self._error = error

        self._callbacks.append(prototype(callback))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0

    def draw(self, replay: Replay, draw: Draw) -> None:
        replay.draw(draw, self.state, self.pipeline)
        if self._error:
            raise self._error


def shaded_lists(replay: Replay, draw: Draw, look: Callable[[Array], None]) -> None:
    """Run a draw, and show `look` the inputs of each list that is shaded, in no fixed order."""
    tap = _Tap(replay.bound(draw).state)
    components, state = tap.state.fragment.usage.inputs, tap.pipeline.state

    def shade(routine: Any, *arguments: int) -> None:
        rows = _registers(arguments[0], interface.FRAGMENT_INPUTS)
        look(_used(rows[..., : arguments[5]], components))
        routine(*arguments)

    if state.shades:
        state.fragment_shader = tap.wrap(_Shader, state.fragment_shader, shade)
    tap.draw(replay, draw)


class Fragment(NamedTuple):
    """What one primitive brought to one pixel."""

    quad: Array  # the inputs of its 2 x 2 quad, as (registers, 4, 4 lanes)
    lane: int
    outputs: Array  # (registers, 4)
    alive: bool
    samples: int  # a bit for each that reached the target
    texels: Array | None  # what the target then held

    @property
    def key(self) -> bytes:
        return self.quad[..., self.lane].tobytes()


def instance_register(fragment: Program) -> int | None:
    """The varying through which a `probed` program learns its instance, if one is free."""
    free = max(interface.FIRST_VARYING, -(-fragment.usage.inputs.bit_length() // 4))
    return free if free < interface.FRAGMENT_INPUTS else None


@functools.lru_cache(64)
def _probed(vertex: Program, fragment: Program, instanced: bool) -> tuple[Program, Program]:
    """They also take in the position, facing and primitive, and might kill, so tests come late."""
    nowhere, varyings = Dst(File.TEMP, 0), fragment.varyings
    added = [
        Instruction("MOV", nowhere, (Src(File.INPUT, interface.FRAG_COORD),)),
        Instruction("MOV", nowhere, (Src(File.INPUT, interface.PRIMITIVE, (0, 1, 0, 1)),)),
        Instruction("KIL", None, (immediate(0),)),
    ]
    if instanced and (register := instance_register(fragment)):
        instance = Src(File.INPUT, interface.VERTEX_IDS, (1, 1, 1, 1))
        passing = Instruction("MOV", Dst(File.OUTPUT, register, 1), (instance,))
        vertex = vertex.replace(instructions=(*vertex.instructions, passing))
        added.append(Instruction("MOV", nowhere, (Src(File.INPUT, register, (0, 0, 0, 0)),)))
        before = map(fragment.varying, range(register - interface.FIRST_VARYING))
        varyings = (*before, Varying(Interpolation.FLAT))
    return vertex, fragment.replace(
        instructions=(*fragment.instructions, *added), varyings=varyings
    )


class PixelTap(_Tap):
    """Draws to one pixel, and lists its fragments in order. One tile has it, so one thread does."""

    def __init__(
        self,
        state: State,
        instanced: bool,
        x: int,
        y: int,
        target: int | None = None,
        layer: int | None = None,
        texels: Array | None = None,
    ) -> None:
        """It watches the merges into one colour target, and copies `texels` after each."""
        own = state.targets
        if not any(own.colors):  # only a colour target's merges say which layer they are for
            stand_in = device.Targets(
                [own.depth or own.stencil], own.depth, own.stencil, own.layout[:2], own.layers
            )
            state = state._replace(targets=stand_in, blends=NO_WRITES)
        colors = state.targets.colors
        target, view = next((n, v) for n, v in enumerate(colors) if v and target in (n, None))
        self._surface = None if layer is None else view.image.surface(*view.place(layer))
        vertex, fragment = _probed(state.vertex, state.fragment, instanced)
        super().__init__(state._replace(vertex=vertex, fragment=fragment).scissored((x, y, 1, 1)))
        self._lane, self._texels = (x & 1) + 2 * (y & 1), texels
        record = self.pipeline.state
        record.rejects_early = False
        record.fragment_shader = self.wrap(_Shader, record.fragment_shader, self._shade)
        mergers = record.mergers[: record.merger_count]
        merger = next((each for each in mergers if each.target == target), None)
        self.writes = merger is not None
        if merger is None:
            merger = record.mergers[record.merger_count]
            merger.target, record.merger_count = target, record.merger_count + 1
        merger.quads = self.wrap(_Merge, merger.quads, self._merge)

    def fragments(
        self, replay: Replay, draw: Draw, lives: Callable[[Fragment], bool] = lambda f: f.alive
    ) -> list[Fragment]:
        """Those that reach the target. `lives` takes the place of the shader's own kills."""
        self._found: list[Fragment] = []
        self._lives = lives
        self.draw(replay, draw)
        return self._found

    def _shade(self, routine: Any, *arguments: int) -> None:
        routine(*arguments)
        usage, lane = self.state.fragment.usage, self._lane
        inputs = _registers(arguments[0], interface.FRAGMENT_INPUTS)
        outputs = _registers(arguments[1], interface.FRAGMENT_OUTPUTS)
        alive = outputs[divmod(abi.ALIVE_ROW, 4)]
        self._shaded = []
        for first in range(0, arguments[5], 4):
            quad = _used(inputs[..., first : first + 4], usage.inputs)
            results = _used(outputs[..., first + lane, None], usage.outputs)[..., 0]
            fragment = Fragment(quad, lane, results, bool(alive[first + lane]), 0, None)
            alive[first + lane] = interface.TRUE * self._lives(fragment)
            self._shaded.append(fragment)

    def _merge(self, routine: Any, *arguments: int) -> None:
        """A quad at a time. The others are masked off, so the routine's lanes stay as they are."""
        if self._surface not in (None, arguments[0]):
            return
        masks = _words(arguments[4], arguments[5])
        wanted = masks.copy()
        for item in np.flatnonzero(wanted).tolist():
            masks[:] = 0
            masks[item] = wanted[item]
            if routine:
                routine(*arguments)
            covered = int(wanted[item]) >> self._lane & _SAMPLES
            samples = sum((covered >> 4 * n & 1) << n for n in range(4))
            texels = None if self._texels is None else self._texels.copy()
            self._found.append(self._shaded[item]._replace(samples=samples, texels=texels))
        masks[:] = wanted
