"""Structured SSA over scalars.

Every `Node` is one scalar, so swizzles and copies do not exist, and components fold, merge and die
one by one. Nodes that the source computed together stay in one `Bundle`, which becomes one
four-wide instruction again.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from softgl.isa.interface import TRUE
from softgl.isa.span import Span


class Node:
    """One scalar. Besides the ISA's opcodes and the modifiers, `op` may be:

    INPUT  the input component numbered `detail`
    CONST  a word of the default uniform block; `detail` is (Uniforms, word)
    READ   component `lane` of a row of uniforms, a table or an array, which its bundle names
    WRITE  a store of `args[0]` to such a row of an array
    PHI    whatever a `Copies` last gave it; `detail` lists the blocks of those, beside `args`

    INPUT, CONST, NEG and ABS are only ways to write an operand, and have no bundle.
    """

    __slots__ = (
        "args", "block", "boolean", "bundle", "detail", "lane", "op", "serial", "uniform", "uses",
    )  # fmt: skip

    def __init__(self, op: str, args: Sequence[Operand] = (), detail: Any = None) -> None:
        self.op = op
        self.args = args
        self.detail = detail
        self.bundle: Bundle | None = None
        self.block: Block | None = None  # where it is computed; None if it is always at hand
        self.lane = 0  # its place in the vector that the source wrote
        self.serial = 0  # of the latest bundle that it needs
        self.uniform = False  # the same for every vertex or fragment of a draw
        self.boolean = False  # known to be a truth value
        self.uses = 0  # by live code; `liveness` counts them


Operand = Node | int
Vector = tuple[Operand, ...]


def is_varying(operand: Operand | None) -> bool:
    return isinstance(operand, Node) and not operand.uniform


def is_boolean(operand: Operand) -> bool:
    return operand.boolean if isinstance(operand, Node) else operand in (0, TRUE)


class Bundle:
    """Up to four nodes of one operation.

    An operation on whole vectors has them in `sources`. `detail` is a texture instruction's
    `Texture`, LDU's block slot, or the (storage, row) of READ and WRITE, whose `sources` hold the
    index that is added to the row, if there is one.
    """

    __slots__ = ("detail", "nodes", "op", "saturate", "serial", "sources", "span")

    def __init__(self, op: str, serial: int, span: Span | None) -> None:
        self.op = op
        self.serial = serial  # counts up in program order
        self.span = span
        self.nodes: list[Node] = []
        self.sources: tuple[Vector, ...] = ()
        self.detail: Any = None
        self.saturate = False


class Copies(NamedTuple):
    """Gives phis their values, all at once."""

    pairs: list[tuple[Node, Operand]]
    span: Span | None


class Branch(NamedTuple):
    condition: Node
    then: Block
    otherwise: Block
    span: Span | None


class Repeat(NamedTuple):
    body: Block
    span: Span | None


class Break(NamedTuple):
    span: Span | None


class Block:
    """Code that runs in order. A block among its parent's `items` is simply part of it."""

    __slots__ = ("condition", "cost", "exits", "inlined", "items", "live", "open", "parent")

    def __init__(self, parent: Block | None) -> None:
        self.parent = parent
        self.items: list[Bundle | Copies | Branch | Repeat | Break | Block] = []
        self.cost = 0.0  # of running it needlessly; infinite if that would be wrong
        self.open = True  # still being written, so that later code may reuse its nodes
        self.inlined = False
        self.condition: Node | None = None  # if it is an arm of a branch
        self.exits: list[Block] = []  # if it is a loop's body, the blocks that break out
        self.live = False

    @property
    def visible(self) -> bool:
        """Whether its code has run on every path to the code now being written."""
        block = self
        while block.inlined and block.parent:
            block = block.parent
        return block.open


class Table:
    """Constants that are indexed at run time, as rows of up to four words."""

    def __init__(self, rows: tuple[tuple[int, ...], ...]) -> None:
        self.rows = rows


class Graph(NamedTuple):
    """A whole stage."""

    body: Block
    results: Vector
    effects: list[Node]  # the discards, and the writes to arrays


def new_phi(bundle: Bundle) -> Node:
    phi = Node("PHI", [], [])
    phi.bundle, phi.lane, phi.serial = bundle, len(bundle.nodes), bundle.serial
    bundle.nodes.append(phi)
    return phi


def feed(phi: Node, block: Block, copies: Copies, value: Operand) -> None:
    """Have `copies`, which is in `block`, give a phi one more value."""
    assert isinstance(phi.args, list)
    phi.args.append(value)
    phi.detail.append(block)
    copies.pairs.append((phi, value))
