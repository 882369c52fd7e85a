"""Which sides of `#if` are read: those that a C compiler may take."""

import re
from typing import NamedTuple

MAX_DEPTH = 64

_NEVER_DEFINED = r"(?:__cplusplus|__OPENCL_VERSION__|__OPENCL_C_VERSION__)\b"
_FALSE = re.compile(rf"0|(?:defined ?)?{_NEVER_DEFINED}(?: ?>=? ?\w+)?")
_INVOCATION = re.compile(r"\s*+[A-Z][A-Z0-9_]++\(")
_INNERMOST = re.compile(r"\(([^()]*)\)")
_AND_UNDEFINED = re.compile(r"&&\s*!\s*defined\b[\s(]*(\w+)|!\s*defined\b[\s(]*(\w+)[\s)]*&&")
_LONGEST_CONDITION = 2000
_TRUTHS = {True: " 1 ", False: " 0 ", None: " ? "}


class Conditional(NamedTuple):
    is_read: bool
    is_settled: bool
    """No later side is read."""
    guard: str | None = None
    """The name after `#ifndef`."""
    open_brackets: int = 0
    """Those that this side has opened so far."""
    is_unfinished: bool = False
    """This side has stopped in the middle of a declaration."""
    stands_in_for: str | None = None
    """The name in `#if PLATFORM && !defined(NAME)`. Everywhere else, it comes from outside these headers."""


Stack = tuple[Conditional, ...]


def is_read(stack: Stack) -> bool:
    return not stack or stack[-1].is_read


def after_code(stack: Stack, code: str) -> Stack:
    code = code.rstrip()
    if not stack or not code:
        return stack
    last_line = code[code.rfind("\n") + 1 :]
    is_unfinished = code[-1] not in ";,{}" and not _INVOCATION.match(last_line)
    if is_unfinished != stack[-1].is_unfinished:
        stack = *stack[:-1], stack[-1]._replace(is_unfinished=is_unfinished)
    return _with_brackets(stack, code.count("{") - code.count("}") + code.count("(") - code.count(")"))


def after_directive(stack: Stack, keyword: str, condition: str) -> Stack:
    if keyword in ("if", "ifdef", "ifndef"):
        return *stack, _side(keyword, condition) if is_read(stack) else Conditional(False, True)
    if not stack or keyword not in ("elif", "elifdef", "elifndef", "else", "endif"):
        return stack
    outer, last = stack[:-1], stack[-1]
    if keyword == "endif":
        return _with_brackets(outer, last.open_brackets)
    # Where each side is another way to write one part of a declaration, both together would be no C.
    if last.is_settled or last.open_brackets or last.is_unfinished:
        return *outer, last._replace(is_read=False, is_settled=True)
    return *outer, Conditional(True, True) if keyword == "else" else _side(keyword.removeprefix("el"), condition)


def _with_brackets(stack: Stack, opened: int) -> Stack:
    if not stack or not opened:
        return stack
    return *stack[:-1], stack[-1]._replace(open_brackets=stack[-1].open_brackets + opened)


def _side(keyword: str, condition: str) -> Conditional:
    condition = condition.replace("\\\n", " ").strip()
    truth = _truth({"if": "", "ifdef": "defined ", "ifndef": "!defined "}[keyword] + condition)
    lacking = _AND_UNDEFINED.search(condition[:_LONGEST_CONDITION])
    guard = condition if keyword == "ifndef" else None
    return Conditional(truth is not False, truth is True, guard, stands_in_for=lacking and (lacking[1] or lacking[2]))


def _truth(condition: str) -> bool | None:
    """None where it depends on the build."""
    if len(condition) > _LONGEST_CONDITION:
        return None
    condition = re.sub(r"defined\s*\(\s*(\w+)\s*\)", r"defined \1", condition)
    replaced = 1
    while replaced:
        condition, replaced = _INNERMOST.subn(lambda inner: _TRUTHS[_truth(inner[1])], condition)
    alternatives = [_all([_term(term) for term in part.split("&&")]) for part in condition.split("||")]
    return _negated(_all([_negated(truth) for truth in alternatives]))


def _term(text: str) -> bool | None:
    term = " ".join(text.split())
    plain = term.lstrip("! ")
    truth = False if _FALSE.fullmatch(plain) else True if plain == "1" else None
    return _negated(truth) if term.count("!") % 2 else truth


def _all(truths: list[bool | None]) -> bool | None:
    if False in truths:
        return False
    return None if None in truths else True


def _negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth
