"""Recovering a collapsed diff: exactly from both blobs, or from the old one and the new one's hash."""

import re
from collections.abc import Iterator
from itertools import islice

from nirhist.diffs.hunks import Hunk
from nirhist.git.trees import blob_id
from nirhist.patches.collapsed.alignment import OutOfSteps, Reading, readings
from nirhist.patches.collapsed.spacing import Speller, cheapest_first, spellings
from nirhist.patches.model import FileDiff, lines_of

MAX_HASHED_BYTES = 1024 * 1024 * 1024
MAX_GUESSES = 20_000
_READINGS_WEIGHED = 256
_READINGS_PER_HUNK = 8
_ADVICE = "Get the patch as plain text, or fetch the commit that it is from."


def recovered(diff: FileDiff, old: bytes, new: bytes | None, like: str) -> tuple[list[Hunk], bool]:
    """Ordinary hunks, and whether they are certain. `like` is any object id of the repository."""
    old_lines = lines_of(old)
    new_lines = None if new is None else lines_of(new)
    options = _options(diff, old_lines, new_lines)
    if new is not None or not diff.blob or diff.path is None:
        return _as_hunks(diff, [found[0] for found in options]), new is not None or diff.path is None
    speller = Speller(old_lines)
    whole_files = [_whole_file(diff, old_lines, chosen) for chosen in islice(_combinations(options), 16)]
    guesses = _taking_turns([spellings(speller, reading) for reading in whole_files])
    for lines in islice(guesses, min(MAX_GUESSES, MAX_HASHED_BYTES // (len(old) + 1))):
        if blob_id("\n".join([*lines, ""]).encode(), like).startswith(diff.blob):
            return _as_hunks(diff, [found[0] for found in _options(diff, old_lines, lines)]), True
    if diff.name.endswith(".py"):  # where indentation is meaning
        raise diff.origin.error(
            f"the line ends and indentation of {diff.name} were lost, and no reading of it has the blob id "
            f"{diff.blob}. {_ADVICE}"
        )
    return _as_hunks(diff, [found[0] for found in options]), False


def _options(diff: FileDiff, old: list[str], new: list[str] | None) -> list[list[Reading]]:
    return [_readings(diff, hunk, text, old, new) for hunk, text in zip(diff.hunks, diff.collapsed, strict=True)]


def _readings(diff: FileDiff, hunk: Hunk, text: str, old: list[str], new: list[str] | None) -> list[Reading]:
    was = old[hunk.old_index :][: hunk.old_count]
    now = None if new is None else new[hunk.new_index :][: hunk.new_count]
    found: list[Reading] = []
    try:
        if len(was) == hunk.old_count and (now is None or len(now) == hunk.new_count):
            found.extend(islice(readings(text, hunk.new_count, was, now), 1 if now is not None else _READINGS_WEIGHED))
    except OutOfSteps:
        pass
    if not found:
        raise diff.origin.error(
            f"the hunk at -{hunk.old_start} has lost its line ends, and is cut short or does not fit. {_ADVICE}"
        )
    return sorted(found, key=_oddness)[:_READINGS_PER_HUNK]


def _oddness(reading: Reading) -> int:
    """Blank lines leave no trace, so one may be read into the middle of a replacement. And a `+` may be either."""
    marks = "".join(mark if mark != " " or text.strip() else "_" for mark, text in reading)
    added = [text for mark, text in reading if mark == "+"]
    signs_in_odd_places = sum(len(re.findall(r"[,:(] \+ |\+\w| \+$", text)) for text in added)
    return 2 * len(re.findall(r"-_+\+|\+_+\+", marks)) + signs_in_odd_places


def _as_hunks(diff: FileDiff, chosen: list[Reading]) -> list[Hunk]:
    return [hunk._replace(lines=lines) for hunk, lines in zip(diff.hunks, chosen, strict=True)]


def _combinations(options: list[list[Reading]]) -> Iterator[list[Reading]]:
    for picks in cheapest_first([list(range(len(found))) for found in options]):
        yield [found[dict(picks).get(which, 0)] for which, found in enumerate(options)]


def _whole_file(diff: FileDiff, old: list[str], chosen: list[Reading]) -> Reading:
    whole: Reading = []
    copied = 0
    for hunk, reading in zip(diff.hunks, chosen, strict=True):
        whole += [*((" ", line) for line in old[copied : hunk.old_index]), *reading]
        copied = hunk.old_index + hunk.old_count
    return whole + [(" ", line) for line in old[copied:]]


def _taking_turns(streams: list[Iterator[list[str]]]) -> Iterator[list[str]]:
    """Earlier streams are likelier, and get more turns."""
    while streams:
        batches = [list(islice(stream, max(1, 256 >> rank))) for rank, stream in enumerate(streams)]
        yield from (lines for batch in batches for lines in batch)
        streams = [stream for stream, batch in zip(streams, batches, strict=True) if batch]
