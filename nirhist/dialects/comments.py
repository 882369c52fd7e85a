"""Which comment documents which entry. The rules are in docs/how-it-works.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from nirhist.model import Entry, with_fields

_SOURCE_LIST = re.compile(r"\bsrc(?:\[\])?\s*=\s*[{[]([^]}]*)")
_NUMBERED_ITEM = re.compile(r"(?<!\S)\d\d?[.:] ")
_PLURAL = re.compile(r".{0,120}?\b(?:intrinsics|values|opcodes|operations|definitions)\b", re.IGNORECASE | re.DOTALL)
_MOST_NEARBY = 4
_LONGEST_KEPT = 200
"""A longer section changes so often that keeping each version would fill memory."""


class Lead(NamedTuple):
    """What stands between a statement and the one before it."""

    gap: bool = False
    attached: str | None = None
    """The comment directly above."""
    detached: str | None = None
    """The last comment that a blank line follows."""


def prose(lines: Iterable[str]) -> str | None:
    """Paragraphs with their line breaks removed, so that rewrapping changes nothing."""
    runs = groupby(lines, key=lambda line: bool(line.strip()))
    return "\n\n".join(" ".join(" ".join(run).split()) for filled, run in runs if filled) or None


def lead_of(lines: Sequence[str | None]) -> Lead:
    """`lines` holds the text of each comment line, and None for each blank one."""
    runs = groupby(lines, key=lambda line: line is not None)
    blocks = [prose(line or "" for line in run) for is_comment, run in runs if is_comment]
    attached = blocks.pop() if lines and lines[-1] is not None else None
    detached = blocks[-1] if blocks else None
    if detached and (detached.endswith(":") or "Copyright" in detached):
        detached = None  # a banner or a licence
    return Lead(None in lines, attached, detached)


class Item:
    """A statement in its place. Compared by identity, so that looking up a section is cheap."""

    __slots__ = ("callee", "entries", "helper", "lead", "opens_section", "remark")

    def __init__(
        self,
        lead: Lead,
        entries: tuple[Entry, ...] = (),
        remark: str | None = None,
        callee: str | None = None,
        helper: str | None = None,
    ) -> None:
        self.lead, self.entries, self.remark, self.callee, self.helper = lead, entries, remark, callee, helper
        commented = lead.attached or lead.detached
        self.opens_section = bool((lead.gap or commented) if helper else lead.gap and commented)


class Commentary:
    """Gives entries their comments, working only on sections that it has not seen."""

    def __init__(self) -> None:
        self._sections: dict[tuple[Item, ...], list[tuple[str, Entry]]] = {}
        self._entries: dict[Entry, Entry] = {}

    def attach(self, items: list[Item]) -> list[tuple[str, Entry]]:
        starts = [position for position, item in enumerate(items) if item.opens_section]
        documented: list[tuple[str, Entry]] = []
        for start, end in zip([0, *starts], [*starts, len(items)], strict=True):
            section = tuple(items[start:end])
            found = self._sections.get(section)
            if found is None:
                shared = (self._entries.setdefault(entry, entry) for entry in _document(section))
                found = [(entry.name, entry) for entry in shared]
                if len(section) <= _LONGEST_KEPT:
                    self._sections[section] = found
            documented += found
        return documented


def _document(section: Sequence[Item]) -> Iterable[Entry]:
    if not section:
        return
    first = section[0]
    preface = first.lead.attached or first.lead.detached if first.helper else first.lead.detached
    heading = (first.lead.attached or preface) if first.entries else None
    prefaced: list[str] = []
    helpers = {item.helper for item in section} if first.helper else set()
    nearby: list[tuple[Entry, str]] = []
    owner: Entry | None = None
    for item in section:
        if item.lead.gap and item is not first:
            heading, nearby = None, []
        if not item.entries:
            continue
        name = item.entries[0].name
        if heading and heading is preface:
            prefaced.append(name)
        doc = item.remark or item.lead.attached
        if item.lead.attached and item is not first:
            nearby = [(item.entries[0], item.lead.attached), *nearby[: _MOST_NEARBY - 1]]
        covering = (comment for commented, comment in nearby if _covers(comment, commented, item.entries[0]))
        owner = owner or item.entries[0]
        doc = doc or next(covering, None)
        if not doc and heading and _heads(heading, owner, item.entries[0], len(nearby)):
            doc = heading
        if not doc and (item.callee in helpers if helpers else _extends(name, prefaced)):
            doc = preface
        yield from (entry if entry.doc or not doc else with_fields(entry, doc=doc) for entry in item.entries)


def _parts(name: str) -> list[str]:
    return re.findall(r"[a-z]+", name.lower())


@lru_cache(maxsize=4096)
def _covers(comment: str, commented: Entry, entry: Entry) -> bool:
    """Whether a comment in mid-paragraph is also about a later entry: the names differ in one part."""
    if re.search(rf"\b{entry.name}\b", comment) and "_" in entry.name:
        return True
    if len(getattr(commented, "srcs", ())) != len(getattr(entry, "srcs", ())):
        return False
    theirs, ours = set(_parts(commented.name)), set(_parts(entry.name))
    # Half of all names begin with the same verb, so that is no sign of kinship.
    shared = theirs & ours - set(_parts(entry.name)[:1])
    return len(theirs - ours) <= 1 and len(ours - theirs) <= 1 and (len(shared) >= 2 or theirs < ours)


@lru_cache(maxsize=4096)
def _heads(comment: str, owner: Entry, entry: Entry, comments_since: int) -> bool:
    """Whether the comment on a paragraph's first entry is a heading for a later one, or only about the first."""
    if entry is owner or re.search(rf"\b{entry.name}\b", comment):
        return True
    sources = len(getattr(entry, "srcs", ()))
    listed = [names.count(",") + 1 for names in _SOURCE_LIST.findall(comment)]
    sources_differ = sources != len(getattr(owner, "srcs", ()))
    if (numbered := len(_NUMBERED_ITEM.findall(comment))) > 2 and not _PLURAL.match(comment):
        listed.append(numbered)
    if sources_differ and listed and sources not in listed:
        return False
    if len(listed) == 1 and (getattr(owner, "dest", 0) is None) != (getattr(entry, "dest", 0) is None):
        return False  # a store's sources are not a load's
    theirs, ours, said = (set(_parts(text)) for text in (owner.name, entry.name, comment))
    # A verb or a vendor is no sign of kinship, and a name of one word has neither.
    theme = set(_parts(entry.name)[1:-1] or _parts(entry.name)[-1:])
    if theme & theirs & said or (ours - theirs) & said or (theme <= theirs and not sources_differ):
        return True
    specific = bool((theirs - ours) & said) or (sources_differ and bool({"src", "source", "parameters"} & said))
    return comments_since < 2 and (not specific or bool(_PLURAL.match(comment)))


def _extends(name: str, names: list[str]) -> bool:
    return any(set(_parts(other)) < set(_parts(name)) for other in names)
