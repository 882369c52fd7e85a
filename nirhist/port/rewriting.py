"""The edits that rules make in a fork's code, learned and configured ones alike."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from nirhist.c.outline import Span
from nirhist.c.tokens import COMMENT
from nirhist.git.diffs import C_SUFFIXES, CPP_SUFFIXES
from nirhist.kinds import KINDS
from nirhist.port.edits import Edit
from nirhist.port.move import Move
from nirhist.port.splicing import deletion, difference
from nirhist.queries.workspace import Point, Workspace
from nirhist.rewrites.applying import Journey, StuckError
from nirhist.rewrites.configured import configured_rules
from nirhist.rewrites.lessons import Lessons
from nirhist.rewrites.printing import Printer
from nirhist.rewrites.route import Route
from nirhist.rewrites.statements import read_statement, statement_spans
from nirhist.rewrites.terms import NOTHING, Term
from nirhist.rewrites.vocabulary import token_of
from nirhist.scan.mentions import NAME, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.types import Types
from nirhist.store.rewrites import Lesson

_LONGEST_CALL_LINES = 12
"""A fork may have added only a later argument."""
_WORD = re.compile(r"\w+")


def with_rewrites(
    workspace: Workspace, move: Move, ends: tuple[Point, Point], renames: Sequence[Edit]
) -> tuple[list[Edit], list[Lesson]]:
    """All edits, with `renames` among them, and the lessons that bear on the code."""
    lessons = Lessons(workspace.store, workspace.repository)
    base, onto = (workspace.table(point, KINDS) for point in ends)
    ours, theirs = (workspace.graph.ancestors([point.revision.id]) for point in ends)
    route = Route(workspace.store, lessons, (base, onto), (ours, theirs), workspace.config.switched_off)
    rewriter = _Rewriter(workspace, move, route)
    edits = [edit for edit in renames if not edit.path.endswith((*C_SUFFIXES, *CPP_SUFFIXES))]
    for file in move.written:
        if file.path.endswith((*C_SUFFIXES, *CPP_SUFFIXES)):
            edits += rewriter.edits(file, move.lines[file.path], [edit for edit in renames if edit.path == file.path])
    lessons.keep()
    return sorted(edits), [route.consulted[key] for key in sorted(route.consulted)]


class _Rewriter:
    def __init__(self, workspace: Workspace, move: Move, route: Route) -> None:
        self._move, self._route = move, route
        self._configured = configured_rules(workspace.config)
        self._words = {*self._configured, *route.broken_words()}
        self._tokens = {token_of(word).removeprefix(".") for word in self._words}

    def edits(self, file: SourceFile, lines: set[int] | None, renames: Sequence[Edit]) -> Iterator[Edit]:
        pending = {file.position(edit.line, edit.column): edit for edit in renames}
        types = Types(self._move.source, file)
        places = list(self._places(file, types, lines))
        for span in statement_spans(file.code) if places else ():
            has_place = bisect_left(places, span.start) < bisect_left(places, span.end)
            if has_place and self._is_in_question(file, span, lines):
                inside = {position: edit for position, edit in pending.items() if span.holds(position)}
                if edit := self._edit(file, types, span, inside):
                    yield edit
                    pending = {position: edit for position, edit in pending.items() if position not in inside}
        yield from pending.values()

    def _places(self, file: SourceFile, types: Types, lines: set[int] | None) -> Iterator[int]:
        """Where a word that cannot stay is spelled. Most files have none, and need no parser."""
        spelled = self._tokens.intersection(_WORD.findall(file.text))
        near = lines and {line - above for line in lines for above in range(_LONGEST_CALL_LINES)}
        for found in re.finditer(rf"\b(?:{'|'.join(spelled)})\b", file.code) if spelled else ():
            position = found.start()
            if near is None or file.line(position) in near:
                field = None if found[0] in self._words else types.field_at(position)
                if (field.name if field else found[0]) in self._words:
                    yield position

    def _is_in_question(self, file: SourceFile, span: Span, lines: set[int] | None) -> bool:
        if lines is not None and lines.isdisjoint(range(file.line(span.start), file.line(span.end) + 1)):
            return False
        code = file.code[span.start : span.end]
        is_other_directive = code.startswith("#") and not re.match(r"#\s*define\b", code)
        return not is_other_directive

    def _edit(self, file: SourceFile, types: Types, span: Span, renames: Mapping[int, Edit]) -> Edit | None:
        """None where no rule applies, or where the statement is left for a person."""
        written = self._marked(read_statement(file.code, span, file.is_cpp), file, renames)
        try:
            result = Journey(self._route, self._configured, partial(_type_at, types)).rewritten(written)
        except StuckError:
            return None
        brought = (term for term in result.walk() if term.is_name and not term.span and not term.is_final)
        if result is written or any(self._is_taken(term.label, file, span.start) for term in brought):
            return None
        if result.label == NOTHING:
            return deletion(file, span)
        old, new = file.text[span.start : span.end], Printer(file.text, file.code)(result)
        if Counter(re.findall(COMMENT, old)) != Counter(re.findall(COMMENT, new)):
            return None
        return difference(file, span.start, old, new)

    def _marked(self, term: Term, file: SourceFile, renames: Mapping[int, Edit]) -> Term:
        """With the renames made. No rule applies to those, or to a name that the file defines for itself."""
        if term.parts or not term.span:
            return term.with_parts([self._marked(part, file, renames) for part in term.parts])
        for position, edit in renames.items():
            if term.span.holds(position):
                head, tail = file.text[term.span.start : position], file.text[position + len(edit.old) : term.span.end]
                return Term(head + edit.new + tail, is_final=True)
        if term.label in self._words and term.label not in self._configured:
            term.is_final = self._is_untracked(term.label, file, term.span.start)
        return term

    def _is_untracked(self, word: str, file: SourceFile, position: int) -> bool:
        """Whether the word means something of the fork's own, or something that a template generates by now."""
        if not self._route.end.entry(word):
            target = self._move.target
            return target.is_builder_alias(word) or target.defines_nearby(Mention(word, NAME, position, word), file)
        return self._is_taken(word, file, position)

    def _is_taken(self, word: str, file: SourceFile, position: int) -> bool:
        definers = (other for other in self._move.source.visible_with(word, file) if other in self._move.written)
        own = (
            other.definition(word, position if other is file else None)
            for other in definers
            if other is file or not self._route.start.entry(word)
        )
        return any(own)


def _type_at(types: Types, span: Span) -> str | None:
    is_initialised = span.start == span.end
    found = types.receiver(span.start + 1) if is_initialised else types.of(*span)
    is_forks_own, is_opaque = found.body is not None, found.name == "void" and found.depth > 0
    return None if is_forks_own or is_opaque else found.name
