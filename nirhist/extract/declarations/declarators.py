"""The names and types in one declaration without braces.

tree-sitter is given only the declaration's shape, in which every name is alike and every list empty. All of Mesa's
history has few shapes, so it is seldom asked.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from nirhist.c.declarations import declared_name
from nirhist.c.parsing import parse
from nirhist.c.tokens import split_arguments, tokenize
from nirhist.errors import UnreadableError
from nirhist.extract.declarations.reading import REMEMBERED
from nirhist.kinds.signature import Parameter

MAX_NESTING = 16
MAX_PARTS = 1000
MAX_ATTRIBUTES = 8
"""Of words in capitals in one declaration. Each subset of them may have to be tried."""

CAPITALS = r"(?:_*+[A-Z][A-Z0-9_]++|__\w++)\b"
"""How macros from other files are spelled."""

_BASIC = r"(?:unsigned|signed|long|short|char|int|double|float|void)\b"
_GROUP = rf"\s*+(?:\*|{CAPITALS}\s*+\*\s*+\w*+\s*+\)\s*+\()"
"""After a parenthesis that is around a pointer's name, and so no list of parameters."""
_PART = re.compile(
    rf"{_BASIC}(?:\s++{_BASIC})*+|(?:struct|union|enum)\s++\w++|\w++"
    rf"|\((?!{_GROUP})[^()]*+\)|\[[^][]*+\]|\S"
)
_OPENS_GROUP = re.compile(rf"\({_GROUP}")
_NAME_IN_PARENTHESES = re.compile(r"\(\s*+([A-Za-z_]\w*+)\s*+\)(?=\s*+\()")
_NUMBERED_ATTRIBUTE = re.compile(r"\)\s*+\w++\s*+\(\s*+\d[\d\s,]*+\)\s*+\Z")
_NO_PART_OF_A_TYPE = frozenset(
    {"static", "extern", "inline", "__inline", "__inline__", "register", "typedef", "_Noreturn", "__extension__"}
    | {"restrict", "__restrict", "__restrict__", "thread_local", "_Thread_local"}
)
_ATTRIBUTES = frozenset({"__attribute__", "__declspec", "alignas", "_Alignas", "__asm__", "asm"})
_QUALIFIERS = ("const", "volatile", "_Atomic")
_IS_TYPE = re.compile(rf"{_BASIC}|(?:struct|union|enum)\b").match
_IS_CAPITALS = re.compile(CAPITALS).fullmatch
_SPARE_INT = re.compile(r"(?:(?<=unsigned)|(?<=long)|(?<=short)) int\b")
_SPACE_IN_BOUND = re.compile(r"(?<=[(\[]) | (?=[]),])|(?<=\w) (?=\()")


class Declarator(NamedTuple):
    name: str
    type: str
    """For a function, what it returns."""
    parameters: tuple[Parameter, ...] | None = None
    """Of a function, or of the one that it points to."""
    variadic: bool = False
    is_function: bool = False


class _Layout(NamedTuple):
    """Where one declarator is among the parts."""

    name: int
    before: tuple[int, ...]
    """The parts of its type before the name."""
    after: tuple[int, ...]


@lru_cache(REMEMBERED)
def declarators(code: str, depth: int = 0) -> tuple[Declarator, ...] | None:
    """None if it is no declaration, or names nothing."""
    parts = _parts(code)
    layouts = _layouts(tuple(map(_shape, parts)))
    if layouts is None:
        return None
    return tuple([_declarator(parts, layout, depth) for layout in layouts])


def function_type(function: Declarator) -> str:
    return function.type + _types_listed(function.parameters or (), function.variadic)


def _parts(code: str) -> list[str]:
    """Words and signs, with a list of parameters or an array's bound as one. Storage and values are left out."""
    if code.count("(") > 1:
        code = _NAME_IN_PARENTHESES.sub(r" \1", _NUMBERED_ATTRIBUTE.sub(")", code))
    found = _PART.findall(code)
    if "(" in found or "[" in found:
        found = list(_nested_parts(code))
    if len(found) > MAX_PARTS:
        raise UnreadableError(f"a declaration has more than {MAX_PARTS} parts")
    if "=" in found or ":" in found or not _ATTRIBUTES.isdisjoint(found):
        found = list(_without_values(found))
    return [part for part in found if part not in _NO_PART_OF_A_TYPE]


def _nested_parts(code: str) -> Iterator[str]:
    position = 0
    while found := _PART.search(code, position):
        start, position = found.span()
        if found[0] in ("(", "[") and not _OPENS_GROUP.match(code, start):
            position = split_arguments(code, start)[1]
        yield code[start:position]


def _without_values(parts: list[str]) -> Iterator[str]:
    """Less initializers, the widths of bit-fields and the compiler's own attributes."""
    in_value = False
    for previous, part in zip(["", *parts], parts, strict=False):
        in_value = part in ("=", ":") or (in_value and part != ",")
        if not (in_value or part in _ATTRIBUTES or previous in _ATTRIBUTES):
            yield part


