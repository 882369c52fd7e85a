"""Which comment is a declaration's own: the one after it on its line, or the one directly above.

Where there are both, the one above often heads a group, so it wins only if it alone is marked as documentation.
"""

import re
from functools import lru_cache
from itertools import filterfalse

from nirhist.c.tokens import COMMENT
from nirhist.extract.declarations.reading import REMEMBERED
from nirhist.extract.leads import unframed
from nirhist.extract.prose import prose

_TRAILING = re.compile(rf"[ \t]*+({COMMENT})(?=[ \t]*+(?:\n|\Z))")
_COMMENT = re.compile(COMMENT)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"Copyright|SPDX-|clang-format o|@[{}]|\\[{}]|@name\b|\\name\b|@file\b|\\file\b|/\*\*<"
)
_RULE = re.compile(r"\s*+[-=*/]{4,}+\s*+$")
_WORD = re.compile(r"\w")
_SLOPPY_INDENT = 8
"""A comment that is further right than this goes on with the one after the declaration above."""


def doc_of(text: str, previous_end: int, start: int, end: int) -> str | None:
    """For the declaration from `start` to `end`. Only comments and space lie between the one before and it."""
    trailing = _TRAILING.match(text, end)
    lead = text[previous_end:start]
    above = _above(lead if previous_end else f"\n{lead}") if "/" in lead else None
    if trailing and not (above and "/**" in lead and "<" not in trailing[1][:4]):
        return _wording(trailing[1])
    return above


@lru_cache(REMEMBERED)
def _above(lead: str) -> str | None:
    comments = list(_COMMENT.finditer(lead))
    if not comments or lead.count("\n", comments[-1].end()) > 1:
        return None
    own, first_line_end = [comments.pop()], lead.find("\n")
    while comments and own[-1][0][1] == comments[-1][0][1] == "/":
        if lead.count("\n", comments[-1].end(), own[-1].start()) > 1 or comments[-1].start() < first_line_end:
            break
        own.append(comments.pop())
    line_start = lead.rfind("\n", 0, own[-1].start())
    indent, declaration_indent = own[-1].start() - line_start, len(lead) - lead.rfind("\n")
    trails_previous = line_start < 0 or indent > declaration_indent + _SLOPPY_INDENT
    if trails_previous or _ABOUT_SOMETHING_ELSE.search(lead, own[-1].start()):
        return None
    return _wording(*(comment[0] for comment in reversed(own)))


@lru_cache(REMEMBERED)
def _wording(*comments: str) -> str | None:
    if not any(map(_WORD.search, comments)):
        return None
    lines = [line for comment in comments for line in unframed(comment)]
    if len(lines) == 1:
        return " ".join(lines[0].lstrip("!<").split()) or None
    return prose(filterfalse(_RULE.match, lines))
