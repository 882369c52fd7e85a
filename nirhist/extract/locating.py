"""Where in a header's text an entry is declared. The entry is known to be there, so nothing has to be parsed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from nirhist.c.macros import expand, parse_define
from nirhist.c.tokens import blanked, split_arguments, strip_comments
from nirhist.errors import UnreadableError
from nirhist.kinds import Constant, Declared, Field, Function, Macro, Type

_DIRECTIVE = re.compile(r"#(?:[^\n\\]++|\\\n?)*+")
_LINKAGE = re.compile(r'extern\s*"[^"]*"\s*\{')
_BRACE = re.compile(r"[{}]")
_IN_BODY = re.compile(
    r"\{|\}(?=\s*+(\w*+))"
    r"|(?:\(\s*+\*|(?<=[A-Z])\()[\s*]*+(\w++)"  # a function pointer, or a macro's first argument
    r"|\([^()]*+\)|\[[^]]*+\]|=[^,;}]*+"
    r"|(\w++)(?=(\s*+[;,:=}\[])?)"
)
_NEARBY = 100
"""How far from a name the keyword or brace before it is looked for."""


class HeaderText:
    def __init__(self, text: str) -> None:
        self._with_directives = strip_comments(text, strings=True)
        self._code = _DIRECTIVE.sub(lambda found: blanked(found[0]), self._with_directives)

    def line_of(self, entry: Declared) -> int | None:
        """That of its name, or of the macro's invocation that makes it. Lines count from 1."""
        position = self._position(entry)
        if position is None and not isinstance(entry, Macro):
            position = self._invocation_making(entry.name.rpartition(".")[2])
        return None if position is None else self._code.count("\n", 0, position) + 1

    def in_order[Member: Field | Constant](self, owner: Type, members: Iterable[Member]) -> list[Member]:
        """A struct's fields or an enum's values as the text has them. Those that it does not spell come last."""
        positions = self._members(owner.name)
        return sorted(
            members, key=lambda each: positions.get(each.name.removeprefix(f"{owner.name}."), len(self._code))
        )

    def _position(self, entry: Declared) -> int | None:
        if isinstance(entry, Macro):
            found = re.search(rf"#\s*define\s+{re.escape(entry.name)}\b", self._with_directives)
            return found.start() if found else None
        if isinstance(entry, Field):
            return self._members(entry.owner).get(entry.name.partition(".")[2])
        if isinstance(entry, Type) and (definition := self._definition(entry.name)):
            return definition[0]
        # C declares a name before it uses it.
        for position in self._occurrences(entry.name):
            if isinstance(entry, Function) and self._is_in_braces(position):
                continue
            if not isinstance(entry, Constant) or self._before(position).endswith(("{", ",", "(")):
                return position
        return None

    def _occurrences(self, name: str) -> Iterator[int]:
        spelled = re.escape(name)
        return (found.start() for found in re.finditer(rf"{spelled}\b(?<!\w{spelled})", self._code))

    def _before(self, position: int) -> str:
        return self._code[:position].rstrip()[-_NEARBY:]

    def _is_in_braces(self, position: int) -> bool:
        opened = self._code.count("{", 0, position) - len(_LINKAGE.findall(self._code, 0, position))
        return opened > self._code.count("}", 0, position)

    def _definition(self, name: str) -> tuple[int, int] | None:
        """Where a struct, union or enum starts, and where its brace opens."""
        for position in self._occurrences(name):
            after = self._code[position + len(name) : position + len(name) + _NEARBY].lstrip()
            if after.startswith("{"):
                return position, self._code.index("{", position)
            if after.startswith((";", ",")) and re.search(r"\}[\sA-Z_]*\Z", self._before(position)):
                opening = self._opening_brace(self._code.rindex("}", 0, position))
                return max(0, self._code.rfind("typedef", 0, opening)), opening
        return None

    def _opening_brace(self, closing: int) -> int:
        depth = 0
        for brace in _BRACE.finditer(self._code[closing::-1]):
            depth += 1 if brace[0] == "}" else -1
            if not depth:
                return closing - brace.start()
        return 0

    def _members(self, owner: str) -> dict[str, int]:
        """By their names below the owner's."""
        definition = self._definition(owner)
        scopes: list[tuple[int, dict[str, int]]] = []
        for found in _IN_BODY.finditer(self._code, definition[1]) if definition else ():
            if found[0] == "{":
                scopes.append((found.start(), {}))
            elif not scopes:
                break
            elif found[0] == "}":
                opening, inner = scopes.pop()
                if not scopes:
                    return inner
                if found[1]:
                    inner = {found[1]: opening} | {f"{found[1]}.{name}": at for name, at in inner.items()}
                for name, position in inner.items():
                    scopes[-1][1].setdefault(name, position)
            elif name := found[2] or (found[4] and found[3]):
                scopes[-1][1].setdefault(name, found.start())
        return {}

    def _invocation_making(self, name: str) -> int | None:
        defined = (parse_define(found[0]) for found in _DIRECTIVE.finditer(self._with_directives))
        macros = {macro.name: macro for macro in defined if macro}
        spelled = re.compile(rf"\b{re.escape(name)}\b")
        for found in re.finditer(r"\n[ \t]*+(\w++)(\()?", self._code):
            if found[1] in macros:
                with suppress(UnreadableError):
                    end = split_arguments(self._code, found.start(2))[1] if found[2] else found.end()
                    if spelled.search(expand(self._code[found.start(1) : end], macros)):
                        return found.start(1)
        return None
