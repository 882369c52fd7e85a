"""`show` and `blame` as text. The site shows the same facts."""

from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from nirhist import wording
from nirhist.kinds import KINDS, Declared, Field, Function, Macro
from nirhist.kinds.declared import parameter_list
from nirhist.kinds.kind import Fact
from nirhist.kinds.values import shown
from nirhist.model import Event
from nirhist.render.events import namesake_note
from nirhist.render.rewrites import rewrites_section
from nirhist.render.style import columns, noted, paint, unbroken, wrapped

if TYPE_CHECKING:
    from nirhist.queries.blame import Blame
    from nirhist.queries.pages import Page

_LABEL_WIDTH = 14
_WITH_PARAMETERS = ("Signature", "Parameters", "Helper", "Use instead")


def facts(page: Page) -> list[Fact]:
    own = KINDS[page.entry.kind].facts(page.entry, page._asdict())
    found = [
        *own,
        Fact("Defaults", [[f".{index}", f"= {value}"] for index, value in (page.defaults or {}).items()]),
        Fact.line("Helper", page.helper and f"{wording.prototype(page.helper)}\n{_about_helper(page, page.helper)}"),
        Fact.line("Eval", page.evaluation),
        Fact.line("Defined", page.place and str(page.place)),
        Fact.line("Was in", page.entry.header if page.gone and isinstance(page.entry, Declared) else None),
    ]
    return [fact for fact in found if fact.rows]


def _about_helper(page: Page, helper: Function | Macro) -> str:
    return f"is {'still there, ' if page.gone else ''}written by hand in {helper.header}"


def _happened(event: Event | None, what: str = "") -> str | None:
    return f"{what}{wording.dated(event.commit)} {event.commit.subject}" if event and event.commit else None


def _history(page: Page) -> list[Fact]:
    born, named, name = page.born, page.named, page.entry.name
    first_name = f"as {born.new[0]} in " if born and born.new != [name] else ""
    return [
        Fact.line("Born", _happened(born, first_name) or "unknown: it is older than NIR, or than this clone's history"),
        Fact.line("Named", named and _happened(named, f"by a {named.type} of {', '.join(named.old)} in ")),
    ]


def _fate(page: Page) -> list[Fact]:
    if page.gone is None:
        return []
    gone = Fact.line("Gone", _happened(page.gone, f"{wording.fate(page.gone)} in "))
    steps = [[_happened(step, f"{', '.join(step.old)} was {wording.fate(step)} in ") or ""] for step in page.steps]
    if not page.use_instead:
        return [gone, Fact("Then", steps), Fact.line("Use instead", "nothing is known")]
    # Steps of one commit stand side by side, and do not weaken each other.
    doubt = wording.inferred(*{step.commit: step for step in (*page.steps, page.gone)}.values())
    was = wording.summary(page.entry)
    differing = [new for new in page.successors if KINDS[new.kind].call(new) or wording.summary(new) != was]
    advice = [paint(", ".join(page.use_instead), "bold") + doubt, *map(wording.prototype, differing)]
    return [gone, Fact("Then", steps), Fact("Use instead", [[line] for line in advice])]


def _fact_lines(found: list[Fact], width: int) -> Iterator[str]:
    for label, rows in found:
        if label in _WITH_PARAMETERS:
            rows = [[unbroken(cell) for cell in row] for row in rows]
        for number, line in enumerate(columns(rows, width - _LABEL_WIDTH)):
            yield (paint(f"  {'' if number else label}".ljust(_LABEL_WIDTH), "cyan") + line).rstrip()


def _is_told_by_another(page: Page, shown_names: Container[str]) -> bool:
    """A bare member finds one field under each name that its struct has had."""
    gone = page.gone
    return isinstance(page.entry, Field) and gone is not None and gone.type == "rename" and gone.new[0] in shown_names


def show_text(pages: Sequence[Page], width: int) -> Iterator[str]:
    names = {page.entry.name for page in pages if page.named}
    for number, page in enumerate([page for page in pages if not _is_told_by_another(page, names)] or pages):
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
        if page.lessons:
            yield from ("", *(f"  {line}" for line in rewrites_section(page.lessons, width - 2)))
        if page.namesakes:
            yield from ("", *noted(map(namesake_note, page.namesakes), width))


def _value(field: str, value: Any) -> str:
    return parameter_list(value) if field == "parameters" and value is not None else shown(value)


def blame_text(blames: Sequence[Blame], width: int) -> Iterator[str]:
    for number, blame in enumerate(blames):
        if number:
            yield ""
        yield f"{paint(blame.name, 'bold')}  {blame.kind}"
        for commit in dict.fromkeys(field.commit for field in blame.fields):
            if commit:
                yield from wrapped(commit.subject, width, f"  {paint(wording.dated(commit), 'yellow')} ")
            else:
                yield "  unknown: it is older than NIR, or than this clone's history"
            rows = [
                [paint(f.field.ljust(15), "cyan"), _value(f.field, f.value)] for f in blame.fields if f.commit == commit
            ]
            yield from columns(rows, width, "    ")
