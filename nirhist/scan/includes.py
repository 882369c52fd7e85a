"""Which headers a file can see. There is no build to ask, so a header is found by the end of its path."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator

from nirhist.scan.source import SourceFile

_GENERATOR = re.compile(r"(?:_h|\.h)\.py$|\.h\.in$")


class Includes:
    def __init__(self, paths: Iterable[str], read: Callable[[str], SourceFile]) -> None:
        self._read = read
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._direct: dict[str, list[str]] = {}
        for path in paths:
            self._by_name[_as_included(path.rpartition("/")[2])].append(path)

    def seen_from(self, file: SourceFile) -> Iterator[str]:
        """All that it includes, directly or not. The nearest come first, and are read only as they are asked for."""
        todo = deque(dict.fromkeys(self._included_by(file)))
        seen = set(todo)
        while todo:
            yield (path := todo.popleft())
            if path not in self._direct:
                self._direct[path] = list(dict.fromkeys(self._included_by(self._read(path))))
            todo += (header for header in self._direct[path] if header not in seen)
            seen.update(self._direct[path])

    def _included_by(self, file: SourceFile) -> Iterator[str]:
        for spelled in file.includes.values():
            namesakes = self._by_name.get(os.path.basename(spelled), [])
            beside = os.path.normpath(os.path.join(os.path.dirname(file.path), spelled))
            ending = "/" + re.sub(r"^(\.\.?/)+", "", spelled)
            if beside in namesakes:
                yield beside
            else:
                yield from (path for path in namesakes if f"/{_as_included(path)}".endswith(ending))


def _as_included(path: str) -> str:
    return _GENERATOR.sub(".h", path) if path.endswith((".py", ".in")) else path
