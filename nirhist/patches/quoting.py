"""Finding the diff in a message, and taking off what it is quoted or indented with."""

import re
from collections.abc import Iterator
from itertools import groupby

from nirhist.patches.model import Line

_DIFF_START = re.compile(r"([ \t>|]*)(?:diff --(?:git|cc|combined) |(--- )\S|@@+ -\d)")


def find_diff(lines: list[Line]) -> tuple[int, str] | None:
    """Where the change begins, and what its lines are quoted with. Diffs before that are part of the message."""
    starts = [
        (at, found[1])
        for at, line in enumerate(lines)
        if (found := _DIFF_START.match(line.text))
        and (not found[2] or (at + 1 < len(lines) and lines[at + 1].text.startswith(f"{found[1]}+++ ")))
    ]
    if not starts:
        return None
    prefix = min((prefix for _, prefix in starts), key=lambda prefix: (prefix.count(">"), len(prefix)))
    places = [at for at, quoting in starts if quoting == prefix]
    cuts = [at for at, line in enumerate(lines[: places[-1]]) if line.text.rstrip() == f"{prefix}---"]
    cut = next((at for at in cuts if _ends_message(lines, at, prefix)), -1)
    return next(at for at in places if at > cut), prefix


def _ends_message(lines: list[Line], at: int, prefix: str) -> bool:
    """`---` can be a removed line too. The one that format-patch writes leads to a diffstat."""
    following = (line.text.removeprefix(prefix) for line in lines[at + 1 : at + 3])
    return any(re.match(r" \S.*\| +(\d+|Bin)|diff --git ", text) for text in following)


def unquoted_lines(lines: list[Line], prefix: str) -> Iterator[Line]:
    """Without a review's remarks. Other text that lacks the prefix is marked, so that no hunk takes it."""

    def is_quoted(line: Line) -> bool:
        return line.text.startswith(prefix) or line.text.rstrip() == prefix.rstrip()

    for quoted, group in groupby(lines, is_quoted):
        run = list(group)
        if quoted:
            yield from (Line(number, text[len(prefix) :]) for number, text in run)
        elif ">" not in prefix or not _is_remark(run):
            yield from (Line(number, f"?{text}" if text.strip() else "") for number, text in run)


def _is_remark(run: list[Line]) -> bool:
    """A blank line sets a remark off. Text that follows a quoted line at once may be its wrapped end."""
    texts = [line.text.strip("> \t") for line in run]
    return any(texts) and not texts[0]
