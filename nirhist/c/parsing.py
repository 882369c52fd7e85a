"""Parsing one declaration or function body with tree-sitter, after its macros have been tamed.

tree-sitter expands nothing, so what only a macro makes valid is rewritten first. Every position stays.
"""

import re
from collections.abc import Iterator
from functools import cache

lazy import tree_sitter_c
lazy import tree_sitter_cpp
lazy from tree_sitter import Language, Node, Parser

_KEYWORDS = "if|for|while|switch|return|sizeof|else|do|case|catch"
_STATEMENT_CALL = re.compile(rf"(?:[;{{}}:)\n]|\belse)[ \t]*+(?!(?:{_KEYWORDS})\b)([A-Za-z_]\w*+)\s*+\(")
_BEGINS_STATEMENT = re.compile(r"[\w;{}:)]\s*+$")
_LONGEST_GAP = 400
"""Comments are spaces here, so the token before may be far away."""
_AFTER_CALL = re.compile(r"\s*+([{\w#]|:(?!:))")
_DESIGNATOR = re.compile(r",\s*+\.(?=[A-Za-z_])")
_TYPE_ARGUMENT = re.compile(
    r"(?<=,)\s*+(?:(?:const|struct|enum|union|unsigned)\s++)*+\w++[\s*]*+(?=[,)])"
    r"|(?<=\()\s*+(?:struct|enum|union)\s++\w++[\s*]*+(?=,)"
)
_ATTRIBUTE = re.compile(r"\b[A-Z][A-Z0-9_]++(?=[ \t]++[A-Za-z_]\w*+(?:\s++[A-Za-z_]|\s*+(?:\*|::|<)))")

_INNER_ATTRIBUTE = re.compile(
    r"\b__attribute__\s*\(\((?:[^()]|\([^()]*\))*+\)\)"
    r"|\b[A-Z][A-Z0-9_]++\([\d\s,]++\)"
    r"|(?:(?<=[\w*}][ \n])|(?<=\*))[A-Z][A-Z0-9_]++(?=\s++\w++\s*+[(;])"
)


@cache
def _parser(cpp: bool) -> Parser:
    grammar = tree_sitter_cpp if cpp else tree_sitter_c
    return Parser(Language(grammar.language()))


def parse(code: str, cpp: bool = False) -> Node:
    """One character is one byte of the tree."""
    return _parser(cpp).parse(code.encode("ascii", "replace")).root_node


def parse_declaration(code: str, cpp: bool) -> Node:
    """What stands at file scope. Words in capitals may be types or attributes, and a header C or C++."""
    plainer = _ATTRIBUTE.sub(_spaces, code)
    readings = code, plainer, _INNER_ATTRIBUTE.sub(_spaces, plainer)
    for language in (cpp, not cpp):
        for reading in dict.fromkeys(readings):
            tree = parse(reading, language)
            if not tree.has_error:
                return tree
    return parse(readings[-1], cpp or "class " in code)


def parse_body(body: str, cpp: bool) -> Node:
    """A function's braces and what is between them. A macro that heads a statement reads as `while`."""
    # The grammar knows offsetof, and takes only a plain member in it.
    tamed = _tame_designators(_tame_statements(body)).replace("offsetof", "OFFSETOF")
    return parse(_ATTRIBUTE.sub(_spaces, _TYPE_ARGUMENT.sub(_as_name, tamed)), cpp)


def _tame_statements(body: str) -> str:
    pieces: list[str] = []
    copied = 0
    closers = _closers(body)
    for call in _STATEMENT_CALL.finditer(body):
        name, start, end = call[1], call.start(1), closers.get(call.end() - 1)
        follower = _AFTER_CALL.match(body, end) if end and start >= copied else None
        if not end or not follower:
            continue
        if follower[1] not in ":#" and len(name) >= len("while"):
            pieces += body[copied:start], "while".ljust(len(name))
            copied = call.end(1)
        elif name.isupper() and _BEGINS_STATEMENT.search(body, max(0, start - _LONGEST_GAP), start):
            # It may stand for case labels, so it becomes a label.
            pieces += body[copied:start], "_" * (end - start - 1), "_" if follower[1] == ":" else ":"
            copied = end
    return "".join(pieces) + body[copied:]


def _closers(code: str) -> dict[int, int]:
    """For each opening parenthesis, the position after its partner."""
    closers, unclosed = {}, []
    for found in re.finditer(r"[()]", code):
        if found[0] == "(":
            unclosed.append(found.start())
        elif unclosed:
            closers[unclosed.pop()] = found.end()
    return closers


def _tame_designators(body: str) -> str:
    """`f(x, .name = 1)` becomes `f(x, _name = 1)`."""
    if not _DESIGNATOR.search(body):
        return body
    unclosed: list[str] = []

    def tamed(found: re.Match[str]) -> str:
        text = found[0]
        if text in "({":
            unclosed.append(text)
        elif text in ")}":
            del unclosed[-1:]
        elif unclosed[-1:] == ["("]:
            return text[:-1] + "_"
        return text

    return re.sub(rf"[(){{}}]|{_DESIGNATOR.pattern}", tamed, body)


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _as_name(argument: re.Match[str]) -> str:
    """A type that a macro takes, as if it were a variable."""
    return re.sub(r"\*|\b(?:const|struct|enum|union|unsigned)\b(?=\s+\w)", _spaces, argument[0])


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def walk(node: Node) -> Iterator[Node]:
    """The node and all named nodes below it, in the order of the text."""
    todo = [node]
    while todo:
        node = todo.pop()
        yield node
        todo += reversed(node.named_children)
