"""From the user's files to patches: finding the diff in each message, and what it says of itself."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from nirhist.errors import InputError
from nirhist.patches.collapsed import COLLAPSED_FILE, collapsed_diffs
from nirhist.patches.mail import Message, messages
from nirhist.patches.model import Line, Origin, Patch
from nirhist.patches.series import in_series, number_of
from nirhist.patches.unified import file_diffs

MAX_BYTES = 64 * 1024 * 1024

Input = str | os.PathLike[str] | BinaryIO

_DIFF_START = re.compile(r"([ \t>|]*)(?:diff --(?:git|cc|combined) |(--- )\S|@@+ -\d)")
_COMMIT = re.compile(
    r"(?:^From|^(?:\* )?commit|(?<![\w-])Commit:|^Gitweb:.*[/=]|/commit/\?id=|\A(?=\w+ .*\Z))[ \t]*([0-9a-f]{7,64})\b",
    re.MULTILINE,
)
_BASE_COMMIT = re.compile(r"\bbase-commit: *([0-9a-f]{7,64})\b")
_FIELD = re.compile(r"(?:commit|Author|Date|AuthorDate|Commit|CommitDate|Merge|Module|Branch|URL)\b:?\s")
_COLLAPSED_SUBJECT = re.compile(
    r"Date: \w{3} \w{3} \d+ [\d:]+ \d{4} [-+]\d{4} (.{1,200}?)(?: [\w-]+-(?:by|of): | --- |$)"
)


def read_patches(inputs: Sequence[Input]) -> list[Patch]:
    patches: list[Patch] = []
    for position, source in enumerate(inputs, 1):
        files = [(name, _messages(name, content)) for name, content in _contents(source)]
        # A cover letter may hold a diff against the series' last version.
        read = (
            [(m, patch) for m in found if number_of(m) != 0 and (patch := _patch(name, m))] for name, found in files
        )
        series = [patch for in_file in read for patch in in_series(in_file)]
        is_cover_letter = any(number_of(message) == 0 for _, found in files for message in found)
        if not series and not (is_cover_letter and (patches or position < len(inputs))):
            raise Origin(_name(source), 1).error("there is no diff in it. Give the output of `git diff`, or a mail.")
        patches += series
    return patches


def _name(source: Input) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "<stdin>"


def _contents(source: Input) -> Iterator[tuple[str, bytes]]:
    name = _name(source)
    if not isinstance(source, str | os.PathLike):
        yield name, source.read(MAX_BYTES + 1)
        return
    inside = sorted(os.scandir(name), key=lambda item: _natural(item.name)) if os.path.isdir(name) else None
    for path in [name] if inside is None else [i.path for i in inside if i.is_file() and i.name[0] != "."]:
        try:
            with open(path, "rb") as file:
                yield path, file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None


def _natural(name: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _messages(file: str, content: bytes) -> list[Message]:
    if len(content) > MAX_BYTES:
        raise InputError(f"{file} is larger than {MAX_BYTES >> 20} MiB. Split the series.")
    return list(messages(content))


def _patch(file: str, message: Message) -> Patch | None:
    lines = message.lines
    start = next((at for at, line in enumerate(lines) if COLLAPSED_FILE.search(line.text)), None)
    if start is not None:
        rest = " ".join(line.text for line in lines[start:])
        prose = [line.text for line in lines[:start]] + [rest[: rest.index("diff --git ")]]
        files = list(collapsed_diffs(Origin(file, lines[start].number), rest))
    elif found := _find_diff(lines):
        start, prefix = found
        prose = [line.text.removeprefix(prefix) for line in lines[:start]]
        files = list(file_diffs(file, [_without(prefix, line) for line in lines[start:]]))
    else:
        return None
    if not files:
        return None
    text = "\n".join(prose)
    commit = _COMMIT.search(message.header + text)
    base = next(filter(None, (_BASE_COMMIT.search(line.text) for line in reversed(lines))), None)
    subject = message.subject or _subject(prose) or os.path.basename(file)
    body = re.split(r"^---$", text, maxsplit=1, flags=re.MULTILINE)[0]
    return Patch(files[0].origin, subject, f"{subject}\n\n{body}", commit and commit[1], base and base[1], files)


def _find_diff(lines: list[Line]) -> tuple[int, str] | None:
    """Where the change begins, and what its lines are quoted with. Diffs before that are part of the message."""
    starts = [
        (at, found[1])
        for at, line in enumerate(lines)
        if (found := _DIFF_START.match(line.text))
        and (not found[2] or (at + 1 < len(lines) and lines[at + 1].text.startswith(f"{found[1]}+++ ")))
    ]
    if not starts:
        return None
    prefix = min((prefix for _, prefix in starts), key=len)
    places = [at for at, quoting in starts if quoting == prefix]
    cuts = [at for at, line in enumerate(lines[: places[-1]]) if line.text.rstrip() == f"{prefix}---"]
    cut = next((at for at in cuts if _ends_message(lines, at, prefix)), -1)
    return next(at for at in places if at > cut), prefix


def _ends_message(lines: list[Line], at: int, prefix: str) -> bool:
    """`---` can be a removed line too. The one that format-patch writes leads to a diffstat."""
    following = (_without(prefix, line).text for line in lines[at + 1 : at + 3])
    return any(re.match(r" \S.*\| +(\d+|Bin)|diff --git ", text) for text in following)


def _without(prefix: str, line: Line) -> Line:
    if not prefix or line.text.startswith(prefix):
        return Line(line.number, line.text[len(prefix) :]) if prefix else line
    return Line(line.number, "" if line.text.rstrip() in (prefix.rstrip(), "") else f"?{line.text}")


def _subject(prose: list[str]) -> str | None:
    if collapsed := _COLLAPSED_SUBJECT.search(" ".join(prose[-1:])):
        return collapsed[1]
    dated = next((at for at, line in enumerate(prose) if line.startswith("Date:")), -1)
    lines = (line.strip() for line in prose[dated + 1 :])
    return next((line for line in lines if line and not _FIELD.match(line) and (dated >= 0 or ": " in line)), None)
