"""The arms of a C switch statement, found by brace depth alone."""

import re
from typing import NamedTuple

from nirhist.errors import UnreadableError

_LABELS_OR_BRACE = re.compile(r"[{}]|case\s++\w++\s*+:(?:\s*+case\s++\w++\s*+:)*+|default\s*+:")


class Arm(NamedTuple):
    labels: list[str]
    """Without their prefix. Empty for `default`."""
    code: str


def split_switch(code: str, opening: int, prefix: str) -> tuple[list[Arm], int]:
    """The arms of the switch whose brace is at `opening`, and the position after it."""
    label = re.compile(rf"case\s+{prefix}(\w+)")
    arms: list[Arm] = []
    labels: list[str] | None = None
    start = depth = 0
    for match in _LABELS_OR_BRACE.finditer(code, opening):
        found = match[0]
        if found == "{":
            depth += 1
        elif depth > 1:
            depth -= found == "}"
        else:
            if labels is not None:
                arms.append(Arm(labels, code[start : match.start()].strip()))
            if found == "}":
                return arms, match.end()
            labels, start = label.findall(found), match.end()
    raise UnreadableError("the switch is never closed")
