"""Finds a file's device code, and gives each type that C spells in several words one token."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from softgl.lang.cuda.types import BY_NAME
from softgl.lang.lexer import Source, Token, tokenize
from softgl.lang.parser.c import declared_names, items

SPACES = ("__shared__", "__constant__", "__device__")
QUALIFIERS = ("const", "__global__", "__host__", *SPACES)
CASTS = ("static_cast", "reinterpret_cast", "const_cast")
IGNORED = (
    "static", "inline", "register", "volatile", "extern", "explicit", "noexcept", "restrict",
    "__restrict__", "__restrict", "__forceinline__", "__noinline__", "__inline__", "__managed__",
)  # fmt: skip
_NO_DOUBLES = "use float; literals such as 0.5 are read as float"
_NO_WIDE_INTEGERS = "integers have 32 bits; use int or unsigned"
# What is outside the subset, and what to do instead.
REFUSED = {
    **dict.fromkeys(("double", "double2", "double3", "double4"), _NO_DOUBLES),
    **dict.fromkeys(("__half", "__half2", "__nv_bfloat16"), "use float"),
    **dict.fromkeys(("long long", "int64_t", "uint64_t"), _NO_WIDE_INTEGERS),
    **dict.fromkeys(("asm", "__asm__"), "softgl runs no PTX"),
    "template": "write the function for one type, and #define its constants",
    "union": "use a struct, or __float_as_int and its kin",
    "goto": "use a loop with break, or a function with return",
    "virtual": "use a switch",
    "cudaTextureObject_t": "pass a pointer to the pixels",
}
KEYWORDS = " ".join([*QUALIFIERS, *CASTS, *IGNORED, "typedef enum auto sizeof operator this"])

ROOTS = frozenset(("__global__", "enum", *SPACES))
_INTEGER_WORDS = ("unsigned", "signed", "short", "long", "char", "int")
_SYNONYMS = {"class": "struct", "constexpr": "const"}
_SHARED_WITH_THE_HOST = ("typedef", "struct", "union", "const")


def device_code(tokens: list[Token]) -> list[Token]:
    """The declarations that kernels can refer to, after those of the library that they leave."""
    own = [item for item in items([*_respelt(_without_scopes(tokens))]) if _is_visible(item)]
    for item in own:
        words = [token.text for token in item if token.text not in IGNORED]
        if words[:2] == ["const", "double"] and words[3:4] == ["="]:  # a named literal
            item[:] = [t.derive("name", "float") if t.text == "double" else t for t in item]
    taken = {name for item in own for name in declared_names(item)}
    source = Source(Path(__file__).with_name("library.cuh").read_text("utf-8"), "library.cuh")
    library = items([token for line in tokenize(source, True) for token in line])
    kept = [item for item in library if taken.isdisjoint(declared_names(item))]
    return [token for item in kept + own for token in item]


def _is_visible(item: list[Token]) -> bool:
    words = [token.text for token in item if token.text not in IGNORED]
    if not ROOTS.isdisjoint(words):
        return True
    if len(words) < 3 or words[0] not in _SHARED_WITH_THE_HOST or words[-1] != ";":
        return False
    return words[0] != "typedef" or words[-2] not in BY_NAME  # uint and its kin are built in


def _without_scopes(tokens: list[Token]) -> list[Token]:
    """The tokens without `extern "C"`, namespaces and access labels."""
    result: list[Token] = []
    braces: list[bool] = []  # for each open one, whether it is dropped
    for token in tokens:
        last = [earlier.text for earlier in result[-2:]]
        if token.kind == "{":
            opener = last == ["extern", '"C"'] or "namespace" in last
            braces.append(opener)
            if opener:
                del result[-1 if last[-1] == "namespace" else -2 :]
                continue
        elif token.kind == "}" and braces and braces.pop():
            continue
        elif last == ["extern", '"C"']:
            del result[-2:]
        if token.kind == "::" or (token.kind == ":" and last[-1:] in (["public"], ["private"])):
            if result and result[-1].kind == "name" and result[-1].text not in ("return", "else"):
                result.pop()
            continue
        if token.kind in ("{", ";") and last == [")", "const"]:
            result.pop()
        result.append(token)
    return result


def _respelt(tokens: list[Token]) -> Iterator[Token]:
    pending = tokens[::-1]
    while pending:
        token = pending.pop()
        if token.text in _INTEGER_WORDS:
            words = [token.text]
            while pending and pending[-1].text in _INTEGER_WORDS:
                words.append(pending.pop().text)
            size = next((word for word in words if word in ("char", "short", "long")), "int")
            name = "long long" if words.count("long") > 1 else "u" * ("unsigned" in words) + size
            yield token.derive("name", name)
        elif token.text == "using" and len(pending) > 2 and pending[-2].kind == "=":
            alias, _ = pending.pop(), pending.pop()
            ends = (n for n in reversed(range(len(pending))) if pending[n].kind == ";")
            pending.insert(next(ends, -1) + 1, alias)
            yield token.derive("name", "typedef")
        elif token.text in ("__align__", "alignas") and len(pending) > 2:
            _, number, _ = pending.pop(), pending.pop(), pending.pop()
            yield number.derive("alignment", number.text)
        else:
            yield token.derive("name", _SYNONYMS[token.text]) if token.text in _SYNONYMS else token
