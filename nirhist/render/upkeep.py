"""`crawl`, `verify` and `site` as text."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from nirhist.render.style import counted, noted, paint, wrapped

if TYPE_CHECKING:
    from nirhist.queries.status import Problem, Status
    from nirhist.queries.verify import Verification
    from nirhist.site.building import Site

_MOST_LISTED = 10


def status_text(status: Status, width: int) -> Iterator[str]:
    totals = f"{counted(status.revisions, 'revision')} and {counted(status.events, 'event')}"
    yield f"Crawled {counted(status.new_revisions, 'new revision')}. The history has {totals}."
    yield paint(f"Database: {status.database}", "dim")
    yield from _unreadable(status.unreadable, width)
    yield from noted(status.notes, width)


def _unreadable(problems: list[Problem], width: int) -> Iterator[str]:
    for commit, problem in problems[:_MOST_LISTED]:
        yield from wrapped(problem, width, f"{paint('unreadable', 'red')} at {commit[:11]}: ")
    if len(problems) > _MOST_LISTED:
        yield f"And {len(problems) - _MOST_LISTED:,} more, which --format json lists."


def verification_text(verification: Verification, width: int) -> Iterator[str]:
    yield from _unreadable(verification.problems, width)
    for commit, problem in verification.mismatches:
        yield from wrapped(problem, width, f"{paint(commit[:11], 'yellow')} ")
    unreadable = f", {verification.unreadable:,} unreadable" if verification.unreadable else ""
    found = counted(len(verification.mismatches), "mismatch")
    yield f"Verified {counted(verification.revisions, 'revision')}{unreadable}: {found}."
    if verification.mismatches:
        yield "Delete the database and crawl again. If that does not help, nirhist has a bug."


def site_text(site: Site, width: int) -> Iterator[str]:
    yield f"Wrote {counted(site.files, 'file')}, {site.bytes / 1e6:.1f} MB, for {site.commit[:11]}."
    yield f"Open {os.path.join(site.folder, 'index.html')}"
    yield from noted(site.notes, width)
