"""glPushAttrib and glPushClientAttrib. Each state `Group` knows which bits save it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from softgl.gl import enums as gl
from softgl.gl.classic.calls import export
from softgl.gl.errors import StackOverflow, StackUnderflow
from softgl.gl.state import GROUPS, constants, query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DEPTH = 16


def _push(ctx: Context, client: bool, mask: int) -> None:
    stack = ctx.classic.attribute_stacks[client]
    if len(stack) == _DEPTH:
        raise StackOverflow(f"the stack is full, {_DEPTH} deep; is there a push without its pop?")
    groups = [kind.of(ctx) for kind in GROUPS if kind.client == client]
    stack.append([(group, saved) for group in groups if (saved := group.save(mask))])


def _pop(ctx: Context, client: bool) -> None:
    stack = ctx.classic.attribute_stacks[client]
    if not stack:
        raise StackUnderflow("nothing has been pushed")
    for group, saved in stack.pop():
        group.restore(ctx, saved)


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
