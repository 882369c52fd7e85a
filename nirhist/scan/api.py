"""The C API of one tree, read from its headers. No history is needed."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from nirhist import paths
from nirhist.c.scopes import parse_type
from nirhist.git.trees import Tree
from nirhist.kinds import API_KINDS, KINDS, Declared, Entry, Field, Function, Macro, Type
from nirhist.model import Key, Table
lazy from nirhist.extract.reader import TableReader

_IN_ORDER_OF_LOOKUP = ("macro", "function", "type", "constant")


class Api(NamedTuple):
    table: Table
    unreadable: frozenset[str] = frozenset()
    """The words of the declarations that cannot be read. Any of them may be declared."""

    def named(self, word: str) -> Declared | None:
        """What a word means, unless it is a member."""
        for kind in _IN_ORDER_OF_LOOKUP:
            entry: Declared | None = self.table.parts[kind].get(word)
            if entry and not (isinstance(entry, Type) and entry.is_forward):
                return entry
        return None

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

    def retyped(self, later: Api, renamed: Mapping[str, str] = frozendict()) -> set[str]:
        """The types that some field or result no longer has."""
        found = set()
        for kind, name in self.differences(later):
            was = _value_type(self.table.get((kind, name)))
            now = _value_type(later.table.get((kind, with_renamed_type(name, renamed))))
            if was and now and renamed.get(was, was) != now:
                found.add(was)
        return found

    def words_affected(self, later: Api, renamed: Mapping[str, str] = frozendict()) -> frozenset[str]:
        """Those at which code that suits this API may not suit the later one."""
        differing, retyped = self.differences(later), self.retyped(later, renamed)
        callbacks = {key for key in differing if key[0] == "type" and getattr(self.table.get(key), "parameters", None)}
        words = {name for kind, name in differing if kind != "field"}
        for entry in self.table.entries() if differing else ():
            is_affected = bool(callbacks) and not callbacks.isdisjoint(KINDS[entry.kind].refers_to(entry))
            if isinstance(entry, Field):
                is_affected = is_affected or (entry.kind, entry.name) in differing or entry.owner in retyped
            if is_affected:
                words.add(entry.name.rpartition(".")[2])
        return frozenset(words)


def with_renamed_type(name: str, renamed: Mapping[str, str]) -> str:
    """The name of a type or of a field."""
    outermost, dot, rest = name.partition(".")
    return renamed.get(outermost, outermost) + dot + rest


def _value_type(entry: Entry | None) -> str:
    if isinstance(entry, Field):
        return parse_type(entry.type).name
    return parse_type(entry.returns).name if isinstance(entry, Function) else ""


def header_blobs(tree: Tree, globs: Collection[str]) -> dict[str, str]:
    return {path: blob for path, blob in tree.files_matching(globs).items() if path not in paths.TABLE_FILES}


def read_api(tree: Tree, headers: Mapping[str, str]) -> Api:
    """`headers` has blob ids by path."""
    tree.prefetch(headers)
    path_of = {blob: path for path, blob in headers.items()}
    with TableReader(lambda blob: tree.read(path_of[blob]) or b"") as reader:
        table = reader.read(headers)
        return Api(table, frozenset(name for problem in reader.unreadable for name in problem.names or ()))
