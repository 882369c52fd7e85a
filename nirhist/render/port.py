"""`port` as text: what breaks, collides and needs a look, under the commit responsible."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nirhist.model import Commit
from nirhist.render.causes import by_cause, split_message
from nirhist.render.findings import COLOURS, severities
from nirhist.render.rewrites import rewrites_section
from nirhist.render.style import counted, paint, wrapped
from nirhist.wording import dated

if TYPE_CHECKING:
    from nirhist.check.findings import Finding
    from nirhist.port.porting import Port

_BREAKS = ("stale-name", "builder-arguments", "sources-reordered", "index-absent")
_SECTIONS = {**dict.fromkeys(_BREAKS, "Breaks"), "name-collision": "Collisions"}
_REVIEW = "To review"


def port_text(port: Port, width: int, written: Sequence[str] | None) -> Iterator[str]:
    for title in ("Breaks", "Collisions", _REVIEW):
        by_commit: dict[Commit | None, list[Finding]] = {}
        for finding in port.findings:
            if _SECTIONS.get(finding.rule, _REVIEW) == title:
                by_commit.setdefault(finding.commit, []).append(finding)
        if by_commit:
            yield paint(title, "bold")
        for commit in sorted(by_commit, key=lambda commit: commit.landed if commit else ""):
            heading = f"  {paint(dated(commit), 'yellow')} " if commit else "  "
            yield from wrapped(commit.subject if commit else "No change of the table", width, heading)
            yield from _findings(by_commit[commit], commit, width)
        if by_commit:
            yield ""
    yield from rewrites_section(port.lessons, width)
    span = f"{port.start[:11]}..{port.end[:11]} onto {port.onto[:11]}"
    yield f"{severities(port.findings) or 'No findings'} for {span}."
    if written is not None:
        advice = " Review them with `git diff`." if written else ""
        yield f"Edited {counted(len(written), 'file')}.{advice}"
    elif port.edits:
        yield f"{counted(len(port.edits), 'edit')} can be made mechanically: see --diff and --write."


def _findings(findings: list[Finding], commit: Commit | None, width: int) -> Iterator[str]:
    for cause, group in by_cause(_undated(finding, commit) for finding in findings).items():
        words = ", ".join(dict.fromkeys(word for word, _ in map(split_message, group) if word))
        message = f"{words}: {cause.explanation}" if words else cause.explanation
        lead = f"    {paint(cause.severity + ':', COLOURS[cause.severity])} "
        yield from wrapped(f"{message} {paint(f'[{cause.rule}]', 'dim')}", width, lead)
        places: dict[str, list[str]] = {}
        for finding in group:
            places.setdefault(finding.path, []).append(str(finding.line or 1))
        for path, lines in places.items():
            yield from wrapped(", ".join(dict.fromkeys(lines)), width, f"      {path}:")


def _undated(finding: Finding, commit: Commit | None) -> Finding:
    """Without the commit, which the heading has."""
    message = finding.message
    if commit and "lacks" not in message:
        for lead in (", last", ", as changed", ""):
            message = message.replace(f"{lead} in {dated(commit)}", "")
    return finding._replace(message=message)
