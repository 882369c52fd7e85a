"""Emphasis and wrapping for terminals. Text from a commit never reaches one as a control code."""

import re
from collections.abc import Iterable, Sequence

from nirhist.kinds import KINDS

# Styles travel as Unicode noncharacters, so that escaping can be one last step for all text.
_CODES = {"plain": 0, "bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_MARKS = {style: chr(0xFDD0 + position) for position, style in enumerate(_CODES)}
_CONTROLS = (*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPED = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}
_MARK = re.compile(f"[{''.join(_MARKS.values())}]")
_GLUE = chr(0xFDEF)
_UNMARKED = dict.fromkeys(map(ord, _MARKS.values()), "") | {ord(_GLUE): " "}
_COLOURED = _UNMARKED | {ord(mark): f"\x1b[{_CODES[style]}m" for style, mark in _MARKS.items()}


def paint(text: str, style: str) -> str:
    return f"{_MARKS[style]}{text}{_MARKS['plain']}" if text else ""


def unbroken(code: str) -> str:
    """So that a list of parameters wraps between them only."""
    return re.sub(r"\([^\n]*\)", lambda listed: re.sub(r"(?<!,) ", _GLUE, listed[0]), code)


def for_terminal(text: str, colour: bool = False) -> str:
    return text.translate(_ESCAPED | (_COLOURED if colour else _UNMARKED))


def visible_length(text: str) -> int:
    return len(text) if text.isascii() else len(_MARK.sub("", text))


def wrapped(text: str, width: int, lead: str = "") -> list[str]:
    """`lead` starts the first line, and the others are indented to match. Words stay whole."""
    indent = visible_length(lead)
    room = max(width - indent, 24)
    lines: list[str] = []
    for paragraph in text.split("\n"):
        line, length = "", 0
        for word in [paragraph] if visible_length(paragraph) <= room else paragraph.split(" "):
            size = visible_length(word)
            if line and length + size > room:
                lines.append(line)
                line, length = "", 0
            line, length = f"{line}{word} ", length + size + 1
        lines.append(line)
    return [((" " * indent if number else lead) + line).rstrip() for number, line in enumerate(lines)]


def columns(rows: Sequence[Sequence[str]], width: int, indent: str = "") -> list[str]:
    """Aligned cells. The last column wraps."""
    widths = [max(map(visible_length, column)) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        padded = (cell + " " * (size + 2 - visible_length(cell)) for cell, size in zip(cells, widths, strict=False))
        lines += wrapped(last, width, indent + "".join(padded))
    return lines


def counted(number: int, noun: str) -> str:
    plurals = {kind.name: kind.plural for kind in KINDS.values()} | {"entry": "entries", "mismatch": "mismatches"}
    return f"{number:,} {noun if number == 1 else plurals.get(noun, noun + 's')}"


def noted(notes: Iterable[str], width: int) -> list[str]:
    return [line for note in notes for line in wrapped(note, width, paint("note:", "yellow") + " ")]
