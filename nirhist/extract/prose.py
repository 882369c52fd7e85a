"""The text of a comment, in a form that rewrapping does not change."""

import re
from collections.abc import Iterable
from itertools import groupby
from textwrap import dedent

_BULLET = r"[-*] "
_NUMBER = r"(?:[Ss]ource |src\[?)?~?\d[\d.]*\]?(?:[.:)]| [-=:]) "
_LABEL = r"[A-Z][A-Z_\d]+: "
_TABLE_ROW = r".* \| "
_LIST_ITEM = re.compile(f"{_BULLET}|{_NUMBER}|{_LABEL}|{_TABLE_ROW}")
_SIGN_OF_A_SENTENCE = re.compile(r"[a-z]{2} [a-z]{2}|[.,]$|\[\] =|src =")


def prose(lines: Iterable[str]) -> str | None:
    """Plain paragraphs lose their line breaks. Lists, formulas and indented blocks keep theirs."""
    trimmed = dedent("\n".join(line.rstrip() for line in lines)).split("\n")
    return "\n\n".join(_paragraph(list(run)) for filled, run in groupby(trimmed, key=bool) if filled) or None


def _paragraph(lines: list[str]) -> str:
    # Wrapping can bring one dash or number to the start of a line by chance.
    has_list = sum(1 for line in lines if _LIST_ITEM.match(line.lstrip())) > 1
    written: list[str] = []
    in_sentence = False
    for line in lines:
        text = line.lstrip()
        is_item = bool(_LIST_ITEM.match(text))
        may_open_block = not in_sentence or written[-1].endswith(":")
        opens_block = may_open_block and (is_item or line.startswith("  "))
        closes_block = text == "}" and not in_sentence
        if opens_block or closes_block or (is_item and has_list) or _is_formula(text):
            written.append(line)
            in_sentence = False
        elif in_sentence:
            written[-1] = " ".join([written[-1], *text.split()])
        else:
            written.append(" ".join(text.split()))
            in_sentence = True
    return "\n".join(written)


def _is_formula(text: str) -> bool:
    is_equation = " = " in text and not _SIGN_OF_A_SENTENCE.search(text)
    return is_equation or text.endswith(") {")
