"""Commands about the code that uses the table: uses and port."""

import click

from nirhist.cli import output
from nirhist.cli.options import (
    Session,
    at_option,
    fail_on_option,
    format_option,
    kind_option,
    name_argument,
    pass_session,
)
from nirhist.rules import failing
lazy from nirhist.render.port import port_text
lazy from nirhist.render.uses import timeline_text, uses_text


@click.command()
@name_argument()
@at_option
@kind_option
@click.option("--history", is_flag=True, help="When each backend gained or lost a use. Indexed on first use.")
@format_option()
@pass_session
def uses(session: Session, name: str, at: str, kind: str | None, history: bool, format_: str) -> None:
    """Show which backends handle, build, call or lower NAME.

    \b
    Examples:
      nirhist uses iadd_sat
      nirhist uses iadd_sat --history
    """
    if history:
        timeline = session.history.use_history(name, at, kind=kind)
        session.answer(format_, timeline, lambda width: timeline_text(timeline.changes, timeline.notes, width))
    else:
        found = session.history.uses(name, at, kind=kind)
        session.answer(format_, found, lambda width: uses_text(*found, width))


@click.command()
@click.argument("commits", metavar="[A..B]", required=False)
@click.option("--onto", required=True, metavar="REV", help="The newer or older Mesa to move to.")
@click.option("--whole-tree", is_flag=True, help="Look at all of B's code, not only at what the commits add.")
@click.option("--all", "everything", is_flag=True, help="Also show changes that should not affect your lines.")
@click.option("--diff", is_flag=True, help="Print the mechanical edits as a patch, instead of the report.")
@click.option("--write", is_flag=True, help="Make the mechanical edits in the work tree.")
@fail_on_option
@format_option()
@pass_session
def port(
    session: Session,
    commits: str | None,
    onto: str,
    whole_tree: bool,
    everything: bool,
    diff: bool,
    write: bool,
    fail_on: str,
    format_: str,
) -> int:
    """List what breaks when commits move to another Mesa. By default, those of HEAD that REV lacks.

    \b
    Examples:
      nirhist port --onto origin/main
      nirhist port --onto origin/main --write
      nirhist port abc123^..abc123 --onto origin/25.0
    """
    history = session.history
    found = history.port(onto, commits, whole_tree=whole_tree)
    written = history.write_edits(found) if write else None
    if diff and format_ == "text":
        output.write_patch(history.edits_as_patch(found))
    else:
        patch = {"diff": history.edits_as_patch(found).decode(errors="replace")} if diff else {}
        answer = {**found._asdict(), "written": written or [], **patch}
        session.answer(format_, answer, lambda width: port_text(found, width, written, everything))
    return int(any(finding.severity in failing(fail_on) for finding in found.findings))
