"""The table entries that a mention in code can mean."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import groupby

from nirhist.kinds.kind import ACCESSOR, BUILDER, CONSTANT, DESIGNATOR
from nirhist.kinds.spellings import keys_spelled, words_for
from nirhist.model import Key, Table
from nirhist.scan import prefixes
from nirhist.scan.mentions import CALL, CASE, DEFINITION, OPTION, PROTOTYPE, Mention, without_variant
from nirhist.scan.pasting import PASTE

_FORMS = {CALL: (ACCESSOR,), PROTOTYPE: (ACCESSOR,), CASE: (CONSTANT,)}


def is_builder(word: str) -> bool:
    """Whether the word is spelled like a builder. So is most of NIR's API."""
    return not word.startswith(prefixes.RESERVED)


def candidates(mention: Mention) -> tuple[Key, ...]:
    """The entries that a mention could mean, the likeliest first."""
    return _candidates(mention.word, mention.role)


@lru_cache(maxsize=8192)
def _candidates(word: str, role: str) -> tuple[Key, ...]:
    if role in (DEFINITION, OPTION):
        return ()
    if is_builder(word):
        return () if role == CASE else tuple(keys_spelled(without_variant(word), BUILDER))
    forms = _FORMS.get(role, (CONSTANT, ACCESSOR, DESIGNATOR))  # an accessor may be passed without a call
    return tuple(key for form in forms for key in keys_spelled(word, form))


def entry_meant(mention: Mention, table: Table) -> Key | None:
    return next((key for key in candidates(mention) if table.get(key)), None)


def spellings_of(keys: Iterable[Key]) -> frozenset[str]:
    return frozenset(word for key in keys for word in words_for(key))


def search_pattern(words: Collection[str]) -> str:
    """Matches a line of every file that could mention one of these words."""
    groups = groupby(sorted(words), lambda word: word[:4])
    spelled = [f"{head}({'|'.join(word[4:] for word in group)})([^A-Za-z0-9_]|__|$)" for head, group in groups]
    return "|".join([*spelled, PASTE, "nir_algebraic"])
