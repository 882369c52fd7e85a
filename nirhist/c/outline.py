"""The parts of a file that can be parsed one at a time: declarations, functions and directives.

This goes by brackets alone, on code whose comments and strings have been blanked.
"""

import re
from bisect import bisect_right
from typing import NamedTuple

DIRECTIVE = re.compile(r"#[ \t]*(\w*)(?:[^\n\\]++|\\\r?\n|\\)*+")

_STRUCTURE = re.compile(r"[{}();#]")
_BRACE = re.compile(r"[{}#]")
_SPACE = re.compile(r"\s*")
_TRANSPARENT = re.compile(r'(?:extern\s*"[^"]*"|(?:inline\s+)?namespace\b[\w:\s]*)\s*')
_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]*\s*")
_BEFORE_BODY = re.compile(r"\)\s*(?:(?:const|override|final|noexcept)\s*)*(?:->[^=;]*)?$")
_TYPE_HEAD = re.compile(r"\b(?:struct|union|enum|class)\s+(?:\w+\s*\(.*\)\s*)$", re.DOTALL)
_CALLED = re.compile(r"\bfn\s+(\w+)|([\w:~]++)\s*(?:<[^(){};]*>\s*)?\(")
_LONGEST_HEAD = 4000


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, position: int) -> bool:
        return self.start <= position < self.end


class Function(NamedTuple):
    start: int
    body: int
    """Where its brace opens."""
    end: int

    def name(self, code: str) -> str | None:
        names = ["".join(groups) for groups in _CALLED.findall(code, self.start, self.body)]
        names = [name for name in names if name != "__attribute__"]
        return next((name for name in names if not name.isupper()), names[0] if names else None)


class Outline:
    def __init__(self, code: str) -> None:
        self.units: list[Span] = []
        """What stands at file scope. A function's unit ends where its body opens."""
        self.functions: list[Function] = []
        """Methods too, but nothing that is inside another function."""
        self.directives: list[Span] = []
        self._code = code
        self._read()

    def unit_at(self, position: int) -> Span | None:
        return _span_at(self.units, position)

    def directive_at(self, position: int) -> Span | None:
        return _span_at(self.directives, position)

    def function_at(self, position: int) -> Function | None:
        """The one whose head or body holds the position."""
        index = bisect_right(self.functions, position, key=lambda function: function.start) - 1
        return self.functions[index] if index >= 0 and position < self.functions[index].end else None

    def _read(self) -> None:
        code = self._code
        unit = member = position = braces = parentheses = 0
        while found := _STRUCTURE.search(code, position):
            symbol, at, position = found[0], found.start(), found.end()
            ends_unit = False
            if symbol == "#":
                position = self._directive(at)[1]
                if not code[member:at][-_LONGEST_HEAD:].strip():
                    unit, member = (unit if braces else position), position
            elif symbol == "(":
                parentheses += 1
            elif symbol == ")":
                parentheses = max(0, parentheses - 1)
                ends_unit = not braces and not parentheses and self._is_invocation(unit, position)
            elif parentheses:
                continue
            elif symbol == "{" and not braces and _TRANSPARENT.fullmatch(code, _after_space(code, unit), at):
                unit = member = position
            elif symbol == "{" and _is_function_head(code[max(member, at - _LONGEST_HEAD) : at]):
                position = self._body_end(at)
                self.functions.append(Function(_after_space(code, member), at, position))
                if not braces:
                    self.units.append(Span(_after_space(code, unit), at))
                    unit = position
                member = position
            elif symbol == "}" and not braces:  # it closes a namespace
                unit = member = position
            else:
                braces += {"{": 1, "}": -1, ";": 0}[symbol]
                member = position
                ends_unit = symbol == ";" and not braces
            if ends_unit:
                self.units.append(Span(_after_space(code, unit), position))
                unit = member = position

    def _is_invocation(self, start: int, end: int) -> bool:
        """Whether this is `MACRO(...)`, which needs no semicolon."""
        code = self._code
        name = _MACRO_NAME.match(code, _after_space(code, start))
        return bool(name and code[name.end()] == "(" and not code.startswith(("{", ";"), _after_space(code, end)))

    def _directive(self, start: int) -> tuple[str, int]:
        """Notes it, and gives its keyword and its end."""
        found = DIRECTIVE.match(self._code, start)
        assert found
        self.directives.append(Span(*found.span()))
        return found[1], found.end()

    def _body_end(self, opening: int) -> int:
        position, depth = opening, 0
        depths_at_if: list[int] = []
        while found := _BRACE.search(self._code, position):
            if found[0] != "#":
                position = found.end()
                depth += 1 if found[0] == "{" else -1
                if not depth:
                    return position
                continue
            keyword, position = self._directive(found.start())
            # Each side of a conditional may open the same block.
            if keyword.startswith("if"):
                depths_at_if.append(depth)
            elif depths_at_if and keyword.startswith("el"):
                depth = depths_at_if[-1]
            elif depths_at_if and keyword == "endif":
                depths_at_if.pop()
        return len(self._code)


def _is_function_head(head: str) -> bool:
    if "#" in head:
        head = DIRECTIVE.sub("", head)
    is_initializer = "=" in head.partition("(")[0] and "operator" not in head
    is_type_with_attribute = "__attribute__" in head and _TYPE_HEAD.search(head)
    return bool(_BEFORE_BODY.search(head)) and not is_initializer and not is_type_with_attribute


def _after_space(code: str, position: int) -> int:
    space = _SPACE.match(code, position)
    return space.end() if space else position


def _span_at(spans: list[Span], position: int) -> Span | None:
    index = bisect_right(spans, position, key=lambda span: span.start) - 1
    return spans[index] if index >= 0 and spans[index].holds(position) else None
