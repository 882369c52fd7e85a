"""C text at the level of comments, strings, tokens and brackets."""

import re

from nirhist.errors import UnreadableError

# An unclosed comment runs to the end, so that a file full of openers is still read once.
COMMENT = r"/\*[^*]*+(?:\*++[^*/][^*]*+)*+(?:\*++/|\**\Z)|//[^\n]*+"
STRING = r'"(?:[^"\\\n]|\\[\s\S])*+"?' r"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_RAW_STRING = r'"(?<=R")(?<!\wR")(?P<fence>\w{0,16})\((?:(?!\)(?P=fence)")[\s\S])*+(?:\)(?P=fence)")?'
_COMMENT_OR_STRING = re.compile(f"{COMMENT}|{_RAW_STRING}|{STRING}")
_TOKEN = re.compile(rf"{STRING}|\w+(?:(?<=\d)\.\d\w*)?|->|\+\+|--|&&|\|\||##|<<=?|>>=?|[-+*/%&|^!=<>]=|\S")
_BRACKET_OR_COMMA = re.compile(r"[][(){},]")


def tokenize(code: str) -> list[str]:
    return _TOKEN.findall(code)


def token_spans(code: str, start: int, end: int) -> list[tuple[int, int]]:
    return [found.span() for found in _TOKEN.finditer(code, start, end)]


def blanked(text: str) -> str:
    """Spaces in place of all but the line ends."""
    if "\n" not in text:
        return " " * len(text)
    return "\n".join([" " * len(line) for line in text.split("\n")])


def strip_comments(text: str, *, strings: bool = False) -> str:
    """The text with its comments (and, if asked, its strings) blanked. Every position stays."""

    def emptied(match: re.Match[str]) -> str:
        found = match[0]
        if found[0] == "/":
            return blanked(found)
        return f'"{blanked(found[1:-1])}"'[: len(found)] if strings else found

    return _COMMENT_OR_STRING.sub(emptied, text)


def split_arguments(code: str, opening: int) -> tuple[list[str], int]:
    """The arguments inside the bracket at `opening`, and the position after its partner."""
    arguments, start, depth = [], opening + 1, 0
    for match in _BRACKET_OR_COMMA.finditer(code, opening):
        symbol = match[0]
        if symbol in "([{":
            depth += 1
        elif depth == 1:
            arguments.append(code[start : match.start()].strip())
            start = match.end()
            if symbol != ",":
                return ([] if arguments == [""] else arguments), start
        elif symbol != ",":
            depth -= 1
    raise UnreadableError("a bracket is never closed")
