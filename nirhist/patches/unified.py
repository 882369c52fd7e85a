"""Repairing and validating a pasted diff: what does not add up is an error, never a shorter patch.

unidiff takes damage between hunks for a comment, and its errors have no line. So it gets one hunk at a time, and what
it leaves over is judged here. Headers are read here too, since it keeps no blob ids and takes no wrapped title.
"""

import re
from collections.abc import Iterator

from unidiff.errors import UnidiffParseError

from nirhist.diffs.hunks import Hunk, parse_hunks
from nirhist.diffs.paths import unquoted
from nirhist.patches.model import FileDiff, Line, Origin

HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_COMBINED = re.compile(r"diff --c(?:c|ombined) |@@@ -")
_EXTENDED = re.compile(
    r"(index|(?:old|new|deleted file|new file) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)"
    r"|Binary files|GIT binary patch|---|\+\+\+)(?: +(.*))?"
)
_WRAPPED = "A mailer may have wrapped a long line. Get the patch as an attachment, or from git."
_NO_NEWLINE = "\\ No newline at end of file\n"
_END = "what follows the hunk\n"
_SIGNATURE = re.compile(r"---?\s*|-{4,}.*")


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
    diff = FileDiff(
        origin,
        None if old == "/dev/null" or "new file mode" in fields else _inside(old),
        None if new == "/dev/null" or "deleted file mode" in fields else _inside(new),
        old_blob,
        blob,
        hunks,
        copied="copy from" in fields,
        by_git=bool(title),
    )
    return diff._replace(hunks=[hunk._replace(path=diff.name) for hunk in hunks])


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
    """The hunk whose header is at `at`, and where it ends."""
    body = list(_repaired_body(lines, at + 1))
    stop = at + 1 + len(body)
    # Editors strip a last line that is blank.
    padding = [" \n"] if stop == len(lines) else []
    unread = iter(["--- \n", "+++ \n", f"{lines[at].text}\n", *body, *padding, _END])
    try:
        hunk = next(parse_hunks(unread))._replace(input_line=lines[at].number)
    except UnidiffParseError:
        culprit = stop + len(padding) - len(list(unread))
        if culprit >= len(lines) or lines[culprit].text.startswith(("@@ -", "diff --git ")):
            raise Origin(file, lines[at].number).error("this hunk is cut short. Copy it again.") from None
        raise Origin(file, lines[culprit].number).error(
            f"this line does not fit the hunk it is in. {_WRAPPED}"
        ) from None

    left_over = [place for place, text in enumerate(body, at + 1) if text != _NO_NEWLINE][len(hunk.lines) :]
    if len(hunk.lines) > len(body) - body.count(_NO_NEWLINE):  # applying the hunk does not need the stripped line
        hunk = hunk._replace(old_count=hunk.old_count - 1, new_count=hunk.new_count - 1, lines=hunk.lines[:-1])
    end = left_over[0] if left_over else stop
    following = lines[end].text if end < len(lines) else ""
    if following[:1] in ("+", "-") and not _SIGNATURE.fullmatch(following) and not starts_file(lines, end):
        raise Origin(file, lines[end].number).error(f"the hunk before has more lines than its header says. {_WRAPPED}")
    return hunk, end


def _repaired_body(lines: list[Line], start: int) -> Iterator[str]:
    """The lines that could belong to a hunk, as git wrote them."""
    for at in range(start, len(lines)):
        text = lines[at].text
        if text[:1] in ("", "\t"):  # a space is easily lost at the end of a line, or before a tab
            yield f" {text}\n"
        elif text[0] in " +-":
            yield f"{text}\n"
        elif text[0] == "\\":  # its words may be translated
            yield _NO_NEWLINE
        else:
            return
