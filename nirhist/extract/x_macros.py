"""The tables of 2015 to 2018: C headers made of X-macros."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from nirhist.c.macros import Macro, expand, parse_define
from nirhist.c.tokens import split_arguments, strip_comments
from nirhist.diffs.splices import Splice
from nirhist.errors import UnreadableError
from nirhist.extract.comments import Item, documented, runs
from nirhist.extract.leads import HEADER_STATEMENT, header_lead, unframed
from nirhist.extract.prose import prose
from nirhist.extract.registries import identifier, single_flags
from nirhist.extract.table_file import Origin, TableFile
from nirhist.kinds import Entry, Index, Intrinsic, Opcode
from nirhist.model import Key, key_of

_STATEMENT = re.compile(HEADER_STATEMENT)
_ROW = re.compile(r"\s*(\w+)\s*\(")
_EMPTY_SLOT = "xx"
# The includer defines these. The hook makes builders for system values.
_SYSVAL_HOOK = "DEFINE_SYSTEM_VALUE"
_END_MARKERS = ("LAST_INTRINSIC", "LAST_OPCODE")


class XMacros(TableFile):
    """No such table has changed in years and none was long, so each version is gone through whole."""

    def __init__(self, origins: set[Origin]) -> None:
        super().__init__(origins)
        self._documented = cache(documented)
        self._scopes: dict[tuple[int, str], int] = {}
        self._macros: list[dict[str, Macro]] = [{}]
        self._items: dict[tuple[int, tuple[str, str, str]], Item] = {}
        self._rows: dict[str, tuple[Entry, ...]] = {}

    def _read(self, splices: Sequence[Splice], lines: list[str]) -> tuple[Iterable[Key], dict[Key, Entry]]:
        scope, items = 0, []
        for statement in _STATEMENT.findall("\n".join(lines)):
            item = self._items.get((scope, statement))
            if item is None:
                item = self._items[scope, statement] = self._item(scope, *statement)
            items.append(item)
            if statement[1][:1] == "#":
                scope = self._after(scope, statement[1])
        entries = [entry for run in runs(items) for listed in self._documented(run) for entry in listed]
        for name, count in Counter(entry.name for entry in entries).most_common(1):
            if count > 1:
                raise UnreadableError(f"{name} is defined twice")
        # The header only uses indices. They were declared elsewhere, with no type.
        used = {index for entry in entries if isinstance(entry, Intrinsic) for index in entry.indices}
        return list(self.entries), {key_of(entry): entry for entry in (*entries, *map(Index, used))}

    def _after(self, scope: int, directive: str) -> int:
        if (scope, directive) not in self._scopes:
            macros, code = dict(self._macros[scope]), strip_comments(directive)
            if (macro := parse_define(code)) and macro.name != _SYSVAL_HOOK:
                macros[macro.name] = macro
            elif undefined := re.match(r"#\s*undef\s+(\w+)", code):
                macros.pop(undefined[1], None)
            elif re.match(r"#\s*(if\b|ifdef|el|include)", code):
                raise UnreadableError(f"`{code.strip()[:60]}` makes it depend on the build")
            self._scopes[scope, directive] = len(self._macros)
            self._macros.append(macros)
        return self._scopes[scope, directive]

    def _item(self, scope: int, before: str, statement: str, remark: str) -> Item:
        lead = header_lead(before)
        code = strip_comments(statement)
        if code[:1] == "#":
            return Item(lead)
        rows = expand(code, self._macros[scope])
        if rows not in self._rows:
            self._rows[rows] = tuple(_entries(rows))
        entries = self._rows[rows]
        self._origins.update(Origin(entry.kind, entry.name, statement) for entry in entries)
        return Item(lead, entries, prose(unframed(remark)))


def _entries(rows: str) -> Iterator[Entry]:
    position, sysval = 0, False
    while row := _ROW.match(rows, position):
        arguments, position = split_arguments(rows, row.end() - 1)
        try:
            if row[1] == "INTRINSIC":
                yield _intrinsic(arguments, sysval)
            elif row[1] == "OPCODE":
                yield _opcode(arguments)
            elif row[1] not in (_SYSVAL_HOOK, *_END_MARKERS):
                raise UnreadableError(f"{row[1]} is not a macro")
        except ValueError:
            raise UnreadableError(f"cannot read {row[1]}({', '.join(arguments)[:80]})") from None
        sysval = row[1] == _SYSVAL_HOOK
    if rows[position:].strip("; \n\t"):
        raise UnreadableError(f"unexpected {rows[position:].strip()[:40]!r}")


def _number(sum_: str) -> int:
    return sum(map(int, sum_.strip("() ").split("+")))


def _array(initializer: str, declared_length: str) -> list[str]:
    """As C fills an array: cut to the declared length, or padded with zeros."""
    length = _number(declared_length)
    if not 0 <= length <= 255:
        raise ValueError(length)
    return (initializer.strip("{}").replace(" ", "").replace(",", " ").split() + ["0"] * length)[:length]


def _intrinsic(arguments: list[str], sysval: bool) -> Intrinsic:
    name, count, srcs, has_dest, dest, variables, num_indices, *indices, flags = arguments
    return Intrinsic(
        identifier(name),
        tuple(map(_number, _array(srcs, count))),
        _number(dest) if has_dest in ("true", "1") else None,
        num_variables=_number(variables),
        num_indices=_number(num_indices),
        indices=tuple(identifier(index) for index in indices if index != _EMPTY_SLOT),
        flags=single_flags([flags]),
        sysval=sysval,
    )


def _opcode(arguments: list[str]) -> Opcode:
    if len(arguments) > 2 and arguments[2] in ("true", "false"):  # per_component, which the sizes imply
        del arguments[2]
    properties = arguments[6] if len(arguments) > 6 else ""
    name, count, size, type_, sizes, types = arguments[:6]
    return Opcode(
        identifier(name),
        _number(size),
        type_.removeprefix("nir_type_"),
        tuple(map(_number, _array(sizes, count))),
        tuple(word.removeprefix("nir_type_") for word in _array(types, count)),
        tuple(sorted(word.lower() for word in re.findall(r"NIR_OP_IS_(\w+)", properties))),
    )
