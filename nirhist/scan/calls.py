"""The arguments that a function gets, from a call or through a macro such as `NIR_PASS` and wrappers of that."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nirhist.c.outline import Span
from nirhist.c.scopes import Argument, expansion_of
from nirhist.c.tokens import split_arguments
from nirhist.c.words import occurrences
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.source import SourceFile

MAX_WRAPPERS = 8

_REST = re.compile(r"(?:##\s*)?__VA_ARGS__")
_MACRO = re.compile(r"[A-Z][A-Z0-9_]*\b")


class Given(NamedTuple):
    """One argument."""

    text: str
    span: Span | None = None
    """None where a macro supplies it."""


def arguments_for(mention: Mention, file: SourceFile, codebase: Codebase) -> list[Given] | None:
    """None if the word is not called there, or the arguments cannot be counted."""
    end = mention.start + len(mention.word)
    if mention.role == CALL:
        call = file.call(mention)
        if not call or not call.countable:
            return None
        opening = file.code.index("(", end)
        return _located(split_arguments(file.code, opening)[0], file.code, opening)
    use = file.scopes.argument_at(mention.start, end)
    call = use and file.call(Mention(use.callee, CALL, file.scopes.token_before(use.opening)[1], use.callee))
    if not use or not call or not call.countable:
        return None
    return _passed_on(use, _located(use.arguments, file.code, use.opening), file, codebase, mention.start)


def may_be_several(argument: Given, file: SourceFile, codebase: Codebase) -> bool:
    """Whether it is a macro with a comma in it. This may read the file's headers."""
    name = _MACRO.match(argument.text)
    found = name and codebase.macro(name[0], file)
    return bool(found and ("__VA_ARGS__" in found[0].body or "," in re.sub(r"\(.*\)", "", found[0].body)))


def is_pasted(use: Argument, file: SourceFile, codebase: Codebase, depth: int = 0) -> bool:
    """Whether a macro makes the argument a part of another word."""
    found = codebase.macro(use.callee, file) if depth < MAX_WRAPPERS else None
    if not found:
        return False
    body, parameter = expansion_of(found[0]), frozenset((found[0].parameters or ())[use.number : use.number + 1])
    for word in occurrences(parameter, body.code):
        if body.code[: word.start()].rstrip().endswith("##") or body.code[word.end() :].lstrip().startswith("##"):
            return True
        if (inner := body.argument_at(*word.span())) and is_pasted(inner, file, codebase, depth + 1):
            return True
    return False


def _located(texts: list[str], code: str, position: int) -> list[Given]:
    given = []
    for text in texts:
        start = code.index(text, position + 1)
        position = start + len(text)
        given.append(Given(text, Span(start, position)))
    return given


def _passed_on(
    use: Argument, given: Sequence[Given], file: SourceFile, codebase: Codebase, position: int, depth: int = 0
) -> list[Given] | None:
    found = codebase.macro(use.callee, file, position) if depth < MAX_WRAPPERS else None
    named = [name for name in found[0].parameters or () if name != "..."] if found else []
    if not found or not use.number < len(named) <= len(given) or any(name.endswith("...") for name in named):
        return None
    body, values = expansion_of(found[0]), dict(zip(named, given, strict=False))

    def substituted(texts: list[str]) -> list[Given]:
        rest = given[len(named) :]
        return [each for text in texts for each in (rest if _REST.fullmatch(text) else [values.get(text, Given(text))])]

    for word in occurrences(frozenset([named[use.number]]), body.code):
        if body.code.startswith("(", word.end()):
            return substituted(body.arguments(word.end()))
        inner = body.argument_at(*word.span())
        if not inner or any(map(_REST.fullmatch, inner.arguments[: inner.number])):
            continue
        if passed := _passed_on(inner, substituted(inner.arguments), file, codebase, position, depth + 1):
            return passed
    return None
