"""Finds the rule that applies to an operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from softgl.ir.graph import Node, Operand, Vector
from softgl.ir.rules import Name, Pattern, Rule
from softgl.isa.instruction import float_bits
from softgl.isa.opcodes import OPCODES

COMMUTING = frozenset(name for name, row in OPCODES.items() if row.commutes)
Bindings = dict[str, Operand]


class RuleSet:
    """Rules, indexed by what their sources look like so that most operations try none."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._literals: set[int] = set()
        self._rules: dict[str, list[Rule]] = {}
        self._candidates: dict[tuple[object, ...], list[Rule]] = {}
        for match, replacement in rules:
            for pattern in _spellings(match):
                self._rules.setdefault(match[0], []).append(Rule(pattern, replacement))
                self._literals.update(part for part in pattern if type(part) is int)

    def apply(self, op: str, args: Vector) -> tuple[Pattern, Bindings] | None:
        """The replacement of the first rule that matches, and what its names stand for."""
        literals = self._literals
        shape = (op, *[x.op if isinstance(x, Node) else x if x in literals else None for x in args])
        candidates = self._candidates.get(shape)
        if candidates is None:
            candidates = self._candidates[shape] = [
                rule for rule in self._rules.get(op, ()) if _may_match(rule.match, shape)
            ]
        for pattern, replacement in candidates:
            bindings: Bindings = {}
            if _match_sources(pattern, args, bindings):
                if callable(replacement):
                    return replacement(**bindings), bindings
                return None if replacement is None else (replacement, bindings)
        return None


def _spellings(pattern: Pattern) -> Iterator[Pattern]:
    """A pattern with floats as bits, in each order that its commuting sources can have."""
    if type(pattern) is not tuple:
        yield float_bits(pattern) if isinstance(pattern, float) else pattern
        return
    op, *sources = pattern
    orders = [sources, [sources[1], sources[0], *sources[2:]]] if op in COMMUTING else [sources]
    for order in orders:
        for spelled in product(*map(_spellings, order)):
            yield (op, *spelled)


def _may_match(pattern: Pattern, shape: tuple[object, ...]) -> bool:
    return all(
        isinstance(part, Name) or (part[0] if type(part) is tuple else part) == seen
        for part, seen in zip(pattern, shape, strict=True)
    )


def _match_sources(pattern: Pattern, args: Sequence[Operand], bindings: Bindings) -> bool:
    for position, arg in enumerate(args, 1):
        part = pattern[position]
        if type(part) is Name:
            if (part.test and not part.test(arg)) or bindings.setdefault(part.name, arg) != arg:
                return False
        elif type(part) is tuple:
            if type(arg) is not Node or arg.op != part[0]:
                return False
            if not _match_sources(part, arg.args, bindings):
                return False
        elif part != arg:
            return False
    return True
