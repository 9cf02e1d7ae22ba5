"""Defining and expanding macros."""

from __future__ import annotations

from typing import NamedTuple

from softgl.lang.bounds import MAX_MACRO_NESTING, MAX_MACRO_TOKENS, MAX_PASTED_LENGTH
from softgl.lang.diagnostics import Log, Refusal, count
from softgl.lang.lexer import Token, kind_of

PLACE_MACROS = ("__FILE__", "__LINE__")
_REST = "__VA_ARGS__"


class Macro(NamedTuple):
    parameters: dict[str, int] | None  # None if it takes no parentheses
    body: list[Token]

    def spelling(self) -> tuple[object, list[tuple[str, bool]]]:
        """What two definitions must share: the tokens, and which have space before them."""
        ends = [token.start for token in self.body[:1]] + [token.end for token in self.body[:-1]]
        spaced = [
            (token.text, token.start > end) for token, end in zip(self.body, ends, strict=True)
        ]
        return self.parameters, spaced


def parse_definition(name: Token, rest: list[Token]) -> Macro:
    """The macro of `#define name rest`."""
    parameters: dict[str, int] | None = None
    if rest and rest[0].kind == "(" and rest[0].start == name.end:
        parameters = {}
        close = next((i for i, token in enumerate(rest) if token.kind == ")"), None)
        if close is None:
            raise Refusal(rest[0], f"the parameters of {name} have no closing ')'")
        for position in range(1, close + 1 if close > 1 else 0, 2):
            parameter, separator = rest[position], rest[min(position + 1, close)]
            if parameter.kind == "..." and separator.kind == ")":
                parameter = parameter.derive("name", _REST)
            if parameter.kind != "name":
                raise Refusal(parameter, f"expected the name of a parameter, not {parameter}")
            if parameter.text in parameters:
                raise Refusal(parameter, f"{name} already has a parameter {parameter}")
            if separator.kind not in (",", ")"):
                raise Refusal(separator, f"expected ',' or ')', not {separator}")
            parameters[parameter.text] = len(parameters)
        rest = rest[close + 1 :]
    for token in rest[:1] + rest[-1:]:
        if token.kind == "##":
            raise Refusal(token, "'##' needs a token on each side")
    return Macro(parameters, rest)


