"""Finding the lines of a collapsed hunk again, by holding its words against the old file."""

from collections.abc import Iterator, Sequence

MAX_STEPS = 400_000

Reading = list[tuple[str, str]]
"""Marked lines. An added one has single spaces, and starts with one if it was indented."""

_State = tuple[int, int, int]


class OutOfSteps(Exception):
    pass


def readings(text: str, new_count: int, old: Sequence[str], new: Sequence[str] | None = None) -> Iterator[Reading]:
    """Each way to cut the text into the lines that its header promises, the likeliest first.

    `old` has the hunk's old lines. With `new`, only readings that give those lines count.
    """
    words = text.split()
    search = _Search(words, old, new, new_count)
    # git may put the name of the enclosing function, cut at 80 characters, before the first line.
    skippable = next((n for n in range(len(words)) if len(" ".join(words[:n])) > 80), len(words))
    for start in range(skippable + 1):
        yield from search.readings_from((start, 0, 0))


class _Search:
    def __init__(self, words: list[str], old: Sequence[str], new: Sequence[str] | None, new_count: int) -> None:
        self.words, self.old, self.new, self.new_count = words, old, new, new_count
        self.dead_ends: set[_State] = set()
        self.steps = 0

    def readings_from(self, start: _State) -> Iterator[Reading]:
        """Depth first, without recursion: a hunk may have thousands of lines."""
        path: Reading = []
        stack = [(start, self._moves(start), 0)]
        found = 0
        while stack:
            state, moves, found_before = stack[-1]
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise OutOfSteps
            if move := next(moves, None):
                line, following = move
                if following[1:] == (len(self.old), self.new_count):
                    found += 1
                    yield [*path, line]
                elif following not in self.dead_ends:
                    path.append(line)
                    stack.append((following, self._moves(following), found))
                continue
            if found == found_before:
                self.dead_ends.add(state)
            stack.pop()
            del path[len(stack) - 1 :]

    def _after(self, at: int, line: str) -> int | None:
        wanted = line.split()
        return at + len(wanted) if self.words[at : at + len(wanted)] == wanted else None

    def _moves(self, state: _State) -> Iterator[tuple[tuple[str, str], _State]]:
        at, used, made = state
        more_new = made < self.new_count
        if used < len(self.old):
            line = self.old[used]
            if (end := self._after(at, f"-{line}")) is not None:
                yield ("-", line), (end, used + 1, made)
            kept = more_new and (self.new is None or self.new[made] == line)
            if kept and (end := self._after(at, line)) is not None:
                yield (" ", line), (end, used + 1, made + 1)
        if not more_new or at == len(self.words) or not self.words[at].startswith("+"):
            return
        if self.new is not None:
            if (end := self._after(at, f"+{self.new[made]}")) is not None:
                yield ("+", self.new[made]), (end, used, made + 1)
            return
        for end in self._line_ends(at, used):
            yield ("+", " ".join(self.words[at:end])[1:]), (end, used, made + 1)

    def _line_ends(self, at: int, used: int) -> list[int]:
        """Where an added line could end: before another, before the next old line, or with the text."""
        upcoming = next((line.split()[0] for line in self.old[used:] if line.strip()), None)
        last = min(len(self.words), at + 80)
        ends = [e for e in range(at + 1, last) if self.words[e][0] in "+-" or self.words[e] == upcoming]
        if upcoming is None:
            ends += range(last, at, -1)
        # A lone sign more often starts an indented line than stands for a blank one or an operator.
        return sorted(dict.fromkeys(ends), key=lambda end: self._doubt(at, end))

    def _doubt(self, at: int, end: int) -> int:
        text = " ".join(self.words[at:end])
        swallowed = sum(word[0] == "+" for word in self.words[at + 1 : end])
        leaves_a_string_open = text.count('"') % 2 and '"""' not in text and "#" not in text
        return swallowed + 2 if leaves_a_string_open else swallowed
