"""`uses` as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from nirhist.render.style import columns, counted, noted, paint
from nirhist.wording import dated

if TYPE_CHECKING:
    from nirhist.scan.timeline import UseChange
    from nirhist.scan.uses import Use

_CAVEAT = "This is evidence from the source, not proof of support."


def use_details(use: Use) -> list[str]:
    setting = f" sets {use.option}" + (f" when {use.condition}" if use.condition else "") if use.option else ""
    inside = f" in {use.function}" if use.function else ""
    return [paint(use.evidence.ljust(9), "cyan"), f"{use.path}:{use.line}{paint(inside, 'dim')}{setting}"]


def uses_text(commit: str, uses: Sequence[Use], notes: Sequence[str], width: int) -> Iterator[str]:
    for (kind, name), of_entry in groupby(uses, lambda use: (use.kind, use.name)):
        yield f"{paint(name, 'bold')}  {kind}"
        for component, of_component in groupby(of_entry, lambda use: use.component):
            yield f"  {paint(component, 'bold')}"
            yield from columns([use_details(use) for use in of_component], width, "    ")
        yield ""
    yield paint(f"{counted(len(uses), 'use')} at {commit[:11]}. {_CAVEAT}", "dim")
    yield from noted(notes, width)


def timeline_text(changes: Sequence[UseChange], notes: Sequence[str], width: int) -> Iterator[str]:
    for (kind, name), of_entry in groupby(changes, lambda change: (change.kind, change.name)):
        yield f"{paint(name, 'bold')}  {kind}"
        rows = [
            [
                paint(dated(change.commit), "yellow"),
                change.component,
                paint("gains", "green") if change.action == "add" else paint("loses", "red"),
                change.evidence,
                change.commit.subject,
            ]
            for change in of_entry
        ]
        yield from (*columns(rows, width, "  "), "")
    yield paint(f"{counted(len(changes), 'change')}. {_CAVEAT}", "dim")
    yield from noted(notes, width)
