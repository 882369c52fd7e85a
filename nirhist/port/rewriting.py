"""The edits that rules make in a fork's code, learned and configured ones alike."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from nirhist.c.outline import Span
from nirhist.c.tokens import COMMENT
from nirhist.diffs.splices import between
from nirhist.git.diffs import C_SUFFIXES, CPP_SUFFIXES
from nirhist.kinds import KINDS
from nirhist.port.edits import Edit
from nirhist.port.move import Move
from nirhist.queries.workspace import Point, Workspace
from nirhist.rewrites.applying import Journey, StuckError
from nirhist.rewrites.configured import configured_rules
from nirhist.rewrites.lessons import Lessons
from nirhist.rewrites.printing import Printer
from nirhist.rewrites.route import Route, token_of
from nirhist.rewrites.statements import read_statement, statement_spans
from nirhist.rewrites.terms import Term
from nirhist.scan.codebase import Codebase
from nirhist.scan.source import SourceFile
from nirhist.scan.types import Types
from nirhist.store.rewrites import Lesson

_WORD = re.compile(r"\w+")


def with_rewrites(
    workspace: Workspace, move: Move, ends: tuple[Point, Point], renames: Sequence[Edit]
) -> tuple[list[Edit], list[Lesson]]:
    """All edits, with `renames` among them, and the lessons that bear on the code."""
    lessons = Lessons(workspace.store, lambda: workspace.repository)
    base, onto = (workspace.table(point, KINDS) for point in ends)
    ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in ends)
    route = Route(workspace.store, lessons, (base, onto), (ours, theirs), workspace.config.switched_off)
    rewriter = _Rewriter(workspace, move.source, route)
    edits = [edit for edit in renames if not edit.path.endswith((*C_SUFFIXES, *CPP_SUFFIXES))]
    for file in move.written:
        if file.path.endswith((*C_SUFFIXES, *CPP_SUFFIXES)):
            edits += rewriter.edits(file, move.lines[file.path], [edit for edit in renames if edit.path == file.path])
    lessons.keep()
    return sorted(edits), [route.consulted[key] for key in sorted(route.consulted)]


class _Rewriter:
    def __init__(self, workspace: Workspace, source: Codebase, route: Route) -> None:
        self._source, self._route = source, route
        self._configured = configured_rules(workspace.config)
        tokens = {*map(token_of, self._configured), *(token for leg in route.legs for token in leg.tokens)}
        self._words = {token.removeprefix(".") for token in tokens}

    def edits(self, file: SourceFile, lines: set[int] | None, renames: Sequence[Edit]) -> Iterator[Edit]:
        pending = {file.position(edit.line, edit.column): edit for edit in renames}
        if not self._words.isdisjoint(_WORD.findall(file.code)):
            types = Types(self._source, file)
            for span in statement_spans(file.code):
                if self._is_in_question(file, span, lines):
                    inside = {position: edit for position, edit in pending.items() if span.holds(position)}
                    if edit := self._edit(file, types, span, inside):
                        yield edit
                        pending = {position: edit for position, edit in pending.items() if position not in inside}
        yield from pending.values()

    def _is_in_question(self, file: SourceFile, span: Span, lines: set[int] | None) -> bool:
        if lines is not None and lines.isdisjoint(range(file.line(span.start), file.line(span.end) + 1)):
            return False
        code = file.code[span.start : span.end]
        is_other_directive = code.startswith("#") and not re.match(r"#\s*define\b", code)
        return not is_other_directive and not self._words.isdisjoint(_WORD.findall(code))

    def _edit(self, file: SourceFile, types: Types, span: Span, renames: Mapping[int, Edit]) -> Edit | None:
        """None where no rule applies, or where the statement is left for a person."""
        written = self._marked(read_statement(file.code, span, file.is_cpp), file, renames)
        try:
            result = Journey(self._route, self._configured, partial(_type_at, types)).rewritten(written)
        except StuckError:
            return None
        brought = (term for term in result.walk() if term.is_name and not term.span and not term.is_final)
        if result is written or any(file.definition(term.label, span.start) for term in brought):
            return None
        old, new = file.text[span.start : span.end], Printer(file.text, file.code)(result)
        if Counter(re.findall(COMMENT, old)) != Counter(re.findall(COMMENT, new)):
            return None
        return _difference(file, span.start, old, new)

    def _marked(self, term: Term, file: SourceFile, renames: Mapping[int, Edit]) -> Term:
        """With the renames made. No rule applies to those, or to a name that the file defines for itself."""
        if term.parts or not term.span:
            return term.with_parts([self._marked(part, file, renames) for part in term.parts])
        for position, edit in renames.items():
            if term.span.holds(position):
                head, tail = file.text[term.span.start : position], file.text[position + len(edit.old) : term.span.end]
                return Term(head + edit.new + tail, is_final=True)
        if term.label in self._words and term.label not in self._configured:
            term.is_final = file.definition(term.label, term.span.start) is not None
        return term


def _type_at(types: Types, span: Span) -> str | None:
    found = types.of(*span)
    return None if found.body else found.name  # a struct with a body is the fork's own


def _difference(file: SourceFile, start: int, old: str, new: str) -> Edit | None:
    """Without the whole words that both begin and end with."""
    was, now = re.findall(r"\w+|\W", old), re.findall(r"\w+|\W", new)
    splice = between(was, now)
    position = start + len("".join(was[: splice.at]))
    removed, added = (os.fsdecode("".join(side).encode("latin-1")) for side in (splice.removed, splice.added))
    return Edit(file.path, file.line(position), file.column(position), removed, added) if old != new else None
