"""The divergence of each intrinsic, read from the switch in `visit_intrinsic`."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from nirhist.c.switch import Arm, split_switch
from nirhist.c.syntax import Syntax, parse_statements
from nirhist.c.tokens import strip_comments
from nirhist.diffs.splices import Splice
from nirhist.errors import UnreadableError
from nirhist.extract.arms import ends_arm, outcome
from nirhist.extract.conditions import both, in_words
from nirhist.extract.texts import TOO_LARGE, Text
from nirhist.kinds import Intrinsic

_FUNCTION = re.compile(r"visit_intrinsic\s*\([^(){};]*\)\s*\{")
_SWITCH = re.compile(r"switch\s*\(\s*\w+\s*->\s*intrinsic\s*\)\s*\{")
_RESULT_VARIABLE = re.compile(r"bool\s+(\w+)\s*(?:=\s*(\w+)\s*)?;\s*$")
_LABEL_PREFIX = "nir_intrinsic_"
_NAME = re.compile(rf"{_LABEL_PREFIX}(\w+)")
_LABEL_LINE = re.compile(rf"\s*case {_NAME.pattern}:\s*")
_MAX_FALL_THROUGH = 16


class Verdict(NamedTuple):
    divergence: str | None
    rule: str | None = None


class Override(NamedTuple):
    """A test after the switch. It applies to the intrinsics that have all of `indices`."""

    indices: frozenset[str]
    words: str


class Analysis(NamedTuple):
    verdicts: dict[str, Verdict]
    unlisted: Verdict
    overrides: tuple[Override, ...] = ()

    def describe(self, intrinsic: Intrinsic) -> Verdict:
        verdict = self.verdicts.get(intrinsic.name, self.unlisted)
        if verdict.divergence is None:
            return verdict
        if intrinsic.dest is None:
            return Verdict("no_dest")
        if verdict.divergence in ("unhandled", "unknown"):
            return verdict
        overrides = [o.words for o in self.overrides if o.indices.issubset(intrinsic.indices)]
        parts = [verdict.rule, *overrides] if verdict.rule else overrides
        return Verdict(verdict.divergence, "; ".join(parts) or None)


NO_ANALYSIS = Analysis({}, Verdict(None))


def unknown_analysis(reason: object) -> Analysis:
    return Analysis({}, Verdict("unknown", f"unknown: {reason}"))


class DivergenceFile:
    def __init__(self, incremental: bool) -> None:
        self.analysis = NO_ANALYSIS
        self._incremental = incremental
        self._times_named: Counter[str] = Counter()

    def follow(self, splices: Sequence[Splice], text: Text | None) -> set[str] | None:
        """Gives the intrinsics whose verdict may differ now. None: all."""
        for splice in splices:
            self._times_named.subtract(_NAME.findall("\n".join(splice.removed)))
            self._times_named.update(_NAME.findall("\n".join(splice.added)))
        if text and self._incremental and (moved := self._moved_labels(splices, text.lines)) is not None:
            for name, verdict in moved.items():
                self.analysis.verdicts.pop(name, None)
                if verdict:
                    self.analysis.verdicts[name] = verdict
            return set(moved)
        was = self.analysis
        if text is None:
            self.analysis = NO_ANALYSIS
        else:
            self.analysis = unknown_analysis(TOO_LARGE) if text.is_too_large else read_analysis("\n".join(text.lines))
        if (was.unlisted, was.overrides) != (self.analysis.unlisted, self.analysis.overrides):
            return None
        return {name for name, _ in was.verdicts.items() ^ self.analysis.verdicts.items()}

    def _moved_labels(self, splices: Sequence[Splice], lines: list[str]) -> dict[str, Verdict | None] | None:
        """Most commits only add or drop labels beside one that stays, and then no arm has to be read."""
        dropped: dict[str, Verdict | None] = {}
        added: dict[str, Verdict | None] = {}
        for splice in splices:
            gone, came = ([_label(line) for line in side] for side in (splice.removed, splice.added))
            beside = (_label(lines[at]) for at in (splice.at - 1, splice.at + len(came)) if 0 <= at < len(lines))
            anchor = next((name for name in beside if name in self.analysis.verdicts), None)
            if not anchor or self._times_named[anchor] != 1 or not all((*gone, *came)):
                return None
            dropped |= dict.fromkeys(gone)
            added |= dict.fromkeys(came, self.analysis.verdicts[anchor])
        # A name that stands in the file more than once may have a label in another switch or arm.
        is_unambiguous = all(self._times_named[name] == (1 if name in added else 0) for name in dropped | added)
        return dropped | added if is_unambiguous else None


def _label(line: str) -> str:
    """Empty unless the line is one label and no more."""
    found = _LABEL_LINE.fullmatch(line)
    return found[1] if found else ""


def read_analysis(text: str) -> Analysis:
    try:
        return _read(text)
    except UnreadableError as error:
        return unknown_analysis(error)


def _read(text: str) -> Analysis:
    code = strip_comments(text, strings=True)
    function = _FUNCTION.search(code)
    end = code.find("\n}", function.end()) if function else -1
    switch = _SWITCH.search(code, function.end(), end if end > 0 else len(code)) if function else None
    if not function or not switch:
        raise UnreadableError("visit_intrinsic has no switch on the intrinsic")
    declared = _RESULT_VARIABLE.search(code[function.end() : switch.start()].rstrip()[-200:])
    variable = declared[1] if declared else "is_divergent"
    initial = bool(declared and declared[2] == "true")
    arms, after = split_switch(code, switch.end() - 1, _LABEL_PREFIX)
    verdicts: dict[str, Verdict] = {}
    for position, arm in enumerate(arms):
        if arm.labels:
            verdict = _verdict(_reachable(arms[position : position + _MAX_FALL_THROUGH]), variable, initial)
            verdicts.update(dict.fromkeys(arm.labels, verdict))
    return Analysis(verdicts, Verdict("unhandled"), _overrides(code[after:].partition("\n}")[0], variable))


@lru_cache(maxsize=4096)
def _parsed(code: str) -> list[Syntax] | UnreadableError:
    try:
        return parse_statements(code)
    except UnreadableError as error:
        return error


def _reachable(arms: list[Arm]) -> tuple[str, ...]:
    """The code of the first arm and of those that it falls into."""
    for count, arm in enumerate(arms, 1):
        statements = _parsed(arm.code)
        if isinstance(statements, UnreadableError) or ends_arm(statements):
            return tuple(arm.code for arm in arms[:count])
    return tuple(arm.code for arm in arms)


@lru_cache(maxsize=4096)
def _verdict(codes: tuple[str, ...], variable: str, initial: bool) -> Verdict:
    parts = [_parsed(code) for code in codes]
    if isinstance(parts[-1], UnreadableError):
        return Verdict("unknown", f"unknown: {parts[-1]}")
    try:
        statements = [statement for part in parts if isinstance(part, list) for statement in part]
        divergence, condition = outcome(statements, variable, initial)
    except UnreadableError as error:
        return Verdict("conditional", f"unknown: {error}")
    if divergence not in ("named_src", "conditional"):
        return Verdict(divergence)
    if isinstance(condition, bool):
        return Verdict(divergence, f"{in_words(condition)} divergent")
    return Verdict(divergence, f"divergent when {in_words(condition)}")


@lru_cache(maxsize=256)
def _overrides(code: str, variable: str) -> tuple[Override, ...]:
    unknown = Override(frozenset(), "then unknown: the code after the switch is not understood")
    statements = _parsed(code)
    if isinstance(statements, UnreadableError):
        return (unknown,)
    overrides = []
    for statement in statements:
        match statement:
            case ("if", test, [("do", ("assign", "=", name, "true" | "false" as value))], []) if name == variable:
                try:
                    overrides.append(_override(test, "divergent" if value == "true" else "uniform"))
                except UnreadableError:
                    overrides.append(unknown)
            case ("return", _) | ("do", ("assign", "=", tuple(), _)):  # hands the result on
                pass
            case _ if repr(variable) in repr(statement):
                overrides.append(unknown)
    return tuple(overrides)


def _override(test: Syntax, result: str) -> Override:
    condition = outcome([("do", ("assign", "=", "test", test))], "test").condition
    terms = condition[1:] if isinstance(condition, tuple) and condition[0] == "and" else (condition,)
    guards = [term for term in terms if isinstance(term, str) and re.fullmatch(r"HAS_\w+", term)]
    rest = both(*(term for term in terms if term not in guards))
    indices = frozenset(guard.removeprefix("HAS_") for guard in guards)
    return Override(indices, f"overridden to {result} when {in_words(rest)}")
