"""Diffs whose line ends and indentation became single spaces, as when pasted from a web page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nirhist.patches.model import FileDiff, Hunk, Origin
from nirhist.patches.unified import HUNK_HEADER, file_diff, numbers

COLLAPSED_FILE = re.compile(r"diff --git \S+ \S+ (?:index|new file mode|deleted file mode|old mode|similarity|---) ")

_FIELD = re.compile(r"(index|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|---|\+\+\+) (\S+)")


def collapsed_diffs(origin: Origin, text: str) -> Iterator[FileDiff]:
    for section in re.split(r"(?=diff --git \S+ \S+ )", " ".join(text.split()))[1:]:
        headers = list(HUNK_HEADER.finditer(section))
        lead = section[: headers[0].start()] if headers else section
        ends = [header.start() for header in headers[1:]] + [len(section)]
        hunks = [
            Hunk(
                origin,
                a,
                b,
                c,
                d,
                [],
                collapsed=section[header.end() : end].replace("\\ No newline at end of file", ""),
            )
            for header, end in zip(headers, ends, strict=False)
            for a, b, c, d in [numbers(header)]
        ]
        fields = dict(_FIELD.findall(lead))
        if not hunks and fields.keys() <= {"index", "---", "+++"} and "mode " not in lead and "inary" not in lead:
            raise origin.error("the diff of a file has no hunk: the patch is cut short. Copy it again.")
        yield file_diff(origin, " ".join(lead.split()[:4]), fields, hunks)
