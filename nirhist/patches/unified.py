"""Unified diffs, read strictly: what does not add up is an error, never a shorter patch.

unidiff cannot serve here. It reads most damaged input as empty, and its errors have no line.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from nirhist.patches.model import FileDiff, Hunk, Line, Origin
from nirhist.sources.diffs import unquoted

HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_COMBINED = re.compile(r"diff --c(?:c|ombined) |@@@ -")
_EXTENDED = re.compile(
    r"(index|(?:old|new|deleted file|new file) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)"
    r"|Binary files|GIT binary patch|---|\+\+\+)(?: +(.*))?"
)
_WRAPPED = "A mailer may have wrapped a long line. Get the patch as an attachment, or from git."
_SIGNATURE = re.compile(r"---?\s*|-{4,}.*")


def numbers(header: re.Match[str]) -> list[int]:
    return [int(number or 1) for number in header.groups()]


def starts_file(lines: list[Line], at: int) -> bool:
    text = lines[at].text
    following = [line.text[:4] for line in lines[at + 1 : at + 3]]
    return text.startswith("diff --git ") or (text.startswith("--- ") and following[:1] == ["+++ "])


def file_diffs(file: str, lines: list[Line]) -> Iterator[FileDiff]:
    at = 0
    any_named = False
    while at < len(lines):
        origin = Origin(file, lines[at].number)
        if _COMBINED.match(lines[at].text):
            raise origin.error("this is the combined diff of a merge. Use `git show --first-parent` instead.")
        if starts_file(lines, at):
            diff, at = _file_diff(file, lines, at)
            any_named = True
            yield diff
        elif HUNK_HEADER.match(lines[at].text) and not any_named:
            hunks, at = _hunks(file, lines, at)
            yield FileDiff(origin, "", "", None, None, hunks, by_git=False)
        elif HUNK_HEADER.match(lines[at].text):
            raise origin.error(f"this hunk belongs to no file: text interrupts the diff before it. {_WRAPPED}")
        else:
            at += 1


def _file_diff(file: str, lines: list[Line], at: int) -> tuple[FileDiff, int]:
    origin, title = Origin(file, lines[at].number), ""
    if lines[at].text.startswith("diff"):
        title, at = lines[at].text, at + 1
    fields: dict[str, str] = {}
    while at < len(lines) and "+++" not in fields:
        text = lines[at].text.rstrip()
        if field := _EXTENDED.fullmatch(text):
            fields[field[1]] = field[2] or ""
        elif not fields and re.fullmatch(r'"?[a-z]/\S+( "?[a-z]/\S+)?', text):  # a mailer wrapped the title
            title += f" {text}"
        else:
            break
        at += 1
    hunks, at = _hunks(file, lines, at)
    if not hunks and ("---" in fields or fields.keys() <= {"index"}):
        raise origin.error("the diff of this file has no hunk: the patch is cut short or damaged. Copy it again.")
    return file_diff(origin, title, fields, hunks), at


def file_diff(origin: Origin, title: str, fields: dict[str, str], hunks: list[Hunk]) -> FileDiff:
    """`fields` has the header lines, by their first words."""
    both = title.removeprefix("diff --git ").strip()
    halves = both[: len(both) // 2], both[len(both) // 2 + 1 :]
    old, new = (_unquoted(fields.get(mark, half)) for mark, half in zip(("---", "+++"), halves, strict=True))
    if all(path == "/dev/null" or re.match(r"[abciow12]/", path) for path in (old, new)) and old != new:
        old, new = old[2:] if old != "/dev/null" else old, new[2:] if new != "/dev/null" else new
    for verb in ("rename", "copy"):
        if f"{verb} from" in fields and f"{verb} to" in fields:
            old, new = unquoted(fields[f"{verb} from"]), unquoted(fields[f"{verb} to"])
    ids = re.match(r"([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})", fields.get("index", ""))
    old_blob, blob = (id_ if id_.strip("0") else None for id_ in ids.groups()) if ids else (None, None)
    return FileDiff(
        origin,
        None if old == "/dev/null" or "new file mode" in fields else _inside(old),
        None if new == "/dev/null" or "deleted file mode" in fields else _inside(new),
        old_blob,
        blob,
        hunks,
        copied="copy from" in fields,
        by_git=bool(title),
    )


def _inside(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", ".", "..")) or "?"


def _unquoted(path: str) -> str:
    return unquoted(re.sub(r"(\t| +\d{4}-\d\d-\d\d \d).*", "", path).strip())


def _hunks(file: str, lines: list[Line], at: int) -> tuple[list[Hunk], int]:
    hunks = []
    while (ahead := _next_hunk(lines, at)) is not None:
        hunk, at = _hunk(file, lines, ahead)
        hunks.append(hunk)
    return hunks, at


def _next_hunk(lines: list[Line], at: int) -> int | None:
    while at < len(lines) and not lines[at].text.strip():
        at += 1
    return at if at < len(lines) and HUNK_HEADER.match(lines[at].text) else None


def _hunk(file: str, lines: list[Line], at: int) -> tuple[Hunk, int]:
    origin, header = Origin(file, lines[at].number), HUNK_HEADER.match(lines[at].text)
    assert header
    old_start, old_count, new_start, new_count = numbers(header)
    old_left, new_left, bare_end = old_count, new_count, False
    body: list[tuple[str, str]] = []
    at += 1
    while old_left or new_left or (at < len(lines) and lines[at].text.startswith("\\ ")):
        if at == len(lines) and old_left == new_left == 1:
            # Editors strip a last line that is blank. Applying the hunk does not need it.
            return Hunk(origin, old_start, old_count - 1, new_start, new_count - 1, body), at
        if at == len(lines) or HUNK_HEADER.match(lines[at].text) or lines[at].text.startswith("diff --git "):
            raise origin.error(f"this hunk is cut short: it lacks {max(old_left, new_left)} lines. Copy it again.")
        mark, text = lines[at].text[:1] or " ", lines[at].text[1:]
        if mark == "\t":  # the space before a tab is easily lost
            mark, text = " ", lines[at].text
        if mark == "\\":
            bare_end |= bool(body) and body[-1][0] != "-"
        else:
            old_left, new_left = old_left - (mark != "+"), new_left - (mark != "-")
            if mark not in " +-" or min(old_left, new_left) < 0:
                raise Origin(file, lines[at].number).error(f"this line does not fit the hunk it is in. {_WRAPPED}")
            body.append((mark, text))
        at += 1
    following = lines[at].text if at < len(lines) else ""
    if following[:1] in ("+", "-") and not _SIGNATURE.fullmatch(following) and not starts_file(lines, at):
        raise Origin(file, lines[at].number).error(f"the hunk before has more lines than its header says. {_WRAPPED}")
    return Hunk(origin, old_start, old_count, new_start, new_count, body, bare_end=bare_end), at
