"""The command that publishes: site."""

import click

from nirhist.cli.options import Session, at_option, format_option, pass_session
from nirhist.render.upkeep import site_text


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@at_option
@click.option(
    "--commit-url", metavar="URL", help="What comes before a commit's id in its link. [default: from merge requests]"
)
@click.option("--learn/--no-learn", default=True, help="Learn the rewrites that are not stored yet. [default: learn]")
@format_option()
@pass_session
def site(session: Session, folder: str, at: str, commit_url: str | None, learn: bool, format_: str) -> None:
    """Write a static, browsable history. It works from file:// and needs no network.

    \b
    Example:
      nirhist site public
    """
    written = session.history.site(folder, at, commit_url=commit_url, learn=learn)
    session.answer(format_, written, lambda width: site_text(written, width))
