"""Findings as text, in the form that editors and compilers share."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from nirhist.config import FILE_NAME
from nirhist.model import Place
from nirhist.render.causes import by_cause, split_message
from nirhist.render.style import columns, counted, noted, paint, wrapped
from nirhist.rules import RULES, Rule

if TYPE_CHECKING:
    from nirhist.check.findings import Finding, Report

COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_MAY_BE_MEANT = (
    "index-renamed",
    "entry-renamed",
    "index-slots-moved",
    "sources-reordered",
    "divergence-missing",
    "entry-changed",
)


def short(label: str) -> str:
    return label[:11] if label.isalnum() else label


def finding_line(finding: Finding) -> str:
    """Never wrapped, since tools read it."""
    place = str(Place(finding.path, finding.line or 1)).replace("\n", "\\n")
    severity = paint(f"{finding.severity}:", COLOURS[finding.severity])
    return f"{paint(place, 'bold')}: {severity} {finding.message} {paint(f'[{finding.rule}]', 'dim')}"


def finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    """A cause with several places is explained once, in a paragraph of its own."""
    after_paragraph = False
    for number, (cause, group) in enumerate(by_cause(findings).items()):
        is_paragraph = len(group) > 1
        if number and (is_paragraph or after_paragraph):
            yield ""
        if is_paragraph:
            yield f"{cause.explanation}, at {len(group)} places:"
            for finding in group:
                yield finding_line(finding._replace(message=split_message(finding)[0] or finding.name))
        else:
            yield finding_line(group[0])
        after_paragraph = is_paragraph


def severities(findings: Iterable[Finding]) -> str:
    return ", ".join(counted(n, severity) for severity, n in Counter(f.severity for f in findings).items())


def acceptance_lines(findings: Sequence[Finding], failing: Sequence[str]) -> Iterator[str]:
    """The lines to paste, for the failures that may be meant."""
    wanted = dict.fromkeys((f.rule, f.name) for f in findings if f.rule in _MAY_BE_MEANT and f.severity in failing)
    if wanted:
        yield from ("", f"If this is meant, add these lines to {FILE_NAME}, with your own reason:")
    for rule, name in wanted:
        yield from ("", "[[accept]]", f'rule = "{rule}"', f"name = {json.dumps(name)}", 'reason = "intended"')


def report_text(report: Report, width: int, failing: Sequence[str]) -> Iterator[str]:
    yield from finding_lines(report.findings)
    accepted = f" ({len(report.accepted)} accepted)" if report.accepted else ""
    compared = f"from {short(report.base)} to {short(report.head)}"
    if report.findings:
        yield ""
    yield f"{severities(report.findings) or 'No findings'}{accepted} {compared}."
    yield from noted(report.notes, width)
    yield from acceptance_lines(report.findings, failing)


def rules_text(rules: Sequence[Rule], width: int) -> Iterator[str]:
    rows = [[paint(rule.name, "bold"), paint(rule.severity, COLOURS[rule.severity]), rule.summary] for rule in rules]
    yield from columns(rows, width)
    if len(rules) < len(RULES):
        yield from ("", *wrapped(rules[0].explanation, min(width, 100)))
