"""Parsing declarations."""

from __future__ import annotations

from abc import ABC, abstractmethod

from softgl.lang import syntax
from softgl.lang.lexer import Token
from softgl.lang.parser.expressions import ExpressionParser

PRECISIONS = ("lowp", "mediump", "highp")
_QUALIFIERS = frozenset((
    "const", "attribute", "varying", "uniform", "in", "out", "inout", "centroid", "invariant",
    "smooth", "flat", "noperspective", "layout", *PRECISIONS,
))  # fmt: skip


class DeclarationParser(ExpressionParser, ABC):
    qualifier_kinds = _QUALIFIERS

    @abstractmethod
    def compound(self) -> syntax.Compound: ...

    def at_declaration(self) -> bool:
        kind = self.token.kind
        if kind == "name" or kind == "type":
            following = self.peek_past_sizes()
            return following in ("name", "reserved") or (kind == "type" and following != "(")
        return kind in self.qualifier_kinds or kind == "struct" or kind == "precision"

    def declaration(self) -> syntax.Statement:
        """precision | invariance | qualifiers ( ; | block | type ( function | declarators ; ) )"""
        if self.accept("precision"):
            return self._precision()
        if self.token.kind == "invariant" and self.peek(1) == "name" and self.peek(2) in (",", ";"):
            return self._invariance()
        qualifiers = self.qualifiers()
        if qualifiers.words and self.accept(";"):
            return syntax.LayoutDefault(qualifiers)
        if qualifiers.words and self.token.kind == "name" and self.peek(1) == "{":
            return self._block(qualifiers)
        type = self.type_specifier()
        if self.token.kind == "name" and self.peek(1) == "(":
            return self._function(qualifiers, type)
        declarators = [] if self.token.kind in (";", ",") else [self.declarator(initialized=True)]
        while self.accept(","):
            declarators.append(self.declarator(initialized=True))
        self.expect(";")
        return syntax.Declaration(qualifiers, type, declarators)

    def _precision(self) -> syntax.PrecisionDefault:
        """precision ( lowp | mediump | highp ) type ;"""
        if self.token.kind not in PRECISIONS:
            raise self.unexpected("lowp, mediump or highp")
        node = syntax.PrecisionDefault(self.advance(), self.type_specifier())
        self.expect(";")
        return node

    def _invariance(self) -> syntax.Invariance:
        """invariant name { , name } ;"""
        node = syntax.Invariance(self.advance(), [self.advance()])
        while self.accept(","):
            node.names.append(self.expect("name"))
        self.expect(";")
        return node

    def qualifiers(self) -> syntax.Qualifiers:
        """{ qualifier | layout ( item { , item } ) }; the checker knows the right order."""
        node = syntax.Qualifiers([], [])
        while self.token.kind in self.qualifier_kinds:
            node.words.append(self.advance())
            if node.words[-1].kind == "layout":
                self.expect("(")
                node.layout.append(self._layout_item())
                while self.accept(","):
                    node.layout.append(self._layout_item())
                self.expect(")")
        return node

    def _layout_item(self) -> tuple[Token, Token | None]:
        """word [ = number ]"""
        name = self.accept("reserved") or self.expect("name")
        if not self.accept("="):
            return name, None
        if self.token.kind != "number":
            raise self.unexpected("a whole number")
        return name, self.advance()

    def type_specifier(self) -> syntax.TypeSpecifier:
        """( type | name | struct [ name ] members ) [ size ]"""
        if self.token.kind not in ("type", "name", "struct"):
            raise self.unexpected("a type")
        token, members = self.advance(), None
        if token.kind == "struct":
            token = token if self.token.kind == "{" else self.expect("name")
            members = self._members()
        return syntax.TypeSpecifier(token, members, self.size())

    def _members(self) -> list[syntax.Declaration]:
        """'{' { qualifiers type declarator { , declarator } ; } '}', with at least one"""
        self.descend()
        self.expect("{")
        members: list[syntax.Declaration] = []
        while not (members and self.accept("}")):
            member = syntax.Declaration(
                self.qualifiers(), self.type_specifier(), [self.declarator()]
            )
            while self.accept(","):
                member.declarators.append(self.declarator())
            self.expect(";")
            members.append(member)
        self.depth -= 1
        return members

    def declarator(self, initialized: bool = False) -> syntax.Declarator:
        """name [ size ] [ = assignment ]"""
        name, size = self.expect("name"), self.size()
        value = self.assignment() if initialized and self.accept("=") else None
        return syntax.Declarator(name, size, value)

    def _block(self, qualifiers: syntax.Qualifiers) -> syntax.BlockDeclaration:
        """name members [ declarator ] ;"""
        name, members = self.advance(), self._members()
        instance = self.declarator() if self.token.kind == "name" else None
        self.expect(";")
        return syntax.BlockDeclaration(name, qualifiers, members, instance)

    def _function(
        self, qualifiers: syntax.Qualifiers, result: syntax.TypeSpecifier
    ) -> syntax.FunctionDeclaration:
        """name ( [ parameter { , parameter } ] ) ( ; | compound )"""
        start, name = self.position, self.advance()
        self.advance()
        parameters = [] if self.token.kind == ")" else [self._parameter()]
        while self.accept(","):
            parameters.append(self._parameter())
        self.expect(")")
        body = None if self.accept(";") else self.compound()
        weight = self.position - start
        return syntax.FunctionDeclaration(name, qualifiers, result, parameters, body, weight)

    def _parameter(self) -> syntax.Declaration:
        """qualifiers type [ declarator ]"""
        qualifiers, type = self.qualifiers(), self.type_specifier()
        named = self.token.kind not in (",", ")")
        return syntax.Declaration(qualifiers, type, [self.declarator()] if named else [])
