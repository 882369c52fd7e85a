"""The entries that a typed name means, and the kinds that a question is about."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from nirhist.errors import did_you_mean
from nirhist.kinds import KIND_CHOICES, KINDS, TABLE_KINDS
from nirhist.kinds.kind import API, BARE, BUILDER, TABLES
from nirhist.kinds.spellings import keys_spelled
from nirhist.model import Key
from nirhist.queries.typed_names import as_name, is_number
from nirhist.store.reading import Store

ALL = "all"


def kinds_of(choice: str | None) -> tuple[str, ...]:
    """What a value of `--kind` stands for. Without one, the tables."""
    return KIND_CHOICES.get(choice or TABLES, TABLE_KINDS)


def is_about_api(choice: str | None) -> bool:
    return any(KINDS[kind].group == API for kind in kinds_of(choice))


def patterns_for(typed: str, choice: str | None) -> list[Key]:
    """Kinds, each with a glob for the names that it could mean."""
    kinds = kinds_of(choice)
    spelled = [key for key in keys_spelled(as_name(typed), groups=(TABLES, API)) if key[0] in kinds]
    return spelled + [(kind, f"*.{name.removeprefix('.')}") for kind, name in spelled if kind == "field"]


def matches(key: Key, patterns: Collection[Key]) -> bool:
    return any(key[0] == kind and fnmatchcase(key[1], glob) for kind, glob in patterns)


def known_keys(store: Store, patterns: Collection[Key]) -> list[Key]:
    """Those that match, on any branch and at any time."""
    found = [key for key in store.names_like({glob for _, glob in patterns}) if matches(key, patterns)]
    return sorted(found, key=lambda key: (list(KINDS).index(key[0]), key[1]))


def can_be_in_tables_alone(typed: str) -> bool:
    """Not so `nir_NAME`, which may be a builder, or written by hand, or both."""
    return is_number(typed) or bool(_table_patterns(typed))


def is_in_tables_alone(store: Store, typed: str) -> bool:
    """Whether it is answered without the C API. That does not depend on whether the C API has been mined."""
    picked_kind = as_name(typed).partition(":")[0]
    return is_number(typed) or picked_kind in TABLE_KINDS or bool(known_keys(store, _table_patterns(typed)))


def _table_patterns(typed: str) -> list[Key]:
    name = as_name(typed)
    if ":" in name:
        return patterns_for(name, TABLES)
    builders = set(keys_spelled(name, BUILDER))
    unfit = builders | set(keys_spelled(name, BARE)) if builders else set()
    return [key for key in patterns_for(name, TABLES) if key not in unfit]


def unknown_name(store: Store, typed: str, choice: str | None) -> str:
    """What to say of a name that means nothing."""
    name = as_name(typed)
    # A question about the tables must not hear of what another question happened to mine.
    others = known_keys(store, patterns_for(name, ALL if is_about_api(choice) else TABLES))
    if others:
        kind = others[0][0]
        hint = f" It is {'an' if kind[0] in 'aeiou' else 'a'} {kind}."
    else:
        hint = _close_names(store, name, choice) or " See `nirhist table`."
    what = {TABLES: "intrinsic, index or opcode", API: "declaration", ALL: "intrinsic, index, opcode or declaration"}
    return f"no {what.get(choice or TABLES, choice)} is called {name}.{hint}"


def _close_names(store: Store, name: str, choice: str | None) -> str:
    known = store.known_names(kinds_of(choice))
    choices = {spelled for _, full in known for spelled in (full, full.rpartition(".")[2])}
    likeliest = next(iter(patterns_for(name, choice)), ("", name))
    if likeliest not in keys_spelled(name, BUILDER):
        return did_you_mean(likeliest[1], choices)
    builders = {f"nir_{bare}" for kind, bare in known if kind in ("intrinsic", "opcode")}
    return did_you_mean(name, choices | builders)
