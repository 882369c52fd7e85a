"""What has been learned about rewriting each name, by the revision that broke its users."""

from collections.abc import Mapping
from typing import NamedTuple

from nirhist.model import Commit, Key
from nirhist.store.reading import Store

LEARNER = 2
"""Raise it when learning changes, and older lessons are learned again."""

EDITS, DEFINITION, FAMILY, LINEAGE = "edits", "definition", "family", "lineage"
"""What a rule rests on."""


class Example(NamedTuple):
    """A statement of upstream's, without its comments and on one line."""

    commit: str
    path: str
    before: str
    after: str


class Rewrite(NamedTuple):
    rule: str
    basis: str
    agreeing: int = 0
    """How many of upstream's edits it reproduces."""
    example: Example | None = None


class Lesson(NamedTuple):
    kind: str
    name: str
    commit: Commit | None
    """The one that broke the name's users."""
    rewrites: tuple[Rewrite, ...] = ()
    """The first that fits applies."""
    example: Example | None = None
    """Where there is no rule."""

    @property
    def shown(self) -> Example | None:
        """The example of the most general rule that has one."""
        return next((rewrite.example for rewrite in reversed(self.rewrites) if rewrite.example), self.example)


class StoredLessons:
    def __init__(self, store: Store) -> None:
        self._database = store.database

    def get(self, revision: int, key: Key, commit: Commit | None) -> Lesson | None:
        rows = self._database.query(
            """
            SELECT rule, basis, agreeing, example_commit, example_path, example_before, example_after FROM rewrites
            WHERE revision = ? AND kind = ? AND name = ? AND learner = ? ORDER BY position
            """,
            [revision, *key, LEARNER],
        )
        found = [
            Rewrite(rule, basis, agreeing, Example(*shown) if shown[0] else None)
            for rule, basis, agreeing, *shown in rows
        ]
        if found and not found[0].rule:
            return Lesson(*key, commit, example=found[0].example)
        return Lesson(*key, commit, tuple(found)) if found else None

    def save(self, lessons: Mapping[tuple[int, Key], Lesson]) -> None:
        """Belongs inside `Database.writing`. Another process may have dropped a revision since it was read."""
        connection = self._database.connection
        for (revision, key), lesson in lessons.items():
            connection.execute("DELETE FROM rewrites WHERE revision = ? AND kind = ? AND name = ?", [revision, *key])
            rows = lesson.rewrites or [(None, None, 0, lesson.example)]
            connection.executemany(
                "INSERT INTO rewrites SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM revisions WHERE id = ?",
                [
                    (*key, position, LEARNER, *row[:3], *(row[3] or [None] * 4), revision)
                    for position, row in enumerate(rows)
                ],
            )
