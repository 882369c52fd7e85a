"""From a statement's new text to the smallest edit that makes it."""

import os
import re

from nirhist.c.outline import Span
from nirhist.c.tokens import COMMENT
from nirhist.diffs.splices import between
from nirhist.port.edits import Edit
from nirhist.scan.mentions import token_before
from nirhist.scan.source import SourceFile

_LINE_END = re.compile(r"\s*;[ \t]*\r?\n")


def deletion(file: SourceFile, span: Span) -> Edit | None:
    """Only of a statement that has its lines to itself, and that no `if` or label needs."""
    start = span.start - file.column(span.start)
    rest = _LINE_END.match(file.text, span.end)
    if not rest or file.text[start : span.start].strip() or token_before(file.code, start) not in (";", "{", "}"):
        return None
    old = file.text[start : rest.end()]
    return None if re.search(COMMENT, old) else _edit_at(file, start, old, "")


def _edit_at(file: SourceFile, position: int, old: str, new: str) -> Edit:
    removed, added = (os.fsdecode(side.encode("latin-1")) for side in (old, new))
    return Edit(file.path, file.line(position), file.column(position), removed, added)


def difference(file: SourceFile, start: int, old: str, new: str) -> Edit | None:
    """Without the whole words that both begin and end with."""
    was, now = re.findall(r"\w+|\W", old), re.findall(r"\w+|\W", new)
    splice = between(was, now)
    position = start + len("".join(was[: splice.at]))
    return _edit_at(file, position, "".join(splice.removed), "".join(splice.added)) if old != new else None
