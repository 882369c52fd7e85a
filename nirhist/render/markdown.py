"""Markdown: tables, and a diff as release notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from nirhist.model import Commit, Event, Key
from nirhist.render.events import implied_lines, tally
from nirhist.render.grouping import grouped_events
from nirhist.render.rewrites import basis
from nirhist.store.rewrites import Example, Lesson
from nirhist.wording import PAST_TENSE, inferred, summary

if TYPE_CHECKING:
    from nirhist.queries.diff import Diff


def escaped(text: str) -> str:
    """Inert, in a table cell too. An underscore inside a word means nothing to Markdown."""
    return re.sub(r"[\\`*<>\[\]|&~$@#!]|\b_|_\b|:(?=//)", r"\\\g<0>", " ".join(text.split()))


def names(items: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in items)


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(row)} |"


def _source(commit: Commit | None) -> str:
    if commit is None:
        return ""
    link = re.sub(r"[^\w:/.-]", lambda found: f"%{ord(found[0]):02X}", commit.merge_request or "")
    cited = f"[{commit.id[:11]}]({link})" if link else commit.id[:11]
    when = ", ".join(filter(None, [commit.landed, commit.release]))
    return f"{cited} ({when})" if when else cited


def _former_names(event: Event, in_use: set[Key]) -> str:
    is_reused = any((event.kind, name) in in_use for name in event.old)
    return f"{names(event.old)} (now the name of another entry)" if is_reused else names(event.old)


def _is_only_rename(lesson: Lesson) -> bool:
    """The table of fates has said all there is to it."""
    return len(lesson.rewrites) == 1 and bool(re.fullmatch(r"\w+ -> \w+", lesson.rewrites[0].rule))


def _rules(lesson: Lesson) -> str:
    return "<br>".join(f"{_code(rewrite.rule)} ({basis(rewrite)})" for rewrite in lesson.rewrites) or "none"


def _example(example: Example | None) -> str:
    if example is None:
        return ""
    return f"{_code(example.before)}<br>{_code(example.after) or '(deleted)'}<br>in {example.commit[:11]}"


def _code(text: str) -> str:
    """Text that could end a code span or a cell is escaped instead."""
    return escaped(text) if not text or re.search(r"[`|\\]", text) else f"`{text}`"


def release_notes(diff: Diff, start: str, end: str) -> Iterator[str]:
    yield f"# NIR changes from {escaped(start)} to {escaped(end)}"
    yield from ("", f"{tally(diff.events) or 'No difference'}.")
    in_use = {(entry.kind, entry.name) for event in diff.events for entry in event.after if event.type != "change"}
    in_use -= {(event.kind, name) for event in diff.events for name in event.old if event.after and name in event.new}
    groups = grouped_events(diff.events)
    implied = {event for group in groups for event in group.implied}
    events = [event for event in diff.events if event not in implied]
    along = {(g.event.type, g.event.key): "; ".join(implied_lines(g.event, g.implied)) for g in groups}

    def with_implied(text: str, event: Event) -> str:
        more = along.get((event.type, event.key))
        return f"{text}, {escaped(more)}" if more else text

    upgrades = [
        [
            e.kind,
            _former_names(e, in_use),
            with_implied(PAST_TENSE[e.type] + inferred(e), e),
            names(e.new) or "nothing",
            _source(e.commit),
        ]
        for e in events
        if e.type not in ("add", "change")
    ]
    added = [
        [e.kind, names(e.new), with_implied(escaped(summary(e.after[0])), e), _source(e.commit)]
        for e in events
        if e.type == "add"
    ]
    changed = [
        [group.event.kind, names(group.names if group.event.type == "change" else group.event.new), details]
        for top in groups
        for group in (top, *top.consequences)
        if (details := "<br>".join(map(escaped, group.details)))
    ]
    rewriting = [
        [names([lesson.name]), _rules(lesson), _example(lesson.shown), _source(lesson.commit)]
        for lesson in diff.lessons
        if not _is_only_rename(lesson)
    ]
    for title, header, rows in (
        ("Upgrading", ("Kind", "Was", "Fate", "Use now", "Commit"), upgrades),
        ("Rewriting", ("Name", "Rule", "Upstream's example", "Commit"), rewriting),
        ("Added", ("Kind", "Name", "Signature", "Commit"), added),
        ("Changed", ("Kind", "Names", "What"), changed),
    ):
        if rows:
            yield from ("", f"## {title}", "", *grid(header, rows))
