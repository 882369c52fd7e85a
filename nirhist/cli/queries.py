"""Commands that ask about history: table, show, log, blame and diff."""

from collections.abc import Iterable
from typing import Any

import click

from nirhist.cli.options import (
    Session,
    at_option,
    format_option,
    kind_option,
    name_argument,
    pass_session,
    why_option,
    witness_option,
)
from nirhist.kinds import KINDS, TABLE_KINDS
from nirhist.kinds.intrinsic import DIVERGENCE_CLASSES
from nirhist.model import EVENT_TYPES
from nirhist.queries.names import is_about_api
lazy from nirhist.queries.log import split_range
lazy from nirhist.render import tables
lazy from nirhist.render.events import diff_text, log_text
lazy from nirhist.render.markdown import release_notes
lazy from nirhist.render.pages import blame_text, show_text


@click.command()
@name_argument("names", nargs=-1, metavar="[GLOB]...")
@at_option
@kind_option
@click.option("--index", "indices", multiple=True, metavar="NAME", help="Only intrinsics with this index.")
@click.option("--flag", "flags", multiple=True, metavar="NAME", help="Only intrinsics with this flag.")
@click.option("--divergence", type=click.Choice(DIVERGENCE_CLASSES), help="Only intrinsics of this class.")
@click.option("--vendor", metavar="SUFFIX", help="Only names that end in this, such as amd.")
@format_option("csv", "markdown", "c")
@pass_session
def table(session: Session, /, format_: str, **filters: Any) -> None:
    """List the tables at a revision, or with --kind, the C API.

    \b
    Examples:
      nirhist table --at 24.1 --vendor amd
      nirhist table 'load_*' --index ACCESS --format csv
      nirhist table 'nir_foreach_*' --kind macro
    """
    commit, entries = session.history.table(**filters)

    def text(width: int) -> Iterable[str]:
        if format_ == "csv":
            return [tables.table_csv(entries)]
        if format_ == "text":
            return tables.table_text(commit, entries, width)
        return (tables.table_c if format_ == "c" else tables.table_markdown)(commit, entries)

    listed = {KINDS[kind].plural: list(entries.of(kind).values()) for kind in TABLE_KINDS}
    if entries.declarations or is_about_api(filters["kind"]):
        listed["declarations"] = list(entries.declarations)
    session.answer(format_, {"commit": commit, **listed}, text)


@click.command()
@name_argument()
@at_option
@kind_option
@format_option()
@pass_session
def show(session: Session, name: str, at: str, kind: str | None, format_: str) -> None:
    """Explain one entry, or say what took its place.

    \b
    Examples:
      nirhist show load_ubo
      nirhist show nir_op_iadd_sat --at 22.0
      nirhist show nir_ssa_dest_init
    """
    pages = session.history.show(name, at, kind=kind)
    session.answer(format_, {"entries": pages}, lambda width: show_text(pages, width))


@click.command()
@name_argument(required=False)
@click.option("--at", metavar="REV", help="Picks the entry that a reused name means. [default: HEAD]")
@click.option("--range", metavar="A..B", help="Only commits that B has and A lacks.")
@click.option("--type", "types", multiple=True, type=click.Choice(EVENT_TYPES), help="Only these events.")
@click.option("--field", "fields", multiple=True, metavar="FIELD", help="Only changes of this field.")
@kind_option
@click.option("-n", "--limit", type=click.IntRange(0), metavar="N", help="At most this many events.")
@why_option
@format_option()
@pass_session
def log(session: Session, /, format_: str, why: bool, **filters: Any) -> None:
    """List events, newest first, following NAME through its renames.

    \b
    Examples:
      nirhist log TYPE --why
      nirhist log load_ubo --field indices
      nirhist log lower_ffma
      nirhist log --range 24.0..24.1 --type rename
    """
    found = session.history.log(**filters)
    session.answer(format_, found, lambda width: log_text(found, width, why))


@click.command()
@name_argument()
@at_option
@kind_option
@format_option()
@pass_session
def blame(session: Session, name: str, at: str, kind: str | None, format_: str) -> None:
    """Name the commit that last set each field of an entry.

    \b
    Example:
      nirhist blame barrier
    """
    blames = session.history.blame(name, at, kind=kind)
    session.answer(format_, {"entries": blames}, lambda width: blame_text(blames, width))


@click.command()
@click.argument("start", metavar="A")
@click.argument("end", metavar="[B]", required=False)
@kind_option
@why_option
@witness_option
@format_option("markdown")
@pass_session
def diff(
    session: Session, start: str, end: str | None, kind: str | None, why: bool, witnesses: bool, format_: str
) -> None:
    """Give the net events between any two revisions. B is HEAD unless given.

    \b
    Examples:
      nirhist diff 24.0 24.1 --format markdown
      nirhist diff main my-fork --kind all
    """
    ends = split_range(start) if ".." in start and not end else (start, end or "HEAD")
    markdown = format_ == "markdown"
    found = session.history.diff(*ends, kind=kind, witnesses=witnesses, rewrites=markdown)
    session.answer(format_, found, lambda w: release_notes(found, *ends) if markdown else diff_text(found, w, why))
