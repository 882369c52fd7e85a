"""From the best supported pairs to events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from nirhist.kinds import Entry
from nirhist.lineage.candidates import leads_for, with_added, with_remaining
from nirhist.lineage.evidence import Evidence
from nirhist.lineage.names import stem
from nirhist.lineage.signals import ENOUGH, Link, supported
from nirhist.model import Event

_AS_CLOSE = 0.12
"""About what a letter or two makes in a name."""


def continuations(removed: Sequence[Entry], added: Sequence[Entry], evidence: Evidence) -> Iterator[Event]:
    """Renames, splits and merges. Each entry is in at most one."""
    choices = [supported(pairs, attrgetter("continues")) for pairs in with_added(removed, added, evidence)]
    groups: dict[Entry, list[Link]] = defaultdict(list)
    for best, *_ in filter(None, choices):
        groups[best.pair.new].append(best)
    # An added entry that nothing chose may be a further part of a split.
    parts: dict[Entry, tuple[Link, Link]] = {}
    for best, *others in filter(None, choices):
        for link in others:
            new = link.pair.new
            is_free = new not in groups and len(groups[best.pair.new]) == 1
            if is_free and _shares(link, best) and (new not in parts or link.rank > parts[new][0].rank):
                parts[new] = link, best
    for link, best in parts.values():
        groups[best.pair.new].append(link)
    for links in groups.values():
        before, after = tuple(sorted({x.pair.old for x in links})), tuple(sorted({x.pair.new for x in links}))
        type_ = "merge" if len(before) > 1 else "split" if len(after) > 1 else "rename"
        yield _explained(Event(before[0].kind, type_, before, after), links)


def _shares(link: Link, best: Link) -> bool:
    """Whether a second added entry has as good a claim as the first."""
    message = best.pair.message
    if message.says(r"\bsplit"):
        return True
    if message.says("renam") or (best.pair.swaps and not link.pair.swaps):
        return False
    return best.closeness - link.closeness <= _AS_CLOSE


def replacements(removed: Sequence[Entry], evidence: Evidence) -> Iterator[Event]:
    weight = attrgetter("replaces")
    for old, leads in leads_for(removed, evidence):
        links = supported(with_remaining(old, leads, evidence), weight)
        if not links:
            looking_back = leads._replace(earlier_moves=evidence.earlier_moves(old))
            if looking_back.earlier_moves.places:
                links = supported(with_remaining(old, looking_back, evidence), weight)
        if links:
            chosen = _alternatives(links) or links[:1]
            successors = tuple(sorted(link.pair.key for link in chosen))
            yield _explained(Event(old.kind, "replace", (old,), replacements=successors), chosen)


def _alternatives(links: list[Link]) -> list[Link]:
    """Users may be left a choice, which the message puts with "or", between entries of the very same signature."""
    if not links[0].pair.message.says(r"\bor\b"):
        return []
    same = [link for link in links if link.pair.similarity == 1 and link.pair.swaps]
    return [link for link in same if link.pair.message.mentions(stem(link.pair.new))]


def _explained(event: Event, links: list[Link]) -> Event:
    """Barely enough is a confidence of 0.6, and each time as much again leaves 0.4 of the doubt."""
    doubt = 0.4 ** (min(link.score for link in links) / ENOUGH)
    reasons = dict.fromkeys(reason for link in links for reason in link.reasons())
    return event._replace(confidence=round(min(0.95, 1 - doubt), 2), evidence=tuple(reasons))
