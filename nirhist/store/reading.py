"""Reading revisions, events and checkpoints."""

import json
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from nirhist.kinds import KINDS, TABLE_KINDS, Entry
from nirhist.model import Commit, Event, Key, Table, Unreadable
from nirhist.store.database import Database

_LISTED = "IN (SELECT value FROM json_each(?))"
_LONGEST_GLOB = 1000
"""No name is as long, and SQLite refuses a pattern of 50,000 bytes."""
_COMMIT = "commit_id, subject, author, date, merge_request, release, landed"
_REVISIONS = f"SELECT id, {_COMMIT}, version, files, unreadable, boundary FROM revisions WHERE"


class Revision(NamedTuple):
    id: int
    commit: Commit
    version: str | None
    files: dict[str, str]
    unreadable: tuple[Unreadable, ...]
    boundary: bool


class Recorded(NamedTuple):
    revision: int
    event: Event


def files_key(files: Mapping[str, str]) -> str:
    return json.dumps(files, sort_keys=True)


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._query = database.query
        self.entries: dict[int, Entry] = {}
        """Those decoded so far. Ids are never used twice, so this cannot go stale."""

    def _json(self, text: str) -> Any:
        try:
            return json.loads(text)
        except (ValueError, TypeError) as error:
            raise self.database.damaged(error) from None

    def _revisions(self, condition: str, *parameters: object) -> list[Revision]:
        rows = self._query(f"{_REVISIONS} {condition} ORDER BY id", parameters)
        return [
            Revision(id_, Commit(*commit), version, self._json(files), self._unreadable(unreadable), bool(boundary))
            for id_, *commit, version, files, unreadable, boundary in rows
        ]

    def _unreadable(self, column: str | None) -> tuple[Unreadable, ...]:
        listed = self._json(column) if column else ()
        return tuple(Unreadable(path, why, None if names is None else tuple(names)) for path, why, names in listed)

    def revisions(self, ids: Iterable[int] | None = None) -> list[Revision]:
        return self._revisions("1") if ids is None else self._revisions(f"id {_LISTED}", json.dumps([*ids]))

    def revision_of(self, commit: str) -> Revision | None:
        """The revision whose table a commit has, if the commit is itself one, was a tip or stands for a release."""
        condition = """commit_id = ?1 OR id IN (
            SELECT revision FROM tips WHERE commit_id = ?1 UNION
            SELECT cut.value FROM settings, json_each(settings.value) AS cut
            WHERE name = 'cut_revisions' AND cut.key = ?1
        )"""
        return next(iter(self._revisions(condition, commit)), None)

    def revision_with(self, files: Mapping[str, str]) -> Revision | None:
        """A revision with exactly these table files."""
        return next(iter(self._revisions("files = ?", files_key(files))), None)

    def commits_replacing(self, path: str, blob_prefix: str) -> list[str]:
        """The commits whose first parent has this blob at `path`, and which have another."""
        sql = """
            SELECT child.commit_id FROM parents
            JOIN revisions AS child ON child.id = revision JOIN revisions AS before ON before.id = parent
            WHERE position = 0 AND instr(before.files, ?1) AND NOT instr(child.files, ?1) ORDER BY child.id DESC
        """
        return [row[0] for row in self._query(sql, [files_key({path: blob_prefix})[1:-2]])]

    def commit_called(self, name: str) -> str | None:
        """A tip by the name that git would take for it, or a commit by the start of its id."""
        tips = self.tips()
        for prefix in ("", "refs/heads/", "refs/tags/", "refs/remotes/"):
            if prefix + name in tips:
                return tips[prefix + name][0]
        if name == "HEAD":
            return [*tips.values()][-1][0]
        both = "SELECT commit_id FROM revisions UNION SELECT commit_id FROM tips"
        rows = self._query(f"SELECT * FROM ({both}) WHERE instr(commit_id, ?) = 1", [name])
        return str(rows[0][0]) if len(rows) == 1 and len(name) >= 4 else None

    def revision_ids(self) -> dict[str, int]:
        return dict(self._query("SELECT commit_id, id FROM revisions"))

    def oldest(self) -> Revision | None:
        return next(iter(self._revisions("id = (SELECT min(id) FROM revisions)")), None)

    def boundaries(self) -> list[Revision]:
        return self._revisions("boundary")

    def unreadable(self) -> list[Revision]:
        return self._revisions("unreadable IS NOT NULL")

    def releases(self) -> list[tuple[int, str | None, str | None]]:
        """Each revision's id, VERSION file and release."""
        return self._query("SELECT id, version, release FROM revisions ORDER BY id")

    def parents(self) -> dict[int, list[int]]:
        graph: dict[int, list[int]] = {}
        for revision, parent in self._query("SELECT revision, parent FROM parents ORDER BY revision, position"):
            graph.setdefault(revision, []).append(parent)
        return graph

    def tips(self) -> dict[str, tuple[str, int]]:
        rows = self._query("SELECT name, commit_id, revision FROM tips ORDER BY rowid")
        return {name: (commit, revision) for name, commit, revision in rows}

    def setting(self, name: str) -> Any:
        rows = self._query("SELECT value FROM settings WHERE name = ?", [name])
        return self._json(rows[0][0]) if rows else None

    def count_events(self) -> int:
        return sum(row[0] for row in self._query("SELECT count(*) FROM events"))

    def known_names(self, kinds: Iterable[str] = TABLE_KINDS) -> set[Key]:
        """Every kind and name that was ever in a table."""
        return set(self._query(f"SELECT DISTINCT kind, name FROM entries WHERE kind {_LISTED}", [json.dumps([*kinds])]))

    def names_like(self, globs: Collection[str]) -> set[Key]:
        """At least the kinds and names that match."""
        if any("[" in glob for glob in globs):  # SQLite's brackets are not Python's
            return self.known_names(KINDS)
        sql = "SELECT DISTINCT kind, name FROM entries WHERE name GLOB ?"
        return {key for glob in globs for key in self._query(sql, [glob[:_LONGEST_GLOB]])}

    def statements(self, key: Key) -> list[str]:
        sql = "SELECT text FROM definitions JOIN statements ON id = statement WHERE kind = ? AND name = ?"
        return [row[0] for row in self._query(sql, key)]

    def has_checkpoint(self, revision: int) -> bool:
        return bool(self._query("SELECT 1 FROM checkpoints WHERE revision = ?", [revision]))

    def checkpoint_before(
        self, revision: int, kinds: Collection[str], names: Collection[str] | None = None
    ) -> tuple[Table, list[int]]:
        """The nearest checkpoint along first parents, and the revisions from there to `revision`."""
        chain = self._query(
            """
            WITH RECURSIVE chain(id) AS (
                VALUES (?) UNION
                SELECT parent FROM parents JOIN chain ON revision = chain.id AND position = 0
                WHERE chain.id NOT IN (SELECT revision FROM checkpoints)
            )
            SELECT id, entries FROM chain LEFT JOIN checkpoints ON revision = id ORDER BY id
            """,
            [revision],
        )
        if chain[0][1] is None:
            raise self.database.damaged("a checkpoint is missing")
        members = self._json(chain[0][1])
        if names is not None:
            sql = f"SELECT id FROM entries WHERE name {_LISTED} AND kind {_LISTED}"
            named = {row[0] for row in self._query(sql, [json.dumps([*names]), json.dumps([*kinds])])}
            members = [id_ for id_ in members if id_ in named]
        elif others := [kind for kind in KINDS if kind not in kinds]:
            kind = "ifnull((SELECT kind FROM entries WHERE entries.id = value), 'missing')"
            sql = f"SELECT value FROM json_each(?) WHERE {kind} NOT {_LISTED}"
            members = [row[0] for row in self._query(sql, [chain[0][1], json.dumps(others)])]
        self._load_entries(members)
        return Table.build(map(self.entries.__getitem__, members)), [id_ for id_, _ in chain[1:]]

    def _load_entries(self, ids: Iterable[int]) -> None:
        missing = set(ids) - self.entries.keys()
        sql = f"SELECT id, kind, name, fields FROM entries WHERE id {_LISTED}"
        rows = self._query(sql, [json.dumps([*missing])]) if missing else []
        if len(rows) != len(missing):
            raise self.database.damaged("an entry is missing")
        try:
            decoded = json.loads(f"[{','.join(row[3] for row in rows)}]")
            for (id_, kind, name, _), fields in zip(rows, decoded, strict=True):
                self.entries[id_] = KINDS[kind].decoded(name, fields)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise self.database.damaged(error) from None

    def events_in(
        self,
        revisions: Iterable[int],
        kinds: Iterable[str] = TABLE_KINDS,
        names: Iterable[str] | None = None,
        *,
        changes: bool = True,
    ) -> list[Recorded]:
        """Oldest first, like every list of events here."""
        condition = f"revision {_LISTED} AND kind {_LISTED}" + ("" if changes else " AND type != 'change'")
        listed = [[*revisions], [*kinds]]
        if names is not None:
            condition += f" AND id IN (SELECT event FROM event_names WHERE name {_LISTED})"
            listed.append([*names])
        return self._events(condition, *map(json.dumps, listed))

    def events_naming(self, key: Key) -> list[Recorded]:
        return self._events("id IN (SELECT event FROM event_names WHERE kind = ? AND name = ?)", *key)

    def last_changes(self, revisions: Iterable[int]) -> dict[Key, Commit]:
        """For each name, the latest of these revisions with an event for it."""
        rows = self._query(
            f"""
            SELECT event_names.kind, name, max(revision) FROM events JOIN event_names ON event = id
            WHERE revision {_LISTED} AND entry IS NOT NULL GROUP BY name, event_names.kind
            """,
            [json.dumps([*revisions])],
        )
        commits = self._commits({row[2] for row in rows})
        return {(kind, name): commits[revision] for kind, name, revision in rows}

    def _commits(self, revisions: set[int]) -> dict[int, Commit]:
        sql = f"SELECT id, {_COMMIT} FROM revisions WHERE id {_LISTED}"
        return {row[0]: Commit(*row[1:]) for row in self._query(sql, [json.dumps([*revisions])])}

    def _events(self, condition: str, *parameters: object) -> list[Recorded]:
        rows = self._query(
            f"""
            SELECT id, revision, events.kind, type, confidence, evidence, side, event_names.kind, name, entry
            FROM (SELECT * FROM events WHERE {condition}) AS events JOIN event_names ON event = id ORDER BY id
            """,
            parameters,
        )
        self._load_entries(row[9] for row in rows if row[9] is not None)
        commits = self._commits({row[1] for row in rows})
        recorded = []
        for (_, revision, kind, type_, confidence, evidence), names in groupby(rows, lambda row: row[:6]):
            sides: dict[str, list[Entry]] = {"old": [], "new": []}
            replacements = []
            for *_, side, name_kind, name, entry in names:
                if entry is None:
                    replacements.append((name_kind, name))
                else:
                    sides[side].append(self.entries[entry])
            reasons = tuple(self._json(evidence)) if evidence else ()
            before, after = tuple(sides["old"]), tuple(sides["new"])
            event = Event(kind, type_, before, after, tuple(replacements), confidence, reasons, commits[revision])
            recorded.append(Recorded(revision, event))
        return recorded
