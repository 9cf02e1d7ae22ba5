"""What a kernel's PRINT buffer holds: a count of bytes, and then printf's records.

A record is the number of a STRING, and a word for each value that the format in it takes.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Sequence

ROOM = 1 << 24  # a record that would start past this many bytes is counted and not stored
BYTES = ROOM + 256
CONVERSION = re.compile(
    r"%(?P<flags>[-+ #0]*(?:\*|\d{0,3})(?:\.(?:\*|\d{0,3}))?)[hlz]{0,2}"
    r"(?P<letter>[diuxXocspeEfFgG%])?"
)
_WIDEST = 999


def printed(words: Sequence[int], strings: Sequence[str]) -> Iterator[str]:
    """The text of each record."""
    rest = iter(words)

    def string(number: int) -> str:
        return strings[number] if number < len(strings) else "?"

    def converted(match: re.Match[str]) -> str:
        flags, letter = match["flags"], match["letter"] or "%"
        if letter == "%":
            return "%"
        widths = [max(-_WIDEST, min(_as("i", next(rest, 0)), _WIDEST)) for c in flags if c == "*"]
        word = next(rest, 0)
        if letter == "p":
            return hex(word)
        special = {"s": string(word), "c": word & 0xFF}
        code = "i" if letter in "di" else "f" if letter in "eEfFgG" else "I"
        return f"%{flags}{letter}" % (*widths, special.get(letter, _as(code, word)))

    for number in rest:
        yield CONVERSION.sub(converted, string(number))


def _as(code: str, word: int) -> float:
    number: float = struct.unpack(code, struct.pack("I", word))[0]
    return number
