"""C's braced initializers: inner braces may be left out, and what is not given is zero."""

from __future__ import annotations

from softgl.lang import syntax, tree
from softgl.lang.checker.context import Context
from softgl.lang.checker.conversions import a, coerce, folded
from softgl.lang.checker.expressions import expression
from softgl.lang.checker.sizes import check_size
from softgl.lang.diagnostics import Refusal
from softgl.lang.tree import Constant, Expression
from softgl.lang.types import Type, vector

_Item = syntax.Braces | Expression


def braced(context: Context, node: syntax.Braces, type: Type) -> Expression:
    """The value of a `type`. An array without a size takes it from the list."""
    items: list[_Item] = [
        item if isinstance(item, syntax.Braces) else expression(context, item)
        for item in reversed(node.items)
    ]
    parts: list[Expression] = []
    if type.is_unsized:
        while items:
            parts += _take(context, items, type.element)
        given = sum([part.type.size for part in parts])
        type = type.element.array(max(-(-given // type.element.size), 1))
        check_size(node.token, type.size)
    else:
        parts = _fill(context, items, type)
    if items:
        raise Refusal(items[-1].token, f"this value is one too many for {a(type)}")
    missing = type.size - sum([part.type.size for part in parts])
    if missing or not parts:
        scalar = vector(type.base, 1) if type.rows else type
        parts.append(Constant(node.token, scalar, (0,) * missing))
    return folded(context, tree.Construct(node.token, type, parts), parts)


def _fill(context: Context, items: list[_Item], type: Type) -> list[Expression]:
    parts: list[Expression] = []
    for part in type.parts() if _has_parts(type) else [type]:
        if not items:
            break
        parts += _take(context, items, part)
    return parts


def _take(context: Context, items: list[_Item], type: Type) -> list[Expression]:
    item = items[-1]
    if isinstance(item, syntax.Braces):
        items.pop()
        return [braced(context, item, type)]
    if item.type is not type and _has_parts(type):
        return _fill(context, items, type)
    items.pop()
    return [coerce(context, item, type, "this initializer")]


def _has_parts(type: Type) -> bool:
    return type.rows > 1 or type.base in ("array", "struct")
