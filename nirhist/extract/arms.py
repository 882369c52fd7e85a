"""What one arm of the divergence switch decides, found by running it on symbols."""

import re
from typing import NamedTuple

from nirhist.c.syntax import Syntax
from nirhist.errors import UnreadableError
from nirhist.extract.conditions import Condition, atoms, both, choice, either, in_words, negation

ANY_SOURCE = "any source"
MAX_STEPS = 2000

_STATE_VARIABLES = ("state", "instr", "shader")
_NOISE = re.compile(r"^(nir_divergence_|MESA_SHADER_|nir_op_|nir_intrinsic_(?!infos))")
_INVALID = "invalid"
"""The outcome of a path that the code calls unreachable."""


class Outcome(NamedTuple):
    divergence: str
    condition: Condition


def outcome(statements: list[Syntax], variable: str, initial: Condition = False) -> Outcome:
    """The class of an arm, and the condition under which it sets `variable`."""
    run = _Run(variable)
    condition = run.through(statements, {variable: initial})
    if condition == _INVALID:
        raise UnreadableError("the arm is marked unreachable")
    if not run.branched:
        if isinstance(condition, bool):
            return Outcome("divergent" if condition else "uniform", condition)
        if condition == ANY_SOURCE:
            return Outcome("any_src", condition)
        if all(re.fullmatch(r"src\d+", atom) for atom in atoms(condition)) and "not" not in str(condition):
            return Outcome("named_src", condition)
    return Outcome("conditional", condition)


def ends_arm(statements: list[Syntax]) -> bool:
    """Whether control cannot fall out of these statements into the next arm."""
    match statements[-1:]:
        case [("if", _, then, otherwise)]:
            return ends_arm(then) and ends_arm(otherwise)
        case [("do", ("call", "unreachable" | "UNREACHABLE", _))] | [("break",)] | [("return", _)]:
            return True
    return False


def _leaves(statements: list[Syntax]) -> bool:
    return any(s[0] in ("break", "return") or (s[0] == "if" and _leaves(s[2] + s[3])) for s in statements)


