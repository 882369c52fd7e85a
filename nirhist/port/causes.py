"""Which upstream commit is responsible for a finding of `port`, in either direction."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable

from nirhist.check.causes import Causes
from nirhist.git.trees import Tree
from nirhist.git.walk import described
from nirhist.model import Commit, Event, Key, as_text
from nirhist.queries.diff import diff
from nirhist.queries.lifetimes import NameHistory
from nirhist.queries.workspace import Point, Workspace
from nirhist.scan.codebase import Helper
from nirhist.scan.source import SourceFile


class PortCauses(Causes):
    def __init__(self, workspace: Workspace, base: Point, onto: Point) -> None:
        super().__init__(lambda _: NameHistory(workspace, onto), diff(workspace, base, onto).events, onto.commit)
        self._workspace = workspace
        ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in (base, onto))
        self._between = ours ^ theirs
        self._ends = base.commit, onto.commit
        self._lacking = {revision.commit.id for revision in workspace.store.revisions(ours - theirs)}
        self._header_commits: dict[tuple[str, str], list[str]] = {}
        self._helper_commits: dict[str, Commit | None] = {}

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

    def _steps(self, keys: Iterable[Key]) -> list[Event]:
        """The events of these names between the two ends, newest first."""
        named = (r for key in keys for r in self._workspace.store.events_naming(key) if r.revision in self._between)
        return [recorded.event for recorded in sorted(named, key=lambda recorded: -recorded.revision)]

    def helper_changed(self, helper: Helper) -> Commit | None:
        """The commit that took a hand-written builder away, or changed its parameters."""
        word, path = helper.mention.word, helper.file.path
        if word not in self._helper_commits:
            self._helper_commits[word] = self._bisect(word, path, *self._ends) or self._bisect(
                word, path, *self._ends[::-1]
            )
        return self._helper_commits[word]

    def _bisect(self, word: str, path: str, start: str, end: str) -> Commit | None:
        repository = self._workspace.repository

        def parameters(commit: str) -> int | None:
            file = SourceFile(path, Tree(repository, commit).read(path) or b"")
            definition = file.definition(word)
            call = file.call(definition) if definition else None
            return len(call.positional) if call else None

        if (path, end) not in self._header_commits:
            listed = repository.run("rev-list", "--first-parent", "--reverse", f"{start}..{end}", "--", path)
            self._header_commits[path, end] = as_text(listed).split()
        commits = self._header_commits[path, end]
        if not commits:
            return None
        original = parameters(f"{commits[0]}^")
        position = bisect_left(commits, True, key=lambda commit: parameters(commit) != original)
        for commit in described(repository, commits[position : position + 1]):
            if end == self._ends[0]:
                self._lacking.add(commit.id)
            revision = self._workspace.stored_revision(commit.id)
            return commit._replace(release=revision and revision.commit.release)
        return None
