"""Finding one's way in C by position: which function, block or call a place is in.

All of it works on code whose comments and strings have been blanked.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from nirhist.c.tokens import blanked, strip_comments

MAX_LOOK_BACK = 1024 * 1024

_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if[ \t]+0[ \t]*\r?$|if|el|endif)", re.MULTILINE)
_DEAD = re.compile(r"if[ \t]+0\b")
_PARTNERS = {"(": ")", "{": "}", "[": "]"}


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


def openers(code: str, position: int, bracket: str) -> Iterator[int]:
    """The brackets of one sort that are open at `position`, innermost first."""
    floor, depth = max(0, position - MAX_LOOK_BACK), 0
    # A brace in the first column ends the function before, so a file is not walked again for each place.
    floor = end + 2 if (end := code.rfind("\n}", floor, position)) >= 0 else floor
    opening, closing = (code.rfind(symbol, floor, position) for symbol in (bracket, _PARTNERS[bracket]))
    while opening >= 0:
        if closing > opening:
            depth += 1
            closing = code.rfind(_PARTNERS[bracket], floor, closing)
            continue
        if depth:
            depth -= 1
        else:
            yield opening
        opening = code.rfind(bracket, floor, opening)


def header_of(code: str, position: int) -> str:
    """What stands between the statement before and `position`, such as `if (x)`, less directives."""
    floor = max(0, position - 4000)
    start = max(floor - 1, *(code.rfind(symbol, floor, position) for symbol in ";{}")) + 1
    return " ".join(re.sub(r"#(?:.*\\\r?\n)*.*", "", code[start:position]).split())


def guards(code: str, position: int) -> list[str]:
    """The `if` conditions that lead to the statement at `position`, outermost first."""
    found = []
    for place in (position, *openers(code, position, "{")):
        header = header_of(code, place)
        if test := re.match(r"(else )?if ?(\(.*\)|[^(].*)", header):
            found.append(re.sub(r"^\((.*)\)$", r"\1", test[2]))
        elif re.match(r"else\b", header):
            found.append("else")
        elif label := re.match(r"case \w+", header):
            found.append(label[0])
    return found[::-1]
