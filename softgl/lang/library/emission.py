"""The functions through which a geometry shader draws."""

from __future__ import annotations

from collections.abc import Callable

from softgl.ir.builder import Builder, Value
from softgl.lang.library.table import TABLE, Builtin
from softgl.lang.types import VOID
from softgl.lang.versions import DESKTOP


def _declare(name: str, record: Callable[[Builder], object]) -> None:
    def emit(builder: Builder) -> Value:
        record(builder)
        return ()

    TABLE[name] = [lambda: [Builtin((), VOID, emit, DESKTOP, "geometry", foldable=False)]]


# What a vertex holds is known only once the next stage has been optimised: the linker fills it in.
_declare("EmitVertex", Builder.leave_gap)
_declare("EndPrimitive", lambda builder: builder.perform("CUT"))
