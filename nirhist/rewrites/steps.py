"""One commit of history, and the names whose users it breaks."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from nirhist.kinds import KINDS, Entry, Field
from nirhist.kinds.signature import Signature
from nirhist.lineage.replay import replay, reverse
from nirhist.model import Commit, Event, Key, Table, key_of
from nirhist.rewrites.vocabulary import Vocabulary, base_type, word_of
from nirhist.store.reading import Store
from nirhist.store.tables import table_at


class Break(NamedTuple):
    word: str
    """See `word_of`."""
    entry: Entry
    """What the word meant before."""
    event: Event


class Step:
    def __init__(self, revision: int, events: list[Event], before: Table, after: Table) -> None:
        self.revision, self.events = revision, events
        self.before, self.after = Vocabulary(before), Vocabulary(after)

    @property
    def commit(self) -> Commit:
        assert self.events[0].commit
        return self.events[0].commit

    @cached_property
    def renamed_types(self) -> dict[str, str]:
        return {e.before[0].name: e.after[0].name for e in self.events if e.kind == "type" and e.type == "rename"}

    def respelled(self, type_: str) -> str:
        """A type from before, as it is called after."""
        return re.sub(r"\w+", lambda word: self.renamed_types.get(word[0], word[0]), type_)

    @cached_property
    def breaks(self) -> dict[str, Break]:
        return {found.word: found for found in self._breaks(self.before, self.after, self.renamed_types)}

    @cached_property
    def breaks_backwards(self) -> set[str]:
        undone = {new: old for old, new in self.renamed_types.items()}
        return {found.word for found in self._breaks(self.after, self.before, undone)}

    def _breaks(self, was: Vocabulary, now: Vocabulary, renamed: Mapping[str, str]) -> Iterator[Break]:
        # An addition can break a call too: a helper takes the name of a generated builder.
        for event in sorted(filter(_may_change_calls, self.events), key=lambda event: bool(event.before)):
            for entry in (*event.before, *event.after):
                word = word_of(entry)
                if isinstance(entry, Field):
                    later = renamed.get(entry.owner, entry.owner) + entry.name.removeprefix(entry.owner)
                    if was.table.get(key_of(entry)) and not now.table.get(("field", later)):
                        yield Break(entry.name, entry, event)
                elif word and (meant := was.entry(word)) and not still_fits(word, was, now, renamed):
                    yield Break(word, meant, event)

    def successors(self, broken: Break) -> list[str]:
        """The words for what lineage names, and the word itself if it stays."""
        named = filter(None, map(self.after.table.get, broken.event.successors))
        words = [word for word in map(word_of, named) if word]
        return list(dict.fromkeys([*words, broken.word] if self.after.entry(broken.word) else words))

    def is_new(self, key: Key) -> bool:
        return bool(self.after.table.get(key)) and not self.before.table.get(key)


def _may_change_calls(event: Event) -> bool:
    return event.type != "change" or bool(event.fields.keys() & {"parameters", "variadic", "builder"})


def stored_step(store: Store, revision: int) -> Step:
    events = [recorded.event for recorded in store.events_in([revision], KINDS)]
    after = table_at(store, revision, KINDS)
    return Step(revision, events, replay(after, map(reverse, events)), after)


def still_fits(word: str, was: Vocabulary, now: Vocabulary, renamed: Mapping[str, str]) -> bool:
    return now.entry(word) is not None and called_alike(was.signature(word), now.signature(word), now, renamed)


def called_alike(old: Signature | None, new: Signature | None, now: Vocabulary, renamed: Mapping[str, str]) -> bool:
    if old is None or new is None:
        return old is new
    if len(old.parameters) != len(new.parameters) or (old.variadic and not new.variadic):
        return False
    if old.names != new.names and sorted(old.names) == sorted(new.names):
        return False
    pairs = zip(old.parameters, new.parameters, strict=True)
    return all(_converts(was.type, is_.type, now, renamed) for was, is_ in pairs)


def _converts(old: str | None, new: str | None, now: Vocabulary, renamed: Mapping[str, str]) -> bool:
    """Whether an argument of the old type means the same to a parameter of the new."""
    if old is None or new is None:
        return True
    bases = {renamed.get(base_type(old), base_type(old)), base_type(new)}
    if any(mark in old for mark in "*[") != any(mark in new for mark in "*["):
        return False
    if len(bases) == 1 or "void" in bases:
        return True
    return "*" not in old and "bool" not in bases and not any(map(now.is_struct, bases))
