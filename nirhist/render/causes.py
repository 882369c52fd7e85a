"""Findings grouped by cause, so that a report explains each cause once."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from nirhist.check.findings import Finding

_SPELLED_WORD = re.compile(r"(\S+): (.*)", re.DOTALL)


class Cause(NamedTuple):
    severity: str
    rule: str
    explanation: str


def split_message(finding: Finding) -> tuple[str, str]:
    """The word as the code spells it, if the message starts with one, and the explanation."""
    found = _SPELLED_WORD.fullmatch(finding.message)
    return (found[1], found[2]) if found else ("", finding.message)


def by_cause(findings: Iterable[Finding]) -> dict[Cause, list[Finding]]:
    groups: dict[Cause, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(Cause(finding.severity, finding.rule, split_message(finding)[1]), []).append(finding)
    return groups