@lru_cache(REMEMBERED)
def _shape(part: str) -> str:
    if part[0] in "([" and len(part) > 1:
        return "()" if part[0] == "(" else "[]"
    if _IS_TYPE(part):
        return "int"
    if part in _QUALIFIERS:
        return "const"
    if _IS_CAPITALS(part):
        return "X"
    return "x" if part.isidentifier() else part


@lru_cache(REMEMBERED)
def _layouts(shape: tuple[str, ...]) -> tuple[_Layout, ...] | None:
    """A word in capitals is an attribute unless the declaration needs it, as its type or its name."""
    declares_many = "," in shape
    doubtful = [index for index, part in enumerate(shape) if part == "X"]
    if declares_many:
        doubtful = [index for index in doubtful if index < shape.index(",")]
    if len(doubtful) > MAX_ATTRIBUTES:
        return None
    for count in range(min(len(doubtful), 2) + 1):
        for needed in combinations(reversed(doubtful), count):
            dropped = set(doubtful) - set(needed)
            dropped |= {index + 1 for index in dropped if shape[index + 1 : index + 2] == ("()",)}
            if layouts := _parsed(shape, [index for index in range(len(shape)) if index not in dropped]):
                return layouts
    return None


def _parsed(shape: tuple[str, ...], kept: list[int]) -> tuple[_Layout, ...] | None:
    width = len("extern")
    # With `extern`, `x (*x)()` cannot be a call.
    root = parse("".join(shape[index].rjust(width) for index in kept).join(("extern", ";")))
    if root.has_error or root.child_count != 1 or root.children[0].type != "declaration":
        return None
    nodes = root.children[0].children_by_field_name("declarator")
    specifiers = kept[: nodes[0].start_byte // width - 1]
    if sum(shape[index] != "const" for index in specifiers) != 1:
        return None
    layouts = []
    for node in nodes:
        name = declared_name(node)[0]
        if name is None:
            return None
        first, at, last = (byte // width - 1 for byte in (node.start_byte, name.start_byte, node.end_byte - 1))
        after = kept[at + 1 : last + 1]
        # The grammar lets any word follow a function, which would hide a lost semicolon.
        if shape[kept[at]] not in "xX" or any(shape[index] not in ("()", "[]", ")") for index in after):
            return None
        layouts.append(_Layout(kept[at], (*specifiers, *kept[first:at]), tuple(after)))
    return tuple(layouts)


def _declarator(parts: list[str], layout: _Layout, depth: int) -> Declarator:
    name, before = parts[layout.name], tuple([parts[index] for index in layout.before])
    after = [parts[index] for index in layout.after]
    if not after:
        return Declarator(name, _spelled(before))
    if after[0][0] == "(":
        return Declarator(name, _spelled((*before, *after[1:]), depth), *_parameters(after[0], depth), True)
    type_ = _spelled((*before, *after), depth)
    if after[0] == ")" and after[1:] and after[1][0] == "(":
        return Declarator(name, type_, *_parameters(after[1], depth))
    return Declarator(name, type_)


def _parameters(listed: str, depth: int) -> tuple[tuple[Parameter, ...], bool]:
    if depth > MAX_NESTING:
        raise UnreadableError(f"parameters nest more than {MAX_NESTING} deep")
    inner = listed[1:-1]
    texts = split_arguments(listed, 0)[0] if "(" in inner else [text.strip() for text in inner.split(",")]
    variadic = texts[-1] == "..."
    if variadic or texts in (["void"], [""]):
        texts.pop()
    return tuple([_parameter(text, depth + 1) for text in texts]), variadic


@lru_cache(REMEMBERED)
def _parameter(code: str, depth: int) -> Parameter:
    if named := declarators(code, depth):
        return Parameter(function_type(named[0]) if named[0].is_function else named[0].type, named[0].name)
    # One without a name is given one: after the stars of `(*)`, or before any bounds.
    with_name = re.sub(r"(?=[)[]|$)", " unnamed ", code, count=1)
    if unnamed := declarators(with_name, depth):
        return Parameter(unnamed[0].type, None)
    raise UnreadableError("a parameter is not understood")


@lru_cache(REMEMBERED)
def _spelled(parts: tuple[str, ...], depth: int = 0) -> str:
    """A type, in one way whatever its layout was."""
    specifiers = next((index for index, part in enumerate(parts) if part[0] in "*(["), len(parts))
    words = sorted(parts[:specifiers], key=lambda word: word not in _QUALIFIERS)
    text = _SPARE_INT.sub("", " ".join(" ".join(words).split()))
    for part in parts[specifiers:]:
        if part[0] == "[":
            text += _SPACE_IN_BOUND.sub("", " ".join(tokenize(part)))
        elif part[0] == "(" and len(part) > 1:
            text += _types_listed(*_parameters(part, depth))
        elif part == ")" or text[-1] in "*(":
            text += part
        else:
            text += f" {part}"
    return text


def _types_listed(parameters: Sequence[Parameter], variadic: bool) -> str:
    types = [parameter.type or "" for parameter in parameters]
    return f"({', '.join([*types, '...'] if variadic else types) or 'void'})"
