"""A table as text, CSV, Markdown or C."""

import io
import re
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any
lazy import csv

from nirhist.errors import InputError
from nirhist.kinds import FIELDS, KINDS, Entry, Intrinsic
from nirhist.kinds.declared import declaration
from nirhist.kinds.signature import Parameter
from nirhist.model import Table
from nirhist.render.markdown import escaped, grid
from nirhist.render.style import columns, counted, paint, unbroken
from nirhist.wording import summary

_NAME_COLUMN = 40


def _cell(value: Any) -> str:
    if not isinstance(value, tuple):
        return "" if value is None else str(value)
    if value and isinstance(value[0], Parameter):
        return ", ".join(declaration(*parameter) for parameter in value)
    return " ".join(map(str, value))


def _traits(entry: Entry) -> list[str]:
    return KINDS[entry.kind].traits(entry)


def table_text(commit: str, table: Table, width: int) -> Iterator[str]:
    for kind in KINDS:
        if part := table.of(kind):
            yield paint(counted(len(part), kind), "bold")
            size = min(max(map(len, part)), _NAME_COLUMN, width // 3)
            for name, entry in part.items():
                described = f"{unbroken(summary(entry))}  {paint(' '.join(_traits(entry)), 'dim')}"
                yield from columns([[name.ljust(size), described]], width, "  ")
            yield ""
    if table.intrinsics:
        yield paint("(sources) -> result, in components; n is num_components.", "dim")
    yield paint(f"At {commit[:11]}." if any(table.parts.values()) else f"No entry at {commit[:11]} matches.", "dim")


def table_csv(table: Table) -> str:
    def inert(cell: str) -> str:  # a spreadsheet would run it as a formula
        return f"'{cell}" if re.match(r"[=+@\t\r]|-(?![-\d ]*$)", cell) else cell

    kinds = [KINDS[kind].entry for kind in KINDS if table.of(kind)]
    header = ["kind", "name", *(field for field in FIELDS if any(field in kind._fields for kind in kinds))]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([inert(_cell(getattr(entry, field, None))) for field in header] for entry in table.entries())
    return output.getvalue().removesuffix("\n")


def table_markdown(commit: str, table: Table) -> Iterator[str]:
    yield f"# NIR at {commit[:11]}"
    for kind in KINDS:
        rows = [
            [f"`{name}`", *map(escaped, (summary(entry), " ".join(_traits(entry)), entry.doc or ""))]
            for name, entry in table.of(kind).items()
        ]
        if rows:
            yield from ("", f"## {counted(len(rows), kind)}", "")
            yield from grid(("Name", "Signature", "Traits", "Comment"), rows)


def table_c(commit: str, table: Table) -> Iterator[str]:
    if not table.intrinsics:
        raise InputError("the C table has only intrinsics, and none matches. Widen the filters.")
    yield f"/* NIR intrinsics at {commit}, written by nirhist. */"
    yield "const nir_intrinsic_info nir_intrinsic_infos[nir_num_intrinsics] = {"
    for name, intrinsic in table.intrinsics.items():
        yield f"   [nir_intrinsic_{name}] = {{"
        yield from (f"      .{member} = {value}," for member, value in _members(intrinsic) if value != "{  }")
        yield "   },"
    yield "};"


def _members(intrinsic: Intrinsic) -> Iterator[tuple[str, object]]:
    constants = [f"NIR_INTRINSIC_{index}" for index in intrinsic.indices]
    yield "name", f'"{intrinsic.name}"'
    yield "num_srcs", len(intrinsic.srcs)
    yield "src_components", f"{{ {', '.join(map(str, intrinsic.srcs))} }}"
    yield "has_dest", str(intrinsic.dest is not None).lower()
    yield "dest_components", intrinsic.dest or 0
    yield "dest_bit_sizes", hex(reduce(or_, intrinsic.bit_sizes, 0))
    yield "bit_size_src", -1 if intrinsic.bit_size_src is None else intrinsic.bit_size_src
    if intrinsic.num_variables:
        yield "num_variables", intrinsic.num_variables
    yield "num_indices", intrinsic.num_indices
    yield "indices", f"{{ {', '.join(constants)} }}"
    yield "index_map", f"{{ {', '.join(f'[{name}] = {slot}' for slot, name in enumerate(constants, 1))} }}"
    yield "flags", " | ".join(f"NIR_INTRINSIC_{flag}" for flag in intrinsic.flags) or 0
