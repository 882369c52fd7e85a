"""One file for each kind of entry.

Entries are named tuples because a crawl compares millions of them, and because a whole query may take less time than
importing and building dataclasses would.
"""

from typing import Any

from nirhist.kinds.constant import Constant, ConstantKind
from nirhist.kinds.declared import DeclaredKind
from nirhist.kinds.field import Field, FieldKind
from nirhist.kinds.function import Function, FunctionKind
from nirhist.kinds.index import Index, IndexKind
from nirhist.kinds.intrinsic import Intrinsic, IntrinsicKind
from nirhist.kinds.kind import API, TABLES, Kind
from nirhist.kinds.macro import Macro, MacroKind
from nirhist.kinds.opcode import Opcode, OpcodeKind
from nirhist.kinds.type import Type, TypeKind

Declared = Function | Macro | Type | Field | Constant
Entry = Intrinsic | Index | Opcode | Declared

_DECLARED: tuple[DeclaredKind[Any], ...] = (FunctionKind(), MacroKind(), TypeKind(), FieldKind(), ConstantKind())
_ALL: tuple[Kind[Any], ...] = (IntrinsicKind(), IndexKind(), OpcodeKind(), *_DECLARED)

KINDS = {kind.name: kind for kind in _ALL}
TABLE_KINDS = tuple(kind.name for kind in _ALL if kind.group == TABLES)
API_KINDS = {kind.name: kind for kind in _DECLARED}
FIELDS = tuple(dict.fromkeys(field for kind in _ALL for field in kind.entry._fields[1:]))
KIND_CHOICES = {**{name: (name,) for name in KINDS}, API: tuple(API_KINDS), "all": tuple(KINDS)}
"""What `--kind` takes."""

__all__ = [
    "API_KINDS",
    "FIELDS",
    "KINDS",
    "KIND_CHOICES",
    "TABLE_KINDS",
    "Constant",
    "Declared",
    "Entry",
    "Field",
    "Function",
    "Index",
    "Intrinsic",
    "Macro",
    "Opcode",
    "Type",
]
