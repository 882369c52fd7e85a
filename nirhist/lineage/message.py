"""What a commit's message says."""

import re
from functools import cached_property
from itertools import pairwise

from nirhist.lineage.names import parts

MAX_MESSAGE_CHARACTERS = 20_000
_TRAILER = re.compile(r"^[A-Z][\w-]+: .*(?:<|@|://).*$", re.MULTILINE)
_MERGE_REQUEST = re.compile(r"^Part-of: (.*)", re.MULTILINE)
# Words that are code and not English: in quotes, a member, or with an underscore or a digit.
_IDENTIFIER = re.compile(r"""['"`](\w+)(?=['"`(])|(?<=\w->|\w::)(\w+)|\b([A-Za-z]++[\d_]\w*)""")
_OFFER = re.compile(
    r"\b(?:with|by|favou?r of|use|using|(?:equivalent|switch\w*|convert\w*) to)\s+"
    r"(?:(?:the|new|just)\s+)*['`]?(?=(\w+(?:(?:->|::|\.)\w+)*))"
)
_PREFIX = re.compile("^nir_(?:op_|intrinsic_)?")


class Message:
    def __init__(self, text: str) -> None:
        self.merge_request = _MERGE_REQUEST.findall(text)
        self.text = _TRAILER.sub("", text[:MAX_MESSAGE_CHARACTERS])
        self.subject = self.text.strip().partition("\n")[0]
        self.words = f" {' '.join(parts(self.text))} "
        self._said: dict[str, bool] = {}

    def says(self, pattern: str) -> bool:
        if pattern not in self._said:
            self._said[pattern] = bool(re.search(pattern, self.text.lower()))
        return self._said[pattern]

    @cached_property
    def offered(self) -> set[str]:
        """What follows words such as "replace with", in lower case and without NIR's prefixes."""
        names = [re.sub("->|::", ".", name) for name in _OFFER.findall(self.text.lower())]
        return {*names, *(_PREFIX.sub("", name) for name in names)}

    def has(self, identifier: str) -> bool:
        return identifier in self.identifiers

    def mentions(self, name: str) -> bool:
        """Whether it has this name, perhaps without its leading verb or its vendor."""
        words = parts(name)
        spellings = [words, words[1:], words[:-1]] if len(words) > 2 else [words]
        return any(f" {' '.join(spelling)} " in self.words for spelling in spellings)

    @cached_property
    def identifiers(self) -> dict[str, bool]:
        """What may be names, and whether each is in the subject. There, a name may be written as two words."""
        headline = self.subject.rpartition(": ")[2]
        phrases = ["_".join(pair).removesuffix("s") for pair in pairwise(re.findall(r"\w+", headline))]
        in_subject = [*map("".join, _IDENTIFIER.findall(headline)), *phrases]
        return dict.fromkeys(map("".join, _IDENTIFIER.findall(self.text)), False) | dict.fromkeys(in_subject, True)
