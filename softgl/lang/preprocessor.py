"""The preprocessor: carries out the directives, and finds the shader's language."""

from __future__ import annotations

from typing import NamedTuple

from softgl.lang import conditions
from softgl.lang.diagnostics import Log, Refusal, suggest
from softgl.lang.dialect import Dialect
from softgl.lang.lexer import Source, Token, tokenize
from softgl.lang.macros import PLACE_MACROS, Macro, Macros, parse_definition
from softgl.lang.versions import DESKTOP_VERSIONS, ES_VERSIONS, EXTENSIONS, FEATURES, Language

_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_BEHAVIOURS = ("require", "enable", "warn", "disable")
_ALL_INVARIANT = "STDGL invariant ( all )"
_SWITCHES = ("debug ( on )", "debug ( off )", "optimize ( on )", "optimize ( off )")
_BUILT_IN_MACROS = (*PLACE_MACROS, "__VERSION__")


class Preprocessed(NamedTuple):
    tokens: list[Token]  # the last is of kind "end"
    language: Language
    all_invariant: bool  # whether `#pragma STDGL invariant(all)` is there


def preprocess(source: Source, stage: str, log: Log) -> Preprocessed:
    """Raises CompileError if anything is wrong."""
    if log.dialect:
        return _CPreprocessor(source, log.dialect, log).run()
    return _Preprocessor(source, stage, log).run()


class _Conditional:
    """An open #if."""

    __slots__ = ("decided", "has_else", "live", "token")

    def __init__(self, token: Token, decided: bool) -> None:
        self.token = token
        self.decided = decided  # no later branch can be taken
        self.live = False
        self.has_else = False


