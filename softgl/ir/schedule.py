"""The live code of a graph as one sequence of steps, and how long each value must be kept."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from softgl.ir.graph import Block, Branch, Break, Bundle, Copies, Node, Operand, Repeat
from softgl.isa.opcodes import OPCODES
from softgl.isa.span import Span


class Control(NamedTuple):
    opcode: str
    span: Span | None
    condition: Node | None = None
    inverted: bool = False  # an IF that runs when its condition is false


Step = Bundle | Copies | Control


def holder(operand: Operand) -> Node | None:
    """The node whose register an operand reads, if it reads one."""
    while isinstance(operand, Node) and operand.bundle is None and operand.args:
        operand = operand.args[0]
    return operand if isinstance(operand, Node) and operand.bundle else None


class Schedule:
    """Takes a graph that `liveness` has marked, and drops the dead nodes from its bundles."""

    def __init__(self, body: Block, outputs: Iterable[Operand]) -> None:
        self.steps: list[Step] = []
        self.last_use: dict[Node, int] = {}
        # Values that can be computed straight into the phi that they would be copied to.
        self.phi_of: dict[Node, Node] = {}
        # For a bundle, the others that some instruction would like to read from the same register.
        self.companions: dict[Bundle, list[Bundle]] = {}
        self._defined: dict[Node, int] = {}
        self._last_read: dict[Node, int] = {}
        self._loop_starts: list[int] = []
        self._carried: list[list[Node]] = []  # for each open loop, values that every turn needs
        self._straight_since = 0  # the step after the latest Control
        self._copied: list[tuple[Node, Node, int]] = []
        self._block(body)
        self._read(outputs)
        for value, phi, position in self._copied:
            if self.last_use[value] == position:
                self.phi_of.setdefault(value, phi)

    def _block(self, block: Block) -> None:
        for item in block.items:
            if isinstance(item, Bundle):
                self._bundle(item)
            elif isinstance(item, Copies):
                self._copies(item)
            elif isinstance(item, Block):
                self._block(item)
            elif isinstance(item, Branch):
                self._branch(item)
            elif isinstance(item, Break):
                self._control(Control("BRK", item.span))
            elif item.body.live:
                self._loop(item)

    def _bundle(self, bundle: Bundle) -> None:
        nodes = bundle.nodes = [node for node in bundle.nodes if node.uses]
        if not nodes or (bundle.op == "SAT" and _saturate_source(nodes)):
            return
        for node in nodes:
            self._read(node.args)
            self._defined[node] = self.last_use[node] = len(self.steps)
        self.steps.append(bundle)
        for vector in bundle.sources or zip(*[node.args for node in nodes], strict=True):
            if len(vector) > 1:
                self._read_together(vector)

    def _read_together(self, vector: Iterable[Operand]) -> None:
        holders = [node for node in map(holder, vector) if node and node.op != "PHI"]
        bundles = list(dict.fromkeys(node.bundle for node in holders if node.bundle))
        fits = len(bundles) > 1 and sum(len(bundle.nodes) for bundle in bundles) <= 4
        if fits and self.companions.keys().isdisjoint(bundles):
            self.companions.update(dict.fromkeys(bundles, bundles))

    def _copies(self, copies: Copies) -> None:
        pairs = [(phi, value) for phi, value in copies.pairs if phi.uses]
        if not pairs:
            return
        position = len(self.steps)
        self._read(value for _, value in pairs)
        for phi, value in pairs:
            self._defined.setdefault(phi, position)
            self._keep(phi)
            node = holder(value)
            if node and node.op != "PHI" and _is_plain(value):
                start = self._defined[node]
                if start >= self._straight_since and self._last_read.get(phi, 0) <= start:
                    self._copied.append((node, phi, position))
        self.steps.append(Copies(pairs, copies.span))

    def _branch(self, branch: Branch) -> None:
        arms = [arm for arm in (branch.then, branch.otherwise) if arm.live]
        if not arms:
            return
        # An arm that only passes values on can do that before the test, and needs no ELSE.
        idle = next((arm for arm in reversed(arms) if _only_copies(arm)), None)
        if idle and len(arms) == 2:
            self._read([branch.condition])
            self._block(idle)
            arms.remove(idle)
        self._read([branch.condition])
        self._control(Control("IF", branch.span, branch.condition, arms[0] is branch.otherwise))
        self._block(arms[0])
        if len(arms) == 2:
            self._control(Control("ELSE", branch.span))
            self._block(arms[1])
        self._control(Control("ENDIF", branch.span))

    def _loop(self, loop: Repeat) -> None:
        self._loop_starts.append(len(self.steps))
        self._carried.append([])
        self._control(Control("LOOP", loop.span))
        self._block(loop.body)
        self._loop_starts.pop()
        for node in self._carried.pop():
            self.last_use[node] = len(self.steps)
        self._control(Control("ENDLOOP", loop.span))

    def _control(self, control: Control) -> None:
        self.steps.append(control)
        self._straight_since = len(self.steps)

    def _read(self, operands: Iterable[Operand]) -> None:
        for operand in operands:
            if node := holder(operand):
                self._last_read[node] = len(self.steps)
                self._keep(node)

    def _keep(self, node: Node) -> None:
        """The step about to be added needs this node's register, as do later turns of its loops."""
        self.last_use[node] = len(self.steps)
        outermost = bisect_right(self._loop_starts, self._defined[node])
        if outermost < len(self._carried):
            self._carried[outermost].append(node)


def _is_plain(value: Operand) -> bool:
    """Whether an operand is its holder's bits, with no modifier."""
    return isinstance(value, Node) and value.op not in ("NEG", "ABS")


def _only_copies(arm: Block) -> bool:
    return all(
        isinstance(item, Copies)
        or (isinstance(item, Bundle) and not any(n.uses for n in item.nodes))
        for item in arm.items
    )


def _saturate_source(clamps: list[Node]) -> bool:
    """If only these SAT nodes use some instruction's results, have it do their work."""
    sources = [x for node in clamps for x in node.args if isinstance(x, Node) and x.uses == 1]
    bundle = sources[0].bundle if sources else None
    if bundle is None or bundle.op not in OPCODES or OPCODES[bundle.op].result not in "fx":
        return False
    if len(sources) < len(clamps) or set(sources) != set(bundle.nodes):
        return False
    bundle.saturate = True
    for node in clamps:
        node.bundle = None
    return True
