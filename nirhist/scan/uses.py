"""`uses`: evidence of who handles, builds or lowers an entry. None of it proves support."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from nirhist.c.layout import guards
from nirhist.git.trees import Tree
from nirhist.model import Key, Table
from nirhist.scan.components import component_of
from nirhist.scan.mentions import CALL, CASE, DESIGNATOR, NAME, OPTION, PROTOTYPE, RULE, STRING, Mention
from nirhist.scan.options import lowering_options
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, is_builder, search_pattern, spellings_of

EVIDENCE = ("case", "macro", "build", "call", "option", "rule", "reference", "unsure")

_CREATES = re.compile(r"(?:instr_create|nir_build_alu\w*)\s*\([^;()]*$")
_ASSIGNED = re.compile(r"\w+\s*=((?:[^,;(){}]|\((?:[^()]|\([^()]*\))*\))*)")
_LONGEST_ASSIGNMENT = 600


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


class _Found(NamedTuple):
    file: SourceFile
    key: Key
    mention: Mention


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
    options = lowering_options(tree, [name for kind, name in keys if kind == "opcode"])
    indices = {name for kind, name in keys if kind == "index"}
    carriers = {("intrinsic", i.name) for i in table.intrinsics.values() if not indices.isdisjoint(i.indices)}
    words, builders = spellings_of(keys).union(options), frozenset(filter(is_builder, spellings_of(carriers)))
    needles = [*options, *(name for _, name in keys), *(name.lower() for name in indices), "##"]
    found: list[_Found] = []
    for path in tree.grep(search_pattern(words | builders)):
        file = SourceFile(path, tree.read(path) or b"")
        if any(needle in file.text for needle in needles):
            found += _meant(file, file.mentions_of(words), table, options)
            if any(re.search(rf"\.\s*{name.lower()}\b", file.text) for name in indices):
                found += _designators(file, builders)
    return [_use(*use) for use in found if use.key in keys]


def in_order(uses: Iterable[Use]) -> list[Use]:
    return sorted(set(uses), key=lambda use: (*use[:3], EVIDENCE.index(use.evidence), use.path, use.line))


def _meant(
    file: SourceFile, mentions: list[Mention], table: Table, options: Mapping[str, set[str]]
) -> Iterator[_Found]:
    for mention in map(file.settled, mentions):
        if mention.role == OPTION:
            yield from (_Found(file, ("opcode", name), mention) for name in sorted(options.get(mention.word, ())))
        elif key := entry_meant(mention, table):
            may_be_a_variable = mention.role == NAME and is_builder(mention.word)
            if not (may_be_a_variable and file.definition(mention.word, mention.start)):
                yield _Found(file, key, mention)


def _designators(file: SourceFile, builders: frozenset[str]) -> Iterator[_Found]:
    for mention in file.spelled_out(builders):
        call = file.call(mention)
        for named in call.designators if call else ():
            yield _Found(file, ("index", named.spelled.upper()), named)


def _use(file: SourceFile, key: Key, mention: Mention) -> Use:
    evidence = "reference" if mention.role in (STRING, DESIGNATOR) else evidence_of(mention, file.code)
    return use_of(file, key, mention, evidence)


def use_of(file: SourceFile, key: Key, mention: Mention, evidence: str) -> Use:
    line, function = file.line(mention.start), file.function(mention.start)
    use = Use(key[0], key[1], component_of(file.path), evidence, file.path, line, function)
    return use._replace(option=mention.word, condition=_condition(file, mention)) if mention.role == OPTION else use


def _condition(file: SourceFile, mention: Mention) -> str | None:
    assigned = _ASSIGNED.match(file.code, mention.start, mention.start + _LONGEST_ASSIGNMENT)
    value = " ".join(assigned[1].replace("\\", "").split()) if assigned else ""
    terms = guards(file.code, file.blocks, mention.start)
    if value not in ("true", "1", ""):
        terms.append(value)
    if len(terms) > 1:
        terms = [f"({term})" if "||" in term else term for term in terms]
    return " and ".join(terms) or None


def changed_uses(base: Tree, before: Table, head: Tree, after: Table) -> list[Use]:
    """The uses that a change adds and removes. Moving one within its component is neither."""
    changed = head.changes_since(base)
    sides = []
    for tree, table in (base, before), (head, after):
        files = [SourceFile(path, tree.read(path) or b"") for path in changed]
        sets_options = any(mention.role == OPTION for file in files for mention in file.mentions)
        options = lowering_options(tree, table.opcodes) if sets_options else {}
        sides.append([found for file in files for found in _meant(file, file.mentions, table, options)])
    was, now = sides
    surpluses = {"remove": _surplus(was, now), "add": _surplus(now, was)}
    return [_use(*use)._replace(action=action) for action, surplus in surpluses.items() for use in surplus]


def _surplus(ours: list[_Found], theirs: list[_Found]) -> Iterator[_Found]:
    """Those on lines that the other side lacks come first."""

    def sort(use: _Found) -> tuple[object, ...]:
        return component_of(use.file.path), use.key, use.mention.role, use.mention.pasted

    def line(use: _Found) -> tuple[Key, str]:
        return use.key, use.file.line_text(use.mention.start)

    extra = Counter(map(sort, ours)) - Counter(map(sort, theirs))
    their_lines = {line(use) for use in theirs if sort(use) in extra}
    for use in sorted((use for use in ours if sort(use) in extra), key=lambda use: line(use) in their_lines):
        if extra[sort(use)] > 0:
            extra[sort(use)] -= 1
            yield use
