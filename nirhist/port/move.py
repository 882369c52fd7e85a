"""The code that moves, the Mesa that it was written for, and the one that it lands on."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from nirhist import paths
from nirhist.check.codebases import codebase_at, stored_api
from nirhist.check.findings import is_ignored
from nirhist.git.diffs import added_lines
from nirhist.git.trees import Tree
from nirhist.kinds import Declared
from nirhist.lineage.differ import difference
from nirhist.lineage.replay import replay
from nirhist.model import Event, Key, Table, with_fields
from nirhist.port.causes import PortCauses
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Point
from nirhist.scan import prefixes
from nirhist.scan.borrowing import borrowed_mentions
from nirhist.scan.codebase import Codebase
from nirhist.scan.identifiers import identifiers, may_use_the_api, sees_the_api
from nirhist.scan.mentions import NAME, Mention
from nirhist.scan.source import SourceFile

_BARE_INDEX = re.compile(r"\b[A-Z]\w+\b(?!\s*=[^=])")


class Move:
    def __init__(self, snapshots: Snapshots, start: str | None, end: str, base: Point, onto: Point) -> None:
        """With no `start`, all of the code at `end` moves."""
        workspace = snapshots.workspace
        tree = Tree(workspace.repository, end)
        self.causes = PortCauses(workspace, base, onto)
        self.source = codebase_at(snapshots, tree, workspace.config)
        fork_point = codebase_at(snapshots, Tree(workspace.repository, base.commit), workspace.config)
        fork_point.share_files(self.source)
        self.own_events = list(difference(fork_point.table, self.source.table))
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
        self.edited_paths = sorted(fork_point.paths.intersection(own_files))
        self.own_paths = own_files.keys() - fork_point.paths
        self.own_declarations: dict[Key, Declared] = {
            key: entry
            for key in sorted(fork_point.api.differences(self.source.api))
            if (entry := self.source.api.table.parts[key[0]].get(key[1])) and not fork_point.api.table.get(key)
        }
        own_names = {entry.name: entry for entry in self.own_declarations.values()}
        landed = _with(self.upstream, self.own_events)
        headers, stored = workspace.config.api_headers, partial(stored_api, workspace, workspace.config)
        self.target = Codebase(Tree(workspace.repository, onto.commit), landed, own_names, own_files, headers, stored)
        self.target.share_files(self.source)
        renames = (event for event in self.causes.events if (event.kind, event.type) == ("type", "rename"))
        self.renamed_types = {event.old[0]: event.new[0] for event in renames}
        words = fork_point.api.words_affected(self.target.api, self.renamed_types)
        self.identifiers = {
            file: [mention for mention in identifiers(file, words) if _counts(file, mention, lines[file.path])]
            for file in files
            if sees_the_api(file.path)
        }
        """Those of them that the C API's changes may affect."""

    def counts(self, file: SourceFile, line: int) -> bool:
        lines = self.lines[file.path]
        return lines is None or line in lines

    def _mentions(self, file: SourceFile, lines: set[int] | None) -> list[Mention]:
        borrowed = borrowed_mentions(self.source, file) if may_use_the_api(file) else []
        if lines is None:
            return [*file.mentions, *borrowed]
        found = [file.settled(mention) for mention in file.mentions_of(None) if file.touches(mention, lines)]
        found += (mention for mention in borrowed if file.touches(mention, lines))
        if file.path in paths.INTRINSICS:
            found += _indices_in_table(file, lines, self.source.table)
        return found


def _counts(file: SourceFile, mention: Mention, lines: set[int] | None) -> bool:
    return lines is None or file.touches(mention, lines)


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
