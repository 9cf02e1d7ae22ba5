"""Reads one line of assembly from left to right, and points at what is wrong in it."""

from __future__ import annotations

import copy
import re

from softgl.isa.instruction import float_bits
from softgl.isa.span import ProgramError, SourceFile, Span

_SPACE = re.compile(r"\s*")
_LITERAL = (
    r"(0[xX][0-9a-fA-F]++)|([-+]?\d++)(i)?(?![.eE])"
    r"|[-+]?(?:inf|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)"
)


class Line:
    """A line, without its comment, and how far it has been read."""

    def __init__(self, source: SourceFile, number: int) -> None:
        self._source, self._number = source, number
        self.text = source.lines[number - 1].partition("#")[0].rstrip()
        self.rewind()

    def rewind(self) -> None:
        """Go back to the first word."""
        self._move(0, 0)

    def _move(self, start: int, end: int) -> None:
        self._last = start, end
        space = _SPACE.match(self.text, end)
        self._at = space.end() if space else end

    @property
    def at_end(self) -> bool:
        """Whether everything has been read."""
        return self._at == len(self.text)

    def span(self) -> Span:
        """The whole line."""
        start = len(self.text) - len(self.text.lstrip())
        return Span(self._source, self._number, start + 1, len(self.text) - start)

    def error(self, message: str) -> ProgramError:
        """An error at what was read last."""
        start, end = self._last
        return ProgramError(message, Span(self._source, self._number, start + 1, end - start))

    def peek(self, pattern: str) -> re.Match[str] | None:
        """What matches next, without reading it."""
        return re.compile(pattern, re.ASCII).match(self.text, self._at)

    def accept(self, pattern: str) -> re.Match[str] | None:
        """Read what matches next, if anything does."""
        if match := self.peek(pattern):
            self._move(*match.span())
        return match

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        """Read what must come next."""
        if match := self.accept(pattern):
            return match
        found = self.accept(r"\w{1,40}|.|")
        assert found
        raise self.error(f"expected {what}, not {repr(found[0]) if found[0] else 'the line end'}")

    def finish(self) -> None:
        """Refuse anything more."""
        self.expect(r"\Z", "the end of the line")

    def comma(self, what: str) -> None:
        """Read the comma before `what`."""
        self.expect(",", f"',' and {what}")

    def rest_from(self, pattern: str, what: str) -> Line:
        """Cut the line at a pattern, and give what follows it as a line of its own."""
        if not (match := re.compile(pattern).search(self.text, self._at)):
            raise ProgramError(f"this instruction ends with {what}", self.span())
        rest = copy.copy(self)
        rest._move(*match.span())
        self.text = self.text[: match.start()]
        return rest

    def number(self, limit: int = 0xFFFFFFFF) -> int:
        """Read a count or an index."""
        number = int(self.expect(r"\d{1,12}\b", "a number")[0])
        if number > limit:
            raise self.error(f"{number} is over the limit of {limit}")
        return number

    def numbered(self, letter: str) -> int:
        """Read a name such as s3, and give its number."""
        return int(self.expect(rf"{letter}(\d{{1,9}})\b", f"a name such as {letter}0")[1])

    def literals(self, letter: str) -> list[int]:
        """Read a number, or several in braces, as words for an operand of this type."""
        if not self.accept(r"\{"):
            return [self._literal(letter)]
        words = [self._literal(letter)]
        while self.accept(","):
            words.append(self._literal(letter))
        self.expect(r"\}", "',' or '}'")
        return words

    def _literal(self, letter: str) -> int:
        match = self.expect(_LITERAL, "a number")
        hexadecimal, whole, marked = match.groups()
        if not hexadecimal and (not whole or (letter == "f" and not marked)):
            if letter == "i":
                raise self.error("this operand is an integer")
            return float_bits(float(match[0]))
        word = int(hexadecimal[:40], 16) if hexadecimal else int(whole[:40])
        if not -(2**31) <= word < 2**32 or len(match[0]) > 40:
            raise self.error("this does not fit in 32 bits")
        if letter == "x" and whole and word and not marked:
            raise self.error(f"write {word}.0 for a float, or {word}i for an integer")
        return word & 0xFFFFFFFF
