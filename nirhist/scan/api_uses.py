"""`uses` of the C API. A member counts as a field where the type before it proves that."""

from collections.abc import Collection, Iterator, Sequence

from nirhist.git.trees import Tree
from nirhist.kinds import Declared, Field, Function
from nirhist.model import Table, key_of
from nirhist.scan.calls import arguments_for
from nirhist.scan.codebase import Codebase
from nirhist.scan.identifiers import identifiers
from nirhist.scan.mentions import CALL, MEMBER, OPTION, Mention, token_before
from nirhist.scan.source import SourceFile
from nirhist.scan.types import Types
from nirhist.scan.uses import Use, use_of


def api_uses(tree: Tree, table: Table, headers: Collection[str], entries: Sequence[Declared]) -> Iterator[Use]:
    codebase = Codebase(tree, table, headers=headers)
    by_word: dict[str, list[Declared]] = {}
    for entry in entries:
        by_word.setdefault(entry.name.rpartition(".")[2], []).append(entry)
    words, fields = frozenset(by_word), [entry for entry in entries if isinstance(entry, Field)]
    for file in (codebase.file(path) for path in sorted(codebase.files_naming(words)) if not path.endswith(".py")):
        found = identifiers(file, words)
        members = [mention for mention in found if mention.role == MEMBER]
        if members and fields:
            yield from _field_uses(file, Types(codebase, file), members, fields)
        for mention in (mention for mention in found if mention.role != MEMBER):
            for entry in by_word[mention.word]:
                if not isinstance(entry, Field) and not _is_declared(file, mention, entry):
                    yield use_of(file, key_of(entry), mention, _evidence(file, mention, entry, codebase))


def _is_declared(file: SourceFile, mention: Mention, entry: Declared) -> bool:
    """Whether this is the entry's declaration or body, or a variable of its name."""
    definition = file.definition(mention.word, mention.start)
    if definition is None:
        return False
    return definition.start == mention.start or file.declarations.local(entry.name, mention.start) is not None


def _evidence(file: SourceFile, mention: Mention, entry: Declared, codebase: Codebase) -> str:
    if token_before(file.code, mention.start) == "case":
        return "case"
    if mention.role == CALL or (isinstance(entry, Function) and arguments_for(mention, file, codebase)):
        return "call"
    return "reference"


def _field_uses(file: SourceFile, types: Types, members: list[Mention], fields: list[Field]) -> Iterator[Use]:
    options = {mention.start: mention for mention in file.spelled_out(frozenset(m.word for m in members))}
    for mention in members:
        owner = types.receiver(mention.start)
        namesakes = [field for field in fields if field.member == mention.word]
        if not owner.name and "nir" in file.text:
            yield from (use_of(file, key_of(field), mention, "unsure") for field in namesakes)
        for field in namesakes:
            if field.name == f"{owner.name}.{mention.word}" and not owner.body:
                option = options.get(mention.start)
                yield use_of(file, key_of(field), option or mention, OPTION if option else "reference")
