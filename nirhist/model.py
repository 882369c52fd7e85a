"""The values that every layer shares."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from nirhist.kinds import API_KINDS, KINDS, Declared, Entry, Index, Intrinsic, Opcode

EVENT_TYPES = ("add", "remove", "change", "rename", "split", "merge", "replace")
CONTINUATIONS = ("rename", "split", "merge")

Key = tuple[str, str]
"""A kind and a name."""

Progress = Callable[[str], None]
"""Is told, often, how a long job is getting on."""


def key_of(entry: Entry) -> Key:
    return entry.kind, entry.name


def signature(entry: Entry) -> dict[str, Any]:
    """The fields that code using the entry has to agree with."""
    return {field: getattr(entry, field) for field in KINDS[entry.kind].signature_fields}


def with_fields(entry: Entry, **fields: Any) -> Entry:
    return entry._replace(**fields)


def changed_fields(old: Entry, new: Entry) -> dict[str, tuple[Any, Any]]:
    """The old and new value of each field that differs, the name aside."""
    pairs = zip(old._fields[1:], old[1:], new[1:], strict=True)
    return {field: (was, now) for field, was, now in pairs if was != now}


class Table:
    """Every entry at one revision, by kind and name. It is never changed, so tables can share their parts."""

    __slots__ = ("parts",)

    def __init__(self, parts: Mapping[str, dict[str, Any]]) -> None:
        self.parts = {kind: parts.get(kind, {}) for kind in KINDS}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.parts == other.parts

    def __repr__(self) -> str:
        return f"Table({self.parts!r})"

    @classmethod
    def build(cls, entries: Iterable[Entry]) -> Table:
        parts: dict[str, dict[str, Entry]] = {kind: {} for kind in KINDS}
        for entry in entries:
            parts[entry.kind][entry.name] = entry
        return cls(parts)

    @property
    def intrinsics(self) -> Mapping[str, Intrinsic]:
        return self.parts["intrinsic"]

    @property
    def indices(self) -> Mapping[str, Index]:
        return self.parts["index"]

    @property
    def opcodes(self) -> Mapping[str, Opcode]:
        return self.parts["opcode"]

    @property
    def declarations(self) -> list[Declared]:
        """The entries of the C API. A list, since one name can be of several kinds."""
        return [entry for kind in API_KINDS for entry in self.parts[kind].values()]

    def of(self, kind: str) -> Mapping[str, Entry]:
        return self.parts[kind]

    def get(self, key: Key) -> Entry | None:
        return self.parts[key[0]].get(key[1])

    def entries(self) -> Iterator[Entry]:
        for part in self.parts.values():
            yield from part.values()

    def updated(self, updates: Mapping[Key, Entry | None]) -> Table:
        """With these entries put in, or taken out where None."""
        copies = {kind: self.parts[kind].copy() for kind in {kind for kind, _ in updates}}
        for (kind, name), entry in updates.items():
            if entry is None:
                copies[kind].pop(name, None)
            else:
                copies[kind][name] = entry
        return Table({**self.parts, **copies})


EMPTY_TABLE = Table({})


class Unreadable(NamedTuple):
    """A file, or one declaration in it, that cannot be read. What it held before is not taken for removed."""

    path: str
    message: str
    names: tuple[str, ...] | None = None
    """The identifiers in the declaration. None for a whole file."""

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"

    def hides(self, entry: Entry) -> bool:
        if KINDS[entry.kind].file_of(entry, [self.path]) != self.path:
            return False
        return self.names is None or all(step in self.names for step in entry.name.split("."))

    def spoils(self, kind: str) -> bool:
        """Whether the list of that kind's entries is unknown."""
        return self.names is None and KINDS[kind].may_be_in(self.path)


class Commit(NamedTuple):
    id: str
    subject: str = ""
    author: str = ""
    date: str = ""
    """The author's date, which can be years before the commit reached its branch."""
    merge_request: str | None = None
    release: str | None = None
    landed: str = ""
    """The committer's date."""


def release_order(release: str) -> list[int]:
    return [int(number) for number in release.split(".")]


class Witness(NamedTuple):
    """The outcome of a search for an input on which a changed folding expression gives another result."""

    summary: str
    found: bool = False
    bit_size: int | None = None
    inputs: tuple[tuple[int, ...], ...] = ()
    old: tuple[int | None, ...] = ()
    new: tuple[int | None, ...] = ()


class Event(NamedTuple):
    """One thing that happened to a table. Replaying it takes `before` out and puts `after` in."""

    kind: str
    type: str
    before: tuple[Entry, ...] = ()
    after: tuple[Entry, ...] = ()
    replacements: tuple[Key, ...] = ()
    """For `replace`: what to use instead. These entries have events of their own."""
    confidence: float | None = None
    evidence: tuple[str, ...] = ()
    commit: Commit | None = None
    witness: Witness | None = None

    @property
    def old(self) -> list[str]:
        return sorted(entry.name for entry in self.before)

    @property
    def new(self) -> list[str]:
        """Names after the event. One of another kind is spelled `kind:name`."""
        return sorted(name if kind == self.kind else f"{kind}:{name}" for kind, name in self.successors)

    @property
    def key(self) -> Key:
        """The entry that it is listed under: the first old one, or else the first new one."""
        return self.kind, min(entry.name for entry in self.before or self.after)

    @property
    def successors(self) -> tuple[Key, ...]:
        return self.replacements or tuple((self.kind, entry.name) for entry in self.after)

    @property
    def fields(self) -> dict[str, tuple[Any, Any]]:
        if len(self.before) == len(self.after) == 1:
            return changed_fields(self.before[0], self.after[0])
        return {}


class Place(NamedTuple):
    path: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


def as_text(data: bytes) -> str:
    """Bytes from git as text. Stray Latin-1 in a comment must not stop anything."""
    return data.decode(errors="replace")


def as_source(data: bytes) -> str:
    """The same, with line ends as on Unix and no byte order mark."""
    text = as_text(data).removeprefix("\ufeff")
    return text.replace("\r\n", "\n") if "\r" in text else text


def as_saved_text(data: bytes) -> str:
    """A file that a person saved, in UTF-8, 16 or 32 with any line ends, and with the spaces of a web page."""
    text = re.sub(r"\r+\n?", "\n", data.decode(json.detect_encoding(data), errors="replace"))
    return re.sub("[\u200b\ufeff]", "", re.sub("[\u00a0\u2007\u202f]", " ", text))
