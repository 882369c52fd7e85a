"""`patch` as text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nirhist.model import Event
from nirhist.render.events import event_lines
from nirhist.render.findings import acceptance_lines, finding_lines
from nirhist.render.style import columns, counted, noted, paint, wrapped
from nirhist.render.uses import use_details

if TYPE_CHECKING:
    from nirhist.patches.effects import Effect

_MOST_USES = 20


def patches_text(effects: Sequence[Effect], width: int, why: bool, failing: Sequence[str]) -> Iterator[str]:
    for number, effect in enumerate(effects):
        if number:
            yield ""
        yield from wrapped(paint(effect.subject, "bold"), width)
        yield from _partial(effect, width) if effect.partial else _whole(effect, width, why)
        yield from finding_lines(effect.findings)
        yield from noted(effect.notes, width)
    yield from acceptance_lines([finding for effect in effects for finding in effect.findings], failing)


def _whole(effect: Effect, width: int, why: bool) -> Iterator[str]:
    yield from wrapped(paint(f"base {(effect.base or '')[:11]}, from {effect.base_found_by}", "dim"), width, "  ")
    yield from event_lines([event for event in effect.events if isinstance(event, Event)], width, why)
    if not effect.events:
        yield "  It changes no entry." if effect.touches_table else "  It touches no table."
    rows = [
        [paint("+", "green") if use.action == "add" else paint("-", "red"), use.name, use.component, *use_details(use)]
        for use in effect.uses
    ]
    if rows:
        yield "  uses:"
    yield from columns(rows[:_MOST_USES], width, "    ")
    if rows[_MOST_USES:]:
        yield f"    and {len(rows) - _MOST_USES} more, which --format json lists"


def _partial(effect: Effect, width: int) -> Iterator[str]:
    advice = "partial: only what the hunks prove. Name a Mesa clone with -C for the rest."
    yield from wrapped(paint(advice, "yellow"), width, "  ")
    for event in effect.events:
        yield f"  {event.type:8}{paint(event.kind, 'dim')} {paint((event.old or event.new)[0], 'bold')}"
    if effect.unproven:
        yield f"  unknown: the effect of {counted(len(effect.unproven), 'other changed line')} in the table's files"
    if not effect.touches_table:
        yield "  It touches no table."
