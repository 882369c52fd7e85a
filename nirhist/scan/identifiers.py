"""The words in C and C++ that could name something in the C API. It has no prefix that they all share."""

import re
from collections.abc import Iterable, Iterator

from nirhist.c.words import occurrences
from nirhist.scan.mentions import CALL, MEMBER, NAME, Mention, token_before
from nirhist.scan.source import SourceFile

_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*", re.ASCII)
_FOLLOWER = re.compile(r"\s*+(##|::|\(|)")
_FEW_WORDS = 30
"""Up to this many, a search for each is quicker than a look at every word."""


def sees_the_api(path: str) -> bool:
    """Rust has it through bindings, and OpenCL C reads the headers otherwise."""
    return not path.endswith((".py", ".rs", ".cl"))


def may_use_the_api(file: SourceFile) -> bool:
    """Most of Mesa has nothing to do with shaders, and has members called `name` and `type` all the same."""
    return any(word in file.text for word in ("nir", "NIR", "glsl", "shader", "SHADER"))


def identifiers(file: SourceFile, wanted: frozenset[str]) -> list[Mention]:
    if len(wanted) <= _FEW_WORDS:
        is_absent = not any(word in file.text for word in wanted)
        return [] if is_absent else list(_mentions(file.code, occurrences(wanted, file.code)))
    return list(_mentions(file.code, (word for word in _IDENTIFIER.finditer(file.code) if word[0] in wanted)))


def identifiers_on(file: SourceFile, lines: Iterable[int]) -> list[Mention]:
    words = (word for line in sorted(lines) for word in _IDENTIFIER.finditer(file.code, *file.span_of_line(line)))
    return list(_mentions(file.code, words))


def _mentions(code: str, words: Iterable[re.Match[str]]) -> Iterator[Mention]:
    for word in words:
        previous, following = token_before(code, word.start()), _FOLLOWER.match(code, word.end())
        follower = following[1] if following else ""
        if previous in (".", "->"):
            yield Mention(word[0], MEMBER, word.start(), word[0])
        elif not {previous, follower} & {"##", "::"}:
            yield Mention(word[0], CALL if follower == "(" else NAME, word.start(), word[0])
