"""The prefixes that code gives to the tables' names, as the kinds declare them."""

from nirhist.kinds import KINDS
from nirhist.kinds.kind import ACCESSOR, BARE, BUILDER, CONSTANT, DESIGNATOR, TABLES


def _prefixes(kind: str, form: str) -> list[str]:
    return [spelling.prefix for spelling in KINDS[kind].spellings if spelling.form == form]


(OPCODE,) = _prefixes("opcode", CONSTANT)
(INTRINSIC,) = _prefixes("intrinsic", CONSTANT)
(INDEX,) = _prefixes("index", CONSTANT)
(BUILD,) = _prefixes("opcode", BUILDER)
GET_INDEX, SET_INDEX, HAS_INDEX = _prefixes("index", ACCESSOR)

_SPELLINGS = [spelling for kind in KINDS.values() if kind.group == TABLES for spelling in kind.spellings]

ALL = tuple(sorted({s.prefix for s in _SPELLINGS if s.form not in (BARE, DESIGNATOR)}, reverse=True))
"""One that extends another comes before it."""
RESERVED = tuple(sorted({s.prefix for s in _SPELLINGS if s.form not in (BARE, BUILDER)}))
"""Those that only the tables use. Most of NIR's API is spelled like a builder."""
NAMESPACES = (BUILD, BUILD.upper())
