"""What a commit, and those before it, show about the names that it removes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from nirhist.config import Correction
from nirhist.git.series import Step
from nirhist.kinds import KINDS, Entry
from nirhist.lineage.message import Message
from nirhist.lineage.names import stem
from nirhist.lineage.swaps import Swap, swaps_in
from nirhist.model import Event, Key, Table, key_of

MAX_SERIES = 30
"""How far back a series is followed."""
_MOST_MENTIONS = 3
"""Of the earlier commits that name an entry, how many are diffed."""


class Context(NamedTuple):
    """What is known of a change besides the two tables."""

    message: str = ""
    diff: str = ""
    table_paths: Sequence[str] = ()
    corrections: Sequence[Correction] = ()
    earlier: Callable[[], Iterable[Step]] = tuple
    """Nearest first. It is asked only about a removal that the change itself leaves unexplained."""


class Moves:
    """Where the users of one entry went."""

    def __init__(self) -> None:
        self.places = 0
        """Those that took up any other entry."""
        self.to: Counter[Key] = Counter()
        self.only_to: Counter[Key] = Counter()
        """Where nothing else went and nothing else came."""

    def add(self, came: set[Key], alone: set[Key]) -> None:
        if came:
            self.places += 1
            self.to.update(came)
            self.only_to.update(alone & came)


class Evidence:
    """For the removals of one group of kinds. It sees only the kinds that can follow them."""

    def __init__(self, group: str, events: Sequence[Event], after: Table, context: Context) -> None:
        self.after, self._context = after, context
        self.message = Message(context.message)
        self._kinds = [kind for kind in KINDS.values() if kind.follows(group)]
        self._events = [event for event in events if KINDS[event.kind].group == group]
        self.removed = {e.key: e.before[0] for e in self._events if e.type == "remove"}
        self.added = {e.key: e.after[0] for e in events if e.type == "add" and KINDS[e.kind] in self._kinds}
        gone = Table.build(self.removed.values())
        self._entries = [(kind, {**gone.of(kind.name), **after.of(kind.name)}) for kind in self._kinds]
        self._meanings = cache(self._look_up)
        self._earlier_moves: dict[Step, dict[Key, Moves]] = {}

    def spelled(self, words: Iterable[str]) -> set[Key]:
        """The entries that these words of code stand for, of those that are removed and those that remain."""
        return {key for word in words for key in self._meanings(word)}

    def _look_up(self, word: str) -> set[Key]:
        return {(kind.name, name) for kind, entries in self._entries for name in kind.named_by(word, entries)}

    def named_in(self, message: Message, verb: str) -> dict[Key, bool]:
        """The entries that a message names, perhaps without this verb, and whether each is in its subject."""
        found: dict[Key, bool] = {}
        removed = " ".join(f"_{name}_" for _, name in self.removed)
        for word, in_subject in message.identifiers().items():
            if f"_{word}_" in removed and word not in message.text:
                continue  # the subject describes what goes
            for key in self.spelled([word, f"'{word}", f".{word}", f"'{verb}_{word}"]) - self.removed.keys():
                found[key] = found.get(key, False) or in_subject
        return found

    def _swaps(self, diff: str) -> list[Swap]:
        # In a table a helper may add the verb, so the rest of a name is enough.
        names = {stem(entry).lower() for entry in self.removed.values()}
        return list(swaps_in(diff, {name.partition("_")[2] or name for name in names}))

    @cached_property
    def _own_swaps(self) -> list[Swap]:
        return self._swaps(self._context.diff)

    def _moves(self, swaps: Iterable[Swap]) -> dict[Key, Moves]:
        found: dict[Key, Moves] = defaultdict(Moves)
        for swap in swaps:
            if swap.came and swap.path not in self._context.table_paths:
                went, came = self._exchanged(swap)
                exchanges = [(went, came), *map(self._exchanged, swap.lines)]
                for key in went:
                    alone = [new for old, new in exchanges if old == {key} and len(new) == 1]
                    found[key].add(came, set().union(*alone))
        return found

    def _exchanged(self, swap: Swap) -> tuple[set[Key], set[Key]]:
        went, came = self.spelled(swap.went), self.spelled(swap.came)
        return {key for key in went if key in self.removed}, {key for key in came - went if key not in self.removed}

    @cached_property
    def moves(self) -> dict[Key, Moves]:
        """In this commit. An entry whose definition refers to another is one of its users."""
        found = self._moves(self._own_swaps)
        for event in self._events:
            if event.type == "change":
                was, now = map(KINDS[event.kind].refers_to, (*event.before, *event.after))
                for key in was - now:
                    found[key].add(now - was, now - was if len(was ^ now) == 2 else set())
        return found

    @cached_property
    def _series(self) -> list[tuple[Step, Message]]:
        """The commits just before, as far as they have the same merge request, or none as this has."""
        found = []
        for commit in islice(self._context.earlier(), MAX_SERIES):
            message = Message(commit.message)
            if message.merge_request != self.message.merge_request:
                break
            found.append((commit, message))
        return found

    def earlier_moves(self, old: Entry) -> Moves:
        """A diff is dear, so only the nearest commits are read, and those that name the entry."""
        nearest = [commit for commit, _ in self._series[: KINDS[old.kind].look_back]]
        naming = [commit for commit, message in self._series if message.mentions(stem(old))]
        total = Moves()
        for commit in dict.fromkeys([*nearest, *naming[:_MOST_MENTIONS]]):
            if commit not in self._earlier_moves:
                self._earlier_moves[commit] = self._moves(self._swaps(commit.diff()))
            moves = self._earlier_moves[commit][key_of(old)]
            total.places += moves.places
            total.to += moves.to
            total.only_to += moves.only_to
        return total

    @cached_property
    def _definitions(self) -> list[tuple[set[str], set[str]]]:
        def bare(words: set[str]) -> set[str]:
            return {word.lstrip("'.").lower() for word in words}

        return [(bare(s.went), bare(s.came)) for s in self._own_swaps if s.path in self._context.table_paths]

    def takes_place(self, old: Entry, new: Entry) -> bool:
        """Whether the definition of `new` is written where that of `old` was."""
        was, now = set(_endings(old)), set(_endings(new))
        return any(was & went and now & came for went, came in self._definitions)


def _endings(entry: Entry) -> Iterator[str]:
    """How a definition may spell its name, since a helper can add a word or two in front."""
    words = entry.name.lower().split("_")
    return ("_".join(words[start:]) for start in range(min(3, len(words))))
