"""The index behind `uses --history`: its state, and the changes that it has found."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from nirhist.model import Commit
from nirhist.store.reading import Store


class Crossing(NamedTuple):
    """A component gains its first instance of a sighting, or loses its last."""

    component: str
    sighting: str
    gained: bool
    moved: bool
    """Only because a file moved."""


class UseIndex:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database

    def ends(self) -> tuple[str, str] | None:
        """The first and last commit that it covers."""
        found = self._store.setting("use_index")
        return (found[0], found[1]) if found else None

    def counts(self) -> Counter[tuple[str, str]]:
        rows = self._database.query("SELECT component, evidence || ' ' || word, files FROM use_counts")
        return Counter({(component, sighting): files for component, sighting, files in rows})

    def crossings(self, words: Collection[str]) -> list[tuple[Commit, Crossing]]:
        """Oldest first."""
        rows = self._database.query(
            """
            SELECT component, evidence || ' ' || word, gained, moved,
                commit_id, subject, author, date, merge_request, NULL, landed
            FROM use_changes JOIN use_commits ON id = use_commit
            WHERE word IN (SELECT value FROM json_each(?)) ORDER BY id
            """,
            [json.dumps([*words])],
        )
        return [(Commit(*row[4:]), Crossing(*row[:4])) for row in rows]

    def save(
        self,
        ends: tuple[str, str],
        counts: Mapping[tuple[str, str], int],
        found: Sequence[tuple[Commit, list[Crossing]]],
    ) -> None:
        """Belongs inside `Database.writing`, as do those below. `counts` has those that changed."""
        ((last,),) = self._database.query("SELECT ifnull(max(id), 0) FROM use_commits")
        self._insert(ends, found, last + 1)
        rows = [(*sighting.split()[::-1], component, files) for (component, sighting), files in counts.items()]
        self._database.connection.executemany("REPLACE INTO use_counts VALUES (?, ?, ?, ?)", rows)
        self._database.tables.table("use_counts").delete_where("files <= 0")

    def prepend(self, ends: tuple[str, str], found: Sequence[tuple[Commit, list[Crossing]]]) -> None:
        ((first,),) = self._database.query("SELECT ifnull(min(id), 0) FROM use_commits")
        self._insert(ends, found, first - len(found))

    def _insert(self, ends: tuple[str, str], found: Sequence[tuple[Commit, list[Crossing]]], first_id: int) -> None:
        tables, connection = self._database.tables, self._database.connection
        for row, (commit, crossings) in enumerate(found, first_id):
            described = commit.id, commit.subject, commit.author, commit.date, commit.merge_request, commit.landed
            tables.execute("INSERT INTO use_commits VALUES (?, ?, ?, ?, ?, ?, ?)", (row, *described))
            changes = [(*c.sighting.split()[::-1], row, c.component, c.gained, c.moved) for c in crossings]
            connection.executemany("INSERT INTO use_changes VALUES (?, ?, ?, ?, ?, ?)", changes)
        tables.table("settings").insert({"name": "use_index", "value": json.dumps(ends)}, replace=True)

    def forget(self, commits: Collection[str]) -> None:
        gone = "SELECT id FROM use_commits WHERE commit_id IN (SELECT value FROM json_each(?))"
        for table, column in ("use_changes", "use_commit"), ("use_commits", "id"):
            self._database.tables.table(table).delete_where(f"{column} IN ({gone})", [json.dumps([*commits])])

    def clear(self) -> None:
        tables = self._database.tables
        for table in ("use_changes", "use_commits", "use_counts"):
            tables.table(table).delete_where()
        tables.table("settings").delete_where("name = 'use_index'")
