"""glPushAttrib and glPushClientAttrib. Each state `Group` knows which bits save it."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

from softgl.gl import enums as gl
from softgl.gl.caches import remember
from softgl.gl.classic.calls import export
from softgl.gl.classic.table import KeepsRows
from softgl.gl.errors import StackOverflow, StackUnderflow
from softgl.gl.state import GROUPS, Group, constants, query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DEPTH = 16


class Saving:
    """What one mask keeps of one context."""

    __slots__ = ("fields", "has_materials", "others", "plain", "spans")

    def __init__(self, ctx: Context, client: bool, mask: int) -> None:
        groups = [kind.of(ctx) for kind in GROUPS if kind.client == client]
        self.plain: list[tuple[Group, tuple[str, ...]]] = []  # with the names that count
        self.others: list[Group] = []  # that save more than fields
        for group in groups:
            names = group.save(mask).keys()
            if names != Group.save(group, mask).keys():
                self.others.append(group)
            elif names:
                self.plain.append((group, tuple(names)))
        # Copying and comparing whole groups is much quicker than picking fields from them.
        self.fields = [vars(group) for group, _ in self.plain]
        keepers = [each for each in groups if isinstance(each, KeepsRows) and mask & each.attrib]
        self.has_materials = ctx.classic.lighting in keepers
        rows = sorted({row for each in keepers for row in each.kept_rows})
        runs = [
            [row for _, row in run] for _, run in groupby(enumerate(rows), lambda p: p[1] - p[0])
        ]
        self.spans = [slice(4 * run[0], 4 * run[-1] + 4) for run in runs]  # of the table's floats

    def changes(self, copies: list[dict[str, Any]]) -> list[tuple[Group, dict[str, Any]]]:
        """What each group must restore to be as it was when `fields` were copied."""
        return [
            (group, {name: then[name] for name in names if then[name] is not now[name]})
            for (group, names), now, then in zip(self.plain, self.fields, copies, strict=True)
            if now != then
        ]


# Copies of a saving's `fields`, what each of its `others` gave, and what its `spans` held.
Pushed = tuple[Saving, list[dict[str, Any]], list[dict[str, Any]], Any]


def push(ctx: Context, client: bool, mask: int, known: dict[Any, Any]) -> None:
    """`known` keeps what pushes and pops work out, for as long as no field changes."""
    classic, key = ctx.classic, (client, mask)
    stack, savings = classic.attribute_stacks[client], classic.savings
    if len(stack) == _DEPTH:
        raise StackOverflow(f"the stack is full, {_DEPTH} deep; is there a push without its pop?")
    saving = savings.get(key) or remember(savings, key, Saving(ctx, client, mask), 256)
    fields = known.get(saving)
    if fields is None:
        fields = known[saving] = list(map(dict.copy, saving.fields))
    if saving.has_materials:
        classic.lighting.catch_up()
    others = [group.save(mask) for group in saving.others] if saving.others else []
    rows = list(map(classic.table.floats.__getitem__, saving.spans))
    stack.append((saving, fields, others, rows))


def pop(ctx: Context, client: bool, known: dict[Any, Any]) -> None:
    stack = ctx.classic.attribute_stacks[client]
    if not stack:
        raise StackUnderflow("nothing has been pushed")
    saving, fields, others, rows = stack.pop()
    if not saving.has_materials:
        ctx.classic.lighting.catch_up()
    floats = ctx.classic.table.floats
    for n, span in enumerate(saving.spans):
        floats[span] = rows[n]
    if id(fields) not in known:
        known[id(fields)] = fields, saving.changes(fields)
    for group, saved in known[id(fields)][1]:
        group.restore(ctx, saved)
    if others:
        for group, saved in zip(saving.others, others, strict=True):
            group.restore(ctx, saved)


@export
def glPushAttrib(ctx: Context, mask: int) -> None:
    push(ctx, False, mask, {})


@export
def glPopAttrib(ctx: Context) -> None:
    pop(ctx, False, {})


@export
def glPushClientAttrib(ctx: Context, mask: int) -> None:
    push(ctx, True, mask, {})


@export
def glPopClientAttrib(ctx: Context) -> None:
    pop(ctx, True, {})


query(gl.GL_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[False]))
query(gl.GL_CLIENT_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[True]))
constants({gl.GL_MAX_ATTRIB_STACK_DEPTH: _DEPTH, gl.GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: _DEPTH})
