"""glPushAttrib and glPushClientAttrib. Each state `Group` knows which bits save it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

from softgl.gl import enums as gl
from softgl.gl.caches import remember
from softgl.gl.classic.calls import export
from softgl.gl.classic.table import COLOR, KeepsRows
from softgl.gl.entry import Implementation
from softgl.gl.errors import StackOverflow, StackUnderflow
from softgl.gl.settings import KnownSettings, Settings
from softgl.gl.state import GROUPS, Group, constants, query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_DEPTH, _KEPT, _KEPT_WAYS = 16, 256, 64


Changes = list[tuple[Group, str, Any]]


def _reader(fields: list[tuple[Group, str]]) -> Callable[[Context], tuple[Any, ...]]:
    paths = [f"{group.path}.{name}" for group, name in fields]
    return attrgetter(*paths, *["closed"] * (2 - len(paths)))  # of fewer, it would make no tuple


class Saving:
    """What one mask keeps of one context.

    Most fields are settings, so they are read and compared once for each `Settings`.
    """

    def __init__(self, ctx: Context, client: bool, mask: int) -> None:
        groups = [kind.of(ctx) for kind in GROUPS if kind.client == client]
        self.mask, self.floats = mask, ctx.classic.table.floats
        self.settled: list[tuple[Group, str]] = []
        self.loose: list[tuple[Group, str]] = []
        self.others: list[Group] = []  # that save more than fields
        for group in groups:
            names = group.save(mask).keys()
            if names != Group.save(group, mask).keys():
                self.others.append(group)
            else:
                for name in names:
                    (self.settled if group.is_setting(name) else self.loose).append((group, name))
        self.read_settled, self.read_loose = _reader(self.settled), _reader(self.loose)
        self.known: dict[Settings, _Settled] = {}

        keepers = [each for each in groups if isinstance(each, KeepsRows) and mask & each.attrib]
        rows = sorted({row for each in keepers for row in each.kept_rows})
        runs = [
            [row for _, row in run] for _, run in groupby(enumerate(rows), lambda p: p[1] - p[0])
        ]
        spans = [slice(4 * run[0], 4 * run[-1] + 4) for run in runs]  # of the table's floats
        self.read_rows, self.spans = itemgetter(*spans, 0, 0), list(enumerate(spans))
        # A material lags behind the colour that it follows, which matters unless both are saved.
        has_materials = ctx.classic.lighting in keepers
        self.has_materials_alone = has_materials and COLOR not in rows
        self.catches_up = not (client or has_materials)  # before a pop
        self.is_simple = not (self.others or self.has_materials_alone)

    def save_the_rest(self, ctx: Context) -> list[dict[str, Any]]:
        if self.has_materials_alone:
            ctx.classic.lighting.catch_up()
        return [group.save(self.mask) for group in self.others]


class _Settled:
    """What a saving keeps of one `Settings`."""

    def __init__(self, ctx: Context, saving: Saving, settings: Settings) -> None:
        self.settings, self._values = settings, saving.read_settled(ctx)
        self._fields, self._read = saving.settled, saving.read_settled
        self._ways_back: dict[Settings, tuple[Changes, int, Settings]] = {}

    def restore(self, ctx: Context, known: KnownSettings, now: Settings) -> None:
        """The second time from the same settings, it knows which they lead to."""
        if now in self._ways_back:
            changes, bits, reached = self._ways_back[now]
            known.current = None  # in case of Ctrl-C
            ctx.dirty |= bits
            for group, name, value in changes:
                setattr(group, name, value)
            known.current = reached
            return
        changes, bits = _changes(self._fields, self._read(ctx), self._values), 0
        for group, name, value in changes:
            group.change(ctx, name, value)
            bits |= group.dirtied_by(name)
        remember(self._ways_back, now, (changes, bits, known.find(ctx)), _KEPT_WAYS)


# A saving, its two kinds of fields, what its `others` gave, and its rows.
Pushed = tuple[Saving, _Settled, tuple[Any, ...], Any, tuple[Any, ...]]


def _changes(
    fields: list[tuple[Group, str]], now: tuple[Any, ...], then: tuple[Any, ...]
) -> Changes:
    return [(*field, old) for field, new, old in zip(fields, now, then, strict=False) if new != old]


def _stack(client: int) -> tuple[Implementation, Implementation]:
    def push(ctx: Context, mask: int) -> None:
        stack, savings = ctx.classic.attribute_stacks[client]
        if len(stack) == _DEPTH:
            raise StackOverflow(
                f"the stack is full, {_DEPTH} deep; is there a push without its pop?"
            )
        if mask not in savings:
            remember(savings, mask, Saving(ctx, bool(client), mask), _KEPT)
        saving, settings = savings[mask], ctx.drawing.known_settings.find(ctx)
        if settings not in saving.known:
            remember(saving.known, settings, _Settled(ctx, saving, settings), _KEPT)
        others = None if saving.is_simple else saving.save_the_rest(ctx)
        rows = saving.read_rows(saving.floats)
        stack.append((saving, saving.known[settings], saving.read_loose(ctx), others, rows))

    def pop(ctx: Context) -> None:
        stack = ctx.classic.attribute_stacks[client][0]
        if not stack:
            raise StackUnderflow("nothing has been pushed")
        saving, settled, loose, others, rows = stack.pop()
        if saving.catches_up:
            ctx.classic.lighting.catch_up()
        floats, known = saving.floats, ctx.drawing.known_settings
        for n, span in saving.spans:
            floats[span] = rows[n]
        now = known.find(ctx)
        if now is not settled.settings:
            settled.restore(ctx, known, now)
        if saving.read_loose(ctx) != loose:
            for group, name, value in _changes(saving.loose, saving.read_loose(ctx), loose):
                group.restore(ctx, {name: value})
        if others:
            for group, saved in zip(saving.others, others, strict=True):
                group.restore(ctx, saved)

    return push, pop


for _client, _kind in enumerate(("Attrib", "ClientAttrib")):
    for _verb, _call in zip(("Push", "Pop"), _stack(_client), strict=True):
        export(_call, f"gl{_verb}{_kind}")


query(gl.GL_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[0][0]))
query(gl.GL_CLIENT_ATTRIB_STACK_DEPTH, lambda ctx: len(ctx.classic.attribute_stacks[1][0]))
constants({gl.GL_MAX_ATTRIB_STACK_DEPTH: _DEPTH, gl.GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: _DEPTH})
