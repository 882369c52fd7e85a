"""Findings in the report formats of CI systems."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote
from xml.etree import ElementTree

from nirhist.render.causes import by_cause
from nirhist.render.findings import acceptance_lines, finding_line
from nirhist.render.style import for_terminal
from nirhist.rules import RULES, SEVERITIES

if TYPE_CHECKING:
    from nirhist.check.findings import Finding

_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}
_GITHUB_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _printable(text: str) -> str:
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", for_terminal(text))


def junit(findings: Sequence[Finding], failing: Sequence[str]) -> str:
    """A test to a finding, and a passing one for each rule that found nothing."""
    silent = [rule for rule in RULES if all(finding.rule != rule for finding in findings)]
    failures = sum(finding.severity in failing for finding in findings)
    counts = {"name": "nirhist", "tests": str(len(findings) + len(silent)), "failures": str(failures)}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, errors="0")
    for finding in findings:
        # GitLab drops a test whose name it has seen.
        name = _printable(f"{finding.name} in {finding.path} ({finding.fingerprint[:8]})")
        case = ElementTree.SubElement(
            suite, "testcase", classname=finding.rule, name=name, file=_printable(finding.path)
        )
        if finding.severity in failing:
            body = ElementTree.SubElement(case, "failure", message=_printable(finding.message), type=finding.severity)
        else:
            body = ElementTree.SubElement(case, "system-out")
        body.text = _printable(finding_line(finding))
    for rule in silent:
        ElementTree.SubElement(suite, "testcase", classname=rule, name="no findings")
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode")


def code_quality(findings: Sequence[Finding], _: Sequence[str]) -> str:
    issues = [
        {
            "description": finding.message,
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": _GITLAB_SEVERITIES[finding.severity],
            "location": {"path": finding.path, "lines": {"begin": finding.line or 1}},
        }
        for finding in findings
    ]
    return json.dumps(issues, indent=2)


def github(findings: Sequence[Finding], failing: Sequence[str]) -> str:
    """GitHub shows ten annotations of a level for a step. So each rule comes first, then each cause, then repeats."""
    ranked = []
    causes_seen: Counter[str] = Counter()
    for cause, group in by_cause(findings).items():
        causes_seen[cause.rule] += 1
        to_paste = list(acceptance_lines(group, failing))
        for repeat, finding in enumerate(group):
            lines = [finding.message]
            if repeat == 0:
                if len(group) > 1:
                    lines.append(f"This is the first of {len(group)} places. The log has them all.")
                lines += to_paste
            rank = SEVERITIES.index(cause.severity), repeat, causes_seen[cause.rule], not to_paste
            ranked.append((rank, _annotation(finding, "\n".join(lines))))
    return "\n".join(annotation for _, annotation in sorted(ranked, key=lambda pair: pair[0]))


def _annotation(finding: Finding, message: str) -> str:
    def escaped(text: str, symbols: str) -> str:
        return _printable(re.sub(f"[{symbols}]", lambda found: f"%{ord(found[0]):02X}", text))

    path, message = escaped(finding.path, "%\r\n:,"), escaped(message, "%\r\n")
    properties = f"file={path},line={finding.line or 1},title={finding.rule}"
    return f"::{_GITHUB_COMMANDS[finding.severity]} {properties}::{message}"


def _sarif_message(text: str) -> dict[str, str]:
    """Braces are doubled (3.11.5). Brackets have no escape outside a link (3.11.6), so a space breaks one up."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def sarif(findings: Sequence[Finding], _: Sequence[str]) -> str:
    rules = [
        {
            "id": rule.name,
            "shortDescription": _sarif_message(rule.summary),
            "fullDescription": _sarif_message(rule.explanation),
            "help": _sarif_message(rule.explanation),
            "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
        }
        for rule in RULES.values()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "level": _SARIF_LEVELS[finding.severity],
            "message": _sarif_message(finding.message),
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")},
                        "region": {"startLine": finding.line or 1},
                    }
                }
            ],
            "partialFingerprints": {"nirhist/v1": finding.fingerprint},
        }
        for finding in findings
    ]
    run = {"tool": {"driver": {"name": "nirhist", "rules": rules}}, "results": results}
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


WRITERS: dict[str, Callable[[Sequence[Finding], Sequence[str]], str]] = {
    "junit": junit,
    "gitlab": code_quality,
    "github": github,
    "sarif": sarif,
}
"""Each takes the findings, and the severities that fail."""
