"""The C API of one tree, read from its headers. No history is needed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from nirhist import paths
from nirhist.git.trees import Tree
from nirhist.kinds import API_KINDS, Declared, Field, Function, Macro, Type
from nirhist.model import Key, Table

_IN_ORDER_OF_LOOKUP = ("macro", "function", "type", "constant")


class Api(NamedTuple):
    table: Table
    unreadable: frozenset[str] = frozenset()
    """The words of the declarations that cannot be read. Any of them may be declared."""

    def named(self, word: str) -> Declared | None:
        """What a word means, unless it is a member."""
        return next(filter(None, (self.table.parts[kind].get(word) for kind in _IN_ORDER_OF_LOOKUP)), None)

    def callable(self, word: str) -> Function | Macro | None:
        entry = self.named(word)
        return entry if isinstance(entry, Function | Macro) else None

    @property
    def types(self) -> Mapping[str, Type]:
        return self.table.parts["type"]

    @property
    def fields(self) -> Mapping[str, Field]:
        return self.table.parts["field"]

    def differences(self, other: Api) -> set[Key]:
        """The entries that one of the two lacks, or has with another signature."""
        found = set()
        for kind in API_KINDS.values():
            ours, theirs = self.table.parts[kind.name], other.table.parts[kind.name]
            for name in {name for name, _ in ours.items() ^ theirs.items()} if ours is not theirs else ():
                was, now = ours.get(name), theirs.get(name)
                if not was or not now or any(getattr(was, f) != getattr(now, f) for f in kind.signature_fields):
                    found.add((kind.name, name))
        return found


def header_blobs(tree: Tree, globs: Collection[str]) -> dict[str, str]:
    return {path: blob for path, blob in tree.files_matching(globs).items() if path not in paths.TABLE_FILES}


def read_api(tree: Tree, headers: Mapping[str, str]) -> Api:
    """`headers` has blob ids by path."""
    from nirhist.extract.reader import TableReader

    tree.prefetch(headers)
    path_of = {blob: path for path, blob in headers.items()}
    with TableReader(lambda blob: tree.read(path_of[blob]) or b"") as reader:
        table = reader.read(headers)
        return Api(table, frozenset(name for problem in reader.unreadable for name in problem.names or ()))
