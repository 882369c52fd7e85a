"""Writing to the database. Every call belongs inside `Database.writing`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from nirhist.kinds import KINDS, Entry
from nirhist.model import Commit, Event, Table, Unreadable
from nirhist.store.reading import Store, files_key

_encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class Writer:
    """Collects rows, and inserts them on `flush`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._connection = store.database.connection
        self._tables = store.database.tables
        self._rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._entry_ids: dict[Entry, int] = {}
        self._entries_seen = 0
        used = dict(self._tables.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
        self._ids = {table: count(used.get(table, 0) + 1) for table in ("revisions", "entries", "events")}

    def add_revision(
        self,
        commit: Commit,
        parents: Sequence[int],
        files: Mapping[str, str],
        version: str | None,
        unreadable: Sequence[Unreadable],
        boundary: bool,
    ) -> int:
        revision: int = next(self._ids["revisions"])
        described = commit.id, commit.subject, commit.author, commit.date, commit.merge_request, commit.release
        in_words, listed = ("\n".join(map(str, unreadable)), _encode(unreadable)) if unreadable else (None, None)
        row = revision, *described, version, files_key(files), in_words, boundary, commit.landed, listed
        self._rows["revisions"].append(row)
        self._rows["parents"] += [(revision, position, parent) for position, parent in enumerate(parents)]
        return revision

    def add_events(self, revision: int, events: Iterable[Event]) -> None:
        names = self._rows["event_names"]
        for event in events:
            id_ = next(self._ids["events"])
            evidence = _encode(event.evidence) if event.evidence else None
            self._rows["events"].append((id_, revision, event.kind, event.type, event.confidence, evidence))
            names += [(id_, "old", event.kind, entry.name, self._entry_id(entry)) for entry in event.before]
            names += [(id_, "new", event.kind, entry.name, self._entry_id(entry)) for entry in event.after]
            names += [(id_, "new", kind, name, None) for kind, name in event.replacements]

    def add_checkpoint(self, revision: int, table: Table) -> None:
        self._rows["checkpoints"].append((revision, _encode([*map(self._entry_id, table.entries())])))

    def _entry_id(self, entry: Entry) -> int:
        id_ = self._entry_ids.get(entry)
        if id_ is None and self._entries_seen != len(self._store.entries):
            self._entries_seen = len(self._store.entries)
            self._entry_ids.update({stored: id_ for id_, stored in self._store.entries.items()})
            id_ = self._entry_ids.get(entry)
        if id_ is None:
            id_ = self._entry_ids[entry] = next(self._ids["entries"])
            fields = KINDS[entry.kind].encoded(entry)
            self._rows["entries"].append((id_, entry.kind, entry.name, _encode(fields)))
        return id_

    def add_definitions(self, definitions: Iterable[tuple[str, str, str]]) -> None:
        rows = sorted(definitions)
        texts = [(text,) for text in dict.fromkeys(text for _, _, text in rows)]
        self._connection.executemany("INSERT OR IGNORE INTO statements (text) VALUES (?)", texts)
        link = "INSERT OR IGNORE INTO definitions (kind, name, statement) SELECT ?, ?, id FROM statements"
        self._connection.executemany(f"{link} WHERE text = ?", rows)

    def flush(self) -> None:
        # executemany is three times as fast as insert_all. Parents of foreign keys come first.
        for table in ("revisions", "parents", "entries", "events", "event_names", "checkpoints"):
            if rows := self._rows.pop(table, None):
                verb = "REPLACE" if table == "checkpoints" else "INSERT"
                self._connection.executemany(f"{verb} INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)

    def set_tip(self, name: str, commit: str, revision: int) -> None:
        self._tables.table("tips").insert({"name": name, "commit_id": commit, "revision": revision}, replace=True)

    def drop_tip(self, name: str) -> None:
        self._tables.table("tips").delete(name)

    def set_setting(self, name: str, value: object) -> None:
        self._tables.table("settings").insert({"name": name, "value": _encode(value)}, replace=True)

    def set_releases(self, releases: Mapping[int, str | None]) -> None:
        self._connection.executemany("UPDATE revisions SET release = ?2 WHERE id = ?1", releases.items())

    def drop_history(self) -> None:
        self.drop_revisions(self._store.revision_ids().values())
        for table in ("definitions", "statements"):
            self._tables.table(table).delete_where()
        self.set_setting("after_branch_points", {})

    def drop_revisions(self, revisions: Iterable[int]) -> None:
        """Removes them with their events, and the entries that nothing refers to any more."""
        self._tables.table("revisions").delete_where("id IN (SELECT value FROM json_each(?))", [_encode([*revisions])])
        self._tables.table("entries").delete_where(
            """id NOT IN (SELECT entry FROM event_names WHERE entry IS NOT NULL)
            AND id NOT IN (SELECT member.value FROM checkpoints, json_each(checkpoints.entries) AS member)"""
        )
        self._store.entries.clear()
        self._entry_ids, self._entries_seen = {}, 0
