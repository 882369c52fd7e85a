"""Rules, what they rest on, and upstream's own before and after."""

from collections.abc import Iterator, Sequence

from nirhist.render.style import counted, paint, wrapped
from nirhist.store.rewrites import DEFINITION, FAMILY, LINEAGE, Example, Lesson, Rewrite
from nirhist.wording import dated

_LONGEST_STATEMENT = 300


def basis(rewrite: Rewrite) -> str:
    agreeing = f"{counted(rewrite.agreeing, 'upstream edit')} {'agrees' if rewrite.agreeing == 1 else 'agree'}"
    if rewrite.basis == FAMILY:
        return f"inferred from names that left with it: {agreeing}"
    reason = {DEFINITION: "its last definition", LINEAGE: "inferred from the rename"}.get(rewrite.basis)
    if reason and not rewrite.agreeing:
        return reason
    return f"{reason}, and {agreeing}" if reason else agreeing


def lesson_lines(lesson: Lesson, width: int) -> Iterator[str]:
    for rewrite in lesson.rewrites:
        old, _, new = rewrite.rule.partition(" -> ")
        reason = f"({basis(rewrite)})"
        if len(rewrite.rule) + len(reason) < width:
            yield f"{paint(rewrite.rule, 'bold')} {reason}"
        else:
            yield from wrapped(paint(old, "bold"), width)
            yield from wrapped(f"{paint(new, 'bold')} {reason}", width, "  -> ")
    if lesson.shown:
        if not lesson.rewrites:
            yield from wrapped(f"{lesson.name}: no rule fits all of upstream's edits", width)
        yield from _example_lines(lesson.shown, width)


def _example_lines(example: Example, width: int) -> Iterator[str]:
    yield paint(f"  {example.commit[:11]} {example.path}", "dim")
    for mark, colour, code in ("-", "red", example.before), ("+", "green", example.after):
        cut = code if len(code) <= _LONGEST_STATEMENT else f"{code[:_LONGEST_STATEMENT]} ..."
        yield from wrapped(cut or "(deleted)", width, f"  {paint(mark, colour)} ")


def rewrites_section(lessons: Sequence[Lesson], width: int) -> Iterator[str]:
    told = [lesson for lesson in lessons if lesson.rewrites or lesson.example]
    if told:
        yield paint("How upstream moved", "bold")
    previous = None
    for lesson in told:
        if lesson.commit and lesson.commit != previous:
            yield from wrapped(lesson.commit.subject, width, f"  {paint(dated(lesson.commit), 'yellow')} ")
        previous = lesson.commit
        yield from (f"    {line}" for line in lesson_lines(lesson, width - 4))
