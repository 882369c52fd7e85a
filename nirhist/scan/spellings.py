"""From words in code to entries, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from nirhist.lineage.names import keys_spelled
from nirhist.model import Key, Table
from nirhist.scan.mentions import CALL, CASE, DEFINITION, OPTION, PROTOTYPE, Mention
from nirhist.scan.pasting import PASTE

_RESERVED_PREFIXES = ("nir_op_", "nir_intrinsic_", "NIR_INTRINSIC_", ".")


def is_builder(word: str) -> bool:
    """Whether the word is spelled like a builder. So is most of NIR's API."""
    return not word.startswith(_RESERVED_PREFIXES)


def candidates(mention: Mention) -> list[Key]:
    """The entries that a mention could mean, the likeliest first."""
    word, role = mention.word, mention.role
    if role in (DEFINITION, OPTION) or (is_builder(word) and role == CASE):
        return []
    if is_builder(word):  # OpenCL C has no overloads, so it tells variants apart by a suffix
        word = word.partition("__")[0]
    keys = [key for key in keys_spelled(word) if key[1].lower() != word.lower()]
    if is_builder(word):
        return keys
    # An index's accessors are functions, which may be passed without a call, and its constant is upper case.
    keys = [key for key in keys if word != f"nir_{key[1]}"]
    indices = [key for key in keys if key[0] == "index"]
    if role in (CALL, PROTOTYPE) or word[0] != "n":
        return indices
    others = [key for key in keys if key[0] != "index"]
    return others if role == CASE else others + indices


def entry_meant(mention: Mention, table: Table) -> Key | None:
    return next((key for key in candidates(mention) if table.get(key)), None)


def words_for(key: Key) -> Iterator[str]:
    kind, name = key
    if kind == "index":
        yield from (f"nir_intrinsic_{verb}{name.lower()}" for verb in ("", "set_", "has_"))
        yield f"NIR_INTRINSIC_{name}"
    elif kind == "opcode":
        yield from (f"nir_op_{name}", f"nir_{name}")
    else:
        yield from (f"nir_intrinsic_{name}", f"nir_{name}", f"nir_build_{name}")


def search_pattern(keys: Iterable[Key], *more: str) -> str:
    """Matches a line of every file that could mention one of these entries."""
    words = sorted({word for key in keys for word in words_for(key)})
    tails = {head: "|".join(word[4:] for word in words if word.startswith(head)) for head in ("nir_", "NIR_")}
    spelled = [f"{head}({tail})([^A-Za-z0-9_]|__|$)" for head, tail in tails.items() if tail]
    return "|".join([*spelled, *more, PASTE, "nir_algebraic"])
