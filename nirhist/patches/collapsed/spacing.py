"""Guessing the white space of added lines, for a hash to confirm."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from nirhist.patches.collapsed.alignment import Reading
from nirhist.patches.model import squeezed

_GAP = re.compile(r"\s+")
_MAX_INDENT = 48

_Picks = tuple[tuple[int, int], ...]


class Speller:
    """Offers, for a line with single spaces, the ways in which it may have been written."""

    def __init__(self, old_lines: Sequence[str]) -> None:
        self._as_before = {squeezed(line): line for line in old_lines}
        indents = Counter(_indent(line) for line in old_lines if line.strip())
        self._usual = [indent for indent, _ in indents.most_common(12) if indent]

    def options(self, text: str, before: Sequence[str], neighbours: Sequence[str]) -> list[tuple[int, str]]:
        """Spellings with their costs. `before` has the lines that precede it in the new file."""
        if not text.strip():
            return [(0, "")]
        words = text.split()
        models = sorted(neighbours, key=lambda line: -SequenceMatcher(None, line.split(), words).ratio())[:2]
        costs: dict[str, int] = {}
        for indent_cost, indent in self._indents(before, models) if text[0] == " " else [(0, "")]:
            for body_cost, body in _bodies(words, models, len(indent)):
                costs[indent + body] = min(costs.get(indent + body, 99), indent_cost + body_cost)
        if (same := self._as_before.get(squeezed(text))) and same.split() == words:
            costs[same] = 0 if same in neighbours else min(costs.get(same, 1), 1)
        least = min(costs.values())
        return sorted((cost - least, line) for line, cost in costs.items())

    def _indents(self, before: Sequence[str], models: Sequence[str]) -> Iterator[tuple[int, str]]:
        last = next((line for line in reversed(before) if line.strip()), "")
        if (column := _open_column(before)) is not None:
            yield 0, " " * column
        if last.rstrip().endswith((":", "{")) and not last.lstrip().startswith("case "):
            yield from ((cost, _indent(last) + " " * step) for cost, step in ((0, 4), (0, 3), (2, 2)))
        yield from ((1 + rank, _indent(line)) for rank, line in enumerate(models) if _indent(line))
        if _indent(last):
            yield 1, _indent(last)
        yield from ((3 + rank // 4, indent) for rank, indent in enumerate(self._usual))
        yield from ((6, " " * size) for size in range(1, _MAX_INDENT))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _open_column(before: Sequence[str]) -> int | None:
    """The column after the innermost bracket that the lines before leave open."""
    stack: list[int] = []
    for line in before[-6:]:
        for found in re.finditer(r"[][()]", line.partition("#")[0]):
            stack = [*stack, found.end()] if found[0] in "([" else stack[:-1]
    return stack[-1] if stack else None


def _bodies(words: list[str], models: Sequence[str], indent: int) -> Iterator[tuple[int, str]]:
    yield 1, " ".join(words)
    for rank, model in enumerate(models):
        gaps = [*_GAP.findall(model.strip()), *[" "] * len(words)]
        yield rank, "".join(word + gap for word, gap in zip(words, gaps, strict=False)).rstrip()
        aligned, columns = "", [found.start() - indent for found in re.finditer(r"\S+", model)]
        for position, word in enumerate(words):
            wide = 0 < position < len(columns) and len(gaps[position - 1]) > 1
            aligned = (f"{aligned} ".ljust(columns[position] if wide else 0) if position else "") + word
        yield rank + 1, aligned
    yield 2, re.sub(r"(?<=[a-z)]\.) (?=[A-Z])", "  ", " ".join(words))
    for position in range(1, min(len(words), 12)):
        for cost, gap in (3, "  "), (4, "   "), (5, "    "):
            yield cost, " ".join(words[:position]) + gap + " ".join(words[position:])


def spellings(speller: Speller, reading: Reading) -> Iterator[list[str]]:
    """The new lines of a reading, with ever less likely white space."""
    neighbours = [text for mark, text in reading if mark != "+" and text.strip()]
    lines: list[str] = []
    choices: list[tuple[int, list[tuple[int, str]]]] = []
    for position, (mark, text) in enumerate(reading):
        if mark == "+":
            near = [old for sign, old in reading[max(0, position - 40) : position + 6] if sign != "+" and old.strip()]
            choices.append((len(lines), speller.options(text, lines, near or neighbours[:20])))
            lines.append(choices[-1][1][0][1])
        elif mark == " ":
            lines.append(text)
    for picks in cheapest_first([[cost for cost, _ in options] for _, options in choices]):
        spelled = lines.copy()
        for which, rank in picks:
            spelled[choices[which][0]] = choices[which][1][rank][1]
        yield spelled


def cheapest_first(costs: list[list[int]]) -> Iterator[_Picks]:
    """Every combination of options by rising cost, each as its departures from the first options."""
    order = sorted((which for which, listed in enumerate(costs) if len(listed) > 1), key=lambda w: costs[w][1])
    yield ()
    heap: list[tuple[int, _Picks]] = [(costs[order[0]][1], ((0, 1),))] if order else []
    while heap:
        total, picks = heapq.heappop(heap)
        yield tuple((order[place], rank) for place, rank in picks)
        place, rank = picks[-1]
        listed = costs[order[place]]
        if rank + 1 < len(listed):
            heapq.heappush(heap, (total + listed[rank + 1] - listed[rank], (*picks[:-1], (place, rank + 1))))
        if place + 1 < len(order):
            step = costs[order[place + 1]][1]
            heapq.heappush(heap, (total + step, (*picks, (place + 1, 1))))
            if rank == 1:
                heapq.heappush(heap, (total - listed[1] + step, (*picks[:-1], (place + 1, 1))))
