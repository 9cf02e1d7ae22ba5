"""Implicit conversions, and folding what is constant."""

from __future__ import annotations

from collections.abc import Iterable

from softgl.lang import tree
from softgl.lang.bounds import MAX_FOLDED_SIZE
from softgl.lang.checker.context import Context
from softgl.lang.diagnostics import Refusal
from softgl.lang.lowering.expressions import constant_bits
from softgl.lang.tree import Constant, Expression
from softgl.lang.types import INT, Type


def folded(context: Context, node: Expression, operands: Iterable[Expression]) -> Expression:
    """The node's value if all these operands are constant; if not, the node."""
    for operand in operands:
        if type(operand) is not Constant:
            return node
    context.folded += node.left.type.size if isinstance(node, tree.Binary) else node.type.size
    if context.folded > MAX_FOLDED_SIZE:
        message = f"constant expressions compute more than {MAX_FOLDED_SIZE:,} scalars"
        raise context.log.fatal(node.token, message)
    return Constant(node.token, node.type, constant_bits(node))


def converts(context: Context, source: Type, target: Type) -> bool:
    """Whether a value of one type may stand where the other is wanted."""
    if context.dialect:
        same_shape = (source.rows, source.columns) == (target.rows, target.columns)
        shortens = source.is_vector and target.columns == 1 and target.rows < source.rows
        fits = source.is_scalar or same_shape or (shortens and context.dialect.truncates)
        return source is target or bool(target.rows and fits)
    return source is target or (
        source.widens_to(target) and context.language.allows("implicit conversion")
    )


def converted(context: Context, node: Expression, target: Type) -> Expression:
    if node.type is target:
        return node
    return folded(context, tree.Construct(node.token, target, [node]), (node,))


def coerce(context: Context, node: Expression, target: Type, role: str) -> Expression:
    """`node` as a `target`. The message of a refusal starts with `role`."""
    if converts(context, node.type, target):
        return converted(context, node, target)
    if context.dialect and (adapted := context.dialect.adapt(context, node, target)):
        return adapted
    raise mismatch(node, target, role)


def distance(source: Type, target: Type) -> int:
    """How far one of C's conversions goes. Of several overloads, the nearest is called."""
    if source is target:
        return 0
    to_float = source.base != "float" and target.base == "float"
    loses = (source.base == "float" and target.base != "float") + 4 * (target.rows < source.rows)
    promotes = target is INT and (source.bits < 32 or source.base == "bool")
    is_same = (source.base, source.bits) == (target.base, target.bits) and source.rows
    steps = 0 if is_same else ((1 if promotes else 2) + to_float) * source.rows
    return steps + 16 * (source.rows != target.rows) + 256 * loses


def promoted(context: Context, node: Expression) -> Expression:
    """In C, what is narrower than an int takes part in arithmetic as one."""
    narrow = node.type.bits < 32 or node.type.base == "bool"
    if not node.type.rows:
        return node
    return converted(context, node, node.type.with_base("int" if narrow else node.type.base))


def mismatch(node: Expression, target: Type, role: str) -> Refusal:
    source, advice = node.type, ""
    if target.base == "float" and node.token.kind == "number" and node.token.text.isdigit():
        advice = f"; write {node.token.text}.0" if target.is_scalar else f"; use {target}(...)"
    elif source.is_vector and target.columns == 1 and source.base == target.base:
        longer = source.rows > target.rows
        advice = f"; add .{'xyzw'[: target.rows]}" if longer else f"; use {target}(value, ...)"
    elif source.rows and target.rows and (source.size >= target.size or source.is_scalar):
        advice = f"; convert it with {target}(...)"
    return Refusal(node.token, f"{role} must be {a(target)}, not {a(source)}{advice}")


def a(type: Type) -> str:
    """The type's name with its article."""
    if type.without_array.fields:
        return f"a struct {type}"
    return "void" if type.base == "void" else f"{'an' if type.name[0] == 'i' else 'a'} {type}"


def unify(context: Context, left: Expression, right: Expression) -> tuple[Expression, Expression]:
    """The operands, with integers converted to float where the other side is one."""
    if context.dialect and left.type.rows and right.type.rows:
        left, right = promoted(context, left), promoted(context, right)
        base = min(left.type.base, right.type.base, key=["float", "uint", "int"].index)
        left, right = (converted(context, n, n.type.with_base(base)) for n in (left, right))
    elif left.type.base != right.type.base and context.language.allows("implicit conversion"):
        if left.type.base == "float" and right.type.base in ("int", "uint"):
            return left, converted(context, right, right.type.with_base("float"))
        if right.type.base == "float" and left.type.base in ("int", "uint"):
            return converted(context, left, left.type.with_base("float")), right
    return left, right
