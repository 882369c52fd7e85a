"""Events as text: `log` and `diff`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from nirhist.kinds import KINDS
from nirhist.kinds.values import ADDED, FRAMES, KEPT, REMOVED, WordDiff
from nirhist.model import Commit, Event
from nirhist.render.grouping import grouped_events
from nirhist.render.style import counted, noted, paint, unbroken, wrapped
from nirhist.wording import PAST_TENSE, dated, inferred, summary

if TYPE_CHECKING:
    from nirhist.queries.diff import Diff
    from nirhist.queries.lifetimes import Namesake
    from nirhist.queries.log import Log

_COLOURS = {"add": "green", "remove": "red", "replace": "red", "change": "plain"}
_WORD_COLOURS = {KEPT: "plain", REMOVED: "red", ADDED: "green"}
_DETAIL = " " * 12
_MOST_IMPLIED = 12
"""More names than fit on a line or two are only counted. JSON has them all."""


def event_lines(events: Sequence[Event], width: int, why: bool, credit: bool = False) -> Iterator[str]:
    for event, names, details, consequences, implied in grouped_events(events):
        title = f"{paint(event.kind, 'dim')} {paint(', '.join(names), 'bold')}"
        if event.type == "add":
            title += f" {unbroken(summary(event.after[0]))}"
        title += paint(inferred(event), "dim")
        if credit and event.commit and len(names) == 1:
            title += " " + paint(f"in {dated(event.commit)}", "dim")
        yield from wrapped(title, width, f"  {paint(f'{event.type:8}', _COLOURS.get(event.type, 'cyan'))}")
        for detail in details:
            yield from wrapped(_emphasised(detail), width, _DETAIL)
        for reason in event.evidence if why else ():
            yield from wrapped(paint(reason, "dim"), width, _DETAIL + paint("why: ", "dim"))
        for line in implied_lines(event, implied):
            yield from wrapped(paint(line, "dim"), width, _DETAIL)
        if consequences:
            yield f"{_DETAIL}changes {_by_kind(group.event.kind for group in consequences for _ in group.names)}:"
        for group in consequences:
            yield from wrapped("; ".join(group.details), width, _DETAIL + "  ")
            yield from wrapped(", ".join(group.names), width, _DETAIL + "    ")


def _emphasised(detail: str) -> str:
    """The brackets stay, since colour may be off."""
    if not isinstance(detail, WordDiff):
        return detail
    parts = (paint(FRAMES[how].format(words), _WORD_COLOURS[how]) for how, words in detail.parts)
    return f"{detail.field}: {' '.join(parts)}"


def _by_kind(kinds: Iterable[str]) -> str:
    return ", ".join(counted(number, kind) for kind, number in Counter(kinds).items())


def implied_lines(cause: Event, implied: Sequence[Event]) -> Iterator[str]:
    """Its members, and then the signatures that only spell its new name."""
    members: list[Event] = []
    others: list[Event] = []
    for event in implied:
        is_member = KINDS[event.kind].holder((event.before or event.after)[0]) == cause.key
        (members if is_member else others).append(event)
    fate = "removes its" if cause.type == "replace" else "with its"
    for lead, events in (fate, members), ("respelled in", others):
        names = [event.key[1].removeprefix(f"{cause.key[1]}.") for event in events]
        listed = f": {', '.join(names)}" if len(names) <= _MOST_IMPLIED else ""
        if events:
            yield f"{lead} {_by_kind(event.kind for event in events)}{listed}"


def commit_heading(commit: Commit, width: int) -> list[str]:
    lead = "  ".join(filter(None, [paint(commit.id[:11], "yellow"), commit.landed, commit.release])) + "  "
    link = [f"  {paint(commit.merge_request, 'dim')}"] if commit.merge_request else []
    return wrapped(commit.subject, width, lead) + link


def namesake_note(other: Namesake) -> str:
    span = [f"{word} {dated(commit)}" for word, commit in (("from", other.born), ("until", other.gone)) if commit]
    return (
        f"Another {other.kind} has the name {other.name} {' '.join(span)}. "
        f"See `nirhist log {other.name} --at {other.at}`."
    )


def log_text(log: Log, width: int, why: bool) -> Iterator[str]:
    for number, (commit, events) in enumerate(groupby(log.events, lambda event: event.commit)):
        assert commit
        if number:
            yield ""
        yield from commit_heading(commit, width)
        yield from event_lines(list(events), width, why)
    if not log.events:
        yield "No events."
    if notes := [*map(namesake_note, log.namesakes), *log.notes]:
        yield from ("", *noted(notes, width))


def tally(events: Sequence[Event]) -> str:
    return ", ".join(f"{n:,} {PAST_TENSE[type_]}" for type_, n in Counter(event.type for event in events).items())


def diff_text(diff: Diff, width: int, why: bool) -> Iterator[str]:
    span = f"{paint(diff.start[:11], 'yellow')} -> {paint(diff.end[:11], 'yellow')}: "
    yield from wrapped(tally(diff.events) or "no difference", width, span)
    yield from event_lines(diff.events, width, why, credit=True)
