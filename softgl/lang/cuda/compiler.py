"""The dialect as a whole: from a file's text to its kernels."""

from __future__ import annotations

from softgl.isa.span import ProgramError
from softgl.lang.bounds import deep_recursion
from softgl.lang.checker.context import Context
from softgl.lang.compiler import compile_dialect
from softgl.lang.cuda import Unit, declarations, expressions, library, pointers, tokens, types
from softgl.lang.cuda.lowering import declaration_of, lower_kernel
from softgl.lang.cuda.parser import CudaParser
from softgl.lang.diagnostics import CompileError, Refusal, render
from softgl.lang.dialect import Dialect
from softgl.lang.tree import Expression
from softgl.lang.types import Type


class _Cuda(Dialect):
    def adapt(self, context: Context, node: Expression, target: Type) -> Expression | None:
        return pointers.adapted(node, target)


CUDA = _Cuda(
    "CUDA C",
    types.BY_NAME,
    tokens.KEYWORDS,
    library.FUNCTIONS,
    declarations.RULES | expressions.RULES,
    library.MACROS,
)


def translate(text: str, name: str) -> Unit:
    """Raises CompileError."""
    shader = compile_dialect(text, name, CUDA, CudaParser)
    variables = shader.globals.values()
    kernels = [f for f in shader.functions if "__global__" in f.qualifiers and f.body is not None]
    try:
        with deep_recursion():
            return (
                [lower_kernel(shader, kernel) for kernel in kernels],
                [declaration_of(v) for v in variables if v.storage in ("constant", "device")],
                {v.token.text: types.spelling(v.type) for v in variables
                 if v.storage == "type" and v.token},
            )  # fmt: skip
    except Refusal as refusal:
        raise CompileError(render("error", refusal.token, refusal.message, CUDA)) from None
    except ProgramError as error:
        raise CompileError(str(error)) from None
