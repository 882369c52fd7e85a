"""The words in source text that could name an entry. No table is consulted here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nirhist.c.layout import live_code
from nirhist.c.tokens import blanked
from nirhist.c.words import beginnings_of, words_beginning
from nirhist.scan import prefixes

CASE, CALL, NAME, DEFINITION, PROTOTYPE = "case", "call", "name", "definition", "prototype"
RULE, STRING, OPTION, DESIGNATOR, MEMBER = "rule", "string", "option", "designator", "member"

_OPTION_PREFIXES = ("lower_", "has_")
_BEGINNINGS = (*prefixes.NAMESPACES, *_OPTION_PREFIXES)
_WORD = re.compile(r"(?<!\$)(?<!(?<!\.)\.)(?<!(?<!-)->)\w++(?=\s*+(##|=>|\|\||==|if\b|\S)?)", re.ASCII)
"""One that is not a member, and the token after it."""
_BEFORE = re.compile(r"\s*(##|>-(?!-)|::|\w+|\S)?", re.ASCII)
_BEFORE_AN_EXPRESSION = {"return", "else", "sizeof", "do", "goto", "case", "new", "throw", "and", "or", "not"}
_AFTER_A_DECLARED_NAME = {*"(;,=[):{}", "if"}
_RUST_DECLARES = {"fn", "let", "mut", "const", "static", "type", "struct", "enum", "mod"}
_OPTION = re.compile(r"(?<=[.>])\w++(?=\s*=(?!=)(?!\s*(?:false|0)\s*[,;}]))", re.ASCII)
_PYTHON_ASIDE = re.compile(r"""#[^\n]*|(\"{3}|'{3})[\s\S]*?(?:\1|\Z)|('[^'\n]*'|"[^"\n]*")""")
_PYTHON_NAME = re.compile(
    r"""(\(\s*)?(['"])[~!]*(\w+)(?:@\w+)?(?:\([^'"\n]*\))?\2(\s*,)?|'[^'\n]*'|"[^"\n]*\"""", re.ASCII
)
_SUBSTITUTION = re.compile(r"\$\{[^}]*\}")
_MAKO = re.compile(r"^[ \t]*%.*|<%(?![\w/])[\s\S]*?%>|</?%[^>]*>|\\$", re.MULTILINE)
_MENTION_LOOK_BACK = 80


class Mention(NamedTuple):
    word: str
    """As the compiler sees it. A rule's opcode is spelled `nir_op_NAME` and a designator `.name`."""
    role: str
    start: int
    spelled: str
    """What the file has at `start`. For a word that a macro pastes together, that is a part of it."""
    pasted: bool = False


def python_code(text: str) -> str:
    """Without comments and docstrings. Every position stays."""
    return _PYTHON_ASIDE.sub(lambda found: found[2] or blanked(found[0]), text)


def rule_mentions(code: str, wanted: frozenset[str] | None = None) -> Iterator[Mention]:
    """Strings in algebraic rules. An opcode heads a tuple; others may be opcodes or variables."""
    for found in (string for string in _PYTHON_NAME.finditer(code) if string[3]):
        word = prefixes.OPCODE + found[3]
        if wanted is None or word in wanted:
            yield Mention(word, RULE if found[1] and found[4] else STRING, found.start(3), found[3])


def c_mentions(code: str, wanted: frozenset[str] | None = None) -> Iterator[Mention]:
    """In C, C++, OpenCL C or Rust that has been through `live_code`. Only a parser tells which are declarations."""
    for place in words_beginning(_BEGINNINGS if wanted is None else beginnings_of(wanted), code):
        word, start = place[0], place.start()
        if wanted is not None and word not in wanted and without_variant(word) not in wanted:
            continue
        if not word.startswith(prefixes.NAMESPACES):
            if word.startswith(_OPTION_PREFIXES) and _OPTION.match(code, start):
                yield Mention(word, OPTION, start, word)
        elif found := _WORD.match(code, start):
            previous, follower = token_before(code, start), found[1] or ""
            is_a_part = "##" in (previous, follower) or follower == "$" or word.endswith("_")
            if not is_a_part:
                yield Mention(word, _role(previous, follower), start, word)


def without_variant(word: str) -> str:
    """OpenCL C has no overloads, so it tells the variants of a builder apart by a suffix."""
    return word.partition("__")[0]


def token_before(code: str, position: int) -> str:
    before = _BEFORE.match(code[max(0, position - _MENTION_LOOK_BACK) : position][::-1])
    return (before[1] or "")[::-1] if before else ""


def _role(previous: str, follower: str) -> str:
    in_match_arm = follower == "=>" or (previous in ("|", "{", "}", ",") and follower in ("|", "if"))
    if previous == "case" or in_match_arm:
        return CASE
    return CALL if follower == "(" else NAME


def may_be_declared(code: str, start: int, in_body: bool) -> bool:
    """Whether the word at `start` is worth parsing for. This only saves time, and decides nothing."""
    found, previous = _WORD.match(code, start), token_before(code, start)
    if previous == "define":
        return True
    if not found or found[1] not in _AFTER_A_DECLARED_NAME or previous in _BEFORE_AN_EXPRESSION:
        return False
    if previous in ("{", ","):  # an enumerator, or a further variable
        return not in_body or found[1] != "("
    return not in_body or previous.isidentifier() or previous in ("*", "&", ">", "")


def declared_in_rust(code: str, start: int) -> bool:
    return token_before(code, start) in _RUST_DECLARES


def template_code(text: str) -> str:
    """The C in a Python file's long strings, without what Mako does to it. Every position stays."""
    pieces: list[str] = []
    copied = 0
    for found in _PYTHON_ASIDE.finditer(text):
        if found[1]:
            filled = _SUBSTITUTION.sub(lambda part: "_" * len(part[0]), found[0][3:-3])
            pieces += blanked(text[copied : found.start() + 3]), _MAKO.sub(lambda part: blanked(part[0]), filled), ";"
            copied = found.end() - 2
    return live_code("".join(pieces))


def code_of(path: str, text: str) -> str:
    return python_code(text) if path.endswith(".py") else live_code(text)


def holds_rules(text: str) -> bool:
    return "nir_algebraic" in text
