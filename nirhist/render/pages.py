"""`show` and `blame` as text. The site shows the same facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nirhist import wording
from nirhist.kinds import KINDS
from nirhist.kinds.kind import Fact
from nirhist.kinds.values import shown
from nirhist.model import Event
from nirhist.render.events import namesake_note
from nirhist.render.style import columns, noted, paint, wrapped

if TYPE_CHECKING:
    from nirhist.queries.blame import Blame
    from nirhist.queries.pages import Page

_LABEL_WIDTH = 14


def facts(page: Page) -> list[Fact]:
    own = KINDS[page.entry.kind].facts(page.entry, page._asdict())
    found = [*own, Fact.line("Eval", page.evaluation), Fact.line("Defined", page.place and str(page.place))]
    return [fact for fact in found if fact.rows]


def _happened(event: Event | None, what: str = "") -> str | None:
    return f"{what}{wording.dated(event.commit)} {event.commit.subject}" if event and event.commit else None


def _history(page: Page) -> list[Fact]:
    born, named, name = page.born, page.named, page.entry.name
    first_name = f"as {born.new[0]} in " if born and born.new != [name] else ""
    return [
        Fact.line("Born", _happened(born, first_name) or "unknown: before this clone's history begins"),
        Fact.line("Named", named and _happened(named, f"by a {named.type} of {', '.join(named.old)} in ")),
    ]


def _fate(page: Page) -> list[Fact]:
    if page.gone is None:
        return []
    became = f"{wording.fate(page.gone)} in "
    inferred = f" (inferred, {page.gone.confidence:.2f})" if (page.gone.confidence or 1) < 1 else ""
    advice = paint(", ".join(page.use_instead), "bold") + inferred if page.use_instead else "nothing is known"
    return [Fact.line("Gone", _happened(page.gone, became)), Fact.line("Use instead", advice)]


def _fact_lines(found: list[Fact], width: int) -> Iterator[str]:
    for label, rows in found:
        for number, line in enumerate(columns(rows, width - _LABEL_WIDTH)):
            yield (paint(f"  {'' if number else label}".ljust(_LABEL_WIDTH), "cyan") + line).rstrip()


def show_text(pages: Sequence[Page], width: int) -> Iterator[str]:
    for number, page in enumerate(pages):
        entry = page.entry
        if number:
            yield ""
        yield f"{paint(entry.name, 'bold')}  {entry.kind}" + (paint(", gone", "red") if page.gone else "")
        if entry.doc:
            yield from ("", *wrapped(entry.doc, min(width, 100), "  "))
        if page.section_doc:
            yield from ("", paint("  Comment on its section:", "cyan"))
            yield from wrapped(page.section_doc, min(width, 100), "    ")
        yield ""
        yield from _fact_lines([*_fate(page), *facts(page), *_history(page)], width)
        if page.namesakes:
            yield from ("", *noted(map(namesake_note, page.namesakes), width))


def blame_text(blames: Sequence[Blame], width: int) -> Iterator[str]:
    for number, blame in enumerate(blames):
        if number:
            yield ""
        yield f"{paint(blame.name, 'bold')}  {blame.kind}"
        for commit in dict.fromkeys(field.commit for field in blame.fields):
            if commit:
                yield from wrapped(commit.subject, width, f"  {paint(wording.dated(commit), 'yellow')} ")
            else:
                yield "  unknown: before this clone's history begins"
            rows = [[paint(f.field.ljust(15), "cyan"), shown(f.value)] for f in blame.fields if f.commit == commit]
            yield from columns(rows, width, "    ")
