"""The two ends of a change, and the files in which it can have put something at fault."""

import re
from collections.abc import Iterator, Sequence

from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.findings import is_ignored
from nirhist.config import Config
from nirhist.model import Event, Key, key_of
from nirhist.scan.borrowing import borrowed_mentions, lends, possible_borrowers
from nirhist.scan.codebase import Codebase
from nirhist.scan.identifiers import may_use_the_api, sees_the_api
from nirhist.scan.mentions import CALL, Mention, without_variant
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, spellings_of

_INVOCATION = re.compile(r"\b[A-Z][A-Z\d_]*\s*\(")


class Comparison:
    def __init__(self, before: Codebase, after: Codebase, events: Sequence[Event], config: Config) -> None:
        self.before, self.after, self.events = before, after, events
        changed = after.tree.changes_since(before.tree)
        self.affected = spellings_of([*self._affected_entries(), *self._rewritten_helpers()])
        """The words whose users, anywhere in the tree, may be at fault now."""
        self.api_words = frozenset[str]() if before.headers == after.headers else before.api.words_affected(after.api)
        """The same for the C API."""
        users = after.files_naming(self.affected | self.api_words)
        self.changed = [path for path in changed if not is_ignored(path, config)]
        if self.affected:  # that search has found every header that pastes
            self.borrowers = set(possible_borrowers(after, filter(lends, map(after.file, users))))
        else:
            self.borrowers = set(filter(self._newly_invokes_a_macro, self.changed))
        users = users | self.borrowers
        self.others = [path for path in sorted(users.difference(changed)) if not is_ignored(path, config)]
        """The files that stay as they are, and may have one of those words."""

    def _newly_invokes_a_macro(self, path: str) -> bool:
        file = self.after.file(path)
        lines = self.new_lines(file) if sees_the_api(path) and may_use_the_api(file) else ()
        return any(_INVOCATION.search(file.code, *file.span_of_line(line)) for line in lines)

    def borrowed(self, end: Codebase, file: SourceFile) -> list[Mention]:
        """What a header's macros paste in the file. Following its includes is slow, so few are asked."""
        return borrowed_mentions(end, file) if file.path in self.borrowers else []

    def new_lines(self, file: SourceFile) -> set[int]:
        """The numbers of those whose code the file did not have before."""
        old = set(self.before.file(file.path).code.split("\n"))
        return {number for number, line in enumerate(file.code.split("\n"), 1) if line not in old}

    def in_question(self, file: SourceFile) -> list[Mention]:
        """The mentions in a changed file that the change can have a bearing on."""
        lines = self.new_lines(file)
        edited = set(self.before.file(file.path).code.split("\n")).symmetric_difference(file.code.split("\n"))
        words = self.affected.union(re.findall(r"\w+", " ".join(edited)))
        mentions = file.mentions_of(None)
        return [m for m in mentions if m.pasted or without_variant(m.word) in words or file.touches(m, lines)]

    def _affected_entries(self) -> Iterator[Key]:
        for event in self.events:
            if event.type != "change":
                yield from map(key_of, (*event.before, *event.after))
            elif breaks_calls(event) or moved_sources(event) or lost_indices(event):
                yield event.key

    def _rewritten_helpers(self) -> Iterator[Key]:
        """Entries whose hand-written builder came, went or changed its parameters."""
        before, after = self.before, self.after
        if before.headers != after.headers:
            meant = (
                entry_meant(Mention(word, CALL, 0, word), after.table) for _, word in before.api.differences(after.api)
            )
            yield from filter(None, meant)
