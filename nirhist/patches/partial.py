"""What the hunks alone prove, for when there is no repository to apply them to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nirhist import paths
from nirhist.model import Key
from nirhist.patches.model import NAME_THE_FILE, FileDiff, Patch, squeezed

_DECLARATIONS = (
    ("intrinsic", re.compile(r"""(?:intrinsic\(\s*["']|INTRINSIC\(\s*)(\w+)["']?\s*[,)]""")),
    ("index", re.compile(r"""index\(\s*"[^"]*",\s*"(\w+)"|(?!CAN_)(\w+) *= *"NIR_INTRINSIC_\2" *$""")),
    ("opcode", re.compile(r"""(?:opcode|(?:un|bin|tri|quad)op(?:_convert|_horiz)?)\(\s*["'](\w+)["']\s*,""")),
)


class PartialEvent(NamedTuple):
    """Its fields are unknown. A statement may have moved, or be made again by a helper."""

    kind: str
    type: str
    old: list[str]
    new: list[str]
    statement: str


def table_diffs(patch: Patch) -> list[FileDiff]:
    return [diff for diff in patch.files if diff.touches(tuple(path.rpartition("/")[2] for path in paths.TABLE_FILES))]


def partial_events(patch: Patch) -> tuple[list[PartialEvent], list[str]]:
    """The events of statements that spell their name, and the changed table lines that prove nothing."""
    if unnamed := next((diff for diff in patch.files if not diff.name), None):
        raise unnamed.origin.error(f"this hunk names no file, and there is no repository to look in. {NAME_THE_FILE}")
    declared: dict[str, dict[Key, str]] = {"-": {}, "+": {}}
    unproven = []
    for mark, text in (line for diff in table_diffs(patch) for line in _changed(diff)):
        matches = ((kind, pattern.match(text)) for kind, pattern in _DECLARATIONS)
        if key := next(((kind, found[found.lastindex or 0]) for kind, found in matches if found), None):
            declared[mark][key[0], key[1].upper() if key[0] == "index" else key[1]] = text
        elif text.strip():
            unproven.append(mark + text)
    events = []
    for key in {**declared["-"], **declared["+"]}:
        was, now = declared["-"].get(key), declared["+"].get(key)
        if squeezed(was or "") != squeezed(now or ""):
            type_ = "change" if was and now else "add" if now else "remove"
            old = [key[1]] if was else []
            new = [key[1]] if now else []
            events.append(PartialEvent(key[0], type_, old, new, now or was or ""))
    return events, unproven


def _changed(diff: FileDiff) -> Iterator[tuple[str, str]]:
    for hunk in diff.hunks:
        yield from (line for line in hunk.lines if line[0] != " ")
    for text in diff.collapsed:
        # Only an unindented line can be told from an operator, and its end is a guess.
        yield from re.findall(r'(?<= )([-+])(\w+\((?:[^()]|\([^()]*\))*\)|\w+ = "\w+")', text)
