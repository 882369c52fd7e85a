"""What a message says of its place in a series and a thread."""

import re
from dataclasses import dataclass
from email.parser import HeaderParser

from nirhist.patches.mail import SUBJECT_TAGS, Message
from nirhist.patches.model import Origin

_VERSION = re.compile(r"(?:\b|(?<=patch)|(?<=rfc))v(\d{1,3}(?:\.\d{1,3})?)\b")
_VERSION_AFTER_TITLE = re.compile(r" ?[(\[]v\d{1,3}[)\]]\.?$")
_OLD_BLOB = re.compile(r"^index (?!0{7})([0-9a-f]{7})[0-9a-f]*\.\.", re.MULTILINE)


@dataclass(eq=False)
class Posting:
    file: str
    message: Message
    quoting: str | None
    """What stands before each line of its diff. None if it has no diff."""

    def __post_init__(self) -> None:
        fields = HeaderParser().parsestr(self.message.header.lstrip())
        subject = " ".join(str(fields["subject"] or "").lower().split())
        lead = SUBJECT_TAGS.match(subject)
        tags = lead[0] if lead else ""
        title = (self.message.subject or "").lower()
        suffix = _VERSION_AFTER_TITLE.search(title)
        version = _VERSION.search(tags + (suffix[0] if suffix else ""))
        counted = re.search(r"\b(\d{1,4})/(\d{1,4})\b", tags)
        body = "\n".join(line.text for line in self.message.lines)

        self.title = _VERSION_AFTER_TITLE.sub("", title).rstrip(".")
        self.author = str(fields["from"])
        self.version = float(version[1]) if version else 1.0
        self.is_resent = bool(re.search(r"resen[dt]|repost", tags))
        self.number, self.total = (int(counted[1]), int(counted[2])) if counted else (1, 1)
        self.id = str(fields["message-id"] or "").strip()
        self.parents = set(re.findall(r"<[^<>]+>", str(fields["in-reply-to"])))
        self.thread = {self.id, *self.parents, *re.findall(r"<[^<>]+>", str(fields["references"]))} - {""}
        self.old_blobs = set(_OLD_BLOB.findall(body))
        self.quoted_changes = len(re.findall(r"^>[> ]*[-+]", body, re.MULTILINE))
        # A list's archive drops the `Re:`.
        answers = bool(self.parents) and "wrote:\n>" in body
        self.is_reply = self.is_mail and (answers or self.only_quotes or bool(re.search(r"\b(?:re|aw):", tags)))

    @property
    def is_mail(self) -> bool:
        return self.message.subject is not None

    @property
    def only_quotes(self) -> bool:
        return ">" in (self.quoting or "")

    @property
    def is_cover_letter(self) -> bool:
        return self.number == 0 and not self.is_reply

    @property
    def origin(self) -> Origin:
        return Origin(self.file, self.message.lines[0].number)
