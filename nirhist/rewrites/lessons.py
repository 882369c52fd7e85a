"""Lessons on demand: from the database, or else learned and then kept there."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from nirhist.errors import DatabaseError, GitError
from nirhist.git.repository import Repository
from nirhist.model import Key, key_of
from nirhist.store.reading import Store
from nirhist.store.rewrites import Lesson, StoredLessons

if TYPE_CHECKING:
    from nirhist.rewrites.learning import Learner
    from nirhist.rewrites.steps import Break, Step


class Lessons:
    def __init__(self, store: Store, repository: Callable[[], Repository]) -> None:
        self._store, self._repository = store, repository
        self.stored = StoredLessons(store)
        self._learned: dict[tuple[int, Key], Lesson] = {}

    @cached_property
    def _learner(self) -> Learner:
        from nirhist.rewrites.learning import Learner

        return Learner(self._repository(), self._store)

    def of(self, step: Step, broken: Break) -> Lesson:
        key = key_of(broken.entry)
        if known := self._learned.get((step.revision, key)) or self.stored.get(step.revision, key, step.commit):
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
                self.stored.save(self._learned)
            self._learned = {}
