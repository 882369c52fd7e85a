"""The C API: what the tracked headers declare, as one set of entries."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nirhist.diffs.splices import Splice
from nirhist.extract.declarations import START, HeaderDialect, Reading, State, read_header, starts_piece
from nirhist.extract.document import Document
from nirhist.extract.texts import TOO_LARGE, Text
from nirhist.kinds import API_KINDS, Declared, Entry
from nirhist.model import Key, Unreadable, key_of


class _Lines:
    """A header's dialect, for pieces that come without their last line end."""

    starts_piece = staticmethod(starts_piece)

    def __init__(self, path: str) -> None:
        self._dialect = HeaderDialect(path)

    def read(self, piece: str, state: State) -> tuple[Reading, State]:
        return self._dialect.read(f"{piece}\n", state)


class _Header:
    def __init__(self, path: str, incremental: bool) -> None:
        self._path = path
        self._document = Document(_Lines(path), START) if incremental else None
        self._rest = Reading()
        """What is in no piece: all of it without a document, and else what the end leaves unfinished."""

    def follow(self, splices: Sequence[Splice], lines: list[str]) -> tuple[list[Reading], list[Reading]]:
        former = self._rest
        if self._document is None:
            self._rest = read_header(self._path, "\n".join(lines))
            return [former], [self._rest]
        gone, came = self._document.follow(splices)
        self._rest = HeaderDialect.finish(self._document.end)
        return [*gone, former], [*came, self._rest]


class Headers:
    def __init__(self, texts: Mapping[str, Text], incremental: bool) -> None:
        self._texts, self._incremental = texts, incremental
        self._headers: dict[str, _Header] = {}
        self._declarations: dict[Key, Counter[Declared]] = defaultdict(Counter)
        self._unreadable: Counter[Unreadable] = Counter()

    def follow(self, splices: Mapping[str, Sequence[Splice]]) -> dict[Key, Entry | None]:
        """Gives at least the entries that the splices changed."""
        surplus: Counter[Declared] = Counter()
        for path, in_file in splices.items():
            if path not in self._headers:
                self._headers[path] = _Header(path, self._incremental)
            gone, came = self._headers[path].follow(in_file, self._texts[path].lines if path in self._texts else [])
            for reading, times in _net(gone, came):
                for entry in reading.entries:
                    surplus[entry] += times
                for message, identifiers in reading.unreadable:
                    self._unreadable[Unreadable(path, message, tuple(sorted(identifiers)))] += times
        self._unreadable = +self._unreadable
        touched = set()
        for entry, times in surplus.items():
            if times:
                touched.add(key := key_of(entry))
                self._declarations[key][entry] += times
        return {key: self._entry(key) for key in touched}

    def unreadable(self) -> Iterator[Unreadable]:
        too_large = (path for path in self._headers if path in self._texts and self._texts[path].is_too_large)
        yield from (Unreadable(path, TOO_LARGE) for path in sorted(too_large))
        yield from sorted(self._unreadable)

    def _entry(self, key: Key) -> Entry | None:
        declarations = self._declarations[key] = +self._declarations[key]
        if len(declarations) <= 1:
            return next(iter(declarations), None)
        # Sorted, so that a tie does not depend on the order in which hunks brought them.
        return API_KINDS[key[0]].winner(sorted(declarations, key=repr))  # type: ignore[no-any-return]


def _net(gone: list[Reading], came: list[Reading]) -> Iterator[tuple[Reading, int]]:
    """A piece that is read again with the same result gives the same object, which saves hashing its entries."""
    times = Counter(map(id, came))
    times.subtract(map(id, gone))
    readings = {id(reading): reading for reading in (*gone, *came)}
    return ((readings[identity], count) for identity, count in times.items() if count)
