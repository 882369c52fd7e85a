"""Findings, and what the project's configuration makes of them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from nirhist.config import Config
from nirhist.model import Commit, Event, Key, Place
from nirhist.rules import RULES, SEVERITIES, failing


class Finding(NamedTuple):
    rule: str
    severity: str
    kind: str | None
    name: str
    path: str
    line: int | None
    message: str
    commit: Commit | None = None
    """The one responsible."""
    successors: Sequence[str] = ()
    fingerprint: str = ""
    """Stays the same when lines move."""


class Report(NamedTuple):
    base: str
    head: str
    findings: list[Finding]
    accepted: list[Finding]
    notes: list[str]

    def fails(self, fail_on: str = "error") -> bool:
        """Whether there is a finding of that severity or worse. With `never` there is none."""
        return any(finding.severity in failing(fail_on) for finding in self.findings)


def finding(rule: str, key: Key, place: Place, message: str, cause: Event | None = None) -> Finding:
    successors = tuple(cause.new) if cause and cause.type not in ("add", "change") else ()
    return Finding(rule, RULES[rule].severity, *key, *place, message, cause and cause.commit, successors)


def is_ignored(path: str, config: Config) -> bool:
    patterns = (pattern.removeprefix("./").strip("/") for pattern in config.ignore)
    return any(fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*") for pattern in patterns)


def judged(found: Iterable[Finding], config: Config, warn_unused: bool) -> tuple[list[Finding], list[Finding]]:
    """The findings that stand, worst first, and those that are accepted."""
    standing: list[Finding] = []
    accepted: list[Finding] = []
    unused = dict.fromkeys(config.accept if warn_unused else ())
    for item in found:
        matching = [a for a in config.accept if a.rule == item.rule and fnmatchcase(item.name, a.name)]
        for acceptance in matching:
            unused.pop(acceptance, None)
        if not is_ignored(item.path, config):
            (accepted if matching else standing).append(item)
    for a in unused:
        message = f"the acceptance of {a.name} for {a.rule} matches nothing. Delete it once its change has landed"
        standing.append(Finding("unused-acceptance", "warning", None, a.name, config.path, a.line, message))
    return _finished(standing, config), _finished(accepted, config)


def _finished(findings: list[Finding], config: Config) -> list[Finding]:
    seen: Counter[tuple[str | None, ...]] = Counter()
    result = []
    for item in sorted(findings, key=lambda item: (item.path, item.line or 0, item.rule, item.name)):
        identity = item.rule, item.kind, item.name, item.path
        seen[identity] += 1
        fingerprint = hashlib.sha256(repr((identity, seen[identity])).encode()).hexdigest()[:32]
        result.append(item._replace(severity=config.severity.get(item.rule, item.severity), fingerprint=fingerprint))
    return sorted((item for item in result if item.severity != "off"), key=lambda i: SEVERITIES.index(i.severity))