class _Preprocessor:
    def __init__(self, source: Source, stage: str, log: Log) -> None:
        self.source = source
        self.log = log
        self.language = Language(stage)
        self.macros = Macros(log)
        self.open: list[_Conditional] = []
        self.output: list[Token] = []
        self.text: list[Token] = []  # not yet expanded, since a macro call may span lines
        self.all_invariant = False
        self.origin = Token("end", "", source, 0, 1)
        self.directives = {
            "define": self._define,
            "undef": self._undefine,
            "extension": self._extension,
            "pragma": self._pragma,
            "line": self._line,
            "error": self._error,
            "version": self._late_version,
        }

    def run(self) -> Preprocessed:
        lines = tokenize(self.source, bool(self.language.dialect))
        if lines and lines[-1][-1].kind == "unclosed":
            raise self.log.fatal(lines[-1][-1], "this comment has no closing '*/'")
        start = [token.text for token in lines[0][:2]] if lines else []
        if start == ["#", "version"] and "version" in self.directives:
            try:
                self._version(lines[0][1], lines[0][2:])
            except Refusal as refusal:
                raise self.log.fatal(refusal.token, refusal.message) from None
            del lines[0]
        self._predefine()
        for line in lines:
            if line[0].kind != "#":
                if not self.open or self.open[-1].live:
                    self.text += line
            elif len(line) > 1:
                try:
                    self._directive(line[1], line[2:])
                except Refusal as refusal:
                    self.log.error(refusal.token, refusal.message)
        self._flush()
        for conditional in self.open:
            self.log.error(conditional.token, f"this #{conditional.token.text} has no #endif")
        self.log.raise_errors()
        end = self.output[-1].after() if self.output else self.origin
        return Preprocessed([*self.output, end], self.language, self.all_invariant)

    def _flush(self) -> None:
        text, self.text = self.text, []
        try:
            self.output += self.macros.expand(text)
        except Refusal as refusal:
            self.log.error(refusal.token, refusal.message)

    def _directive(self, name: Token, rest: list[Token]) -> None:
        if name.text in _CONDITIONALS:
            self._conditional(name, rest)
        elif not self.open or self.open[-1].live:
            if name.text not in self.directives:
                advice = suggest(name.text, [*self.directives, *_CONDITIONALS])
                if name.text == "include":
                    advice = "; join the files before glShaderSource, which takes several strings"
                raise Refusal(name, f"there is no directive #{name.text}{advice}")
            self._flush()
            self.directives[name.text](name, rest)

    def _conditional(self, name: Token, rest: list[Token]) -> None:
        if name.text.startswith("if"):
            self.open.append(_Conditional(name, decided=bool(self.open) and not self.open[-1].live))
        elif not self.open:
            raise Refusal(name, f"this #{name.text} has no #if")
        current = self.open[-1]
        reached = len(self.open) == 1 or self.open[-2].live
        if name.text == "endif":
            self.open.pop()
        elif current.has_else:
            raise Refusal(name, f"#{name.text} cannot follow #else")
        else:
            current.has_else = name.text == "else"
            current.live = False
            if not current.decided:
                current.live = current.decided = current.has_else or self._holds(name, rest)
        if reached and name.text in ("else", "endif"):
            _expect_end(name, rest)

    def _holds(self, directive: Token, rest: list[Token]) -> bool:
        if directive.text in ("if", "elif"):
            expanded = self.macros.expand(rest, condition=True)
            return conditions.evaluate(directive, expanded, self.language, 1) != [0]
        name = _macro_name(directive, rest)
        _expect_end(directive, rest[1:])
        return (name.text in self.macros.table) == (directive.text == "ifdef")

    def _version(self, directive: Token, rest: list[Token]) -> None:
        """#version NUMBER [core | compatibility | es]"""
        known = {str(version): version for version in DESKTOP_VERSIONS + ES_VERSIONS}
        number = rest[0] if rest else directive.after()
        if number.text not in known:
            names = ", ".join(map(str, DESKTOP_VERSIONS))
            raise Refusal(number, f"softgl has the versions {names}, 100 and 300 es, not {number}")
        version = known[number.text]
        profile = rest[1].text if len(rest) > 1 else ""
        es = version in ES_VERSIONS
        compatibility = profile == "compatibility" or not (es or version >= 150)
        language = Language(self.language.stage, version, es, compatibility)
        self.language = language._replace(extensions=frozenset()) if es else language
        profiles = ["es"] if version == 300 else [""]
        if language.allows("a profile"):
            profiles += ["core", "compatibility"]
        if profile not in profiles:
            ways = " or ".join(f"'#version {version} {name}".strip() + "'" for name in profiles)
            raise Refusal(rest[min(len(rest) - 1, 1)], f"write {ways}")
        _expect_end(directive, rest[2:])

    def _late_version(self, directive: Token, rest: list[Token]) -> None:
        raise Refusal(directive, "#version must come first, and once; only comments may precede it")

    def _predefine(self) -> None:
        language = self.language
        flags = {name: language.has(since) for name, since in EXTENSIONS.items()}
        flags["GL_ES"] = language.es
        flags["GL_core_profile"] = language.allows("a profile")
        flags["GL_compatibility_profile"] = language.allows("a profile") and language.compatibility
        flags["GL_FRAGMENT_PRECISION_HIGH"] = language.allows("a precision qualifier")
        values = {name: 1 for name, present in flags.items() if present}
        for name, value in (*values.items(), ("__VERSION__", language.version)):
            self.macros.table[name] = Macro(None, [self.origin.derive("number", str(value))])

    def _own_name(self, directive: Token, rest: list[Token]) -> Token:
        """The name after #define or #undef, which must be the shader's to change."""
        name = _macro_name(directive, rest)
        if name.text.startswith("GL_"):
            raise Refusal(name, "macro names that start with 'GL_' are reserved")
        if name.text == "defined":
            raise Refusal(name, "'defined' cannot be the name of a macro")
        if name.text in _BUILT_IN_MACROS and (
            directive.text == "define" or not self.language.allows("undefining a built-in macro")
        ):
            raise Refusal(name, f"{name} is built in, and cannot be changed")
        if "__" in name.text:
            self.log.warning(name, "macro names that contain '__' are reserved")
        return name

    def _define(self, directive: Token, rest: list[Token]) -> None:
        name = self._own_name(directive, rest)
        macro = parse_definition(name, rest[1:])
        for token in macro.body:
            if token.kind == "#":
                raise Refusal(token, "GLSL has no strings, so a macro cannot use '#'")
            if token.kind == "##" and not self.language.allows("'##'"):
                raise Refusal(token, self.language.refusal("'##'", FEATURES["'##'"]))
        if self.macros.table.setdefault(name.text, macro).spelling() != macro.spelling():
            raise Refusal(name, f"{name} already has another definition; #undef it first")

    def _undefine(self, directive: Token, rest: list[Token]) -> None:
        self.macros.table.pop(self._own_name(directive, rest).text, None)
        _expect_end(directive, rest[1:])

    def _extension(self, directive: Token, rest: list[Token]) -> None:
        """#extension NAME : BEHAVIOUR"""
        if [token.kind for token in rest] != ["name", ":", "name"]:
            raise Refusal(directive, "write '#extension NAME : enable'")
        name, _, behaviour = rest
        if behaviour.text not in _BEHAVIOURS:
            raise Refusal(behaviour, f"expected one of {', '.join(_BEHAVIOURS)}, not {behaviour}")
        if any(token.kind != "pragma" for token in self.output):
            raise Refusal(directive, "#extension must come before the first declaration")
        names = {known for known, since in EXTENSIONS.items() if self.language.has(since)}
        if name.text == "all":
            if behaviour.text in ("require", "enable"):
                raise Refusal(behaviour, "'all' takes only 'warn' or 'disable'")
        elif name.text in names:
            names = {name.text}
        else:
            message = f"softgl has no extension {name} for {self.language}"
            if behaviour.text == "require":
                raise Refusal(name, message)
            self.log.warning(name, message)
            return
        before = self.language.extensions
        after = before - names if behaviour.text == "disable" else before | names
        self.language = self.language._replace(extensions=after)
        if "GL_ARB_compatibility" in after:
            self.language = self.language._replace(compatibility=True)

    def _pragma(self, directive: Token, rest: list[Token]) -> None:
        words = " ".join(token.text for token in rest)
        if words in (*_SWITCHES, _ALL_INVARIANT):  # the parser refuses this token inside a function
            self.output.append(directive.derive("pragma", "#pragma"))
        if words == _ALL_INVARIANT:
            feature = "'#pragma STDGL invariant(all)' in a fragment shader"
            if self.language.stage == "fragment" and not self.language.allows(feature):
                raise Refusal(rest[1], self.language.refusal(feature, FEATURES[feature]))
            self.all_invariant = True

    def _line(self, directive: Token, rest: list[Token]) -> None:
        """#line LINE [SOURCE-STRING]"""
        expanded = self.macros.expand(rest)
        for token in expanded:
            if token.kind == "name":
                raise Refusal(token, f"#line takes numbers, not {token}")
        number, *string = conditions.evaluate(directive, expanded, self.language, 2)
        if min([number, *string]) < 0:
            raise Refusal(directive, "#line takes no negative numbers")
        number += not self.language.allows("#line that numbers the next line")
        self.source.renumber(rest[-1].span.line + 1, number, string[0] if string else None)

    def _error(self, directive: Token, rest: list[Token]) -> None:
        end = (rest[-1] if rest else directive).end
        raise Refusal(directive, "#" + " ".join(self.source.text[directive.start : end].split()))


class _CPreprocessor(_Preprocessor):
    """Includes are skipped, since a dialect has its library built in."""

    def __init__(self, source: Source, dialect: Dialect, log: Log) -> None:
        super().__init__(source, dialect.language.stage, log)
        self.language = dialect.language
        self._predefined = dialect.macros
        del self.directives["version"], self.directives["extension"]
        self.directives |= dict.fromkeys(("include", "pragma", "warning"), lambda *_: None)

    def _predefine(self) -> None:
        for _, directive, *rest in tokenize(Source(self._predefined), True):
            self._define(directive, rest)

    def _own_name(self, directive: Token, rest: list[Token]) -> Token:
        return _macro_name(directive, rest)

    def _define(self, directive: Token, rest: list[Token]) -> None:
        name = _macro_name(directive, rest)
        self.macros.table[name.text] = parse_definition(name, rest[1:])


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind != "name":
        raise Refusal(rest[0] if rest else directive, f"#{directive.text} needs a macro's name")
    return rest[0]


def _expect_end(directive: Token, rest: list[Token]) -> None:
    if rest:
        raise Refusal(
            rest[0], f"expected the end of the line after #{directive.text}, not {rest[0]}"
        )
