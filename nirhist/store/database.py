"""Opening the database file: recognising it, migrating it, and locking it for a write."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
lazy from importlib.resources import files

lazy import sqlite_utils
lazy from sqlite_utils import Migrations

from nirhist.errors import DatabaseError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"NIRh")
LOCK_WAIT_SECONDS = 600


class Database:
    """The file is made by the first write. Until then every query has no rows.

    Queries see one state of the file, from the first until `release` or a write of this process.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._is_copy = False
        self._connections_closed = 0

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            # The default rollback journal, unlike WAL, leaves one file that can be copied.
            self._connection = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
            self._connection.execute("PRAGMA foreign_keys = ON")
        return self._connection

    @property
    def tables(self) -> sqlite_utils.Database:
        """For use inside `writing`."""
        return _tables(self.connection)

    @property
    def state(self) -> tuple[int, int, int] | None:
        """Differs after this process, or another, has written."""
        others = self.query("PRAGMA data_version")
        return (self._connections_closed, others[0][0], self.connection.total_changes) if others else None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        if self._connection is None and not os.path.exists(self.path):
            return []
        with self.explained():
            if not self.connection.in_transaction and not self._begin_reading():
                return []
            return self.connection.execute(sql, parameters).fetchall()

    def _begin_reading(self) -> bool:
        """Whether there is anything to read."""
        version = 0
        self.connection.execute("BEGIN")
        try:
            version = self._version()
        finally:
            if version == 0:
                self.connection.rollback()
        if 0 < version < FORMAT_VERSION:
            self._switch_to_copy(version)
        return version > 0

    def _switch_to_copy(self, version: int) -> None:
        """An older format is migrated in memory, since the file may be read-only."""
        copy = sqlite3.connect(":memory:", isolation_level=None)
        try:
            self.connection.backup(copy)
            copy.execute("BEGIN")
            _migrate(copy, version)
        finally:
            self.close()
        self._connection, self._is_copy = copy, True

    def release(self) -> None:
        """Lets other processes commit again."""
        if self._is_copy:
            self.close()
        elif self._connection is not None:
            self._connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction. Unlike `atomic` of sqlite-utils it takes the lock first, so a second writer waits."""
        self.release()  # two readers that both wait to write would block each other
        with self.explained():
            with suppress(OSError):  # opening the file will say so
                os.makedirs(os.path.dirname(os.path.abspath(self.path)), exist_ok=True)
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                _migrate(self.connection, self._version())
                yield
                self.connection.commit()
            except BaseException:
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

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection, self._is_copy = None, False
            self._connections_closed += 1


def _tables(connection: sqlite3.Connection) -> sqlite_utils.Database:
    return sqlite_utils.Database(connection, recursive_triggers=False, execute_plugins=False)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    """The version says what is pending: format 1 has no record of migrations, and a newer file must be refused."""
    if version == FORMAT_VERSION:
        return
    migrations = Migrations("nirhist")
    scripts = {path.name: path for path in files("nirhist.db.migrations").iterdir() if path.name.endswith(".sql")}
    for name in sorted(scripts)[version:]:
        migrations(name=name)(lambda tables, script=scripts[name]: tables.executescript(script.read_text()))
    migrations.apply(_tables(connection))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
