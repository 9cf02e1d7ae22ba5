"""Makes the graph's nodes: folded, rewritten, and shared with equal ones made before."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any

from softgl.ir import rules
from softgl.ir.constants import ONE, SIGN, as_constant, fold_scalar, fold_vector, vector_results
from softgl.ir.graph import Block, Bundle, Node, Operand, Vector, is_boolean, is_varying
from softgl.ir.matching import COMMUTING, Bindings, RuleSet
from softgl.isa.instruction import float_bits
from softgl.isa.opcodes import OPCODES
from softgl.isa.span import Span

_RULES = RuleSet([*rules.EXACT, *rules.INEXACT])
_FLOAT_RULES = RuleSet([*rules.EXACT, *rules.INEXACT, *rules.FLOATS_ONLY])
_KERNEL_RULES = RuleSet([*rules.EXACT, *rules.KERNELS])
_TESTS = frozenset(name for name, row in OPCODES.items() if row.result == "b")
_LOGIC = ("AND", "OR", "XOR", "NOT")
# Roughly how many additions each is worth; 1 if it is not here.
_COSTS = {
    **dict.fromkeys(("DIV", "RCP", "SQRT", "RSQ"), 4),
    **dict.fromkeys(("EX2", "LG2", "POW", "SIN", "COS", "IDIV", "UDIV", "IMOD", "UMOD"), 16),
}


class Simplifier:
    """Appends operations to `block`, as coming from `span`."""

    def __init__(self, capability: int) -> None:
        self.block = Block(None)
        self.span: Span | None = None
        self.size = 0  # scalar operations made so far
        self.saved = 0  # the cost of the slow operations that constants have made needless
        self._rules = (_FLOAT_RULES, _RULES, _KERNEL_RULES)[capability - 1]
        self._regroups = capability < 3  # C keeps the order of operations
        self._known: dict[tuple[Any, ...], Operand] = {}
        self._known_vectors: dict[tuple[Any, ...], Bundle] = {}
        self._serial = 0
        self._recent: list[Bundle] = []  # those that the vector now being computed has begun
        self._lane = 0

    def leaf(self, op: str, detail: object) -> Operand:
        """An INPUT or a CONST."""
        node = self._known.get((op, detail))
        if node is None:
            node = self._known[op, detail] = Node(op, (), detail)
            node.uniform = op == "CONST"
        return node

    def compute(self, op: str, sources: tuple[Vector, ...]) -> Vector:
        """Any opcode or modifier that `Builder.op` takes."""
        count = vector_results(op)
        if not count:
            if self._regroups and op == "DIV" and is_varying(_repeated(sources[1])):
                op, sources = "MUL", (sources[0], self.each("RCP", sources[1]))
            if self._regroups and op == "MUL":
                return (
                    self._scale(*sources) or self._scale(*sources[::-1]) or self.each(op, *sources)
                )
            return self.each(op, *sources)
        folded = fold_vector(op, sources)
        if folded is not None:
            return folded
        if count == 1 and any(x in (0, SIGN, ONE) for source in sources for x in source):
            total = self.one("MUL", sources[0][0], sources[1][0])
            for left, right in zip(sources[0][1:], sources[1][1:], strict=True):
                total = self.one("MAD", left, right, total)
            return (total,)
        return self.whole(op, sources, count)

    def _scale(self, vector: Vector, factors: Vector) -> Vector | None:
        """(v * a) * b as v * (a * b), for scalars a and b: the shape of most lighting."""
        outer = _repeated(factors)
        products = [x.args for x in vector if isinstance(x, Node) and x.op == "MUL"]
        if not isinstance(outer, Node) or len(products) < len(vector):
            return None
        shared = [x for x in products[0] if all(x in product for product in products)]
        if len(shared) != 1 or all_uniform(vector):
            return None
        (inner,) = shared
        # A scaled quotient is often rounded next, and the rule for that needs to see it.
        if outer.op == "RCP" and not (is_varying(inner) and is_varying(outer)):
            return None
        unscaled = [right if left == inner else left for left, right in products]
        return self.each("MUL", unscaled, [self.one("MUL", inner, outer)] * len(vector))

    def each(self, op: str, *sources: Sequence[Operand]) -> Vector:
        """An operation on each component of its sources."""
        results = []
        for lane, args in enumerate(zip(*sources, strict=True)):
            self._lane = lane & 3
            if not self._lane:
                self._recent = []
            results.append(self._make(op, args))
        return tuple(results)

    def one(self, op: str, *args: Operand) -> Operand:
        self._lane, self._recent = 0, []
        return self._make(op, args)

    def whole(
        self,
        op: str,
        sources: tuple[Vector, ...],
        count: int,
        detail: object = None,
        *,
        shared: bool = True,
        arithmetic: bool = True,
    ) -> tuple[Node, ...]:
        """An operation on whole vectors, with `count` results.

        Unless `shared`, it depends on when it runs. Unless `arithmetic`, it is too slow, or has too
        much effect, to run where its results are not needed.
        """
        key = (op, sources, detail)
        bundle = self._known_vectors.get(key)
        if bundle is None or not _at_hand(bundle.nodes[0]):
            bundle = self.bundle(op)
            bundle.sources, bundle.detail = sources, detail
            self.block.items.append(bundle)
            args = [x for source in sources for x in source]
            uniform = shared and arithmetic and all_uniform(args)
            for lane in range(count):
                self.join(bundle, Node(op, args), lane).uniform = uniform
            self.block.cost += len(args) if arithmetic else inf
            self.size += len(args) if arithmetic else 16
            if shared:
                self._known_vectors[key] = bundle
        return tuple(bundle.nodes)

    def bundle(self, op: str) -> Bundle:
        """A new, empty bundle, which is not yet in any block."""
        self._serial += 1
        return Bundle(op, self._serial, self.span)

    def join(self, bundle: Bundle, node: Node, lane: int) -> Node:
        node.bundle, node.block, node.serial, node.lane = bundle, self.block, bundle.serial, lane
        bundle.nodes.append(node)
        return node

    def _make(self, op: str, args: Vector) -> Operand:
        key = (op, *args)
        result = self._known.get(key)
        if result is not None and _at_hand(result):
            return result
        constants = as_constant(args)
        if constants is not None:
            self.saved += _COSTS.get(op, 0)
            return fold_scalar(op, *constants)
        rewrite = self._rules.apply(op, args)
        result = self._build(*rewrite) if rewrite else self._add(op, args)
        self._known[key] = result
        return result

    def _build(self, pattern: rules.Pattern, bindings: Bindings) -> Operand:
        if type(pattern) is rules.Name:
            return bindings[pattern.name]
        if type(pattern) is not tuple:
            return float_bits(pattern) if type(pattern) is float else pattern
        op, args = pattern[0], tuple([self._build(part, bindings) for part in pattern[1:]])
        return self._add("DIV", args) if op == "QUOTIENT" else self._make(op, args)

    def _add(self, op: str, args: Vector) -> Node:
        """The node for an operation that no rule changes."""
        if op in COMMUTING and isinstance(args[0], int):
            args = (args[1], args[0], *args[2:])
        key = ("node", op, *args)
        node = self._known.get(key)
        if isinstance(node, Node) and _at_hand(node):
            return node
        node = self._known[key] = Node(op, args)
        node.uniform = all_uniform(args)
        if op in ("NEG", "ABS"):
            (source,) = args
            assert isinstance(source, Node)
            node.block, node.serial = source.block, source.serial
            return node
        if op in COMMUTING:
            self._known["node", op, args[1], args[0], *args[2:]] = node
        node.boolean = op in _TESTS or (op in _LOGIC and all_boolean(args))
        node.boolean |= op == "SEL" and all_boolean(args[1:])
        self.size += 1
        self.block.cost += _COSTS.get(op, 1)
        return self.join(self._bundle_for(op, args), node, self._lane)

    def _bundle_for(self, op: str, args: Vector) -> Bundle:
        """The bundle in which an earlier component of this vector took the same step, if any."""
        after = max([x.serial for x in args if isinstance(x, Node)])
        for bundle in self._recent:
            if bundle.op == op and bundle.serial > after and bundle.nodes[-1].lane != self._lane:
                return bundle
        bundle = self.bundle(op)
        self.block.items.append(bundle)
        self._recent.append(bundle)
        return bundle


def all_boolean(operands: Sequence[Operand]) -> bool:
    return all(map(is_boolean, operands))


def all_uniform(operands: Sequence[Operand]) -> bool:
    return not any(map(is_varying, operands))


def _at_hand(operand: Operand) -> bool:
    return isinstance(operand, int) or operand.block is None or operand.block.visible


def _repeated(vector: Vector) -> Operand | None:
    """The one scalar that fills a vector of two or more."""
    return vector[0] if 1 < vector.count(vector[0]) == len(vector) else None
