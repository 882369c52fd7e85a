"""The two ends of a change, and the files in which it can have put something at fault."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nirhist.check.entry_changes import breaks_calls, lost_indices, moved_sources
from nirhist.check.findings import is_ignored
from nirhist.config import Config
from nirhist.model import Event, Key, key_of
from nirhist.scan import prefixes
from nirhist.scan.codebase import Codebase, is_core
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.spellings import entry_meant, spellings_of

_BUILDER_WORD = re.compile(rf"\b{prefixes.BUILD}\w+")


class Comparison:
    def __init__(self, before: Codebase, after: Codebase, events: Sequence[Event], config: Config) -> None:
        self.before, self.after, self.events = before, after, events
        changed = after.tree.changes_since(before.tree)
        self.affected = spellings_of([*self._affected_entries(), *self._rewritten_helpers(changed)])
        """The words whose users, anywhere in the tree, may be at fault now."""
        users = after.files_naming(self.affected)
        self.changed = [path for path in changed if not is_ignored(path, config)]
        self.others = [path for path in sorted(users.difference(changed)) if not is_ignored(path, config)]
        """The files that stay as they are, and may have one of those words."""

    def _affected_entries(self) -> Iterator[Key]:
        for event in self.events:
            if event.type != "change":
                yield from map(key_of, (*event.before, *event.after))
            elif breaks_calls(event) or moved_sources(event) or lost_indices(event):
                yield event.key

    def _rewritten_helpers(self, changed: list[str]) -> Iterator[Key]:
        """Entries whose hand-written builder came, went or changed its parameters."""
        before, after = self.before, self.after
        for path in filter(is_core, changed):
            for word in set(_BUILDER_WORD.findall(before.file(path).text + "\n" + after.file(path).text)):
                key = entry_meant(Mention(word, CALL, 0, word), after.table)
                if key and before.builder(word, key) != after.builder(word, key):
                    yield key
