"""A small parser for the statements and expressions inside a C function.

pycparser would need every type name, and takes ten times as long as a crawl can spare.
Trees are tuples that begin with a tag; a name or a number is a plain string.
"""

from __future__ import annotations

from typing import Any, TypeVar

from nirhist.c.tokens import tokenize
from nirhist.errors import UnreadableError

Tree = Any
_Parsed = TypeVar("_Parsed")

MAX_DEPTH = 60
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: rank for rank, level in enumerate(_LEVELS) for symbol in level.split()}
_ASSIGNMENTS = ("=", "|=", "&=", "^=", "+=", "-=")


def parse_statements(code: str) -> list[Tree]:
    parser = _Parser(tokenize(code))
    return parser.statements_until("")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else ""

    def take(self, expected: str | None = None) -> str:
        if not self.tokens or expected not in (None, self.tokens[-1]):
            raise UnreadableError(f"expected `{expected or 'more code'}` at `{self.peek()}`")
        return self.tokens.pop()

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.tokens.pop())

    def descend(self) -> int:
        """Counts loops as well as recursion, since both deepen the tree."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UnreadableError(f"code is nested more than {MAX_DEPTH} deep")
        return self.depth - 1

    def statements_until(self, end: str) -> list[Tree]:
        statements = []
        while self.peek() != end:
            statements += self.statement()
        return statements

    def statement(self) -> list[Tree]:
        """A block is the list of its statements, so that braces alone change nothing."""
        depth = self.descend()
        statements = self._statement()
        self.depth = depth
        return statements

    def _statement(self) -> list[Tree]:
        word = self.peek()
        if self.accept(";"):
            return []
        if self.accept("{"):
            return self.ended_by("}", self.statements_until("}"))
        if self.accept("if"):
            condition, then = self.parenthesized(), self.statement()
            return [("if", condition, then, self.statement() if self.accept("else") else [])]
        if self.accept("switch"):
            return [("switch", self.parenthesized(), self.statement())]
        if self.accept("for"):
            self.take("(")
            start, test, step = self.statement(), self.statement(), self.ended_by(")", self.expression())
            return [("for", start, test, step, self.statement())]
        if self.accept("case"):
            return self.ended_by(":", [("case", self.binary(0))])
        if self.accept("default"):
            return self.ended_by(":", [("case", None)])
        if self.accept("break"):
            return self.ended_by(";", [("break",)])
        if self.accept("return"):
            return self.ended_by(";", [("return", self.expression())])
        if word in ("while", "do", "goto", "continue", "#"):
            raise UnreadableError(f"`{word}` is not followed")
        while self.peek().isidentifier() and (self.peek(1).isidentifier() or self.peek(1) == "*"):
            self.take()  # the type of a declaration
            self.accept("*")
        return self.ended_by(";", [("do", self.expression())])

    def ended_by(self, token: str, tree: _Parsed) -> _Parsed:
        self.take(token)
        return tree

    def parenthesized(self) -> Tree:
        self.take("(")
        return self.ended_by(")", self.expression())

    def expression(self) -> Tree:
        depth = self.descend()
        tree = self.binary(0)
        if self.accept("?"):
            tree = ("?", tree, self.ended_by(":", self.expression()), self.expression())
        elif self.peek() in _ASSIGNMENTS:
            tree = ("assign", self.take(), tree, self.expression())
        self.depth = depth
        return tree

    def binary(self, least: int) -> Tree:
        tree = self.unary()
        while (rank := _PRECEDENCE.get(self.peek(), -1)) >= least:
            self.descend()
            tree = ("binary", self.take(), tree, self.binary(rank + 1))
        return tree

    def unary(self) -> Tree:
        depth = self.descend()
        if self.peek() in ("!", "~", "-", "&", "*", "++"):
            tree: Tree = ("unary", self.take(), self.unary())
        else:
            tree = self.postfix(self.parenthesized() if self.peek() == "(" else self.operand())
        self.depth = depth
        return tree

    def operand(self) -> str:
        token = self.take()
        if not (token[0].isalnum() or token[0] in "_\"'"):
            raise UnreadableError(f"unexpected `{token}`")
        while token[0] == '"' and self.peek()[:1] == '"':
            self.take()
        return token

    def postfix(self, tree: Tree) -> Tree:
        while self.peek() in ("(", "[", ".", "->", "++"):
            self.descend()
            symbol = self.take()
            if symbol == "(":
                arguments = []
                while not self.accept(")"):
                    arguments.append(self.expression())
                    self.accept(",")
                tree = ("call", tree, tuple(arguments))
            elif symbol == "[":
                tree = ("item", tree, self.ended_by("]", self.expression()))
            else:
                tree = ("unary", "++", tree) if symbol == "++" else ("member", tree, self.take())
        return tree
