"""What a commit, and those before it, show about the names that it removes."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import islice
from typing import NamedTuple

from nirhist.config import Correction
from nirhist.git.series import Step
from nirhist.kinds import KINDS, Entry
from nirhist.lineage.message import Message
from nirhist.lineage.names import stem
from nirhist.lineage.swaps import Moves, Swap, swaps_in
from nirhist.model import Event, Key, Table, key_of

MAX_SERIES = 30
"""How far back a series is followed."""
MAX_SEARCH = 500
"""How far back subjects are read for a name that is phased out. On Mesa that is about two weeks."""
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


class Evidence:
    """For the removals of one group of kinds. It sees only the kinds that can follow them."""

    def __init__(self, group: str, events: Sequence[Event], after: Table, context: Context) -> None:
        self.after, self._context, self._events = after, context, events
        self.message = Message(context.message)
        self.removed = {e.key: e.before[0] for e in events if e.type == "remove" and KINDS[e.kind].group == group}
        self.added = {event.key for event in events if event.type == "add"}
        self.renamed: dict[Key, str] = {}
        """The names that other entries are spelled with, as far as they are inferred yet."""
        gone = Table.build(self.removed.values())
        kinds = [kind for kind in KINDS.values() if kind.follows(group)]
        self._finders = {
            kind.name: kind.finder(ChainMap(gone.parts[kind.name], after.parts[kind.name])) for kind in kinds
        }
        self._meanings: dict[str, list[Key]] = {}
        self._earlier_swaps: dict[Step, dict[Key, list[Swap]]] = {}

    def spelled(self, words: Collection[str]) -> set[Key]:
        """The entries that these words of code stand for, of those that are removed and those that remain."""
        for word in words:
            if word not in self._meanings:
                self._meanings[word] = [(kind, name) for kind, find in self._finders.items() for name in find(word)]
        return {key for word in words for key in self._meanings[word]}

    def named(self, verb: str) -> dict[Key, bool]:
        """The entries that the message names, perhaps without this verb, and whether each is in its subject."""
        found: dict[Key, bool] = {}
        removed = " ".join(f"_{name}_" for _, name in self.removed)
        for word, in_subject in self.message.identifiers.items():
            describes_what_goes = f"_{word}_" in removed and word not in self.message.text
            if not describes_what_goes:
                for key in self.spelled([word, f"nir_{word}", f"'{word}", f".{word}", f"'{verb}_{word}"]):
                    found[key] = found.get(key, False) or in_subject
        return found

    def respelled(self, old: Entry) -> Entry:
        return KINDS[old.kind].respelled(old, self.renamed) if self.renamed else old

    def could_follow(self, old: Entry, key: Key) -> bool:
        """Many structs have a member of one name, so another struct's must be new here, or that struct named."""
        new = self.after.get(key)
        if new is None or not KINDS[old.kind].can_stand_in(old, new):
            return False
        scope = KINDS[new.kind].scope(new)
        return scope is None or scope == KINDS[old.kind].scope(old) or key in self.added or self.message.has(scope)

    def _swaps(self, diff: str) -> list[Swap]:
        return list(swaps_in(diff, {KINDS[kind].search_text(name) for kind, name in self.removed}))

    def _by_entry(self, swaps: Iterable[Swap]) -> dict[Key, list[Swap]]:
        found = defaultdict(list)
        for swap in swaps:
            for key in self.spelled(swap.went) if swap.came else ():
                if key in self.removed and not self._defines(swap.path, self.removed[key]):
                    found[key].append(swap)
        return found

    def _defines(self, path: str, entry: Entry) -> bool:
        return path in self._context.table_paths or path == KINDS[entry.kind].file_of(entry, ())

    @cached_property
    def _own_swaps(self) -> list[Swap]:
        return self._swaps(self._context.diff)

    @cached_property
    def _own_swaps_by_entry(self) -> dict[Key, list[Swap]]:
        return self._by_entry(self._own_swaps)

    @cached_property
    def _changed_references(self) -> dict[Key, list[tuple[set[Key], set[Key]]]]:
        """An entry whose definition refers to another is one of its users."""
        found = defaultdict(list)
        for event in self._events:
            if event.type == "change":
                was, now = map(KINDS[event.kind].refers_to, (*event.before, *event.after))
                for key in was - now:
                    found[key].append((was - now, now - was))
        return found

    def _moves(self, old: Entry, swaps: Iterable[Swap]) -> Moves:
        could_follow = cache(partial(self.could_follow, old))

        moves = Moves()
        for swap in swaps:
            went, came = self.spelled(swap.went), self.spelled(swap.came)
            removed = {key for key in went if key in self.removed and key[0] == old.kind}
            moves.add(removed, set(filter(could_follow, came - went)))
        return moves

    def moves(self, old: Entry) -> Moves:
        """In this commit."""
        moves = self._moves(old, self._own_swaps_by_entry[key_of(old)])
        for exchange in self._changed_references[key_of(old)]:
            moves.add(*exchange)
        return moves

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

    @cached_property
    def _long_ago(self) -> list[tuple[Step, str]]:
        return [(step, step.message.partition("\n")[0]) for step in islice(self._context.earlier(), MAX_SEARCH)]

    def _naming_long_ago(self, old: Entry) -> list[Step]:
        """Users that move driver by driver leave only the definition to remove, and name it in each subject."""
        words = KINDS[old.kind].defined_as(old)
        paths = {swap.path for word in words for swap in self._own_swaps_by_word[word]}
        if not KINDS[old.kind].is_helper or not all(self._defines(path, old) for path in paths):
            return []
        return [step for step, subject in self._long_ago if old.name in subject]

    def earlier_moves(self, old: Entry) -> Moves:
        """A diff is dear, so only the nearest commit is read, and those that name the entry."""
        nearest = [commit for commit, _ in self._series[:1]]
        naming = [commit for commit, message in self._series if message.mentions(stem(old))]
        naming = naming or self._naming_long_ago(old)
        swaps = []
        for commit in dict.fromkeys([*nearest, *naming[:_MOST_MENTIONS]]):
            if commit not in self._earlier_swaps:
                self._earlier_swaps[commit] = self._by_entry(self._swaps(commit.diff()))
            swaps += self._earlier_swaps[commit][key_of(old)]
        return self._moves(old, swaps)

    @cached_property
    def _own_swaps_by_word(self) -> dict[str, list[Swap]]:
        found = defaultdict(list)
        for swap in self._own_swaps:
            for word in swap.went:
                found[word].append(swap)
        return found

    def definitions(self, old: Entry) -> list[Swap]:
        """The hunks that take its definition away."""
        words = sorted(KINDS[old.kind].defined_as(old))
        return [swap for word in words for swap in self._own_swaps_by_word[word] if self._defines(swap.path, old)]