class _Run:
    def __init__(self, variable: str) -> None:
        self.variable = variable
        self.branched = False
        self.steps = 0

    def through(self, statements: list[Syntax], values: dict[str, Condition]) -> Condition:
        values = dict(values)
        for position, statement in enumerate(statements):
            self._spend(len(str(values)) // 1000 + 1)
            match statement:
                case ("break",):
                    break
                case ("return", "false"):  # leaves the result as it was, which is uniform
                    return False
                case ("do", ("call", "unreachable" | "UNREACHABLE", _)):
                    return _INVALID
                case ("do", ("call", "assert", _)) | ("do", "FALLTHROUGH") | ("case", _):
                    pass
                case ("do", ("assign", "=" | "|=" | "&=" as symbol, str(name), source)):
                    value, old = self.value(source, values), values.get(name, name)
                    values[name] = value if symbol == "=" else (either if symbol == "|=" else both)(old, value)
                case ("if", test, then, otherwise) if _leaves(then + otherwise):
                    rest = statements[position + 1 :]
                    return self._branch(test, then + rest, otherwise + rest, values)
                case ("if", test, then, otherwise):
                    values[self.variable] = self._branch(test, then, otherwise, values)
                case ("switch", subject, body):
                    values[self.variable] = self._switch(subject, body, values)
                case ("for", *_) if self._loops_over_sources(statement, values):
                    values[self.variable] = either(values[self.variable], ANY_SOURCE)
                case _:
                    raise UnreadableError(f"a `{statement[0]}` statement is not understood")
        return values[self.variable]

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise UnreadableError("the arm has too many paths")

    def _branch(self, test: Syntax, then: list[Syntax], otherwise: list[Syntax], values: Syntax) -> Condition:
        self._only_sets_result(then + otherwise, values)
        return self._choose(self.value(test, values), *(self.through(b, values) for b in (then, otherwise)))

    def _only_sets_result(self, statements: list[Syntax], values: dict[str, Condition]) -> None:
        for statement in statements:
            match statement:
                case ("do", ("assign", _, str(name), _)) if name != self.variable and name in values:
                    raise UnreadableError(f"`{name}` is set in a branch")

    def _choose(self, test: Condition, then: Condition, otherwise: Condition) -> Condition:
        self.branched = True
        if _INVALID in (then, otherwise):
            return then if otherwise == _INVALID else otherwise
        return choice(test, then, otherwise)

    def _switch(self, subject: Syntax, body: list[Syntax], values: dict[str, Condition]) -> Condition:
        cases = {s[1]: self.through(body[at:], values) for at, s in enumerate(body) if s[0] == "case"}
        result = cases.pop(None, values[self.variable])
        for label, value in reversed(cases.items()):
            result = self._choose(self.value(("binary", "==", subject, label), values), value, result)
        return result

    def _loops_over_sources(self, loop: Syntax, values: dict[str, Condition]) -> bool:
        match loop:
            case (_, [("do", ("assign", "=", i, "0"))], ("binary", "<", j, end), step, body):
                counts = i == j and step == ("unary", "++", i) and self.text(end, values).endswith("num_srcs")
                once = _Run(self.variable).through(body, {**values, self.variable: "before"})
                return counts and once == either("before", f"src{i}")
        return False

    def value(self, tree: Syntax, values: dict[str, Condition]) -> Condition:
        match tree:
            case "true" | "false":
                return tree == "true"
            case str(name) if name in values:
                return values[name]
            case ("unary", "!", inner):
                return negation(self.value(inner, values))
            case ("binary", "||" | "&&" as symbol, left, right):
                return (either if symbol == "||" else both)(self.value(left, values), self.value(right, values))
            case ("?", *parts):
                return self._choose(*(self.value(part, values) for part in parts))
            case ("binary", "!=", ("binary", "&", _, _) as bits, "0"):
                return self.value(bits, values)
            case ("binary", "!=", left, right):
                return negation(self.value(("binary", "==", left, right), values))
            case ("binary", "==", left, right):
                return f"{self.text(left, values)} is {self.text(right, values)}"
            case ("binary", "&", bits, ("binary", "|", left, right)):
                return either(*(self.value(("binary", "&", bits, mask), values) for mask in (left, right)))
            case ("binary", "&", bits, mask):
                owner, flag = self.text(bits, values), self.text(mask, values)
                if owner.endswith("options"):
                    return f"option {flag}"
                return f"{owner} has {flag.removeprefix(owner + '_')}"
        return _source(tree) or self.text(tree, values)

    def text(self, tree: Syntax, values: dict[str, Condition]) -> str:
        """An operand, without the plumbing that only says where the pass keeps its state."""
        self._spend(1)
        match tree:
            case str(name):
                return in_words(values[name]) if name in values else _NOISE.sub("", name)
            case ("member", owner, "stage" | "options" as name) if "instr" not in str(owner):
                return str(name)
            case ("member", owner, name):
                return str(name) if owner in _STATE_VARIABLES else f"{self.text(owner, values)}.{name}"
            case ("item", owner, position):
                return f"{self.text(owner, values)}[{self.text(position, values)}]"
            case ("call", str(getter), ("instr",)) if getter.startswith("nir_intrinsic_"):
                return _NOISE.sub("", getter).upper()  # reads an index
            case ("call", function, arguments):
                shown = [text for a in arguments if (text := self.text(a, values)) not in _STATE_VARIABLES]
                return self.text(function, values) + (f"({', '.join(shown)})" if shown else "")
            case ("unary", symbol, inner):
                return f"{symbol}{self.text(inner, values)}"
            case ("binary", symbol, left, right):
                return f"({self.text(left, values)} {symbol} {self.text(right, values)})"
        raise UnreadableError("an assignment inside an expression is not understood")


def _source(tree: Syntax) -> str | None:
    """`srcN` for each way that the pass has asked whether a source is divergent."""
    match tree:
        case (
            ("call", "src_divergent", (source, *_))
            | ("call", "nir_src_is_divergent", (("unary", "&", source),) | (source,))
            | ("member", ("member", source, "ssa"), "divergent")
            | ("item", "divergent", ("member", ("member", source, "ssa"), "index"))
        ):
            match source:
                case ("item", ("member", str(), "src"), str(number)):
                    return f"src{number}"
    return None
