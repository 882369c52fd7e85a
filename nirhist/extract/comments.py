"""Which comment is an entry's own. None is better than another entry's."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from nirhist.extract.leads import SHORT_RUN, Lead, is_heading, lists_sources
from nirhist.kinds import Entry, Intrinsic, Opcode
from nirhist.model import with_fields

_VERBS = {"load", "store"}
"""Half of all names begin with one, so it is no sign of kinship."""


class Item:
    """A statement in its place. Compared by identity, so that looking up a run is cheap."""

    __slots__ = ("entries", "lead", "loop", "remark")

    def __init__(
        self, lead: Lead, entries: tuple[Entry, ...] = (), remark: str | None = None, loop: bool = False
    ) -> None:
        self.lead, self.entries, self.remark, self.loop = lead, entries, remark, loop


def runs(items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """A run is the statements from one blank line or comment to the next. Nothing outside it affects them."""
    starts = [position for position, item in enumerate(items) if item.lead.opens_run]
    return (tuple(items[start:end]) for start, end in pairwise([0, *starts, len(items)]))


def documented(run: Sequence[Item]) -> list[list[Entry]]:
    """The entries of each statement, with their comments."""
    result = []
    for item, above in zip(run, _comments_above(run), strict=True):
        doc = "\n\n".join(filter(None, [above, item.remark]))
        result.append([with_fields(entry, doc=doc) if doc and not entry.doc else entry for entry in item.entries])
    return result


def _comments_above(run: Sequence[Item]) -> Iterator[str | None]:
    """For each statement, the comment above the run if that is its own."""
    if not run:
        return
    first = run[0]
    comment = first.lead.attached
    if not first.entries or is_heading(first.lead, len(run), first.loop):
        yield from (None for _ in run)
    elif not comment:
        detached = first.lead.detached
        is_own = detached and len(run) == 1 and _names(detached, first)
        yield from (detached if is_own else None for _ in run)
    else:
        yield comment
        unbroken = True
        for position, item in enumerate(run[1:], start=1):
            unbroken = unbroken and position < SHORT_RUN and _is_sibling(comment, first, item)
            is_named = _names(comment, item) and not lists_sources(comment)
            yield comment if unbroken or is_named else None


def _names(comment: str, item: Item) -> bool:
    """A name of one word does not count, since it may be plain English."""
    spelled = set(re.findall(r"\w+_\w+", comment))
    return any(entry.name in spelled for entry in item.entries)


def _is_sibling(comment: str, first: Item, later: Item) -> bool:
    """Whether the names differ in one word, and the comment fits the later one as well as the first."""
    if not later.entries:
        return False
    owner, entry = first.entries[0], later.entries[0]
    # In mid-paragraph, the next line is often just the rest of a list.
    needs_same_shape = lists_sources(comment) or not first.lead.gap
    if needs_same_shape and _shape(owner) != _shape(entry):
        return False
    theirs, ours = _words(owner), _words(entry)
    if len(theirs - ours) > 1 or len(ours - theirs) > 1 or not (theirs & ours) - _VERBS:
        return False
    singles_out_first = _mentions(comment, theirs - ours) and not _mentions(comment, ours - theirs)
    return not singles_out_first


def _shape(entry: Entry) -> object:
    if isinstance(entry, Intrinsic):
        return len(entry.srcs), entry.dest is None, entry.indices
    return len(entry.input_sizes) if isinstance(entry, Opcode) else None


def _words(entry: Entry) -> set[str]:
    name = entry.name.lower()
    if isinstance(entry, Opcode):
        name = re.sub(r"^[fiu]", "", name)  # the letter of its type
    return set(re.findall(r"[a-z]+|\d+", name))


def _mentions(comment: str, words: set[str]) -> bool:
    return any(re.search(rf"(?<![a-z]){word}", comment.lower()) for word in words)
