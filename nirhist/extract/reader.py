"""From the blobs of one tree to its table. Commits, patches and the work tree all come in here."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from nirhist import paths
from nirhist.errors import UnreadableError
from nirhist.extract.builders import Scheme, read_scheme
from nirhist.extract.divergence import NO_ANALYSIS, Analysis, read_analysis, unknown_analysis
from nirhist.extract.header import HeaderEvaluator
from nirhist.extract.registries import without_flags
from nirhist.extract.sandbox import Sandbox
from nirhist.extract.script import Definition, ScriptEvaluator
from nirhist.kinds import Index, Intrinsic, Opcode
from nirhist.model import Table, as_source, as_text

MAX_FILE_BYTES = 8 * 1024 * 1024

File = tuple[str, str]
"""A path and a blob id."""


class TableReader:
    """Reads many similar trees quickly. With `incremental` off, every file runs whole."""

    def __init__(self, read_blob: Callable[[str], bytes], *, incremental: bool = True) -> None:
        self.definitions: set[Definition] = set()
        self._read_blob, self._incremental = read_blob, incremental
        self._sandbox = Sandbox()
        self._evaluators: dict[str, HeaderEvaluator | ScriptEvaluator] = {}
        self._completed: dict[str, tuple[Intrinsic, object, Intrinsic]] = {}
        self._context: object = None
        # Neighbouring revisions share all of their files but one.
        recent = lru_cache(maxsize=8)
        self._evaluate = recent(self._evaluate_file)
        self._analysis = recent(self._read_analysis)
        self._scheme = recent(self._read_scheme)
        self._intrinsics = recent(self._complete_intrinsics)
        self._opcodes = recent(self._complete_opcodes)
        self._with_builder = lru_cache(maxsize=None)(_with_builder)

    def __enter__(self) -> TableReader:
        return self

    def __exit__(self, *_: object) -> None:
        self._sandbox.close()

    def read(self, files: Mapping[str, str]) -> Table:
        """The table of a tree, given as blob ids by path. Raises UnreadableError."""

        def pick(candidates: tuple[str, ...]) -> File | None:
            path = paths.first_present(candidates, files)
            return (path, files[path]) if path else None

        scheme = self._scheme(pick(paths.BUILDERS))
        intrinsics, indices = self._intrinsics(pick(paths.INTRINSICS), pick(paths.DIVERGENCE), scheme)
        return Table({"intrinsic": intrinsics, "index": indices, "opcode": self._opcodes(pick(paths.OPCODES), scheme)})

    def _text(self, blob: str) -> str:
        content = self._read_blob(blob)
        if len(content) > MAX_FILE_BYTES:
            raise UnreadableError(f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        return as_source(content).replace("\r", "\n")

    def _evaluate_file(self, file: File) -> dict[str, Any] | UnreadableError:
        path, blob = file
        name = path.rpartition("/")[2]
        if name not in self._evaluators:
            self._evaluators[name] = (
                HeaderEvaluator(self.definitions)
                if name.endswith(".h")
                else ScriptEvaluator(self._sandbox, self.definitions, self._incremental)
            )
        try:
            entries = dict(self._evaluators[name].evaluate(self._text(blob)))
        except UnreadableError as error:
            return UnreadableError(f"{path}: {error}")
        if all(isinstance(entry, Index) for entry in entries.values()):
            return UnreadableError(f"{path}: it defines no entries in INTR_OPCODES or opcodes")
        return entries

    def _entries(self, file: File | None) -> dict[str, Any]:
        entries = self._evaluate(file) if file else {}
        if isinstance(entries, UnreadableError):
            raise entries
        return entries

    def _read_analysis(self, file: File | None) -> Analysis:
        try:
            return read_analysis(self._text(file[1])) if file else NO_ANALYSIS
        except UnreadableError as error:
            return unknown_analysis(error)

    def _read_scheme(self, file: File | None) -> Scheme:
        return read_scheme(as_text(self._read_blob(file[1]))) if file else Scheme()

    def _complete_intrinsics(
        self, file: File | None, divergence: File | None, scheme: Scheme
    ) -> tuple[dict[str, Intrinsic], dict[str, Index]]:
        analysis = self._analysis(divergence)
        if self._context != (analysis.overrides, scheme) or not self._incremental:
            self._context, self._completed = (analysis.overrides, scheme), {}
        completed, verdict_of, unlisted = self._completed, analysis.verdicts.get, analysis.unlisted
        intrinsics, indices = {}, {}
        for name, entry in self._entries(file).items():
            verdict = verdict_of(name, unlisted)
            last = completed.get(name)
            if last is not None and last[0] is entry and last[1] == verdict:
                intrinsics[name] = last[2]
            elif isinstance(entry, Index):
                indices[name] = entry
            elif isinstance(entry, Intrinsic):
                class_, rule = analysis.describe(entry)
                builder = scheme.for_intrinsic(entry)
                intrinsics[name] = entry._replace(divergence=class_, divergence_rule=rule, builder=builder)
                completed[name] = entry, verdict, intrinsics[name]
        return intrinsics, without_flags(indices, intrinsics)

    def _complete_opcodes(self, file: File | None, scheme: Scheme) -> dict[str, Opcode]:
        entries = self._entries(file).items()
        return {name: self._with_builder(e, scheme) for name, e in entries if isinstance(e, Opcode)}


def _with_builder(opcode: Opcode, scheme: Scheme) -> Opcode:
    return opcode._replace(builder=scheme.for_opcode(opcode))
