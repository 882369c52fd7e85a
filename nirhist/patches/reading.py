"""From the user's files to patches: finding the diff in each message, and what it says of itself."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from nirhist.errors import InputError
from nirhist.patches.collapsed import COLLAPSED_FILE, collapsed_diffs
from nirhist.patches.mail import Message, messages
from nirhist.patches.model import FileDiff, Line, Origin, Patch
from nirhist.patches.unified import file_diffs

MAX_BYTES = 64 * 1024 * 1024

Input = str | os.PathLike[str] | BinaryIO

_DIFF_START = re.compile(r"([ \t>|]*)(?:diff --(?:git|cc|combined) |(--- )\S|@@+ -\d)")
_COMMIT = re.compile(r"(?:^From|^commit|(?<![\w-])Commit:|^Gitweb:.*[/=]|/commit/\?id=)[ \t]*([0-9a-f]{7,64})\b", re.M)
_BASE_COMMIT = re.compile(r"\bbase-commit: *([0-9a-f]{7,64})\b")
_FIELD = re.compile(r"(?:commit|Author|Date|AuthorDate|Commit|CommitDate|Merge|Module|Branch|URL)\b:?\s")
_COLLAPSED_SUBJECT = re.compile(
    r"Date: \w{3} \w{3} \d+ [\d:]+ \d{4} [-+]\d{4} (.{1,200}?)(?: [\w-]+-(?:by|of): | --- |$)"
)


def read_patches(inputs: Sequence[Input]) -> list[Patch]:
    patches: list[Patch] = []
    for source in inputs:
        contents = list(_contents(source))
        found = [patch for name, content in contents for patch in _patches(name, content)]
        has_company = patches or source is not inputs[-1]
        if not found and not (has_company and any(_is_cover_letter(content) for _, content in contents)):
            raise Origin(_name(source), 1).error("there is no diff in it. Give the output of `git diff`, or a mail.")
        patches += found
    return patches


def _is_cover_letter(content: bytes) -> bool:
    return any(re.search(r"^Subject:.*\b0+/\d+\]", message.header, re.M) for message in messages(content))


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


def _patches(file: str, content: bytes) -> list[Patch]:
    if len(content) > MAX_BYTES:
        raise InputError(f"{file} is larger than {MAX_BYTES >> 20} MiB. Split the series.")
    all_messages = list(messages(content))
    patches = [(message, _patch(file, message)) for message in all_messages]
    # In a saved thread, replies quote the patches. And `git log -p` lists the newest first.
    originals = [patch for m, patch in patches if patch and not re.search(r"^Subject: *Re:", m.header, re.M)]
    found = originals or [patch for _, patch in patches if patch]
    return found[::-1] if _is_newest_first(found) else found


def _is_newest_first(patches: list[Patch]) -> bool:
    """Whether the blob ids chain up only when read from the end."""
    order = 0
    last: dict[str, FileDiff] = {}
    for diff in (diff for patch in patches for diff in patch.files):
        if earlier := last.get(diff.name):
            order += (earlier.blob == diff.old_blob) - (earlier.old_blob == diff.blob)
        last[diff.name] = diff
    return order < 0


def _patch(file: str, message: Message) -> Patch | None:
    lines = message.lines
    start = next((at for at, line in enumerate(lines) if COLLAPSED_FILE.search(line.text)), None)
    if start is not None:
        rest = " ".join(line.text for line in lines[start:])
        prose = [line.text for line in lines[:start]] + [rest[: rest.index("diff --git ")]]
        files = list(collapsed_diffs(Origin(file, lines[start].number), rest))
    elif found := _find_diff(lines):
        start, prefix = found
        prose = [_without(prefix, line).text for line in lines[:start]]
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
