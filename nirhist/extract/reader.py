"""From the blobs of one tree to its table. Commits, patches and the work tree all come in here."""

from collections.abc import Callable, Iterable, Mapping

from nirhist import paths
from nirhist.diffs.hunks import Hunk
from nirhist.errors import UnreadableError
from nirhist.extract.headers import Headers
from nirhist.extract.sandbox import Sandbox
from nirhist.extract.table_file import Origin
from nirhist.extract.tables import Tables
from nirhist.extract.texts import Text
from nirhist.model import EMPTY_TABLE, Key, Table, Unreadable


class TableReader:
    """Stands at one tree, and moves to another at the cost of what differs.

    Any file that is not a table's is read as a header. With `incremental` off, every file that differs runs whole.
    """

    def __init__(self, read_blob: Callable[[str], bytes], *, incremental: bool = True) -> None:
        self.table = EMPTY_TABLE
        self.unreadable: tuple[Unreadable, ...] = ()
        self.origins: set[Origin] = set()
        self._read_blob, self._incremental = read_blob, incremental
        self._sandbox = Sandbox()
        self._begin()

    def _begin(self) -> None:
        self.table, self.unreadable = EMPTY_TABLE, ()
        self._files: dict[str, str] = {}
        self._texts: dict[str, Text] = {}
        self._tables = Tables(self._texts, self._sandbox, self.origins, self._incremental)
        self._headers = Headers(self._texts, self._incremental)

    def __enter__(self) -> TableReader:
        return self

    def __exit__(self, *_: object) -> None:
        self._sandbox.close()

    def read(self, files: Mapping[str, str]) -> Table:
        """The table of a tree, given as blob ids by path. Raises UnreadableError for a file that cannot be read."""
        self.move(files)
        for problem in self.unreadable:
            if problem.names is None:
                raise UnreadableError(str(problem))
        return self.table

    def move(self, files: Mapping[str, str], undone: Iterable[Hunk] = ()) -> list[Key]:
        """`undone` is the diff from that tree to this one, if it is at hand. Gives the entries that may differ."""
        if files == self._files:
            return []
        try:
            return self._move(files, undone)
        except BaseException:
            self._begin()  # it stands between two trees
            raise

    def _move(self, files: Mapping[str, str], undone: Iterable[Hunk]) -> list[Key]:
        hunks: dict[str, list[Hunk]] = {}
        for hunk in undone:
            hunks.setdefault(hunk.path, []).append(hunk)
        splices = {}
        for path in {path for path, _ in files.items() ^ self._files.items()}:
            text = self._texts.pop(path, None) or Text(self._read_blob)
            splices[path] = text.move(files.get(path), hunks.get(path, ()))
            if path in files:
                self._texts[path] = text
        self._files = dict(files)
        updates = self._tables.follow(splices)
        if in_headers := {path: splices[path] for path in splices if path not in paths.TABLE_FILES}:
            updates |= self._headers.follow(in_headers)
        self.table = self.table.updated(updates)
        self.unreadable = (*self._tables.unreadable(), *self._headers.unreadable())
        return list(updates)
