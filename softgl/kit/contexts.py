"""Working in a context of our own without disturbing the user's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from softgl.gl.entry import current, current_context


@contextmanager
def keeping_current() -> Iterator[None]:
    """Afterwards, this thread has the context that it had before, or none if it had none."""
    before = current_context()
    try:
        yield
    finally:
        if before is not None and not before.closed:
            before.make_current()
        elif current_context() is not None:
            del current.context
