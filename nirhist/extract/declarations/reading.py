"""What reading a stretch of a header gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nirhist.kinds import Declared

REMEMBERED = 1 << 14
"""The size of each memo: a few times the declarations of one revision."""

_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
_QUOTED_CHARACTERS = 60


class Unreadable(NamedTuple):
    """A declaration that cannot be read. An entry that it may declare is not known to be gone."""

    message: str
    identifiers: frozenset[str]


class Reading(NamedTuple):
    entries: tuple[Declared, ...] = ()
    """In the order of the text, with macros first. A name that is declared twice is here twice."""
    unreadable: tuple[Unreadable, ...] = ()


def refusal(reason: str, code: str) -> Reading:
    opening = " ".join(code.lstrip()[: 4 * _QUOTED_CHARACTERS].split())[:_QUOTED_CHARACTERS]
    return Reading((), (Unreadable(f"{reason}: {opening}", frozenset(_IDENTIFIER.findall(code))),))


def joined(readings: Iterable[Reading]) -> Reading:
    entries: list[Declared] = []
    unreadable: list[Unreadable] = []
    for reading in readings:
        entries += reading.entries
        unreadable += reading.unreadable
    return Reading(tuple(entries), tuple(unreadable))
