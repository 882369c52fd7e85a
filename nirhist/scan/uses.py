"""`uses`: evidence of who handles, builds or lowers an entry. None of it proves support."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nirhist.c.layout import guards
from nirhist.git.trees import Tree
from nirhist.kinds.spellings import words_for
from nirhist.model import Key, Table
from nirhist.scan.components import component_of
from nirhist.scan.mentions import CALL, CASE, DESIGNATOR, NAME, OPTION, PROTOTYPE, RULE, STRING, Mention
from nirhist.scan.options import lowering_options
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, is_builder, search_pattern

EVIDENCE = ("case", "macro", "build", "option", "rule", "reference")

_CREATES = re.compile(r"(?:instr_create|nir_build_alu\w*)\s*\([^;()]*$")


class Use(NamedTuple):
    kind: str
    name: str
    component: str
    evidence: str
    path: str
    line: int
    function: str | None
    option: str | None = None
    condition: str | None = None
    """When the option is set, as the code has it. None: always."""
    action: str | None = None
    """In a patch: `add` or `remove`."""


def evidence_of(mention: Mention, code: str) -> str:
    if mention.pasted:
        return "macro"
    if mention.role in (CASE, OPTION, RULE):
        return mention.role
    if mention.role == PROTOTYPE:
        return "reference"
    if is_builder(mention.word):  # it is called, or passed as a function pointer
        return "build"
    if mention.role == CALL:
        return "reference"
    return "build" if _CREATES.search(code, max(0, mention.start - 120), mention.start) else "reference"


def uses_at(tree: Tree, table: Table, keys: set[Key]) -> list[Use]:
    options = lowering_options(tree, (name for kind, name in keys if kind == "opcode"))
    indices = {name for kind, name in keys if kind == "index"}
    carriers = {("intrinsic", i.name) for i in table.intrinsics.values() if not indices.isdisjoint(i.indices)}
    needles = [*options, *(name for _, name in keys), *(name.lower() for name in indices)]
    words = [word for key in keys for word in words_for(key)]
    found = []
    for path in tree.grep(search_pattern(keys | carriers, *options)):
        file = SourceFile(path, tree.read(path) or b"")
        if any(needle in file.text for needle in needles) or "##" in file.text:
            meant = (use for use in _meant(file, table, options, words, bool(indices)) if use[0] in keys)
            found += [_use(file, key, mention) for key, mention in meant]
    return sorted(set(found), key=lambda use: (*use[:3], EVIDENCE.index(use.evidence), use.path, use.line))


def _meant(
    file: SourceFile,
    table: Table,
    options: Mapping[str, set[str]],
    words: list[str] | None = None,
    designators: bool = False,
) -> Iterator[tuple[Key, Mention]]:
    for mention in file.mentions if words is None else file.mentions_including(words):
        if mention.role == OPTION:
            yield from ((("opcode", name), mention) for name in sorted(options.get(mention.word, ())))
        elif entry_meant(mention, table) and (key := entry_meant(mention := file.settled(mention), table)):
            if mention.role == NAME and file.definition(mention.word, mention.start):
                continue  # a variable that is spelled like a builder
            yield key, mention
            call = file.call(mention) if designators and key[0] == "intrinsic" and mention.role == CALL else None
            yield from ((("index", named.spelled.upper()), named) for named in (call.designators if call else ()))


def _use(file: SourceFile, key: Key, mention: Mention) -> Use:
    evidence = "reference" if mention.role in (STRING, DESIGNATOR) else evidence_of(mention, file.code)
    line, function = file.line(mention.start), file.function(mention.start)
    use = Use(key[0], key[1], component_of(file.path), evidence, file.path, line, function)
    return use._replace(option=mention.word, condition=_condition(file, mention)) if mention.role == OPTION else use


def _condition(file: SourceFile, mention: Mention) -> str | None:
    assigned = re.match(r"\w+\s*=((?:[^,;(){}]|\((?:[^()]|\([^()]*\))*\))*)", file.code[mention.start :][:600])
    value = " ".join(assigned[1].replace("\\", "").split()) if assigned else ""
    terms = guards(file.code, mention.start) + [value] * (value not in ("true", "1", ""))
    return " and ".join(f"({term})" if "||" in term and terms[1:] else term for term in terms) or None


def changed_uses(base: Tree, before: Table, head: Tree, after: Table) -> list[Use]:
    """The uses that a change adds and removes. Moving one within its component is neither."""
    changed = head.changes_since(base)
    sides = []
    for tree, table in (base, before), (head, after):
        files = [SourceFile(path, tree.read(path) or b"") for path in changed]
        sets_options = any(mention.role == OPTION for file in files for mention in file.mentions)
        options = lowering_options(tree, table.opcodes) if sets_options else {}
        sides.append([(file, *found) for file in files for found in _meant(file, table, options)])
    was, now = sides
    surpluses = {"remove": _surplus(was, now), "add": _surplus(now, was)}
    return [_use(*use)._replace(action=action) for action, surplus in surpluses.items() for use in surplus]


_Found = tuple[SourceFile, Key, Mention]


def _surplus(ours: list[_Found], theirs: list[_Found]) -> Iterator[_Found]:
    def sort(file: SourceFile, key: Key, mention: Mention) -> tuple[object, ...]:
        return component_of(file.path), key, mention.role, mention.pasted

    extra = Counter(sort(*use) for use in ours) - Counter(sort(*use) for use in theirs)
    old_lines = {(use[1], use[0].line_text(use[2].start)) for use in theirs if sort(*use) in extra}
    candidates = [use for use in ours if sort(*use) in extra]
    for use in sorted(candidates, key=lambda use: (use[1], use[0].line_text(use[2].start)) in old_lines):
        if extra[sort(*use)] > 0:
            extra[sort(*use)] -= 1
            yield use
