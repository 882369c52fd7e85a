"""What a commit's message and diff say about the names that it removes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from nirhist.diffs.hunks import Hunk, hunks_mentioning
from nirhist.kinds.spellings import keys_spelled
from nirhist.lineage.names import parts
from nirhist.model import Key, Table

_IDENTIFIER = re.compile(r"""['"`](\w+)(?=['"`(])|\b([A-Za-z]++[\d_]\w*)""")
_TRAILER = re.compile(r"^[A-Z][\w-]+: .*(?:<|@|://).*$", re.MULTILINE)
_PREFIXED = re.compile(r"\b(?:nir|NIR)_\w+|(?<=\(')[~!]*\w+(?=[@'])|(?<=\(\")[~!]*\w+(?=[@\"])")
_QUOTED_OR_UPPER = re.compile(r"[\"'](\w+)[\"']|\((\w+),|\b([A-Z][A-Z0-9_]+)\b")
MAX_MESSAGE_CHARACTERS = 20_000


class Evidence:
    def __init__(
        self,
        before: Table,
        after: Table,
        removed: Collection[Key],
        added: Collection[Key],
        message: str,
        diff: str,
        tables: Collection[str],
    ) -> None:
        self.before, self.after, self.removed, self.added = before, after, set(removed), set(added)
        self.message = _TRAILER.sub("", message[:MAX_MESSAGE_CHARACTERS])
        self.subject = self.message.strip().partition("\n")[0]
        self._diff, self._tables = diff, tables
        self._said: dict[str, bool] = {}
        self._swapped: dict[Key, Counter[Key]] = {}

    def says(self, pattern: str) -> bool:
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(pattern, self.message.lower()))
        return self._said[pattern]

    def subject_says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.subject.lower()))

    @staticmethod
    def identifiers(text: str) -> list[str]:
        """Words that are code, not English: those with an underscore or a digit, or in quotes."""
        return ["".join(groups) for groups in _IDENTIFIER.findall(text)]

    def mentions(self, name: str) -> bool:
        """Whether the message has this name, perhaps without its leading verb or vendor."""
        words = parts(name)
        spellings = [words, *([words[1:], words[:-1]] if len(words) > 2 else [])]
        return any(f" {' '.join(spelling)} " in self._message_parts for spelling in spellings)

    @cached_property
    def _message_parts(self) -> str:
        return f" {' '.join(parts(self.message))} "

    @cached_property
    def _hunks(self) -> list[Hunk]:
        names = {name.lower() for _, name in self.removed}
        # In the table a helper may add the prefix, so there the tail of a name is enough.
        tails = {name.partition("_")[2] or name for name in names}
        return list(hunks_mentioning(self._diff, tails))

    def _keys(self, lines: Iterable[str], table: Table) -> set[Key]:
        words = _PREFIXED.findall("".join(lines))
        return {key for word in words for key in keys_spelled(word.lstrip("~!")) if table.get(key)}

    @cached_property
    def swaps(self) -> dict[Key, list[tuple[set[Key], set[Key]]]]:
        """For each removed name, the hunks in its users that drop it: all that goes, and all that comes."""
        found = defaultdict(list)
        for hunk in self._hunks:
            if hunk.path not in self._tables:
                went, came = self._keys(hunk.removed, self.before), self._keys(hunk.added, self.after)
                for key in went & self.removed:
                    found[key].append((went & self.removed, came - went))
        # The intrinsics that carry an index are its users too.
        for name, was in self.before.intrinsics.items() if any(k == "index" for k, _ in self.removed) else ():
            if now := self.after.intrinsics.get(name):
                went, came = ({("index", index) for index in entry.indices} for entry in (was, now))
                for key in went & self.removed:
                    found[key].append((went & self.removed, came - went))
        return found

    def swapped_for(self, old: Key) -> Counter[Key]:
        if old not in self._swapped:
            self._swapped[old] = Counter(new for _, came in self.swaps.get(old, ()) for new in sorted(came))
        return self._swapped[old]

    def hunks_swapping(self, old: Key) -> int:
        return sum(bool(came) for _, came in self.swaps.get(old, ()))

    @cached_property
    def _table_hunks(self) -> list[tuple[set[str], set[str]]]:
        def words(lines: list[str]) -> set[str]:
            return {"".join(groups).lower() for groups in _QUOTED_OR_UPPER.findall("".join(lines))}

        return [(words(h.removed), words(h.added)) for h in self._hunks if h.path in self._tables]

    def takes_place(self, old: str, new: str) -> bool:
        """Whether one hunk of the table drops the line of `old` and brings that of `new`."""

        def spelled(name: str, words: set[str]) -> bool:
            pieces = name.lower().split("_")
            return any("_".join(pieces[start:]) in words for start in range(min(3, len(pieces))))

        return any(spelled(old, went) and spelled(new, came) for went, came in self._table_hunks)
