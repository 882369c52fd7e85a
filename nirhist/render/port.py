"""`port` as text: what breaks, collides and needs a look, under the commit responsible."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from nirhist.model import Commit
from nirhist.render.causes import by_cause, split_message
from nirhist.render.findings import COLOURS, severities
from nirhist.render.rewrites import rewrites_section
from nirhist.render.style import columns, counted, paint, wrapped
from nirhist.wording import dated

if TYPE_CHECKING:
    from nirhist.check.findings import Finding
    from nirhist.port.porting import Port

_BREAKS = ("stale-name", "builder-arguments", "call-arguments", "field-type", "sources-reordered", "index-absent")
_SECTIONS = {**dict.fromkeys(_BREAKS, "Breaks"), "name-collision": "Collisions", "file-absent": "Absent files"}
_REVIEW = "To review"


def port_text(port: Port, width: int, written: Sequence[str] | None, everything: bool) -> Iterator[str]:
    hidden = set(() if everything else port.minor)
    sections: dict[str, list[Finding]] = {title: [] for title in (*_SECTIONS.values(), _REVIEW)}
    for finding in port.findings:
        if finding.fingerprint not in hidden:
            sections[_SECTIONS.get(finding.rule, _REVIEW)].append(finding)
    sections = {title: findings for title, findings in sections.items() if findings}
    span = f"{port.start[:11]}..{port.end[:11]} onto {port.onto[:11]}"
    yield f"{severities(chain(*sections.values())) or 'No findings'} for {span}."
    yield from columns([[title, _counts(findings)] for title, findings in sections.items()], width, "  ")
    for title, findings in sections.items():
        yield from ("", paint(title, "bold"), *_section(findings, width))
    if moved := list(rewrites_section(port.lessons, width)):
        yield from ("", *moved)
    yield ""
    if hidden:
        yield from wrapped(f"--all adds {counted(len(hidden), 'finding')} that should not affect your lines.", width)
    if written is not None:
        advice = " Review them with `git diff`, commit them, and run port again for what is left." if written else ""
        yield from wrapped(f"Edited {counted(len(written), 'file')}.{advice}", width)
    elif port.edits:
        yield f"{counted(len(port.edits), 'edit')} can be made mechanically: see --diff and --write."
    yield from wrapped(f"Not looked at: {'; '.join(port.not_looked_at)}.", width)


def _counts(findings: list[Finding]) -> str:
    names, files = ({getattr(finding, field) for finding in findings} for field in ("name", "path"))
    if names == files:
        return counted(len(files), "file")
    return f"{counted(len(names), 'name')}, at {counted(len(findings), 'place')} in {counted(len(files), 'file')}"


def _section(findings: list[Finding], width: int) -> Iterator[str]:
    by_commit: dict[Commit | None, list[Finding]] = {}
    for finding in findings:
        by_commit.setdefault(finding.commit, []).append(finding)
    for commit in sorted(by_commit, key=lambda commit: commit.landed if commit else ""):
        if commit:
            yield from wrapped(commit.subject, width, f"  {paint(dated(commit), 'yellow')} ")
        yield from _findings(by_commit[commit], commit, width)


def _findings(findings: list[Finding], commit: Commit | None, width: int) -> Iterator[str]:
    for cause, group in by_cause(_undated(finding, commit) for finding in findings).items():
        words = ", ".join(dict.fromkeys(word for word, _ in map(split_message, group) if word))
        message = f"{words}: {cause.explanation}" if words else cause.explanation
        lead = f"    {paint(cause.severity + ':', COLOURS[cause.severity])} "
        yield from wrapped(f"{message} {paint(f'[{cause.rule}]', 'dim')}", width, lead)
        places: dict[str, list[str]] = {}
        for finding in group:
            places.setdefault(finding.path, []).append(str(finding.line or ""))
        for path, lines in places.items():
            yield from wrapped(", ".join(dict.fromkeys(lines)), width, f"      {path}{':' if any(lines) else ''}")


def _undated(finding: Finding, commit: Commit | None) -> Finding:
    """Without the commit, which the heading has."""
    message = finding.message
    if commit and "lacks" not in message:
        for lead in (", last", ", as changed", ""):
            message = message.replace(f"{lead} in {dated(commit)}", "")
    return finding._replace(message=message)
