"""The files of a commit that some globs match. `*` stays inside a folder, and `**` crosses any number."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from nirhist.git.repository import Repository
from nirhist.model import as_text

_WILDCARD = re.compile(r"[*?[]")
_FOLDER, _FILE = b"40", b"10"
"""How the modes begin."""


def pathspecs(globs: Iterable[str]) -> list[str]:
    return [f":(glob){glob}" if _WILDCARD.search(glob) else glob for glob in globs]


def matches_any(path: str, globs: Iterable[str]) -> bool:
    rests = {tuple(glob.split("/")) for glob in globs}
    for name in path.split("/"):
        rests = {rest for glob in rests if glob for first, rest in _next_steps(glob) if fnmatchcase(name, first)}
    return () in rests


def covering_paths(globs: Sequence[str]) -> list[str]:
    """Literal paths that hold all matches, and more. git walks history twice as fast with these as with a wildcard."""
    folders = {_WILDCARD.split(glob)[0].rpartition("/")[0] or "." for glob in globs if _WILDCARD.search(glob)}
    inside = tuple(f"{folder}/" for folder in folders)
    return [path for path in (*sorted(folders), *globs) if not path.startswith(inside) and not _WILDCARD.search(path)]


class Listing:
    """Reads trees from the object stream, since a process for each of hundreds of merges would double a crawl."""

    def __init__(self, repository: Repository, globs: Iterable[str]) -> None:
        self._repository = repository
        self._globs = frozenset(tuple(glob.split("/")) for glob in globs)
        self._listed: dict[tuple[str, frozenset[tuple[str, ...]]], dict[str, str]] = {}

    def files(self, commit: str) -> dict[str, str]:
        """Blob ids by path."""
        return self._matches(f"{commit}^{{tree}}", self._globs, id_bytes=len(commit) // 2)

    def _matches(self, tree: str, globs: frozenset[tuple[str, ...]], id_bytes: int) -> dict[str, str]:
        if (tree, globs) not in self._listed:
            found = self._listed[tree, globs] = {}
            steps = [step for glob in globs for step in _next_steps(glob)]
            any_name = any(_WILDCARD.search(first) for first, _ in steps)
            names = {first.encode() for first, _ in steps}
            entry = re.compile(rb"(\d\d)\d+ ([^\0]+)\0(.{%d})" % id_bytes, re.DOTALL)
            for mode, raw_name, id_ in entry.findall(self._repository.read(tree)):
                if not any_name and raw_name not in names:
                    continue
                name = as_text(raw_name)
                rests = frozenset(rest for first, rest in steps if fnmatchcase(name, first))
                if mode == _FILE and () in rests:
                    found[name] = id_.hex()
                elif mode == _FOLDER and (inner := rests - {()}):
                    below = self._matches(id_.hex(), inner, id_bytes)
                    found.update((f"{name}/{path}", blob) for path, blob in below.items())
        return self._listed[tree, globs]


def _next_steps(glob: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A pattern for a name in this folder, and what has to match below it."""
    if glob[0] != "**":
        yield glob[0], glob[1:]
    else:
        yield "*", glob
        yield from _next_steps(glob[1:] or ("*",))
