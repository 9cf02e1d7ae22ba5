"""What sets a language of C's family, such as CUDA C or Brook, apart from GLSL.

A dialect starts from GLSL 3.30. Wherever `Language.dialect` is set, the front end follows C: its
preprocessor, strings, casts, braced initializers, arrays of arrays and implicit conversions.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from softgl.lang.types import Type
from softgl.lang.versions import Language

if TYPE_CHECKING:
    from softgl.lang.library.table import Table
    from softgl.lang.tree import Expression, Reference

_KEYWORDS = "const break continue do for while if else return struct switch case default true false"


class Dialect:
    """`types` and `functions` are built in, and `keywords` come on top of C's statements.

    `rules` replaces or adds the checker's rule for a class of syntax node, and `macros` is text
    that the preprocessor reads first.
    """

    truncates = False  # whether a vector converts to a shorter one, as in Cg

    def __init__(
        self,
        name: str,
        types: Mapping[str, Type],
        keywords: str,
        functions: Table,
        rules: Mapping[type, Callable[[Any, Any], Any]],
        macros: str = "",
    ) -> None:
        self.name = name
        self.types = types
        self.word_kinds = dict.fromkeys(types, "type")
        self.word_kinds |= {word: word for word in f"{_KEYWORDS} {keywords}".split()}
        self.functions = functions
        self.rules = rules
        self.macros = macros
        self.language = Language("kernel", 330, compatibility=False, dialect=self)
        self._spellings = {type.name: word for word, type in reversed([*types.items()])}

    def respell(self, message: str) -> str:
        """A message with this dialect's names for GLSL's vectors and matrices."""
        glsl = r"(?<!')\b(?:[iub]?vec|mat)[2-4]\w*"
        return re.sub(glsl, lambda word: self._spellings.get(word[0], word[0]), message)

    def check_write(self, target: Reference) -> None:
        """Refuses a variable that this dialect makes read-only."""

    def adapt(self, context: Any, node: Expression, target: Type) -> Expression | None:
        """`node` as a `target`, by an implicit conversion that only this dialect has."""
        return None
