"""General computing on the shader machine: `brook` streams, `cuda` kernels, and `blas` on top."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

OBSERVER: ContextVar[Callable[..., Any] | None] = ContextVar("observer", default=None)
"""While a frame is captured, this takes a launch's kind, the function that runs it, and its
inputs, and gives the function to call instead.
"""
