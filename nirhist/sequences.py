"""What two sequences have in common."""

from collections.abc import Sequence
from itertools import compress, count
from operator import ne


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines, words or characters both begin with."""
    return next(compress(count(), map(ne, one, other, strict=False)), min(len(one), len(other)))
