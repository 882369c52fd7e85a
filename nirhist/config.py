"""The project's one configuration file, `.nirhist.toml`."""

import os
from collections.abc import Collection, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple
lazy import tomllib

from nirhist import paths
from nirhist.errors import InputError, one_of
from nirhist.model import as_saved_text
from nirhist.rules import RULES, SEVERITIES

FILE_NAME = ".nirhist.toml"
MAX_BYTES = 1024 * 1024
MAX_HEADER_GLOBS = 200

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


class Acceptance(NamedTuple):
    rule: str
    name: str
    reason: str
    line: int | None = None


class RewriteSetting(NamedTuple):
    name: str
    rule: str | None
    """None switches off what is learned about the name."""


class Config(NamedTuple):
    path: str = FILE_NAME
    severity: Mapping[str, str] = frozendict()
    ignore: tuple[str, ...] = ()
    accept: tuple[Acceptance, ...] = ()
    lineage: tuple[Correction, ...] = ()
    headers: tuple[str, ...] = ()
    rewrite: tuple[RewriteSetting, ...] = ()

    @property
    def switched_off(self) -> set[str]:
        return {name for name, rule in self.rewrite if rule is None}

    @property
    def api_headers(self) -> list[str]:
        """Globs for all the headers that are followed."""
        return list(dict.fromkeys([*paths.HEADERS, *sorted(self.headers)]))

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
    return load_config(path)._replace(path=FILE_NAME) if folder and os.path.exists(path) else Config()


def parse_config(content: bytes, path: str) -> Config:
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
        text = as_saved_text(content)
        document = _table(tomllib.loads(text), Config._fields[1:], "the file")
        severity = _table(document.get("severity", {}), RULES, "[severity]")
        lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("[[accept]]")]
        return Config(
            path,
            {rule: one_of(_typed(severity, rule, str), (*SEVERITIES, "off"), "severity") for rule in severity},
            _strings(document, "ignore"),
            tuple(map(_acceptance, _typed(document, "accept", list, []), chain(lines, repeat(None)), strict=False)),
            tuple(map(_correction, _typed(document, "lineage", list, []))),
            _header_globs(_strings(document, "headers")),
            tuple(map(_rewrite, _typed(document, "rewrite", list, []))),
        )
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not TOML: {error}. Mend or delete that line.") from None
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
        wanted = "a list" if type_ is list else "a string"
        raise ValueError(f"`{key}` has to be {wanted}" if key in table else f"`{key}` is missing")
    return value


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"`{key}` has to be a string or a list of strings")
    return tuple(dict.fromkeys(items))


def _header_globs(listed: tuple[str, ...]) -> tuple[str, ...]:
    if len(listed) > MAX_HEADER_GLOBS:
        raise ValueError(f"`headers` has more than {MAX_HEADER_GLOBS} entries. Use globs, such as src/util/*.h")
    globs = tuple(glob.strip().replace("\\", "/").removeprefix("./") for glob in listed)
    for glob in globs:
        steps = glob.split("/")
        is_odd = glob.startswith(":") or not glob.isprintable() or any("**" in step != "**" for step in steps)
        if is_odd or {"", ".", ".."} & set(steps) or not glob.endswith(".h"):
            raise ValueError(
                f"`headers` has {glob!r}. Give C headers from the top of the repository, "
                "such as src/util/macros.h, src/util/*.h or src/util/**/*.h"
            )
    return globs


def _acceptance(value: Any, line: int | None) -> Acceptance:
    table = _table(value, Acceptance._fields[:-1], "[[accept]]")
    rule, name, reason = (_typed(table, key, str).strip() for key in Acceptance._fields[:-1])
    if not RULES[one_of(rule, RULES, "rule in [[accept]]")].acceptable:
        raise ValueError(f"{rule} cannot be accepted. Mend the code, or list its path under `ignore`.")
    if not reason:
        raise ValueError(f"the acceptance of {name} has an empty `reason`. Say why the change is needed.")
    return Acceptance(rule, name, reason, line)


def _rewrite(value: Any) -> RewriteSetting:
    table = _table(value, ("name", "rule", "off", "reason"), "[[rewrite]]")
    name, rule = (_typed(table, key, str, "").strip() for key in RewriteSetting._fields)
    if table.get("off") is True and name and not rule:
        return RewriteSetting(name, None)
    if not rule or table.get("off", False) is not False:
        raise ValueError("a [[rewrite]] has to have a `rule`, or else a `name` and `off = true`")
    return RewriteSetting(name, rule)


def _correction(value: Any) -> Correction:
    table = _table(value, Correction._fields, "[[lineage]]")
    type_ = one_of(_typed(table, "type", str), _COUNTS, "type in [[lineage]]")
    old, new = _strings(table, "old"), _strings(table, "new")
    fewest = _COUNTS[type_]
    open_ended = {"split": (False, True), "merge": (True, False), "replace": (True, True), "remove": (True, False)}
    for names, least, more in zip((old, new), fewest, open_ended.get(type_, (False, False)), strict=True):
        if len(names) < least or (len(names) > least and not more):
            raise ValueError(f"a {type_} cannot have {len(old)} old and {len(new)} new names")
    commit = _typed(table, "commit", str, "").lower()
    if commit and (len(commit) < 7 or commit.strip("0123456789abcdef")):
        raise ValueError(f"`commit` has to be a commit id of at least 7 digits, not {commit!r}")
    return Correction(commit or None, type_, old, new, _typed(table, "reason", str, ""))
