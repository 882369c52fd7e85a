"""Which upstream commit is responsible for a finding of `port`, in either direction."""

from collections.abc import Callable, Collection

from nirhist.check.causes import Causes
from nirhist.model import Event, Key
from nirhist.queries.diff import diff
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.names import ALL
from nirhist.queries.workspace import Point, Workspace
from nirhist.store.reading import Recorded


class PortCauses(Causes):
    def __init__(self, workspace: Workspace, base: Point, onto: Point) -> None:
        super().__init__(lambda _: NameHistory(workspace, onto), diff(workspace, base, onto, ALL).events, onto.commit)
        self._workspace = workspace
        ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in (base, onto))
        self._between, self.is_forward = ours ^ theirs, ours < theirs
        self._lacking = {revision.commit.id for revision in workspace.store.revisions(ours - theirs)}
        self._named: dict[Key, list[Recorded]] = {}

    def _is_lacking(self, event: Event | None) -> bool:
        return bool(event and event.commit and event.commit.id in self._lacking)

    def tell(self, key: Key, event: Event | None) -> str:
        if not event or not self._is_lacking(event):
            return super().tell(key, event)
        if event.new:
            return f"the target has {', '.join(event.new)} for the {key[0]} {key[1]}, named {self.when(event)}"
        return f"{key[0]} {key[1]} is added {self.when(event)}"

    def when(self, event: Event) -> str:
        when = super().when(event)
        return f"{when}, which the target lacks" if self._is_lacking(event) else when

    def widened(self, key: Key) -> bool:
        """Whether the commit that renamed an entry also changed its number of indices, so that users must choose."""
        changes = (step.fields.get("indices", ((), ())) for step in self._steps([key]) if step.type == "rename")
        return any(len(was) != len(now) for was, now in changes)

    def narrowed(self, key: Key, event: Event, is_cause: Callable[[Event], object]) -> Event:
        """A net event sums up many commits. This credits it to the latest that did the harm."""
        steps = self._steps({key, *event.successors})
        return event._replace(commit=next((step.commit for step in steps if is_cause(step)), event.commit))

    def _steps(self, keys: Collection[Key]) -> list[Event]:
        """The events of these names between the two ends, newest first."""
        self._named |= {key: self._workspace.store.events_naming(key) for key in keys if key not in self._named}
        named = (recorded for key in keys for recorded in self._named[key] if recorded.revision in self._between)
        return [recorded.event for recorded in sorted(named, key=lambda recorded: -recorded.revision)]

    def signature_change(self, key: Key) -> Event | None:
        """The latest commit that changed a field's type, or the number of parameters, or else their types."""
        steps = [step for step in self._steps([key]) if step.commit]
        for step in steps if key[0] == "field" else ():
            if len({getattr(entry, "type", None) for entry in (*step.before, *step.after)}) > 1:
                return Event(key[0], "change", commit=step.commit)
        for tells in (len, tuple):
            for step in steps:
                lists = [getattr(entry, "parameters", None) or () for entry in (*step.before, *step.after)]
                if step.type != "change" or len({tells([type_ for type_, _ in each]) for each in lists}) > 1:
                    return Event(key[0], "change", commit=step.commit)
        return None
