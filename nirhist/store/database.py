"""Opening the database file: recognising it, migrating it, and locking it for a write."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from nirhist.errors import DatabaseError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"NIRh")
LOCK_WAIT_SECONDS = 600


class Database:
    """The file is made by the first write. Until then every query has no rows."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._ready = False

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            # The default rollback journal, unlike WAL, leaves one file that can be copied.
            self._connection = sqlite3.connect(self.path, timeout=1, isolation_level=None)
            self._connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
            self._connection.execute("PRAGMA foreign_keys = ON")
        return self._connection

    @property
    def state(self) -> tuple[int, int] | None:
        """Differs after this process, or another, has written."""
        others = self.query("PRAGMA data_version")
        return (others[0][0], self.connection.total_changes) if others else None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self.explained():
            if not self._ready:
                version = self._version() if os.path.exists(self.path) else 0
                if version == 0:
                    return []
                if version < FORMAT_VERSION:
                    with self.writing():
                        pass
                self._ready = True
            return self.connection.execute(sql, parameters).fetchall()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. It takes the lock first, so a second writer waits its turn."""
        with self.explained():
            with suppress(OSError):  # opening the file will say so
                os.makedirs(os.path.dirname(os.path.abspath(self.path)), exist_ok=True)
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                self._migrate(self._version())
                yield
                self.connection.commit()
            except BaseException:
                self._ready = False
                self.connection.rollback()
                raise

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_BUSY"):
                raise DatabaseError(f"{self.path} is locked by another process. Try again later.") from None
            if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR")):
                raise DatabaseError(f"cannot use {self.path}: {error}. Name another with --db.") from None
            raise self.damaged(error) from None

    def damaged(self, reason: object) -> DatabaseError:
        return DatabaseError(
            f"{self.path} is damaged or is no nirhist database ({reason}). It was left as it is. "
            "Delete it to crawl afresh, or name another with --db."
        )

    def _version(self) -> int:
        application, version, tables = self.connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != APPLICATION_ID and (application or version or tables):
            raise DatabaseError(f"{self.path} is another program's database. Name another with --db.")
        if version > FORMAT_VERSION:
            raise DatabaseError(
                f"{self.path} has format {version}, from a newer nirhist; this one reads up to "
                f"{FORMAT_VERSION}. Upgrade nirhist, or name another with --db."
            )
        return int(version)

    def _migrate(self, version: int) -> None:
        if version == FORMAT_VERSION:
            return
        from importlib.resources import files

        scripts = {path.name: path for path in files("nirhist.db.migrations").iterdir()}
        for name in sorted(name for name in scripts if name.endswith(".sql"))[version:]:
            # executescript would commit, and a migration must be all or nothing.
            for statement in scripts[name].read_text().split(";\n"):
                self.connection.execute(statement)
        self.connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        self.connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
