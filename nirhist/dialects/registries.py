"""Running statements of a Python table, and reading back the entries that each one registered."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from nirhist.dialects.comments import prose
from nirhist.dialects.sandbox import Sandbox
from nirhist.dialects.statements import Statement
from nirhist.errors import UnreadableError
from nirhist.model import Entry, Index, Intrinsic, Opcode

CONSTANT_PREFIX = "NIR_INTRINSIC_"
MAX_ENTRIES = 100_000

_PRELUDE = """
xrange = range
INTR_OPCODES = {}
INTR_INDICES = []
opcodes = {}
__marks = []
__declared = {}
def globals():
    return __declared
def __mark():
    __marks.append((len(INTR_OPCODES), len(INTR_INDICES), len(opcodes)))
"""
# Monty has no globals(), so what went into the stand-in is bound by name.
_BIND_DECLARED = """
for __name in __declared:
    exec(__name + " = __declared[__name]")
__declared.clear()
"""
_READ_BACK = """
(
    __marks,
    [name for table, names in ((INTR_OPCODES, ("bit_sizes", "bit_size_src", "sysval")),
                               (opcodes, ("const_expr", "description")))
     for e in list(table.values())[:1] for name in names if not hasattr(e, name)],
    any([not isinstance(i, str) for e in INTR_OPCODES.values() for i in e.indices]),
    [(e.name, e.src_components, e.dest_components, getattr(e, "bit_sizes", []),
      getattr(e, "bit_size_src", -1), getattr(e, "num_variables", 0),
      [i if isinstance(i, str) else i.name.upper() for i in e.indices], e.flags, getattr(e, "sysval", False))
     for e in INTR_OPCODES.values()],
    [(e.name.upper(), e.c_data_type) for e in INTR_INDICES],
    [(e.name, e.output_size, e.output_type, e.input_sizes, e.input_types, e.algebraic_properties,
      getattr(e, "const_expr", None), getattr(e, "description", ""))
     for e in opcodes.values()],
)
"""


def run_statements(sandbox: Sandbox, statements: Sequence[Statement]) -> list[tuple[Entry, ...]]:
    program = [_PRELUDE]
    for statement in statements:
        code = "" if statement.code.startswith("from __future__") else statement.code
        program += code, _BIND_DECLARED if statement.may_declare else "", "__mark()"
    result = sandbox.run([*program, _READ_BACK])
    try:
        marks, lacking, typed, *rows = result
        if sum(map(len, rows)) > MAX_ENTRIES:
            raise UnreadableError(f"it defines more than {MAX_ENTRIES:,} entries")
        builders: list[Any] = [_intrinsic, _index, _opcode]
        registries = [[build(*row) for row in part] for build, part in zip(builders, rows, strict=True)]
        if any(now < was for before, after in pairwise(marks) for was, now in zip(before, after, strict=True)):
            raise UnreadableError("it takes entries out of its table again, which is not followed")
        _require_known_shape(statements, lacking, typed and not rows[1])
        return [
            (*_string_index(statement), *_between(registries, start, end))
            for statement, (start, end) in zip(statements, pairwise([[0] * 3, *marks]), strict=True)
        ]
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UnreadableError(f"an entry has a field of the wrong type: {error}") from None


def _require_known_shape(statements: Sequence[Statement], lacking: list[str], indices_elsewhere: bool) -> None:
    """Old tables lack some attributes. One that is only kept under another name must not read as empty."""
    if indices_elsewhere:
        raise UnreadableError("its indices are not in INTR_INDICES")
    for name in lacking:
        if any(name in statement.mentioned for statement in statements if not statement.function):
            raise UnreadableError(f"its entries have no attribute `{name}`")


def _between(registries: list[list[Entry]], start: list[int], end: list[int]) -> list[Entry]:
    return [entry for part, a, b in zip(registries, start, end, strict=True) for entry in part[a:b]]


def _string_index(statement: Statement) -> list[Index]:
    """Before indices were objects, `BASE = "NIR_INTRINSIC_BASE"` declared one. Flags read CAN_*."""
    found = re.fullmatch(rf"{CONSTANT_PREFIX}(?!CAN_)(\w+)", statement.constant or "")
    return [Index(found[1])] if found else []


def without_flags(indices: dict[str, Index], intrinsics: dict[str, Intrinsic]) -> dict[str, Index]:
    """Drops the string constants that looked like indices and turn out to be flags."""
    if typed := {name: index for name, index in indices.items() if index.c_type}:
        return typed
    flags = {flag for intrinsic in intrinsics.values() for flag in intrinsic.flags}
    used = {name for intrinsic in intrinsics.values() for name in intrinsic.indices}
    return {name: index for name, index in indices.items() if name in used or name not in flags}


def identifier(name: str) -> str:
    if not re.fullmatch(r"\w{1,200}", name, re.ASCII):
        raise UnreadableError(f"{name[:80]!r} cannot be the name of an entry")
    return name


def single_flags(expressions: Iterable[str]) -> tuple[str, ...]:
    words = {word for expression in expressions for word in re.findall(r"[A-Za-z_]\w*", expression)}
    return tuple(sorted(word.removeprefix(CONSTANT_PREFIX) for word in words))


def _intrinsic(
    name: str,
    srcs: list[int],
    dest: int,
    bit_sizes: list[int],
    bit_size_src: int,
    variables: int,
    indices: list[str],
    flags: list[str],
    sysval: bool,
) -> Intrinsic:
    return Intrinsic(
        identifier(name),
        tuple(map(int, srcs)),
        int(dest) if dest >= 0 else None,
        tuple(sorted(map(int, bit_sizes))),
        int(bit_size_src) if bit_size_src >= 0 else None,
        int(variables),
        len(indices),
        tuple(identifier(index.removeprefix(CONSTANT_PREFIX)) for index in indices),
        single_flags(flags),
        bool(sysval),
    )


def _index(name: str, c_type: str) -> Index:
    return Index(identifier(name), c_type.strip())


def _opcode(
    name: str,
    size: int,
    type_: str,
    input_sizes: list[int],
    input_types: list[str],
    properties: str,
    const_expr: str | None,
    description: str,
) -> Opcode:
    return Opcode(
        identifier(name),
        int(size),
        identifier(type_),
        tuple(map(int, input_sizes)),
        tuple(map(identifier, input_types)),
        tuple(sorted(properties.split())),
        _unwrapped(const_expr) if const_expr else None,
        prose(description.split("\n")),
    )


def _unwrapped(code: str) -> str:
    """C with its layout dropped, but for the line ends that close a comment or a directive."""
    lines = (" ".join(line.split()) for line in code.split("\n"))
    ended = (line + ("\n" if "//" in line or line[0] == "#" else " ") for line in lines if line)
    return "".join(ended).replace(" #", "\n#").strip()
