"""The front end from end to end: text to a checked shader."""

from softgl.lang.bounds import MAX_SOURCE_LENGTH, deep_recursion
from softgl.lang.checker import check
from softgl.lang.diagnostics import CompileError, Log
from softgl.lang.dialect import Dialect
from softgl.lang.lexer import Source
from softgl.lang.parser.statements import Parser
from softgl.lang.preprocessor import preprocess
from softgl.lang.shader import Shader
from softgl.lang.versions import FEATURES

__all__ = ["CompileError", "compile_dialect", "compile_shader"]


def compile_shader(text: str, stage: str, name: str = "0") -> Shader:
    """Compiles a "vertex", "geometry" or "fragment" shader, or raises CompileError.

    Spans carry `name`.
    """
    return _compile(text, stage, name, Log(), Parser)


def compile_dialect(text: str, name: str, dialect: Dialect, parser: type[Parser]) -> Shader:
    """The same, for a dialect and its grammar."""
    return _compile(text, dialect.language.stage, name, Log(dialect), parser)


def _compile(text: str, stage: str, name: str, log: Log, parser: type[Parser]) -> Shader:
    if len(text) > MAX_SOURCE_LENGTH:
        raise log.fatal(None, f"a shader has at most {MAX_SOURCE_LENGTH:,} characters")
    with deep_recursion():
        tokens, language, all_invariant = preprocess(Source(text, name), stage, log)
        if stage == "geometry" and not language.allows(feature := "a geometry shader"):
            raise log.fatal(None, language.refusal(feature, FEATURES[feature]))
        return check(parser(tokens, language, log).unit(), language, all_invariant, log)
