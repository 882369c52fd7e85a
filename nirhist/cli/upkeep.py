"""Commands that look after the database: crawl, clone and verify."""

import click

from nirhist import History
from nirhist.cli.options import Session, format_option, pass_session
from nirhist.cli.output import ProgressLine, tell
from nirhist.render.upkeep import status_text, verification_text


@click.command()
@click.option("--rev", "revisions", multiple=True, metavar="REV", help="What to mine. [default: HEAD]")
@format_option()
@pass_session
def crawl(session: Session, revisions: tuple[str, ...], format_: str) -> None:
    """Mine history into the database. Queries do this by themselves when they need to.

    \b
    Example:
      nirhist crawl --rev main --rev origin/25.0
    """
    status = session.history.crawl(*revisions)
    session.answer(format_, status, lambda width: status_text(status, width))


@click.command()
@click.argument("url", required=False)
@click.argument("folder", metavar="[DIR]", required=False)
@format_option()
@pass_session
def clone(session: Session, url: str | None, folder: str | None, format_: str) -> None:
    """Get a blobless clone of Mesa, and crawl it.

    \b
    Example:
      nirhist clone && nirhist -C mesa log barrier
    """
    session.history = History.clone(url, folder, session.db, progress=ProgressLine.show)
    status, made = session.history.crawl(), session.history.folder
    session.answer(format_, {"repository": made, **status._asdict()}, lambda width: status_text(status, width))
    tell(f"Next: nirhist -C {made} log -n 20")


@click.command()
@format_option()
@pass_session
def verify(session: Session, format_: str) -> int:
    """Compare replay with direct evaluation at every crawled revision. A mismatch is exit 1.

    \b
    Example:
      nirhist verify
    """
    verification = session.history.verify()
    session.answer(format_, verification, lambda width: verification_text(verification, width))
    return 1 if verification.mismatches else 0
