"""Running statements of a Python table, and reading back the entries that each one registered."""

import builtins
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from nirhist.errors import UnreadableError
from nirhist.extract import prelude
from nirhist.extract.prose import prose
from nirhist.extract.sandbox import Sandbox
from nirhist.extract.statements import REGISTRIES, Statement
from nirhist.kinds import Entry, Index, Intrinsic, Opcode

CONSTANT_PREFIX = "NIR_INTRINSIC_"
MAX_ENTRIES = 100_000


def run_statements(sandbox: Sandbox, statements: Sequence[Statement], *, partial: bool) -> list[tuple[Entry, ...]]:
    """With `partial`, these are only some of a file's, and what each registers has to depend on its inputs alone."""
    _require_subset(statements)
    result = sandbox.run(_program(statements))
    try:
        marks, declarations, redefines, misfiled, lacking, typed, *rows = result
        if partial and redefines:
            raise UnreadableError("it defines an entry again")
        if misfiled:
            raise UnreadableError(f"it keeps an entry under {str(misfiled[0])[:80]!r}, which is not its name")
        _require_plain_declarations(statements, declarations, partial)
        _require_own_names(statements, rows, lacking)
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


def _program(statements: Sequence[Statement]) -> list[str]:
    program = [prelude.PRELUDE]
    any_may_declare = any(statement.declares_indirectly for statement in statements)
    for statement in statements:
        if statement.imports_re:
            program.append(prelude.IMPORT_RE)
        elif not statement.is_inert:
            program.append(statement.code)
        if any_may_declare or statement.may_declare:
            program.append(prelude.BIND_DECLARED)
        program.append("__mark()")
    return [*program, prelude.READ_BACK]


def _require_subset(statements: Sequence[Statement]) -> None:
    sets = {name for statement in statements for name in statement.subset.sets}
    for statement in statements:
        breach = statement.subset.breach
        if not sets.isdisjoint(statement.subset.ordered):
            breach = "the order of a set"
        if breach:
            start = statement.code.strip().partition("\n")[0][:120]
            raise UnreadableError(f"in `{start}`: the sandbox could differ from CPython over {breach}")


def _require_plain_declarations(
    statements: Sequence[Statement], declarations: list[tuple[int, str]], partial: bool
) -> None:
    """A name set through globals() is bound only after its statement, which until then would see an older value."""
    times_bound = Counter(name for statement in statements for name in statement.binds)
    for position, name in declarations:
        if position >= 0 and name == statements[position].declared:
            continue
        is_taken = times_bound[name] or hasattr(builtins, name)
        if partial or position < 0 or is_taken or not name.isidentifier():
            raise UnreadableError(f"it sets {name[:80]!r} through globals(), in a way that is not followed")
        times_bound[name] += 1


def _require_own_names(statements: Sequence[Statement], rows: list[list[Any]], lacking: list[str]) -> None:
    """The prelude binds names that CPython would not."""
    bound = {name for statement in statements for name in statement.binds}
    for registry, entries in zip(REGISTRIES, rows, strict=True):
        if entries and registry not in bound:
            raise UnreadableError(f"it never defines {registry}")
    # Only opcodes used xrange, and they gained descriptions years after Mesa left Python 2.
    may_be_python_2 = not rows[0] and (not rows[2] or "description" in lacking)
    if not may_be_python_2 and "xrange" not in bound and any("xrange" in s.mentioned for s in statements):
        raise UnreadableError("it uses xrange, which Python 3 lacks")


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


@lru_cache(maxsize=1 << 14)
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
        tuple(map(operator.index, srcs)),
        operator.index(dest) if dest >= 0 else None,
        tuple(sorted(map(operator.index, bit_sizes))),
        operator.index(bit_size_src) if bit_size_src >= 0 else None,
        operator.index(variables),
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
        operator.index(size),
        identifier(type_),
        tuple(map(operator.index, input_sizes)),
        tuple(map(identifier, input_types)),
        tuple(sorted(properties.split())),
        _unwrapped(const_expr) if const_expr else None,
        prose(description.split("\n")) if description else None,
    )


@lru_cache(maxsize=1 << 12)
def _unwrapped(code: str) -> str:
    """C with its layout dropped, but for the line ends that close a comment or a directive."""
    lines = (" ".join(line.split()) for line in code.split("\n"))
    ended = (line + ("\n" if "//" in line or line[0] == "#" else " ") for line in lines if line)
    return "".join(ended).replace(" #", "\n#").strip()
