"""Taking the wrapping off: series, mails and their encodings, and colours."""

import email
import email.policy
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from nirhist.model import as_saved_text
from nirhist.patches.model import Line

# A body line may start with "From " too, so a real separator needs its date and a header after it.
_SEPARATOR = re.compile(
    r"^(?:From \S+(?: at \S+)? +\w{3} \w{3} +\d+ [\d:]+ [^\n]*\n(?=[\w-]+:)"
    r"|(?:\* )?commit [0-9a-f]{7,64}\b[^\n]*\n(?=[| ]*(?:Author|Merge):)"
    r"|[0-9a-f]{7,64} [^\n]*\n(?=diff --git ))",
    re.MULTILINE,
)
_HEADERS = re.compile(r"\s*(?:From [^\n]*\n)?(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)++\n")
_ENCODED = re.compile(
    r"^Content-(?:Transfer-Encoding: *(?:base64|quoted)|Type: *multipart)", re.MULTILINE | re.IGNORECASE
)
# The standard library takes quadratic time over one, and all that matters comes first.
_LONG_FIELD = re.compile(r"^(\S(?:[^\n]|\n[ \t]){2000})(?:[^\n]|\n[ \t])*+", re.MULTILINE)
_LONE_CR = re.compile(r"(?<!\r)\r++(?!\n|\Z)")
SUBJECT_TAGS = re.compile(r"^(?:\s*(?:\[[^]]*\]|(?:re|aw|fwd?):))*\s*", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class Message(NamedTuple):
    subject: str | None
    header: str
    lines: list[Line]


def messages(content: bytes) -> Iterator[Message]:
    text = _cleaned(content)
    starts = sorted({0, *(separator.start() for separator in _SEPARATOR.finditer(text)), len(text)})
    first_line = 1
    for start, end in pairwise(starts):
        yield _message(text[start:end], first_line)
        first_line += text.count("\n", start, end)


def _cleaned(content: bytes) -> str:
    text = content.decode(json.detect_encoding(content), errors="replace")
    # As for git, a lone CR is part of its line, unless the patch's own lines end so.
    if "\n" not in text.rstrip() or "\r@@ -" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    pieces = _LONE_CR.split(text)
    return _COLOUR.sub("", "\r".join(as_saved_text(piece.encode("utf-8-sig")) for piece in pieces))


def _message(text: str, first_line: int) -> Message:
    headers = _HEADERS.match(text)
    header, subject = (headers[0] if headers else ""), None
    if re.search(r"^(?:Subject|Content-[\w-]+):", header, re.MULTILINE | re.IGNORECASE):
        encoded = _ENCODED.search(header)
        text, first_line = text[len(header) :], first_line + header.count("\n")
        header = _LONG_FIELD.sub(r"\1", header)
        mail = email.message_from_bytes(
            (header + text if encoded else header).lstrip().encode(), policy=email.policy.default
        )
        subject = re.sub(
            r"^(?:\s*(?:\[[^]]*\]|(?i:re|aw|fwd?):))*\s*", "", " ".join(str(mail["subject"] or "").split())
        )
        if encoded:
            parts = (part for part in mail.walk() if part.get_content_type() != "text/html")
            payloads = (part.get_payload(decode=True) for part in parts)
            text = "\n".join(_cleaned(payload) for payload in payloads if isinstance(payload, bytes))
    lines = text.removesuffix("\n").split("\n")
    return Message(subject, header, [Line(*numbered) for numbered in enumerate(lines, first_line)])
