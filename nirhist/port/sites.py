"""Which intrinsics an instruction can be at one place in the code, where the code makes that plain."""

from __future__ import annotations

import re

from nirhist.csource.layout import header_of, openers
from nirhist.usage.mentions import Mention
from nirhist.usage.source import SourceFile

_NAME = r"nir_intrinsic_(\w+)"
# A macro that begins a statement and does not end it may stand for any labels.
_OTHER_LABEL = r"\bcase\b|\bdefault\s*:|(?<=[;:{}])\s*[A-Z][A-Z0-9_]++(?:\s*\([^;{}]*?\))?+\s*+(?::|(?=[\w{]))"
_LABEL = re.compile(rf"\bcase\s+{_NAME}\s*:|({_OTHER_LABEL})|[{{}}]")
_UNKNOWN = "?"
_LEAVES = re.compile(r"(?:\b(?:break|continue)|\b(?:return|goto|unreachable|UNREACHABLE)\b[^;]*);[\s}]*$")


def intrinsics_at(file: SourceFile, accessor: Mention) -> set[str]:
    """For the first argument of an index accessor. Empty if that takes judgement."""
    call, function = file.call(accessor), file.outline.function_at(accessor.start)
    if not call or not function or not call.positional or not re.fullmatch(r"\w+", call.positional[0]):
        return set()
    variable, code, position = call.positional[0], file.code, accessor.start
    body = code[function[1] : position] + code[position:].partition("\n}")[0]
    if re.search(rf"\b{variable}\s*->\s*intrinsic\s*=(?!=)", body):
        return set()  # it is turned into another
    assignments = list(re.finditer(rf"(?<![\w.>]){variable}\s*=(?!=)([^;]*);", code[function[1] : position]))
    since = function[1] + (assignments[-1].start() if assignments else 0)
    blocks = list(openers(code, position, "{"))
    subject = rf"\b{variable}\s*->\s*intrinsic"
    for opening in (opening for opening in blocks if opening > since):
        header = header_of(code, opening)
        if re.search(rf"\bswitch ?\( ?{subject} ?\)$", header):
            return _labels(code, opening, position)
        if tested := _tested(header, subject):
            return tested
    if tested := _tested(header_of(code, position), subject):
        return tested
    asserted = rf"assert\(\s*{subject}\s*==\s*{_NAME}\s*\)"
    left_otherwise = rf"if\s*\(\s*{subject}\s*!=\s*{_NAME}\s*\)\s*\{{?\s*(?:return|continue)"
    for check in re.finditer(f"{asserted}|{left_otherwise}", code[since:position]):
        if _always_runs(code, since + check.start(), blocks):
            return {check[1] or check[2]}
    created = assignments and re.fullmatch(
        rf"\s*nir_intrinsic_instr_create\([^,]*,\s*{_NAME}\s*\)\s*", assignments[-1][1]
    )
    return {created[1]} if created and _always_runs(code, since, blocks) else set()


def _always_runs(code: str, statement: int, blocks: list[int]) -> bool:
    """Whether a statement is in one of the blocks that are still open, and under no condition of its own."""
    inside = next(openers(code, statement, "{"), None)
    return inside in blocks and not re.search(r"\b(if|else|case)\b", header_of(code, statement))


def _tested(header: str, subject: str) -> set[str]:
    test = re.search(r"\bif ?\((.*)\)", header)
    one = rf"\(?{subject} ?== ?{_NAME}\)?"
    if test and (re.fullmatch(rf"{one}( ?\|\| ?{one})*", test[1]) or re.fullmatch(rf"{one} ?&&[^|?]*", test[1])):
        return set(re.findall(rf"{subject} ?== ?{_NAME}", test[1]))
    return set()


def _labels(code: str, opening: int, position: int) -> set[str]:
    """Those of the arm around `position`, and of any arms that may fall into it."""
    labels: set[str] = set()
    depth, arm_start = 0, opening + 1
    for found in _LABEL.finditer(code, opening + 1, position):
        if found[0] in "{}":
            depth += 1 if found[0] == "{" else -1
        elif depth == 0:
            arm = code[arm_start : found.start()]
            if (leaves := _LEAVES.search(arm[-400:])) and _ends_for_sure(arm, leaves[0]):
                labels = set()
            labels.add(found[1] or _UNKNOWN)
            arm_start = found.end()
    return set() if _UNKNOWN in labels else labels


def _ends_for_sure(arm: str, ending: str) -> bool:
    closed = ending.count("}")
    unconditional = not re.search(r"\b(if|else)\b", header_of(arm, len(arm) - len(ending)))
    return unconditional and (closed == 0 or (closed == 1 and arm.lstrip().startswith("{")))
