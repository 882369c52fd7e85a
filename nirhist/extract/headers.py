"""The C API: what the tracked headers declare, as one set of entries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nirhist.c.macros import Macro
from nirhist.diffs.splices import Splice
from nirhist.extract.declarations import START, HeaderDialect, Reading, State, starts_piece
from nirhist.extract.document import Document
from nirhist.extract.texts import TOO_LARGE, Text
from nirhist.kinds import API_KINDS, Declared, Entry
from nirhist.model import Key, Unreadable, key_of

_INVOKED = re.compile(r"^([A-Z][A-Z\d_]*) ?\(", re.MULTILINE)

_Readings = tuple[list[Reading], list[Reading]]
"""Those that went, and those that came."""


class _Lines:
    """A header's dialect, for pieces that come without their last line end."""

    starts_piece = staticmethod(starts_piece)

    def __init__(self, path: str) -> None:
        self._dialect = HeaderDialect(path)

    def read(self, piece: str, state: State) -> tuple[Reading, State]:
        return self._dialect.read(f"{piece}\n", state)


class _Header:
    def __init__(self, path: str) -> None:
        self._dialect, self._start = _Lines(path), START
        self._document = Document(self._dialect, START)
        self._unfinished = Reading()
        self.invoked: Counter[str] = Counter()
        """The names that begin a line as a macro's invocation does."""

    @property
    def own_macros(self) -> frozenset[Macro]:
        """Those that can declare things."""
        return self._document.end.macros - self._start.macros

    def follow(self, splices: Sequence[Splice]) -> _Readings:
        for splice in splices:
            self.invoked.subtract(_INVOKED.findall("\n".join(splice.removed)))
            self.invoked.update(_INVOKED.findall("\n".join(splice.added)))
        self.invoked = +self.invoked
        return self._with_end(*self._document.follow(splices))

    def read_whole(self, lines: list[str]) -> _Readings:
        gone = list(self._document.readings())
        self._document = Document(self._dialect, self._start)
        return self._with_end(gone, self._document.follow([Splice(0, [], lines)])[1])

    def borrow(self, macros: frozenset[Macro], lines: list[str]) -> _Readings:
        if macros == self._start.macros:
            return [], []
        self._start = START._replace(macros=macros)
        return self.read_whole(lines)

    def _with_end(self, gone: list[Reading], came: list[Reading]) -> _Readings:
        former, self._unfinished = self._unfinished, HeaderDialect.finish(self._document.end)
        return [*gone, former], [*came, self._unfinished]


class Headers:
    def __init__(self, texts: Mapping[str, Text], incremental: bool) -> None:
        self._texts, self._incremental = texts, incremental
        self._headers: dict[str, _Header] = {}
        self._declarations: dict[Key, Counter[Declared]] = defaultdict(Counter)
        self._unreadable: Counter[Unreadable] = Counter()

    def follow(self, splices: Mapping[str, Sequence[Splice]]) -> dict[Key, Entry | None]:
        """Gives at least the entries that the splices changed."""
        surplus: Counter[Declared] = Counter()
        for path, (gone, came) in self._readings(splices):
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

    def _readings(self, splices: Mapping[str, Sequence[Splice]]) -> Iterator[tuple[str, _Readings]]:
        lending_changes = False
        for path, in_file in splices.items():
            if path not in self._headers:
                self._headers[path] = _Header(path)
            header = self._headers[path]
            before = header.own_macros, set(header.invoked)
            yield path, header.follow(in_file)
            if not self._incremental:
                yield path, header.read_whole(self._lines(path))
            lending_changes = lending_changes or before != (header.own_macros, set(header.invoked))
        if lending_changes:
            yield from self._lend_macros()

    def _lend_macros(self) -> Iterator[tuple[str, _Readings]]:
        """A header that invokes a macro of another gets all of that one's, which it may build on."""
        owned = {path: header.own_macros for path, header in self._headers.items()}
        owners = [(macro.name, path) for path, macros in owned.items() for macro in macros]
        for path, header in self._headers.items():
            lenders = {owner for name, owner in owners if name in header.invoked and (name, path) not in owners}
            taken = {macro.name for macro in owned[path]}
            by_name = {m.name: m for lender in sorted(lenders) for m in owned[lender] if m.name not in taken}
            yield path, header.borrow(frozenset(by_name.values()), self._lines(path))

    def _lines(self, path: str) -> list[str]:
        return self._texts[path].lines if path in self._texts else []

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
