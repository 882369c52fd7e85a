"""Finding one's way in C by position: which function, block or call a place is in.

All of it works on code whose comments and strings have been blanked.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from nirhist.c.tokens import blanked, strip_comments

_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if[ \t]+0[ \t]*\r?$|if|el|endif)", re.MULTILINE)
_DEAD = re.compile(r"if[ \t]+0\b")


def live_code(text: str) -> str:
    """Without comments, strings and `#if 0`. Every position stays."""
    code = strip_comments(text, strings=True)
    if not _DEAD.search(code):
        return code
    pieces: list[str] = []
    copied = start = depth = 0
    for directive in _CONDITIONAL.finditer(code):
        word = directive[1]
        if word.startswith("if") and (depth or word != "if"):
            start, depth = (start if depth else directive.end()), depth + 1
        elif depth and (word == "endif" or depth == 1):
            depth -= 1
            if not depth:
                pieces += code[copied:start], blanked(code[start : directive.start()])
                copied = directive.start()
    return "".join(pieces) + code[copied:]


class Brackets:
    """How the brackets of one sort, such as `{}`, are nested."""

    def __init__(self, code: str, pair: str) -> None:
        self._places, self._innermost = [-1], [-1]
        self._partners: dict[int, int] = {}
        self._end = len(code)
        unclosed = [-1]
        for found in re.finditer(rf"\n\}}|[{re.escape(pair)}]", code):
            if found[0] == pair[0]:
                unclosed.append(found.start())
            elif len(unclosed) > 1:
                # A brace in the first column ends a function, whatever its conditionals have left open.
                first = -1 if found[0] == pair[1] else 1
                self._partners |= dict.fromkeys(unclosed[first:], found.end() - 1)
                self._partners[found.end() - 1] = unclosed[-1]
                del unclosed[first:]
            self._places.append(found.end() - 1)
            self._innermost.append(unclosed[-1])

    def around(self, position: int) -> Iterator[int]:
        """Those that are open at a position, innermost first."""
        while (position := self._innermost[bisect_left(self._places, position) - 1]) >= 0:
            yield position

    def partner(self, position: int) -> int:
        """The end of the code, for a bracket that has none."""
        return self._partners.get(position, self._end)

    def innermost(self, position: int) -> int | None:
        return next(self.around(position), None)


def header_of(code: str, position: int) -> str:
    """What stands between the statement before and `position`, such as `if (x)`, less directives."""
    floor = max(0, position - 4000)
    start = max(floor - 1, *(code.rfind(symbol, floor, position) for symbol in ";{}")) + 1
    return " ".join(re.sub(r"#(?:.*\\\r?\n)*.*", "", code[start:position]).split())


def guards(code: str, blocks: Brackets, position: int) -> list[str]:
    """The `if` conditions that lead to the statement at `position`, outermost first."""
    found = []
    for place in (position, *blocks.around(position)):
        header = header_of(code, place)
        if test := re.match(r"(else )?if ?(\(.*\)|[^(].*)", header):
            found.append(re.sub(r"^\((.*)\)$", r"\1", test[2]))
        elif re.match(r"else\b", header):
            found.append("else")
        elif label := re.match(r"case \w+", header):
            found.append(label[0])
    return found[::-1]
