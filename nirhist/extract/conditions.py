"""Boolean conditions in a normal form, so that two spellings of one rule read the same."""

from typing import Any

Condition = Any
"""A bool, an atom as text, or a tuple: ("not", c), ("or", *cs), ("and", *cs), ("if", c, then, else)."""


def negation(condition: Condition) -> Condition:
    if isinstance(condition, bool):
        return not condition
    return condition[1] if _is("not", condition) else ("not", condition)


def either(*conditions: Condition) -> Condition:
    return _join("or", True, conditions)


def both(*conditions: Condition) -> Condition:
    return _join("and", False, conditions)


def choice(test: Condition, then: Condition, otherwise: Condition) -> Condition:
    if isinstance(test, bool) or then == otherwise:
        return otherwise if test is False else then
    if _is("not", test):
        return choice(test[1], otherwise, then)
    if isinstance(then, bool):
        return either(test, otherwise) if then else both(negation(test), otherwise)
    if isinstance(otherwise, bool):
        return either(negation(test), then) if otherwise else both(test, then)
    if common := _terms("or", then) & _terms("or", otherwise):
        rests = (either(*_terms("or", branch) - common) for branch in (then, otherwise))
        return either(*common, choice(test, *rests))
    return ("if", test, then, otherwise)


def atoms(condition: Condition) -> list[str]:
    if isinstance(condition, tuple):
        return [atom for part in condition[1:] for atom in atoms(part)]
    return [condition] if isinstance(condition, str) else []


def in_words(condition: Condition) -> str:
    match condition:
        case bool():
            return "always" if condition else "never"
        case ("not", str(atom)) if " is " in atom or " has " in atom:
            return atom.replace(" is ", " is not ", 1).replace(" has ", " lacks ", 1)
        case ("not", inner):
            return f"not {_grouped(inner)}"
        case ("if", test, then, otherwise):
            rest = in_words(otherwise) if _is("if", otherwise) else _grouped(otherwise)
            return f"if {in_words(test)} then {_grouped(then)} else {rest}"
        case (word, *parts):
            return f" {word} ".join(map(_grouped, parts))
    return str(condition)


def _grouped(condition: Condition) -> str:
    plain = not isinstance(condition, tuple) or _is("not", condition)
    return in_words(condition) if plain else f"({in_words(condition)})"


def _is(tag: str, condition: Condition) -> bool:
    return isinstance(condition, tuple) and condition[0] == tag


def _terms(tag: str, condition: Condition) -> set[Condition]:
    return set(condition[1:]) if _is(tag, condition) else {condition}


def _join(tag: str, decisive: bool, conditions: tuple[Condition, ...]) -> Condition:
    terms = {term for condition in conditions for term in _terms(tag, condition)} - {not decisive}
    if decisive in terms or not terms:
        return decisive in terms if decisive else not terms
    ordered = sorted(terms, key=lambda term: (not (text := in_words(term)).startswith("src"), text))
    return (tag, *ordered) if len(ordered) > 1 else ordered[0]
