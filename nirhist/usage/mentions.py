"""The words in source text that could name an entry. No table is consulted here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from nirhist.csource.layout import live_code
from nirhist.csource.tokens import blanked

CASE, CALL, NAME, DEFINITION, PROTOTYPE = "case", "call", "name", "definition", "prototype"
RULE, STRING, OPTION, DESIGNATOR = "rule", "string", "option", "designator"

_WORD = re.compile(r"(?:nir|NIR)_(?<![\w.$]....)(?<!->....)\w++(\s*+(?:##|\(|=>|\|(?!\|)|==?|;|,|if\b|\$))?", re.ASCII)
_BEFORE = re.compile(r"\s*(##|\w+|\S)?", re.ASCII)
_NOT_TYPES = {
    *("return", "else", "sizeof", "do", "goto", "new", "undef", "and", "or", "not", "throw", "FALLTHROUGH"),
    *("if", "in", "match", "use", "as", "while"),  # Rust needs no brackets after these
}
_BEGINS_DECLARATION = re.compile(r"[;{}]|^[ \t]*#.*[^\\]$|\b(?:static|inline|extern)\b", re.MULTILINE)
_DEFINING_MACRO = re.compile(r"[A-Z_]*DEF[A-Z_]*\(nir_(?!op_|intrinsic_)")
_POINTER_TYPE = re.compile(r"[\s\\]*(?!return\b)[A-Za-z_][\w\s*:<>\\]*")
_FOREIGN_PROTOTYPE = re.compile(r"\((?:(?!nir_)[^(){};])*\)\s*;")
_OPTION = re.compile(
    r"(?:lower|has)_(?:(?<=[.>]lower_)|(?<=[.>]has_))\w+(?=\s*=(?!=)(?!\s*(?:false|0)\s*[,;}]))", re.ASCII
)
_PYTHON_ASIDE = re.compile(r"""#[^\n]*|(\"{3}|'{3})[\s\S]*?(?:\1|\Z)|('[^'\n]*'|"[^"\n]*")""")
_PYTHON_NAME = re.compile(
    r"""(\(\s*)?(['"])[~!]*(\w+)(?:@\w+)?(?:\([^'"\n]*\))?\2(\s*,)?|'[^'\n]*'|"[^"\n]*\"""", re.ASCII
)
_MENTION_LOOK_BACK = 80


class Mention(NamedTuple):
    word: str
    """As the compiler sees it. A rule's opcode is spelled `nir_op_NAME` and a designator `.name`."""
    role: str
    start: int
    spelled: str
    """What the file has at `start`. For a word that a macro pastes together, that is a part of it."""
    pasted: bool = False
    shared: bool = False
    """The macro makes other words of the same argument."""


def python_code(text: str) -> str:
    """Without comments and docstrings. Every position stays."""
    return _PYTHON_ASIDE.sub(lambda found: found[2] or blanked(found[0]), text)


def rule_mentions(code: str) -> Iterator[Mention]:
    """Strings in algebraic rules. An opcode heads a tuple; others may be opcodes or variables."""
    for found in (string for string in _PYTHON_NAME.finditer(code) if string[3]):
        yield Mention(f"nir_op_{found[3]}", RULE if found[1] and found[4] else STRING, found.start(3), found[3])


def c_mentions(code: str) -> Iterator[Mention]:
    """In C, C++, OpenCL C or Rust that has been through `live_code`."""
    for found in _WORD.finditer(code):
        start, follower = found.start(), (found[1] or "").lstrip()
        word = code[start : found.start(1) if found[1] else found.end()]
        before = _BEFORE.match(code[max(0, start - _MENTION_LOOK_BACK) : start][::-1])
        previous = (before[1] or "")[::-1] if before else ""
        if "##" not in (previous, follower) and follower != "$":
            yield Mention(word, _role(code, start, previous, follower, found.end()), start, word)
    for found in _OPTION.finditer(code):
        yield Mention(found[0], OPTION, found.start(), found[0])


def _role(code: str, start: int, previous: str, follower: str, end: int) -> str:
    if previous == "case" or follower == "=>" or (previous in ("|", "{", "}", ",") and follower in ("|", "if")):
        return CASE
    if previous == "define" or follower == "=" or (previous, follower) == ("}", ";"):
        return DEFINITION
    if _follows_a_type(code, start, previous, follower) and not _in_directive(code, start):
        returned = code[max(0, start - _MENTION_LOOK_BACK) : start].rpartition(";")[2].rpartition("}")[2]
        foreign = follower == "(" and "nir_" not in returned and _FOREIGN_PROTOTYPE.match(code, end - 1)
        return PROTOTYPE if foreign else DEFINITION
    if follower == "(":
        return CALL
    if previous == "(" and _DEFINING_MACRO.match(code, code.rfind("\n", max(0, start - _MENTION_LOOK_BACK), start) + 1):
        return DEFINITION
    if code[start] == "N" and previous in ("{", ",") and _in_enum(code, start):
        return DEFINITION
    return NAME


def _follows_a_type(code: str, start: int, previous: str, follower: str) -> bool:
    if previous != "*":
        return previous.isidentifier() and previous not in _NOT_TYPES
    # A star before a call may multiply.
    lead = _BEGINS_DECLARATION.split(code[max(0, start - 4 * _MENTION_LOOK_BACK) : start])[-1]
    return follower != "(" or bool(_POINTER_TYPE.fullmatch(lead))


def _in_directive(code: str, start: int) -> bool:
    """Whether the word before `start` belongs to a line such as `#ifdef X`, and so is no type."""
    line = code[max(0, start - 4 * _MENTION_LOOK_BACK) : start].rstrip().rpartition("\n")[2]
    return line.lstrip().startswith("#") and len(line.split()) <= 3


def _in_enum(code: str, start: int) -> bool:
    opening = code.rfind("{", max(0, start - 20_000), start)
    return bool(re.search(r"\benum\b[\w\s]*$", code[max(0, opening - _MENTION_LOOK_BACK) : max(0, opening)]))


def code_of(path: str, text: str) -> str:
    return python_code(text) if path.endswith(".py") else live_code(text)


def holds_rules(text: str) -> bool:
    return "nir_algebraic" in text
