"""A program's binary: its link request, as JSON under a header with a version and a checksum.

Machine code would tie it to one CPU and one release, and it is in the cache anyway. A stored binary
must open in every later release.
"""

from __future__ import annotations

import json
from typing import Any

from softgl.isa.binary import seal, unseal
from softgl.lang import limits, link
from softgl.lang.link.results import STAGES, LinkError, Request, Source

MAGIC = b"\x89SGP"
VERSION = 1


def save(request: Request) -> bytes:
    fields = request._asdict() | {"sources": [(each.stage, each.text) for each in request.sources]}
    return seal(MAGIC, VERSION, json.dumps(fields).encode())


def restore(data: bytes) -> Request:
    """A request whose shaders compile, or a LinkError."""
    try:
        fields = json.loads(unseal(MAGIC, VERSION, data))
        attributes, colors = range(limits.MAX_VERTEX_ATTRIBS), range(limits.MAX_DRAW_BUFFERS)
        request = Request(
            tuple(Source(*row) for row in _rows(fields["sources"], STAGES, None)),
            _rows(fields["attribute_bindings"], None, attributes),
            _rows(fields["output_bindings"], None, colors, range(2)),
            tuple(name for (name,) in _rows([[name] for name in fields["captured"]], None)),
            bool(fields["separate"]),
        )
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise LinkError(f"error: the program binary cannot be used: {error}\n") from None
    for source in request.sources:
        if not (compiled := link.check(source)).ok:
            raise LinkError(compiled.log)
    return request


def _rows(rows: Any, *columns: range | tuple[str, ...] | None) -> tuple[Any, ...]:
    """Each column has its choices, or None for any text."""
    for row in rows:
        for value, choices in zip(row, columns, strict=True):
            kind = int if isinstance(choices, range) else str
            if type(value) is not kind or (choices and value not in choices):
                raise ValueError(f"{value!r:.40} is out of place in it")
    return tuple(map(tuple, rows))
