"""Finds the code that a stage's outputs and discards depend on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from softgl.ir.code import Uniforms, Variable
from softgl.ir.graph import Block, Graph, Node, Operand


class Needs(NamedTuple):
    """What live code reads."""

    inputs: set[int]
    words: dict[Uniforms, set[int]]  # of the default block
    indexed: set[Uniforms]  # those read at a run-time index, which may be any of their words


def mark(graph: Graph, outputs: Iterable[Operand]) -> Needs:
    """Set `Node.uses` and `Block.live`. Call it once on a graph."""
    needs = Needs(set(), {}, set())
    writes: dict[Variable, list[Node]] = {}
    pending: list[Operand | Block] = list(outputs)
    for effect in graph.effects:
        if effect.op == "WRITE" and effect.bundle:
            writes.setdefault(effect.bundle.detail[0], []).append(effect)
        else:
            pending.append(effect)

    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            item.uses += 1
            if item.uses > 1:
                continue
            pending += item.args
            if item.op == "PHI":
                pending += item.detail
            elif item.op == "INPUT":
                needs.inputs.add(item.detail)
            elif item.op == "CONST":
                needs.words.setdefault(item.detail[0], set()).add(item.detail[1])
            elif item.bundle and item.block:
                pending.append(item.block)
                storage = item.bundle.detail[0] if item.op == "READ" else None
                if isinstance(storage, Uniforms):
                    needs.indexed.add(storage)
                elif isinstance(storage, Variable):
                    pending += writes.pop(storage, ())
        elif isinstance(item, Block) and not item.live:
            item.live = True
            pending += [x for x in (item.parent, item.condition) if x]
            pending += item.exits
    return needs
