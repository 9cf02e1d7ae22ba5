"""Errors and warnings, gathered into an info log."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from softgl.isa.span import excerpt
from softgl.lang.bounds import MAX_MESSAGES

if TYPE_CHECKING:
    from softgl.lang.dialect import Dialect
    from softgl.lang.lexer import Token


class CompileError(ValueError):
    """Source that is refused. `log` is the whole info log."""

    def __init__(self, log: str) -> None:
        super().__init__(log)
        self.log = log


class Refusal(Exception):
    """Abandons one construct; whoever catches it logs it and goes on with the next."""

    def __init__(self, token: Token, message: str) -> None:
        self.token = token
        self.message = message


def render(severity: str, token: Token | None, message: str, dialect: Dialect | None = None) -> str:
    """One message: the start that is usual in the language, then the line with a caret."""
    message = dialect.respell(message) if dialect else message
    if token is None:
        return f"{severity}: {message}\n"
    span = token.span
    string, line = token.source.numbered(span.line)
    place = (
        f"{span.source.name}:{line}:{span.column}" if dialect else f"{string}:{line}({span.column})"
    )
    return f"{place}: {severity}: {message}\n{excerpt(span)}\n"


class Log:
    """The messages of one compile or link."""

    def __init__(self, dialect: Dialect | None = None) -> None:
        self.dialect = dialect
        self.messages: list[str] = []
        self.errors = 0

    def __str__(self) -> str:
        return "".join(self.messages)

    def warning(self, token: Token | None, message: str) -> None:
        if len(self.messages) < MAX_MESSAGES:
            self.messages.append(render("warning", token, message, self.dialect))

    def error(self, token: Token | None, message: str) -> None:
        self.messages.append(render("error", token, message, self.dialect))
        self.errors += 1
        if self.errors >= MAX_MESSAGES:
            raise self.fatal(token, f"stopping after {MAX_MESSAGES} errors")

    def fatal(self, token: Token | None, message: str) -> CompileError:
        """The exception to raise for an error that nothing can follow."""
        return CompileError(f"{self}{render('error', token, message, self.dialect)}")

    def raise_errors(self) -> None:
        if self.errors:
            raise CompileError(str(self))


def suggest(word: str, known: Iterable[str]) -> str:
    """Advice to end a message with, if one of the known words is close to `word`."""
    from difflib import get_close_matches

    close = get_close_matches(word[:100], known, n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
