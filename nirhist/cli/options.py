"""What the commands share: the session, and options that mean the same everywhere."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from nirhist import History, NirhistError
from nirhist.cli import output
from nirhist.kinds import KIND_CHOICES
from nirhist.rules import SEVERITIES
lazy from nirhist.render.as_json import as_json


class Session:
    def __init__(self, repo: str | None, db: str | None, config: str | None, pager: bool) -> None:
        self.db, self._pager = db, pager
        self.history = History(repo, db, config=config, progress=output.ProgressLine.show)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        output.ProgressLine.erase()
        self.history.close()

    def answer(self, format_: str, value: object, text: Callable[[int], Iterable[str]]) -> None:
        """Prints `value` as JSON, or else the lines that `text` makes for the terminal's width."""
        if as_of := self.history.as_of:
            output.tell(f"No repository here: answering from the database, as of {as_of[:11]}.")
        if format_ == "json":
            output.write(as_json(value, as_of))
        else:
            output.write_lines(text(output.width()), pager=self._pager)


def _complete_name(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    given = context.find_root().params
    try:
        with History(given.get("repo"), given.get("db")) as history:
            spellings = {word for name in history.names() for word in (name, name.rpartition(".")[2])}
        return sorted(word for word in spellings if word.startswith(typed))
    except NirhistError:
        return []


def name_argument(parameter: str = "name", **settings: Any) -> Callable[[Any], Any]:
    return click.argument(parameter, shell_complete=_complete_name, **settings)


def format_option(*more: str) -> Callable[[Any], Any]:
    choices = click.Choice(["text", "json", *more])
    return click.option("--format", "format_", type=choices, default="text", help="[default: text]")


pass_session = click.make_pass_decorator(Session)
at_option = click.option("--at", default="HEAD", metavar="REV", help="The revision. [default: HEAD]")
kind_option = click.option(
    "--kind", type=click.Choice(KIND_CHOICES), metavar="KIND", help=f"One of: {', '.join(KIND_CHOICES)}."
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"]),
    default="error",
    help="Exit 1 for a finding of this severity or worse. [default: error]",
)
witness_option = click.option(
    "--witness", "witnesses", is_flag=True, help="Where folding changed, look for an input whose result differs."
)
why_option = click.option("--why", is_flag=True, help="Show the evidence for each inference.")
