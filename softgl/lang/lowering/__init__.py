"""From the typed tree to IR. Every call is inlined."""

from softgl.lang.lowering.statements import lower_main

__all__ = ["lower_main"]
