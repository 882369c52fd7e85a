"""From words in code to entries, and back."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING

from nirhist.kinds import KINDS
from nirhist.kinds.kind import BARE, DESIGNATOR, TABLES, Spelling

if TYPE_CHECKING:
    from nirhist.model import Key


@cache
def _spellings(groups: Collection[str], form: str | None) -> list[tuple[str, Spelling]]:
    found = [(kind.name, s) for kind in KINDS.values() if kind.group in groups for s in kind.spellings]
    return sorted((item for item in found if form in (None, item[1].form)), key=lambda item: -len(item[1].prefix))


def keys_spelled(word: str, form: str | None = None, groups: tuple[str, ...] = (TABLES,)) -> Iterator[Key]:
    """Every entry that this identifier could stand for, the likeliest first. `kind:name` picks one kind."""
    picked, colon, name = word.partition(":")
    if colon and picked in KINDS:
        yield picked, KINDS[picked].canonical(name)
        return
    for kind, spelling in _spellings(groups, form):
        if word.startswith(spelling.prefix):
            yield kind, KINDS[kind].canonical(word.removeprefix(spelling.prefix))


def words_for(key: Key) -> list[str]:
    """The identifiers that stand for a table entry."""
    kind, name = key
    return [spelling.of(name) for spelling in KINDS[kind].spellings if spelling.form not in (BARE, DESIGNATOR)]
