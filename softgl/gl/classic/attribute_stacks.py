"""glPushAttrib and glPushClientAttrib. Each state `Group` knows which bits save it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from softgl.gl import enums as gl
from softgl.gl.caches import remember
from softgl.gl.classic.calls import export
from softgl.gl.errors import StackOverflow, StackUnderflow
from softgl.gl.state import GROUPS, Group, constants, query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DEPTH = 16
_plans: dict[tuple[bool, int], list[tuple[type[Group], tuple[str, ...] | None]]] = {}

# A group; then what its `save` gave, or else a copy of all its fields and the names that count.
Pushed = tuple[Group, dict[str, Any], tuple[str, ...] | None]


def _plan(
    ctx: Context, client: bool, mask: int
) -> list[tuple[type[Group], tuple[str, ...] | None]]:
    """The groups that `mask` saves, with the names where those are only plain fields."""
    saved = {kind: kind.of(ctx).save(mask) for kind in GROUPS if kind.client == client}
    return [
        (kind, tuple(kept) if kept.keys() == Group.save(kind.of(ctx), mask).keys() else None)
        for kind, kept in saved.items()
        if kept
    ]


def _push(ctx: Context, client: bool, mask: int) -> None:
    stack = ctx.classic.attribute_stacks[client]
    if len(stack) == _DEPTH:
        raise StackOverflow(f"the stack is full, {_DEPTH} deep; is there a push without its pop?")
    plan = _plans.get((client, mask)) or remember(
        _plans, (client, mask), _plan(ctx, client, mask), 256
    )
    # Copying and comparing a whole group is much quicker than picking fields from it.
    stack.append(
        [
            (group := kind.of(ctx), vars(group).copy() if names else group.save(mask), names)
            for kind, names in plan
        ]
    )


def _pop(ctx: Context, client: bool) -> None:
    stack = ctx.classic.attribute_stacks[client]
    if not stack:
        raise StackUnderflow("nothing has been pushed")
    for group, saved, names in stack.pop():
        if not names:
            group.restore(ctx, saved)
        elif vars(group) != saved:
            group.restore(ctx, {name: saved[name] for name in names})


@export
def glPushAttrib(ctx: Context, mask: int) -> None:
    ctx.classic.lighting.catch_up()
    _push(ctx, False, mask)


@export
def glPopAttrib(ctx: Context) -> None:
    ctx.classic.lighting.catch_up()
    _pop(ctx, False)


@export
def glPushClientAttrib(ctx: Context, mask: int) -> None:
    _push(ctx, True, mask)


@export
def glPopClientAttrib(ctx: Context) -> None:
    _pop(ctx, True)


query(gl.GL_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[False]))
query(gl.GL_CLIENT_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[True]))
constants({gl.GL_MAX_ATTRIB_STACK_DEPTH: _DEPTH, gl.GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: _DEPTH})
