"""Names as people paste them: from a compiler's message, from code, from a NIR dump or from a driver's log."""

import re

from nirhist.errors import InputError
from nirhist.kinds import KINDS

_QUOTES = "'\"`\u2018\u2019\u201c\u201d\u00ab\u00bb"
_BEFORE = re.compile(rf"^(?:(?:case|const|struct|union|enum)\s+|[\s{_QUOTES}(&~!@])+")
# A bracket that is closed belongs to a glob.
_AFTER = re.compile(rf"(?:[\s{_QUOTES}(),;@]|\[(?!.*\])|[:.](?![\w*?[])).*", re.DOTALL)
_NUMBER = re.compile(r"(?:([^(]*)[\s:#=])?(0x[0-9a-f]{1,8}|\d{1,9})", re.ASCII)


def as_name(typed: str) -> str:
    name = _AFTER.sub("", _BEFORE.sub("", typed).replace("::", ".")) or typed
    # An expression starts from a variable, so only its last member tells anything.
    return f"field:{re.split(r'->|[.]', name)[-1]}" if "->" in name else name


def is_number(typed: str) -> bool:
    return bool(_NUMBER.fullmatch(typed.strip().lower()))


def as_number(typed: str, kind: str | None) -> tuple[str, int] | None:
    """The kind and value in `78`, `opcode:78` or `unsupported nir_op 78`."""
    found = _NUMBER.fullmatch(typed.strip().lower())
    if not found:
        return None
    words, digits = found[1] or "", found[2]
    kind = kind if kind in KINDS else None
    if "intrinsic" in words:
        kind = kind or "intrinsic"
    elif re.search(r"(?:\b|_)op(?:code)?\b", words):
        kind = kind or "opcode"
    if kind not in ("intrinsic", "opcode"):
        raise InputError(f"{digits} is a number. Say what it counts with --kind opcode or --kind intrinsic.")
    return kind, int(digits, 16 if "x" in digits else 10)
