"""The locations of vertex inputs and fragment outputs: from the shader, the API, or free ones."""

from __future__ import annotations

from collections.abc import Container, Sequence

from softgl.lang import limits
from softgl.lang.diagnostics import Log
from softgl.lang.link.merging import Global
from softgl.lang.link.results import Request
from softgl.lang.versions import Language, Since

# Where no two vertex inputs may share a location, even if one of them is not used.
_STRICT_ATTRIBUTES = Since(es=300)


def _count(variable: Global) -> int:
    """How many locations it takes: one for each vector or matrix column."""
    type = variable.type
    return type.size // type.without_array.rows


def _assign(
    variables: Sequence[Global],
    bound: dict[str, int],
    limit: int,
    log: Log,
    *,
    may_overlap: bool = False,
    reserved: Sequence[int] = (),
) -> dict[str, int]:
    """Those with a location first, then the rest from the largest down, as low as they fit."""
    locations: dict[str, int] = {}
    owners = dict.fromkeys(reserved, "")
    fixed = {
        v.name: bound.get(v.name, bound.get(f"{v.name}[0]")) if v.location is None else v.location
        for v in variables
    }
    for variable in sorted(variables, key=lambda v: (fixed[v.name] is None, -_count(v))):
        name, token, count = variable.name, variable.first.token, _count(variable)
        first = fixed[name]
        if first is None:
            free = (n for n in range(limit) if owners.keys().isdisjoint(range(n, n + count)))
            first = next(free, limit)
        taken = range(first, first + count)
        if taken.stop > limit:
            log.error(token, f"'{name}' would take location {taken[-1]}; the last is {limit - 1}")
            continue
        if not may_overlap and (shared := [n for n in taken if n in owners]):
            log.error(token, f"'{name}' and '{owners[shared[0]]}' share location {shared[0]}")
        owners.update(dict.fromkeys(taken, name))
        locations[name] = first
    return locations


def attribute_locations(
    inputs: Sequence[Global], active: Container[str], request: Request, language: Language, log: Log
) -> dict[str, int]:
    """The first location of each active vertex input that is not built in."""
    strict = language.has(_STRICT_ATTRIBUTES)
    placed = [v for v in inputs if v.name in active or (strict and v.location is not None)]
    return _assign(
        [variable for variable in placed if not variable.first.builtin],
        dict(request.attribute_bindings),
        limits.MAX_VERTEX_ATTRIBS,
        log,
        may_overlap=not strict,
        reserved=[0] if "gl_Vertex" in active else [],
    )


def output_locations(
    outputs: Sequence[Global], request: Request, log: Log
) -> dict[str, tuple[int, int]]:
    """The colour number and source index of each fragment output that the shaders use."""
    bound = {name: location for name, location, _ in request.output_bindings}
    indices = {name.removesuffix("[0]"): index for name, _, index in request.output_bindings}
    sources = {
        v.name: indices.get(v.name, 0) if v.location is None else v.first.index or 0
        for v in outputs
    }
    dual = any(sources.values())
    limit = limits.MAX_DUAL_SOURCE_DRAW_BUFFERS if dual else limits.MAX_DRAW_BUFFERS
    return {
        name: (location, source)
        for source in (0, 1)
        for name, location in _assign(
            [output for output in outputs if sources[output.name] == source], bound, limit, log
        ).items()
    }
