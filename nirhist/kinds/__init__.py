"""One file for each kind of entry.

Entries are named tuples because a crawl compares millions of them, and because a whole query may take less time than
importing and building dataclasses would.
"""

from typing import Any

from nirhist.kinds.index import Index, IndexKind
from nirhist.kinds.intrinsic import Intrinsic, IntrinsicKind
from nirhist.kinds.kind import Kind
from nirhist.kinds.opcode import Opcode, OpcodeKind

Entry = Intrinsic | Index | Opcode

_ALL: tuple[Kind[Any], ...] = (IntrinsicKind(), IndexKind(), OpcodeKind())

KINDS = {kind.name: kind for kind in _ALL}
FIELDS = tuple(dict.fromkeys(field for kind in _ALL for field in kind.entry._fields[1:]))

__all__ = ["FIELDS", "KINDS", "Entry", "Index", "Intrinsic", "Opcode"]
