"""What only the files of a commit tell about an entry: its line, its section, its members' order and its builder."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from nirhist import paths
from nirhist.errors import GitError
from nirhist.extract.sections import Sections
from nirhist.kinds import KINDS, Declared, Entry, Index, Intrinsic, Opcode, Type
from nirhist.model import Place, as_source
from nirhist.queries.builders import Builders
from nirhist.queries.workspace import Point, Workspace
lazy from nirhist.extract.locating import HeaderText


class Sources:
    def __init__(self, workspace: Workspace, point: Point) -> None:
        self._workspace, self._point = workspace, point
        self._texts: dict[str, str] = {}
        self._sections: dict[str, Sections] = {}
        self._headers: dict[str, HeaderText] = {}

    def describe(self, entry: Entry, details: dict[str, Any]) -> dict[str, Any]:
        """The fields of the page of an entry that exists. `details` has those that the table gave."""
        if isinstance(entry, Declared):
            header = self._header(entry.header)
            if isinstance(entry, Type):
                details = {**details, "members": header.in_order(entry, details["members"])}
            return {**details, "place": Place(entry.header, header.line_of(entry))}
        place = self._place(entry)
        built = self._builders.describe(entry) if self._builders and not isinstance(entry, Index) else {}
        return {**details, "place": place, "section_doc": self._section_doc(entry, place), **built}

    def describe_gone(self, entry: Entry) -> dict[str, Any]:
        """A helper can outlive the entry that it was named after."""
        if isinstance(entry, Intrinsic | Opcode) and self._builders:
            return {"helper": self._builders.helper(entry)}
        return {}

    @cached_property
    def _builders(self) -> Builders | None:
        """None without a repository, or in a partial clone that cannot get the files."""
        if self._workspace.database_only:
            return None
        try:
            return Builders(self._read(*paths.BUILDERS, *paths.BUILDER_HEADERS))
        except GitError:
            if self._workspace.repository.promisor:
                return None
            raise

    def _place(self, entry: Entry) -> Place | None:
        path = KINDS[entry.kind].file_of(entry, self._point.revision.files)
        statements = self._workspace.store.statements((entry.kind, entry.name))
        return Place(path, line_of(statements, self._text(path))) if path else None

    def _section_doc(self, entry: Entry, place: Place | None) -> str | None:
        if place is None or place.line is None:
            return None
        if isinstance(entry, Index) and not place.path.endswith(".py"):
            return None  # a header only uses indices
        if place.path not in self._sections:
            self._sections[place.path] = Sections(place.path, self._text(place.path))
        comment = self._sections[place.path].comment_at(place.line)
        return None if comment == entry.doc else comment

    def _header(self, path: str) -> HeaderText:
        if path not in self._headers:
            self._headers[path] = HeaderText(self._text(path))
        return self._headers[path]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = "" if self._workspace.database_only else self._read(path).get(path, "")
        return self._texts[path]

    def _read(self, *wanted: str) -> dict[str, str]:
        contents = self._workspace.repository.contents(self._point.commit, wanted)
        return {path: as_source(content) for path, content in contents.items()}


def line_of(statements: Iterable[str], text: str) -> int | None:
    """Where one of the statements that have ever defined an entry stands in a file."""
    for statement in sorted(statements, key=len, reverse=True):
        if (position := f"\n{text}".find(f"\n{statement}")) >= 0:
            return text.count("\n", 0, position) + 1
    return None
