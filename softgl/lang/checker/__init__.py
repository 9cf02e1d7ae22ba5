"""The type checker: a syntax tree to a `Shader`, or every error that can be found."""

from softgl.lang.checker.statements import check

__all__ = ["check"]
