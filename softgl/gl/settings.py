"""One object for each combination of the state that selects shaders and fixed stages.

That state has dozens of fields, and comparing them all would cost more than a draw. So the next
combination is found from the last one and the few fields that have changed since.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from softgl.gl import dirty
from softgl.gl.state import Group

if TYPE_CHECKING:
    from softgl.gl.context import Context

_UNLISTED = dirty.PROGRAM | dirty.PIPELINE
_STILL_TO_DO = dirty.SETTINGS | dirty.TEXTURES  # of what those ask of a draw
_MOST_STEPS = 16384


class Settings:
    """It stands for its combination in the keys of caches."""

    __slots__ = ("has_assembly", "units")

    def __init__(self, ctx: Context) -> None:
        self.units = ctx.classic.texturing.units()  # with the targets that fixed function samples
        self.has_assembly = ctx.arb.vertex.enabled or ctx.arb.fragment.enabled


class KnownSettings:
    def __init__(self) -> None:
        self.current: Settings | None = None  # as of the last `find`
        self._by_values: dict[tuple[Any, ...], Settings] = {}
        self._by_step: dict[tuple[Any, ...], Settings] = {}

    def find(self, ctx: Context) -> Settings:
        changed, current = ctx.changed, self.current
        if current is None or ctx.dirty & _UNLISTED:
            current = self._with_same_values(ctx)
            ctx.dirty = ctx.dirty & ~_UNLISTED | _STILL_TO_DO
        elif changed:
            step = current, *changed.items()
            current = self._by_step.get(step)
            if current is None:
                current = self._by_step[step] = self._with_same_values(ctx)
        else:
            return current
        self.current = current
        changed.clear()
        return current

    def _with_same_values(self, ctx: Context) -> Settings:
        if len(self._by_step) + len(self._by_values) >= _MOST_STEPS:
            self._by_step.clear()
            self._by_values.clear()
        classic = ctx.classic
        values = (
            Group.fields_that_dirty(_UNLISTED)(ctx),
            classic.wanted_materials,
            classic.rectangle,
            ctx.arb.vertex.program.translation.glsl,  # even if disabled: a step may enable it
            ctx.arb.fragment.program.translation.glsl,
        )
        return self._by_values.get(values) or self._by_values.setdefault(values, Settings(ctx))
