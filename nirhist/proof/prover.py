"""The one question that `check` and `port` ask: which intrinsics can this instruction be here?"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from nirhist.proof.flow import Flow
from nirhist.proof.knowledge import Known
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import Mention
from nirhist.scan.prefixes import GET_INDEX
from nirhist.scan.source import SourceFile

_ONLY_VARIABLE = re.compile(r"\s*\(\s*(\w+)\s*[,)]")
_CONVERTS = r"[A-Za-z0-9_)]-> *intrinsic *=([^=]|$)|nir_intrinsic_instr *\* *&"
_TAKES_INSTRUCTION = re.compile(r"(?<!const )\bnir_(?:intrinsic_)?instr\s*\*")
_MACRO_OR_FUNCTION = re.compile(r"#\s*define\s+(\w+)")
_OVERWRITE = frozenset({"memcpy", "memmove", "memset"})
_FUNCTIONS_KEPT = 32


class Prover:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._flow = lru_cache(maxsize=_FUNCTIONS_KEPT)(Flow)

    def about_argument(self, file: SourceFile, accessor: Mention) -> Known:
        """For the instruction that an index accessor is given. `holds` has the last word."""
        argument = _ONLY_VARIABLE.match(file.code, accessor.start + len(accessor.spelled))
        return self.about(file, argument[1], argument.start(1)) if argument and not accessor.pasted else Known()

    def about(self, file: SourceFile, variable: str, position: int) -> Known:
        function = file.outline.function_at(position)
        if function is None or position < function.body or file.path.endswith((".py", ".rs")):
            return Known()
        return self._flow(file, function).known(variable, position)

    def holds(self, known: Known) -> bool:
        """Whether no call on the way can have changed the instruction. This may search the whole tree."""
        calls = {name for name in known.calls if not name.startswith(GET_INDEX)}
        return not calls or calls.isdisjoint(self._converters)

    @cached_property
    def _converters(self) -> set[str]:
        """The functions and macros that can turn a caller's instruction into another, or swap it."""
        found: set[str] = set()
        pattern = _CONVERTS
        while pattern:
            exported = set()
            for file in map(self._codebase.file, self._codebase.tree.grep(pattern)):
                for name, is_exported in _spread(file, pattern):
                    if is_exported and name not in found:
                        exported.add(name)
                    found.add(name)
            pattern = "|".join(rf"{name} *\(" for name in sorted(exported))
        return found | _OVERWRITE


def _spread(file: SourceFile, pattern: str) -> Iterator[tuple[str, bool]]:
    """What matches in a file, then what calls that, and whether other files can call each."""
    seen: set[str] = set()
    todo = [pattern]
    while todo:
        for match in re.finditer(todo.pop(), file.code):
            directive, function = file.outline.directive_at(match.start()), file.outline.function_at(match.start())
            head = file.code[function.start : function.body] if function else ""
            if directive and (macro := _MACRO_OR_FUNCTION.match(file.code, directive.start)):
                name = macro[1]
            elif function and _TAKES_INSTRUCTION.search(head) and not _is_new(file.code, function.body, match.start()):
                name = re.split(r"\W+", function.name(file.code) or "")[-1]
            else:
                continue
            if name and name not in seen:
                seen.add(name)
                todo.append(rf"\b{name}\s*\(")
                is_private = directive or re.search(r"\bstatic\b", head)
                yield name, not (is_private and file.path.endswith((".c", ".cpp")))


def _is_new(code: str, body: int, position: int) -> bool:
    """Whether the name that ends at a position holds an instruction that the function has made itself."""
    name = re.search(r"\w+$", code[max(body, position - 80) : position + 1])
    values = re.findall(rf"\b{name[0]}\s*=(?!=)([^;]*)", code[body:position]) if name else []
    return bool(values) and all(re.search(r"alloc|_create|_clone", value) for value in values)
