"""Diffs whose line ends and indentation became single spaces, as when pasted from a web page."""

import re
from collections.abc import Iterator

from nirhist.diffs.hunks import Hunk
from nirhist.patches.model import FileDiff, Origin
from nirhist.patches.unified import HUNK_HEADER, file_diff

COLLAPSED_FILE = re.compile(r"diff --git \S+ \S+ (?:index|new file mode|deleted file mode|old mode|similarity|---) ")

_FIELD = re.compile(r"(index|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|---|\+\+\+) (\S+)")


def collapsed_diffs(origin: Origin, text: str) -> Iterator[FileDiff]:
    for section in re.split(r"(?=diff --git \S+ \S+ )", " ".join(text.split()))[1:]:
        headers = list(HUNK_HEADER.finditer(section))
        lead = section[: headers[0].start()] if headers else section
        ends = [header.start() for header in headers[1:]] + [len(section)]
        bodies = [section[header.end() : end] for header, end in zip(headers, ends, strict=False)]
        texts = [body.replace("\\ No newline at end of file", "") for body in bodies]
        hunks = [_without_lines(header, origin) for header in headers]
        fields = dict(_FIELD.findall(lead))
        if not hunks and fields.keys() <= {"index", "---", "+++"} and "mode " not in lead and "inary" not in lead:
            raise origin.error("the diff of a file has no hunk: the patch is cut short. Copy it again.")
        yield file_diff(origin, " ".join(lead.split()[:4]), fields, hunks)._replace(collapsed=texts)


def _without_lines(header: re.Match[str], origin: Origin) -> Hunk:
    old_start, old_count, new_start, new_count = (int(number or 1) for number in header.groups())
    return Hunk("", old_start, old_count, new_start, new_count, [], input_line=origin.line)
