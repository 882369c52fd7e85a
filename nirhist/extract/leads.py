"""The comments and blank lines before a statement, and whether a comment heads a group."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nirhist.c.tokens import COMMENT
from nirhist.extract.prose import prose

SHORT_RUN = 4
"""The most statements that share a comment as their own: one for each component of a vector."""

_NESTED = r"[^()]*+"
for _ in range(4):
    _NESTED = rf"(?:[^()]++|\({_NESTED}\))*+"
HEADER_STATEMENT = (
    rf"((?:\s++|{COMMENT})*+)"
    rf"(#(?:[^\n\\/]++|\\[\s\S]|{COMMENT}|/)*+|\w++(?:\s*+\({_NESTED}\))?|\S|\Z)"
    rf"(?:[ \t]*+({COMMENT}))?"
)
"""What precedes a statement of an X-macro header, the statement, and the comment after it on its line."""

_SOURCE_LIST = re.compile(r"\bsrc(?:\[\])?\s*=\s*[{[]")
_PLURAL = re.compile(r"\b(?:intrinsics|opcodes|operations|ops|instructions|system values|sysvals|these)\b", re.I)
_END_OF_SUBJECT = re.compile(r"\.\s|\n|\b(?:for|to|in|by|with|that|which|like|unlike)\s", re.I)


class Lead(NamedTuple):
    """What stands between a statement and the one before it."""

    gap: bool = False
    attached: str | None = None
    """The comment directly above."""
    detached: str | None = None
    """The last comment with a blank line on both sides."""

    @property
    def opens_run(self) -> bool:
        return self.gap or bool(self.attached)


def lead_of(lines: Sequence[str | None]) -> Lead:
    """`lines` holds the text of each comment line, and None for each blank one."""
    runs = groupby(lines, key=lambda line: line is not None)
    blocks = [prose(line or "" for line in run) for is_comment, run in runs if is_comment]
    attached = blocks.pop() if lines and lines[-1] is not None else None
    if blocks and lines[0] is not None:
        del blocks[0]  # an afterthought to the statement above
    detached = blocks[-1] if blocks else None
    if detached and (detached.endswith(":") or "Copyright" in detached):
        detached = None  # a banner or a licence
    return Lead(None in lines, attached, detached)


def python_lead(lines: Sequence[str]) -> Lead:
    # An indented comment belongs to the body above it.
    return lead_of([line.lstrip("#") if line[:1] == "#" else None for line in lines])


def header_lead(text: str) -> Lead:
    return lead_of(list(_header_layout(text)))


def _header_layout(text: str) -> Iterator[str | None]:
    newlines = 0
    for found in re.findall(rf"{COMMENT}|\n", text):
        newlines = newlines + 1 if found == "\n" else 0
        if newlines == 2:
            yield None
        elif not newlines and "@" not in found[:3]:  # Doxygen's group brackets say nothing
            yield from unframed(found)


def unframed(comment: str) -> list[str]:
    """The lines of a C comment, indented as they are inside its frame."""
    body = re.sub(r"^(/\*+<?|//+)|\*+/$", "", comment).replace("\\name ", "")
    return [re.sub(r"^\s*\*", "", line) for line in body.split("\n")]


def lists_sources(comment: str) -> bool:
    return bool(_SOURCE_LIST.search(comment))


def speaks_of_many(comment: str) -> bool:
    """Whether it opens in the plural, as "Intrinsics for tiles" does and "A mask for intrinsics" does not."""
    return bool(_PLURAL.search(_END_OF_SUBJECT.split(comment, maxsplit=1)[0]))


def is_heading(lead: Lead, statements: int, loop: bool) -> bool:
    """Whether the attached comment is a section's. `statements` follow it before a blank line or a comment."""
    if not lead.attached or lists_sources(lead.attached):
        return False
    opens_long_run = lead.gap and statements > SHORT_RUN
    return loop or opens_long_run or (statements > 1 and speaks_of_many(lead.attached))


def is_loop(code: str) -> bool:
    return code.lstrip().startswith("for ")
