"""History as the site needs it: all of it, loaded once."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from nirhist.kinds import KINDS
from nirhist.lineage.consequences import cause_of, causes_among
from nirhist.model import Key, Table, key_of
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.reading import Recorded


class WholeHistory(NameHistory):
    def __init__(self, workspace: Workspace, point: Point) -> None:
        super().__init__(workspace, point)
        self.table = workspace.table(point, KINDS)
        self.by_revision: dict[int, list[Recorded]] = defaultdict(list)
        self._by_key: dict[Key, list[Recorded]] = {key_of(entry): [] for entry in self.table.entries()}
        for recorded in workspace.store.events_in(self.past, KINDS):
            event = recorded.event
            self.by_revision[recorded.revision].append(recorded)
            for key in {*map(key_of, event.before), *event.successors}:
                self._by_key.setdefault(key, []).append(recorded)
        self._consequences: dict[Key, list[Recorded]] = defaultdict(list)
        for happened in self.by_revision.values():
            causes = causes_among(event for _, event in happened)
            for recorded in happened:
                if cause := cause_of(recorded.event, causes):
                    self._consequences[cause.key].append(recorded)

    def keys(self) -> list[Key]:
        return sorted(self._by_key)

    def events_naming(self, key: Key) -> list[Recorded]:
        return self._by_key.get(key, [])

    def entries(self, keys: Collection[Key]) -> Table:
        return self.table

    def consequences(self, causes: Iterable[Recorded]) -> list[Recorded]:
        """The changes of other entries that follow from these events."""
        departures = ((revision, event.key) for revision, event in causes if event.type not in ("add", "change"))
        return [
            found for revision, key in departures for found in self._consequences[key] if found.revision == revision
        ]
