"""What is known of a function's instructions at one point, and how paths combine."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

MOST_FOLLOWED = 16
"""Each statement costs time for each instruction that is followed, so only the latest are."""

Variable = tuple[str, int]
"""A name, and where it is declared."""


class Known(NamedTuple):
    """About the instruction that one variable points to."""

    possible: frozenset[str] | None = None
    """It is one of these intrinsics. None: it may be any."""
    certain: frozenset[str] = frozenset()
    """Those of them that get here whatever any other condition says."""
    tested_indices: frozenset[str] = frozenset()
    """The code has made sure that it has these."""
    copies: frozenset[Variable] = frozenset()
    """Variables that hold its `intrinsic`."""
    calls: frozenset[str] = frozenset()
    """All this holds unless one of these functions turns an instruction into another."""


State = Mapping[Variable, Known] | None
"""None where no path leads."""


def learnt(state: State, variable: Variable, known: Known) -> State:
    others = [item for item in (state or {}).items() if item[0] != variable]
    return dict([*others, (variable, known)][-MOST_FOLLOWED:])


def joined(states: Iterable[State]) -> State:
    """What holds on all of these paths."""
    result: State = None
    for state in states:
        if result is None:
            result = state
        elif state is not None and state is not result:
            result = {
                variable: _either(known, state[variable]) for variable, known in result.items() if variable in state
            }
    return result


def _either(one: Known, other: Known) -> Known:
    calls = one.calls | other.calls
    shared = Known(None, frozenset(), one.tested_indices & other.tested_indices, one.copies & other.copies, calls)
    if one.possible is None or other.possible is None:
        return shared
    return shared._replace(possible=one.possible | other.possible, certain=one.certain | other.certain)


def in_doubt(state: State) -> State:
    """After a condition that is not understood, and so may let only some of the intrinsics through."""
    return state and {variable: known._replace(certain=frozenset()) for variable, known in state.items()}


def as_certain_as(before: State, after: State) -> State:
    """After a condition that nothing leaves by, whatever came in comes out."""
    if not before or not after:
        return after
    result = dict(after)
    for variable, known in after.items():
        if variable in before and known.possible:
            result[variable] = known._replace(certain=known.certain | (before[variable].certain & known.possible))
    return result
