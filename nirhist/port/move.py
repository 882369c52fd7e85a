"""The code that moves, the Mesa that it was written for, and the one that it lands on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from nirhist import paths
from nirhist.check.findings import is_ignored
from nirhist.git.diffs import added_lines
from nirhist.git.trees import Tree
from nirhist.lineage.differ import difference
from nirhist.lineage.replay import replay
from nirhist.model import Event, Table, with_fields
from nirhist.port.causes import PortCauses
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Point
from nirhist.scan import prefixes
from nirhist.scan.codebase import Codebase, Helper, is_core
from nirhist.scan.mentions import CALL, DEFINITION, NAME, Mention
from nirhist.scan.source import SourceFile

_LONGEST_CALL_LINES = 12
_BARE_INDEX = re.compile(r"\b[A-Z]\w+\b(?!\s*=[^=])")


class Move:
    def __init__(self, snapshots: Snapshots, start: str | None, end: str, base: Point, onto: Point) -> None:
        """With no `start`, all of the code at `end` moves."""
        workspace = snapshots.workspace
        tree = Tree(workspace.repository, end)
        self.causes = PortCauses(workspace, base, onto)
        self.source = Codebase(tree, snapshots.table(tree))
        self.own_events = list(difference(workspace.table(base), self.source.table))
        self.upstream = workspace.table(onto)
        lines: Mapping[str, set[int] | None]
        if start:
            lines = added_lines(workspace.repository, start, end)
        else:
            lines = dict.fromkeys(tree.grep("|".join(prefixes.NAMESPACES)))
        self.lines = lines
        """Those that count in each file. None: all."""
        tree.prefetch(lines)
        files = [self.source.file(path) for path in lines if not is_ignored(path, workspace.config)]
        self.written = {file: self._mentions(file, lines[file.path]) for file in files}
        """The mentions that the commits add."""
        own_files = {file.path: file for file in files} if start else {}
        own_helpers = {
            mention.word: Helper(file, mention)
            for file in own_files.values()
            for mention in self.written[file]
            if mention.role == DEFINITION and is_core(file.path)
        }
        landed = _with(self.upstream, self.own_events)
        self.target = Codebase(Tree(workspace.repository, onto.commit), landed, own_helpers, own_files)

    def _mentions(self, file: SourceFile, lines: set[int] | None) -> list[Mention]:
        if lines is None:
            return file.mentions
        found = [file.settled(mention) for mention in file.mentions_of(None) if _is_on(lines, file, mention)]
        if file.path in paths.INTRINSICS:
            found += _indices_in_table(file, lines, self.source.table)
        return found


def _is_on(lines: set[int], file: SourceFile, mention: Mention) -> bool:
    """A call counts if one of its arguments does."""
    first = file.line(mention.start)
    if first in lines:
        return True
    if mention.role != CALL or lines.isdisjoint(range(first, first + _LONGEST_CALL_LINES)):
        return False
    call = file.call(mention)
    return call is not None and not lines.isdisjoint(range(first, first + 1 + call.text.count("\n")))


def _indices_in_table(file: SourceFile, lines: set[int], table: Table) -> Iterator[Mention]:
    """The table itself spells an index bare."""
    for word in _BARE_INDEX.finditer(file.code):
        if word[0] in table.indices and file.line(word.start()) in lines:
            yield Mention(prefixes.INDEX + word[0], NAME, word.start(), word[0])


def _with(table: Table, own_events: list[Event]) -> Table:
    """The target's table once the commits have landed on it."""
    landed = []
    for event in own_events:
        theirs = table.get(event.key)
        if event.type == "add":
            landed.append(event)
        elif event.type == "change" and theirs:
            changed = with_fields(theirs, **{field: new for field, (_, new) in event.fields.items()})
            landed.append(event._replace(after=(changed,)))
    return replay(table, landed)
