"""The table entries that a mention in code can mean."""

from __future__ import annotations

from collections.abc import Iterable

from nirhist.kinds import KINDS
from nirhist.kinds.kind import ACCESSOR, BARE, BUILDER, CONSTANT, DESIGNATOR
from nirhist.kinds.spellings import keys_spelled, words_for
from nirhist.model import Key, Table
from nirhist.scan.mentions import CALL, CASE, DEFINITION, OPTION, PROTOTYPE, Mention
from nirhist.scan.pasting import PASTE

_RESERVED_PREFIXES = tuple(
    {spelling.prefix for kind in KINDS.values() for spelling in kind.spellings if spelling.form not in (BUILDER, BARE)}
)
_FORMS = {CALL: (ACCESSOR,), PROTOTYPE: (ACCESSOR,), CASE: (CONSTANT,)}


def is_builder(word: str) -> bool:
    """Whether the word is spelled like a builder. So is most of NIR's API."""
    return not word.startswith(_RESERVED_PREFIXES)


def candidates(mention: Mention) -> list[Key]:
    """The entries that a mention could mean, the likeliest first."""
    word, role = mention.word, mention.role
    if role in (DEFINITION, OPTION) or (is_builder(word) and role == CASE):
        return []
    if is_builder(word):  # OpenCL C has no overloads, so it tells variants apart by a suffix
        return list(keys_spelled(word.partition("__")[0], BUILDER))
    forms = _FORMS.get(role, (CONSTANT, ACCESSOR, DESIGNATOR))  # an accessor may be passed without a call
    return [key for form in forms for key in keys_spelled(word, form)]


def entry_meant(mention: Mention, table: Table) -> Key | None:
    return next((key for key in candidates(mention) if table.get(key)), None)


def search_pattern(keys: Iterable[Key], *more: str) -> str:
    """Matches a line of every file that could mention one of these entries."""
    words = sorted({word for key in keys for word in words_for(key)})
    tails = {head: "|".join(word[4:] for word in words if word.startswith(head)) for head in ("nir_", "NIR_")}
    spelled = [f"{head}({tail})([^A-Za-z0-9_]|__|$)" for head, tail in tails.items() if tail]
    return "|".join([*spelled, *more, PASTE, "nir_algebraic"])
