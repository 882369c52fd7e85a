"""Lessons on demand: from the database, or else learned and then kept there."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from nirhist.errors import DatabaseError, GitError
from nirhist.git.repository import Repository
from nirhist.model import Key, Progress, key_of
from nirhist.store.reading import Recorded, Store
from nirhist.store.rewrites import Lesson, StoredLessons
lazy from nirhist.rewrites.learning import Learner
lazy from nirhist.rewrites.steps import Break, Step, stored_step

MAX_LEARNED_AT_ONCE = 200
"""For a list of names. Each takes a part of a second, and the next call goes on."""


class Lessons:
    def __init__(self, store: Store, repository: Repository | None) -> None:
        """Without a repository, there is only what is stored."""
        self._store, self._repository = store, repository
        self._stored = StoredLessons(store)
        self._learned: dict[tuple[int, Key], Lesson] = {}

    @cached_property
    def _learner(self) -> Learner:
        assert self._repository
        return Learner(self._repository, self._store)

    def about(self, breaking: Iterable[tuple[Key, Recorded]], progress: Progress) -> list[Lesson]:
        """Those that have a rule or an example. Stored ones need neither the parser nor git."""
        found = []
        step = None
        for key, (revision, event) in breaking:
            lesson = self._stored.get(revision, key, event.commit)
            if lesson is None and self._repository and len(self._learned) < MAX_LEARNED_AT_ONCE:
                progress(f"Learning how upstream rewrote {key[1]}")
                step = step if step and step.revision == revision else stored_step(self._store, revision)
                if broken := next((b for b in step.breaks.values() if key_of(b.entry) == key), None):
                    lesson = self.of(step, broken)
                else:
                    self._learned[revision, key] = Lesson(*key, event.commit)
            if lesson and (lesson.rewrites or lesson.example):
                found.append(lesson)
        self.keep()
        return found

    def of(self, step: Step, broken: Break) -> Lesson:
        key = key_of(broken.entry)
        if known := self._learned.get((step.revision, key)) or self._stored.get(step.revision, key, step.commit):
            return known
        try:
            lesson = self._learned[step.revision, key] = self._learner.lesson(step, broken)
        except GitError:  # the clone lacks files today, and may have them tomorrow
            return Lesson(*key, step.commit)
        return lesson

    def keep(self) -> None:
        """A database that cannot be written only means learning again."""
        if self._learned:
            with suppress(DatabaseError), self._store.database.writing():
                self._stored.save(self._learned)
            self._learned = {}
