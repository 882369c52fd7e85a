"""The project's one configuration file, `.nirhist.toml`."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Any, NamedTuple

from nirhist.errors import InputError, one_of

FILE_NAME = ".nirhist.toml"
MAX_BYTES = 1024 * 1024

_COUNTS = {"rename": (1, 1), "split": (1, 2), "merge": (2, 1), "replace": (1, 1), "remove": (1, 0)}
"""The fewest old and new names that each type of correction takes."""


class Correction(NamedTuple):
    """What became of some names, where inference got it wrong."""

    commit: str | None
    type: str
    old: tuple[str, ...]
    new: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        return f"{FILE_NAME}: [[lineage]] for {', '.join(self.old)}"


class Config(NamedTuple):
    lineage: tuple[Correction, ...] = ()

    def corrections_for(self, commit: str | None) -> list[Correction]:
        return [fix for fix in self.lineage if not fix.commit or (commit or "").startswith(fix.commit)]


def load_config(path: str) -> Config:
    try:
        with open(path, "rb") as file:
            return parse_config(file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def config_in(folder: str | None) -> Config:
    path = os.path.join(folder or "", FILE_NAME)
    return load_config(path) if folder and os.path.exists(path) else Config()


def parse_config(content: bytes, path: str) -> Config:
    import tomllib

    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        document = _table(tomllib.loads(content.decode("utf-8-sig")), Config._fields, "the file")
        return Config(lineage=tuple(map(_correction, _typed(document, "lineage", list, []))))
    except UnicodeDecodeError:
        raise InputError(f"{path}: TOML has to be UTF-8. Save the file in that encoding.") from None
    except (InputError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _table(value: Any, keys: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} has to be a table")
    for key in value:
        one_of(key, keys, f"key in {where}")
    return value


def _typed(table: dict[str, Any], key: str, type_: type, default: Any = None) -> Any:
    value = table.get(key, default)
    if not isinstance(value, type_):
        wanted = {str: "a string", list: "a list", dict: "a table"}[type_]
        raise ValueError(f"`{key}` has to be {wanted}" if key in table else f"`{key}` is missing")
    return value


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"`{key}` has to be a string or a list of strings")
    return tuple(dict.fromkeys(items))


def _correction(value: Any) -> Correction:
    table = _table(value, Correction._fields, "[[lineage]]")
    type_ = one_of(_typed(table, "type", str), _COUNTS, "type in [[lineage]]")
    old, new = _strings(table, "old"), _strings(table, "new")
    fewest = _COUNTS[type_]
    open_ended = {
        "split": (False, True),
        "merge": (True, False),
        "replace": (True, True),
        "remove": (True, False),
    }
    for names, least, more in zip((old, new), fewest, open_ended.get(type_, (False, False)), strict=True):
        if len(names) < least or (len(names) > least and not more):
            raise ValueError(f"a {type_} cannot have {len(old)} old and {len(new)} new names")
    commit = _typed(table, "commit", str, "").lower()
    if commit and (len(commit) < 7 or commit.strip("0123456789abcdef")):
        raise ValueError(f"`commit` has to be a commit id of at least 7 digits, not {commit!r}")
    return Correction(commit or None, type_, old, new, _typed(table, "reason", str, ""))
