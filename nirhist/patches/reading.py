"""From the user's files to patches: finding the diff in each message, and what it says of itself."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import BinaryIO

from nirhist.errors import InputError
from nirhist.patches.collapsed.splitting import COLLAPSED_FILE, collapsed_diffs
from nirhist.patches.mail import Message, messages
from nirhist.patches.model import Origin, Patch
from nirhist.patches.posting import Posting
from nirhist.patches.quoting import find_diff, unquoted_lines
from nirhist.patches.series import Series, chosen_series, oldest_first
from nirhist.patches.unified import HUNK_HEADER, file_diffs

MAX_BYTES = 64 * 1024 * 1024
_NO_DIFF = "there is no diff in it. Give the output of `git diff`, or a mail."

Input = str | os.PathLike[str] | BinaryIO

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
    postings: list[Posting] = []
    for source in inputs:
        found = [
            Posting(name, message, _quoting(message))
            for name, content in _contents(source)
            for message in _messages(name, content)
        ]
        # Among the files of a thread, some are only talk.
        if not any(posting.quoting is not None or posting.is_cover_letter or posting.is_reply for posting in found):
            raise Origin(_name(source), 1).error(_NO_DIFF)
        postings += found
    if not (chosen := chosen_series(postings)):
        raise Origin(_name(inputs[0]), 1).error(_NO_DIFF)
    return _patches(chosen)


def _patches(chosen: list[Series]) -> list[Patch]:
    read: list[tuple[Posting, Patch]] = []
    versions: dict[str, float] = {}  # by the blobs that patches start from
    for series in chosen:
        first, *rest = series.patches
        is_rival = any(versions.get(blob, series.version) != series.version for blob in first.old_blobs)
        read.append((first, _patch(first)._replace(is_rival=is_rival, notes=tuple(series.notes))))
        read += [(posting, _patch(posting)) for posting in rest]
        versions |= {blob: series.version for posting in series.patches for blob in posting.old_blobs}
    patches: list[Patch] = []
    for (_, is_numbered), group in groupby(read, lambda pair: (pair[0].file, pair[0].total > 1)):
        as_given = [patch for _, patch in group]
        patches += as_given if is_numbered else oldest_first(as_given)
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


def _quoting(message: Message) -> str | None:
    if found := find_diff(message.lines):
        return found[1]
    return "" if any(COLLAPSED_FILE.search(line.text) for line in message.lines) else None


def _patch(posting: Posting) -> Patch:
    file, message, lines = posting.file, posting.message, posting.message.lines
    start = next((at for at, line in enumerate(lines) if COLLAPSED_FILE.search(line.text)), None)
    if start is not None:
        rest = " ".join(line.text for line in lines[start:])
        prose = [line.text for line in lines[:start]] + [rest[: rest.index("diff --git ")]]
        files = list(collapsed_diffs(Origin(file, lines[start].number), rest))
    else:
        start, prefix = find_diff(lines) or (0, "")
        prose = [line.text.removeprefix(prefix) for line in lines[:start]]
        body = list(unquoted_lines(lines[start:], prefix))
        if HUNK_HEADER.match(body[0].text) and _ends_as_a_hunk(prose):
            raise Origin(file, body[0].number).error(
                "the lines before this hunk are the end of another. Copy the patch from its `diff --git` line."
            )
        files = list(file_diffs(file, body))
    if not files:
        raise posting.origin.error(_NO_DIFF)
    text = "\n".join(prose)
    commit = _COMMIT.search(message.header + text)
    base = next(filter(None, (_BASE_COMMIT.search(line.text) for line in reversed(lines))), None)
    subject = message.subject or _subject(prose) or os.path.basename(file)
    described = subject + "\n\n" + re.split(r"^---$", text, maxsplit=1, flags=re.MULTILINE)[0]
    return Patch(files[0].origin, subject, described, commit and commit[1], base and base[1], files, posting.is_mail)


def _ends_as_a_hunk(prose: list[str]) -> bool:
    """Whether a changed line comes last, but for its context."""
    last = next((line for line in reversed(prose) if not line.startswith(" ")), "")
    return last.startswith(("+", "-")) and not last.startswith(("+++ ", "---"))


def _subject(prose: list[str]) -> str | None:
    if collapsed := _COLLAPSED_SUBJECT.search(" ".join(prose[-1:])):
        return collapsed[1]
    dated = next((at for at, line in enumerate(prose) if line.startswith("Date:")), -1)
    lines = (line.strip() for line in prose[dated + 1 :])
    return next((line for line in lines if line and not _FIELD.match(line) and (dated >= 0 or ": " in line)), None)
