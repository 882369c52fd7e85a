"""The rewrites that the site shows, and which of them belong to a name."""

import re
from collections.abc import Iterator

from nirhist.kinds import KINDS
from nirhist.lineage.implied import without_implied
from nirhist.model import Event, Key, Progress, key_of, signature
from nirhist.queries.breaking import Breaking, may_break
from nirhist.rewrites.lessons import MAX_LEARNED_AT_ONCE, Lessons
from nirhist.site.history import WholeHistory
from nirhist.store.rewrites import Lesson

_RENAME = re.compile(r"\w+ -> \w+")


class Rewrites:
    def __init__(self, history: WholeHistory, may_learn: bool, progress: Progress) -> None:
        self._history = history
        workspace = history.workspace
        can_learn = may_learn and not workspace.database_only and workspace.has_api
        lessons = Lessons(workspace.store, workspace.repository if can_learn else None)
        wanted = list(_worth_learning(history))
        self._lessons: dict[tuple[Key, object], Lesson] = {}
        for start in range(0, len(wanted), MAX_LEARNED_AT_ONCE):
            said = f"Learning rewrites: {start:,} of {len(wanted):,} (once; safe to interrupt)"
            for lesson in lessons.about(wanted[start : start + MAX_LEARNED_AT_ONCE], lambda _: progress(said)):  # noqa: B023
                if not (lesson.rewrites and all(_RENAME.fullmatch(rewrite.rule) for rewrite in lesson.rewrites)):
                    self._lessons[(lesson.kind, lesson.name), lesson.commit] = lesson

    def between(self, kind: str, names: list[str], start: int, end: int) -> list[Lesson]:
        """Oldest first: those for these names after the revision `start`, and for their successors up to `end`."""
        found: dict[tuple[int, Key], Lesson] = {}
        todo = [((kind, name), start) for name in names]
        seen = set(todo)
        while todo:
            key, since = todo.pop()
            for revision, event in self._history.events_naming(key):
                if not since < revision <= end or key not in map(key_of, event.before):
                    continue
                if lesson := self._lessons.get((key, event.commit)):
                    found[revision, key] = lesson
                if event.type != "change":
                    later = {(successor, revision) for successor in event.successors} - seen
                    seen |= later
                    todo += later
                    break
        return [found[place] for place in sorted(found)]


def _worth_learning(history: WholeHistory) -> Iterator[Breaking]:
    for happened in history.by_revision.values():
        telling = {event.key for event in without_implied([event for _, event in happened])[0] if _needs_a_rule(event)}
        for recorded in happened:
            if recorded.event.key in telling and may_break(recorded.event):
                yield from ((key_of(entry), recorded) for entry in recorded.event.before)


def _needs_a_rule(event: Event) -> bool:
    """A plain rename says all that there is to say, and a constant or type that just goes leaves nothing to write."""
    if event.type == "remove":
        return KINDS[event.kind].is_helper or event.kind == "field"
    if event.type in ("rename", "change"):
        was, now = (KINDS[event.kind].call(entry) for entry in (*event.before, *event.after))
        if was and now:
            return [p.type for p in was.parameters] != [p.type for p in now.parameters]
        return event.type == "rename" and signature(event.before[0]) != signature(event.after[0])
    return event.type != "add"
