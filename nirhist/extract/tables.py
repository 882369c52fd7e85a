"""NIR's tables: the entries of their files, completed with divergence classes and builders."""

from collections.abc import Iterator, Mapping, Sequence

from nirhist import paths
from nirhist.diffs.splices import Splice
from nirhist.extract.builders import Scheme, read_scheme
from nirhist.extract.divergence import DivergenceFile
from nirhist.extract.sandbox import Sandbox
from nirhist.extract.script import Script
from nirhist.extract.table_file import Origin, TableFile
from nirhist.extract.texts import TOO_LARGE, Text
from nirhist.extract.x_macros import XMacros
from nirhist.kinds import KINDS, Entry, Index, Intrinsic, Opcode
from nirhist.model import Key, Unreadable


class Tables:
    def __init__(self, texts: Mapping[str, Text], sandbox: Sandbox, origins: set[Origin], incremental: bool) -> None:
        """`texts` always has the files that exist."""
        self._texts = texts
        self._files: dict[str, TableFile] = {
            path: XMacros(origins) if path.endswith(".h") else Script(origins, sandbox, incremental)
            for path in (*paths.INTRINSICS, *paths.OPCODES)
        }
        self._divergence = DivergenceFile(incremental)
        self._scheme = Scheme()
        self._in_use: dict[str, str] = {}
        """The file of each kind."""
        self._indices: dict[str, Index] = {}
        self._not_indices: set[Key] = set()

    def follow(self, splices: Mapping[str, Sequence[Splice]]) -> dict[Key, Entry | None]:
        """Gives at least the entries that the splices changed."""
        touched = self._follow_tables(splices)
        touched |= self._tell_indices_from_flags(touched)
        if not splices.keys().isdisjoint(paths.BUILDERS):
            generator = paths.first_present(paths.BUILDERS, self._texts)
            scheme = read_scheme("\n".join(self._lines(generator))) if generator else Scheme()
            if scheme != self._scheme:
                self._scheme = scheme
                touched.update(self._keys())
        if paths.DIVERGENCE in splices:
            names = self._divergence.follow(splices[paths.DIVERGENCE], self._texts.get(paths.DIVERGENCE))
            touched.update(self._keys() if names is None else (("intrinsic", name) for name in names))
        return {key: self._completed(key) for key in touched}

    def unreadable(self) -> Iterator[Unreadable]:
        for path in dict.fromkeys(self._in_use.values()):
            file = self._files[path]
            if self._texts[path].is_too_large:
                yield Unreadable(path, TOO_LARGE)
            elif file.problem:
                yield Unreadable(path, file.problem)
            elif len(file.entries) <= len(self._indices) and all(kind == "index" for kind, _ in file.entries):
                yield Unreadable(path, "it defines no entries in INTR_OPCODES or opcodes")

    def _lines(self, path: str) -> list[str]:
        return self._texts[path].lines if path in self._texts else []

    def _keys(self) -> list[Key]:
        return [key for path in set(self._in_use.values()) for key in self._files[path].entries]

    def _follow_tables(self, splices: Mapping[str, Sequence[Splice]]) -> set[Key]:
        touched: set[Key] = set()
        for path in splices.keys() & self._files.keys():
            touched |= self._files[path].follow(splices[path], self._lines(path))
        found = {kind: paths.first_present(KINDS[kind].files, self._texts) for kind in ("intrinsic", "index", "opcode")}
        in_use = {kind: path for kind, path in found.items() if path}
        if in_use != self._in_use:
            touched.update(self._keys())
            self._in_use = in_use
            touched.update(self._keys())
        return touched

    def _tell_indices_from_flags(self, touched: set[Key]) -> set[Key]:
        """A flag is a string constant, and so was an index until it got a type. Gives those that change sides."""
        names = [name for kind, name in touched if kind == "index"]
        for name in names:
            self._indices.pop(name, None)
            if isinstance(index := self._as_written(("index", name)), Index):
                self._indices[name] = index
        if any(index.c_type for index in self._indices.values()):
            if not names:
                return set()
            flags = {name for name, index in self._indices.items() if not index.c_type}
        else:
            written = self._files[self._in_use["index"]].entries.values() if self._indices else ()
            intrinsics = [entry for entry in written if isinstance(entry, Intrinsic)]
            flags = {flag for intrinsic in intrinsics for flag in intrinsic.flags}
            flags -= {index for intrinsic in intrinsics for index in intrinsic.indices}
        former, self._not_indices = self._not_indices, {("index", name) for name in flags}
        return former ^ self._not_indices

    def _as_written(self, key: Key) -> Entry | None:
        path = self._in_use.get(key[0])
        return self._files[path].entries.get(key) if path else None

    def _completed(self, key: Key) -> Entry | None:
        entry = self._as_written(key)
        if isinstance(entry, Intrinsic):
            class_, rule = self._divergence.analysis.describe(entry)
            return entry._replace(divergence=class_, divergence_rule=rule, builder=self._scheme.for_intrinsic(entry))
        if isinstance(entry, Opcode):
            return entry._replace(builder=self._scheme.for_opcode(entry))
        return None if key in self._not_indices else entry