class Macros:
    """The macros of one shader."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.table = {name: Macro(None, []) for name in PLACE_MACROS}
        self._expanding: set[str] = set()
        self._depth = 0
        self._budget = MAX_MACRO_TOKENS

    def expand(self, tokens: list[Token], condition: bool = False) -> list[Token]:
        """The tokens with every macro replaced, and in a `condition` every `defined`."""
        try:
            expanded = self._expand(tokens, condition)
        finally:
            self._expanding.clear()
            self._depth = 0
        for token in expanded:
            if token.kind == "spent":
                token.kind = "name"
        return expanded

    def _expand(self, tokens: list[Token], condition: bool) -> list[Token]:
        # Under each replacement on this stack lies a "resume" token: once that is reached, the
        # macro may expand again. Its name met before then is "spent", and never expands.
        pending = tokens[::-1]
        output = []
        while pending:
            token = pending.pop()
            if token.kind == "resume":
                self._expanding.discard(token.text)
            elif token.kind != "name":
                output.append(token)
            elif condition and token.text == "defined":
                output.append(self._defined(token, pending))
            elif (macro := self.table.get(token.text)) is None:
                output.append(token)
            elif token.text in self._expanding:
                output.append(token.derive("spent", token.text))
            elif token.text in PLACE_MACROS and not macro.body:
                numbers = token.source.numbered(token.span.line)
                output.append(token.derive("number", str(numbers[PLACE_MACROS.index(token.text)])))
            elif macro.parameters is not None and self._peek(pending) != "(":
                output.append(token)
            else:
                arguments = self._arguments(token, macro, pending)
                replacement = self._substitute(token, macro, arguments, condition)
                self._expanding.add(token.text)
                pending.append(token.derive("resume", token.text))
                pending += reversed(replacement)
        return output

    def _peek(self, pending: list[Token]) -> str:
        """The kind of the next token."""
        while pending and pending[-1].kind == "resume":
            self._expanding.discard(pending.pop().text)
        return pending[-1].kind if pending else "end"

    def _defined(self, token: Token, pending: list[Token]) -> Token:
        """defined NAME | defined ( NAME )"""
        shape = ("(", "name", ")") if self._peek(pending) == "(" else ("name",)
        operands = {}
        for kind in shape:
            if self._peek(pending) != kind:
                raise Refusal(token, "write 'defined NAME' or 'defined(NAME)'")
            operands[kind] = pending.pop().text
        return token.derive("number", "1" if operands["name"] in self.table else "0")

    def _arguments(self, name: Token, macro: Macro, pending: list[Token]) -> list[list[Token]]:
        if macro.parameters is None:
            return []
        pending.pop()
        arguments: list[list[Token]] = [[]]
        depth, last = 0, macro.parameters.get(_REST, -1) + 1
        while (kind := self._peek(pending)) != ")" or depth:
            if kind == "end":
                raise Refusal(name, f"the arguments of macro {name} have no closing ')'")
            token = pending.pop()
            depth += (kind == "(") - (kind == ")")
            if kind == "," and not depth and len(arguments) != last:
                arguments.append([])
            else:
                arguments[-1].append(token)
        pending.pop()
        self._spend(name, sum(map(len, arguments)))
        wanted = len(macro.parameters)
        arguments += [[]] * (len(arguments) + 1 == last)
        if len(arguments) != wanted and (wanted or arguments != [[]]):
            raise Refusal(
                name, f"macro {name} takes {count(wanted, 'argument')}, not {len(arguments)}"
            )
        return arguments

    def _substitute(
        self, use: Token, macro: Macro, arguments: list[list[Token]], condition: bool
    ) -> list[Token]:
        self._depth += 1
        if self._depth > MAX_MACRO_NESTING:
            raise self.log.fatal(use, f"macro calls nest more than {MAX_MACRO_NESTING} deep")
        parameters, body = macro.parameters or {}, macro.body
        expanded: dict[int, list[Token]] = {}
        output: list[Token] = []
        left_operand = 0  # where in the output the left side of a '##' starts
        for position, token in enumerate(body):
            if token.kind in ("##", "#"):
                continue
            pastes_left = position > 0 and body[position - 1].kind == "##"
            pastes_right = position + 1 < len(body) and body[position + 1].kind == "##"
            number = parameters.get(token.text)
            if number is None:
                piece = [use.derive(token.kind, token.text)]
            elif position > 0 and body[position - 1].kind == "#":
                text = " ".join([word.text for word in arguments[number]])
                escaped = text.replace("\\", "\\\\").replace('"', '\\"')
                piece = [use.derive("string", f'"{escaped}"')]
            elif pastes_left and token.text == _REST and output and output[-1].kind == ",":
                piece, pastes_left = arguments[number], False  # GNU's way to drop a lone comma
                del output[len(output) - (not piece) :]
            elif pastes_left or pastes_right:
                piece = arguments[number]
            else:
                if number not in expanded:
                    expanded[number] = self._expand(arguments[number], condition)
                piece = expanded[number]
            self._spend(use, len(piece) or 1)
            if not pastes_left:
                left_operand = len(output)
            elif piece and len(output) > left_operand:
                piece = [_paste(use, output.pop(), piece[0]), *piece[1:]]
            output += piece
        self._depth -= 1
        return output

    def _spend(self, use: Token, tokens: int) -> None:
        self._budget -= tokens
        if self._budget < 0:
            raise self.log.fatal(use, f"macros expand to more than {MAX_MACRO_TOKENS:,} tokens")


def _paste(use: Token, left: Token, right: Token) -> Token:
    text = left.text + right.text
    if len(text) > MAX_PASTED_LENGTH:
        raise Refusal(use, f"'##' makes a token of more than {MAX_PASTED_LENGTH:,} characters")
    kind = kind_of(text)
    if kind is None:
        raise Refusal(use, f"pasting {left} and {right} does not give one token")
    return use.derive(kind, text)
