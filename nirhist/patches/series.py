"""Picking the patches of one file that are to be applied, and their order."""

from __future__ import annotations

import re
from collections.abc import Sequence

from nirhist.patches.mail import Message
from nirhist.patches.model import FileDiff, Patch


def number_of(message: Message) -> int | None:
    """The 2 of `[PATCH 2/5]`."""
    found = re.search(r"^Subject:[^]\n]*\b(\d{1,4})/\d+\]", message.header, re.MULTILINE)
    return int(found[1]) if found else None


def in_series(read: Sequence[tuple[Message, Patch]]) -> list[Patch]:
    # In a saved thread, replies quote the patches.
    read = [item for item in read if not re.search(r"^Subject: *Re:", item[0].header, re.MULTILINE)] or read
    numbered = {number: patch for message, patch in read if (number := number_of(message))}
    if len(numbered) == len(read):
        return [numbered[number] for number in sorted(numbered)]
    patches = [patch for _, patch in read]
    from_git_log = all(patch.commit and message.subject is None for message, patch in read)
    direction = _direction(patches)
    return patches[::-1] if direction < 0 or (direction == 0 and from_git_log) else patches


def _direction(patches: list[Patch]) -> int:
    """Positive if the blob ids chain up from the start, and negative if from the end."""
    direction = 0
    last: dict[str, FileDiff] = {}
    for diff in (diff for patch in patches for diff in patch.files):
        if earlier := last.get(diff.name):
            direction += (earlier.blob == diff.old_blob) - (earlier.old_blob == diff.blob)
        last[diff.name] = diff
    return direction
