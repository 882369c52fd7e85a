"""NIR as one tree has it: the table, and the names that its own code defines beside the table's."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from nirhist import paths
from nirhist.c.macros import Macro
from nirhist.extract.builders import read_scheme
from nirhist.git.trees import Tree
from nirhist.kinds import KINDS, Declared
from nirhist.kinds.signature import Signature
from nirhist.model import Key, Table, as_text
from nirhist.scan import prefixes
from nirhist.scan.api import Api, header_blobs, read_api
from nirhist.scan.includes import Includes
from nirhist.scan.mentions import DEFINITION, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import is_builder, search_pattern

_TEMPLATED = re.compile(r"^(?:#define )?(nir_\w*)\$\{[^}]*\}(\w+)\(", re.MULTILINE)
_NUMBER = re.compile(r"define\s+(\w+)\s+(\d{1,9})\b")
_MAPPING = re.compile(r"""['"](\w+)['"] *: *['"](\w+)['"]""")
_COMPILED = (".c", ".cpp", ".cc", ".cxx")
_FILES_KEPT = 2000


class Builder(NamedTuple):
    signature: Signature
    by_hand: bool


def is_core(path: str) -> bool:
    """NIR's own headers, and the templates that generate more of them."""
    return path.rpartition("/")[0] in paths.FOLDERS and path.endswith((".h", "_h.py"))


def _defines(file: SourceFile, word: str) -> bool:
    definition = file.definition(word)
    return definition is not None and definition.role == DEFINITION


class Codebase:
    def __init__(
        self,
        tree: Tree,
        table: Table,
        more: Mapping[str, Declared] = frozendict(),
        more_files: Mapping[str, SourceFile] = frozendict(),
        headers: Collection[str] = paths.HEADERS,
        stored_api: Callable[[Tree], Api | None] = lambda _: None,
    ) -> None:
        """`more` and `more_files` have definitions and files that the tree would gain, such as those of a fork."""
        self.tree, self.table, self._more, self._more_files = tree, table, more, more_files
        self._globs, self._stored_api = headers, stored_api
        self._apis: dict[frozenset[tuple[str, str]], Api] = {}
        self._files: dict[str, SourceFile] = {}
        self._scanned: dict[tuple[str, bytes], SourceFile] = {}
        self._in_core: dict[str, bool] = {}
        self._definers: dict[str, set[str]] = {}
        self._seen_from: dict[str, set[str]] = {}
        self._last_search: tuple[frozenset[str], set[str]] = frozenset(), set()
        self._has_word: dict[tuple[str, str], bool] = {}
        self._macros: dict[tuple[str, str], tuple[Macro, SourceFile] | None] = {}
        self._aliases: dict[tuple[str, ...], set[str]] = {}

    def share_files(self, other: Codebase) -> None:
        """What the two have in common is then read once."""
        self._scanned, self._apis = other._scanned, other._apis

    def file(self, path: str) -> SourceFile:
        if path not in self._files:
            if len(self._files) >= _FILES_KEPT:
                self._files.clear()
                self._scanned.clear()
            is_absent = "paths" in self.__dict__ and path not in self.paths  # git is slow to say so
            content = None if is_absent else self.tree.read(path)
            if content is None:
                self._files[path] = self._more_files.get(path) or SourceFile(path, b"")
            else:
                self._files[path] = self._scanned.setdefault((path, content), SourceFile(path, content))
        return self._files[path]

    @cached_property
    def headers(self) -> dict[str, str]:
        """Those of the C API, with their blob ids."""
        return header_blobs(self.tree, self._globs)

    @cached_property
    def api(self) -> Api:
        key = frozenset(self.headers.items())
        if key not in self._apis:
            self._apis[key] = self._stored_api(self.tree) or read_api(self.tree, self.headers)
        return self._apis[key]

    def includes(self, user: SourceFile, header: str) -> bool:
        return header in self._includes.seen_from(user)

    def visible_with(self, word: str, user: SourceFile) -> Iterator[SourceFile]:
        """The file and the headers that it includes, nearest first, if they have the word."""
        if word in user.text:
            yield user
        for path in self._includes.seen_from(user):
            if (word, path) not in self._has_word:
                self._has_word[word, path] = not path.endswith(".py") and word in self.file(path).text
            if self._has_word[word, path]:
                yield self.file(path)

    def macro(self, name: str, user: SourceFile, position: int | None = None) -> tuple[Macro, SourceFile] | None:
        """What a name means in a file if it is a macro, and the file that defines it."""
        if own := user.macro(name, position):
            return own, user
        if (name, user.path) not in self._macros:
            entry = self.api.named(name)
            files = [self.file(entry.header)] if entry else self.visible_with(name, user)
            defined = ((macro, file) for file in files if file is not user and (macro := file.macro(name)))
            self._macros[name, user.path] = next(defined, None)
        return self._macros[name, user.path]

    @cached_property
    def core(self) -> list[SourceFile]:
        found = [path for path in self.tree.files(paths.FOLDERS) if is_core(path)]
        self.tree.prefetch(found)
        return [self.file(path) for path in found]

    def _is_in_core(self, word: str) -> bool:
        if word not in self._in_core:
            self._in_core[word] = bool(self.api.named(word)) or any(file.definition(word) for file in self.core)
        return self._in_core[word]

    def number(self, macro: str) -> int | None:
        """The value of a macro in NIR's headers."""
        return self._numbers.get(macro)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: int(value) for file in self.core for name, value in _NUMBER.findall(file.text)}

    @cached_property
    def _templated(self) -> list[tuple[str, str]]:
        return [ends for file in self.core if file.path.endswith(".py") for ends in _TEMPLATED.findall(file.text)]

    def defines_nearby(self, use: Mention, user: SourceFile) -> bool:
        """Whether the word is defined by hand in the file that uses it, or in NIR's headers."""
        word = use.word
        local = user.definition(word, use.start)
        if (local and local.role == DEFINITION) or word in self._more or self._is_in_core(word):
            return True
        return any(word.startswith(head) and word.endswith(tail) for head, tail in self._templated)

    def aliases(self, generator: tuple[str, ...]) -> set[str]:
        """The names that a generator maps to opcodes, and so takes although the table lacks them."""
        if generator not in self._aliases:
            pairs = (pair for path in generator for pair in _MAPPING.findall(self.file(path).text))
            self._aliases[generator] = {alias for alias, name in pairs if name in self.table.opcodes}
        return self._aliases[generator]

    def is_builder_alias(self, word: str) -> bool:
        """Whether the generator gives an opcode's builder this name, and not the opcode's own."""
        return word.removeprefix(prefixes.BUILD) in self.aliases(paths.BUILDERS)

    def files_naming(self, words: frozenset[str]) -> set[str]:
        """At least those that do. A search of the whole tree is slow, so the last one serves if it can."""
        if not words <= self._last_search[0]:
            self._last_search = words, set(self.tree.grep(search_pattern(words)))
        return self._last_search[1]

    def look_for_definitions(self, uses: Iterable[tuple[str, SourceFile]]) -> None:
        """Searches the whole tree once, for those words that `includes_definition` would each search it for."""
        words = {word for word, user in uses if word in self._last_search[0] or self._needs_a_search(user)}
        if unknown := words - self._definers.keys():
            files = list(map(self.file, {*self.files_naming(frozenset(unknown)), *self._more_files}))
            self._definers |= {word: {file.path for file in files if _defines(file, word)} for word in unknown}

    def _needs_a_search(self, user: SourceFile) -> bool:
        """A header may rely on what its includers bring in. Those of a fork's header are the fork's."""
        is_header = not user.path.endswith((*_COMPILED, ".rs"))
        return user.path.endswith(".rs") or (is_header and not self._more_files)

    def includes_definition(self, word: str, user: SourceFile) -> bool:
        """Whether a file that `user` can see defines the word."""
        self.look_for_definitions([(word, user)])
        if word not in self._definers:
            return any(_defines(self.file(path), word) for path in self._visible_files(user))
        definers = self._definers[word]
        if user.path.endswith(".rs"):
            exported = re.compile(rf"\bpub\b[^;{{}}=]*\b{word}\b")
            return any(path.endswith(".rs") and exported.search(self.file(path).code) for path in definers)
        return bool(definers) and not definers.isdisjoint(self._visible_files(user))

    def _visible_files(self, user: SourceFile) -> set[str]:
        if user.path not in self._seen_from:
            visible = self._seen_from[user.path] = set(self._includes.seen_from(user))
            if not user.path.endswith(_COMPILED):
                name = re.sub(r"\W", ".", os.path.basename(user.path))
                gained = [path for path, file in self._more_files.items() if re.search(name, file.text)]
                for includer in map(self.file, gained if self._more_files else self.tree.grep(f"include.*{name}")):
                    if user.path in self._includes.seen_from(includer):
                        visible |= {includer.path, *self._includes.seen_from(includer)}
        return self._seen_from[user.path]

    @cached_property
    def _includes(self) -> Includes:
        return Includes({*self.paths, *self._more_files}, self.file)

    @cached_property
    def paths(self) -> set[str]:
        return {*self.tree.repository.files(self.tree.commit, ()), *self.tree.edits}

    def builder(self, word: str, key: Key) -> Builder | None:
        """What a call of `word` reaches, where that is known."""
        if by_hand := self._more.get(word) or self.api.callable(word):
            signature = KINDS[by_hand.kind].call(by_hand)
            if not signature or signature.variadic:
                return None
            return Builder(Signature.untyped(word, signature.names), by_hand=True)
        return self._generated(word, key)

    def spells(self, word: str, key: Key) -> bool:
        """Whether the tables make this word for an entry."""
        return not is_builder(word) or self._generated(word, key) is not None

    def _generated(self, word: str, key: Key) -> Builder | None:
        generated = self.generated_builder(key)
        both_work = key[0] == "intrinsic" and self._keeps_build_prefix
        if not generated or not (word in (generated.function, prefixes.BUILD + key[1]) or both_work):
            return None
        return Builder(generated._replace(function=word), by_hand=False)

    def generated_builder(self, key: Key) -> Signature | None:
        entry = self.table.get(key)
        return KINDS[entry.kind].call(entry) if entry else None

    @cached_property
    def _keeps_build_prefix(self) -> bool:
        generator = next(filter(None, map(self.tree.read, paths.BUILDERS)), b"")
        scheme = read_scheme(as_text(generator))
        return scheme.intrinsics == "all" and scheme.prefixed is None
