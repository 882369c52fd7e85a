"""The rules about code that uses the hand-written C API."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from nirhist.c.scopes import CType, parse_type
from nirhist.c.words import occurrences
from nirhist.check.api_calls import Calls
from nirhist.check.faults import Fault
from nirhist.kinds import Declared, Field, Function, Macro, Type
from nirhist.model import Key, key_of
from nirhist.scan.api import Api, with_renamed_type
from nirhist.scan.calls import is_pasted
from nirhist.scan.codebase import Codebase
from nirhist.scan.identifiers import may_use_the_api
from nirhist.scan.mentions import CALL, MEMBER, Mention, token_before
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant
from nirhist.scan.types import Types, is_number

_ASSIGNED_WORD = re.compile(r"\s*=\s*(&?\w+)\s*[,;}]")
_ACCESS = re.compile(r"\s*(->|\.|\[)")
_NEEDS_NO_DEFINITION = re.compile(r"\s*[*;]")


class ApiRules:
    def __init__(
        self, home: Codebase, target: Codebase, earlier: Api, renamed: Mapping[str, str] = frozendict()
    ) -> None:
        """Judges code of `home` by the API of `target`. `earlier` is the API that it may have been written for."""
        self._home, self._target, self._earlier, self._renamed = home, target, earlier, renamed
        self._types = cache(Types)

    def faults(self, file: SourceFile, mentions: Iterable[Mention]) -> Iterator[Fault]:
        """A stale name is only suspected. Some header of the tree may yet define it."""
        api = self._target.api
        for mention in mentions:
            if mention.word in api.unreadable:
                continue
            if mention.role == MEMBER:
                yield from self._member(file, mention)
            elif entry := api.named(mention.word):
                yield from self._collision(file, mention, entry)
                if isinstance(entry, Function | Macro):
                    yield from self._calls(file).faults(mention)
            elif (was := self._earlier.named(mention.word)) and self.needs_a_declaration(file, mention):
                yield Fault("stale-name", key_of(was), file, mention)

    def _calls(self, file: SourceFile) -> Calls:
        return Calls(file, self._home, self._types(self._home, file), self._earlier, self._target.api)

    def needs_a_declaration(self, file: SourceFile, mention: Mention) -> bool:
        """For a word that the C API lacks: whether neither the file nor the tables give it a meaning."""
        word, start, target = mention.word, mention.start, self._target
        is_tag_or_label = token_before(file.code, start) in ("struct", "union", "class", "goto")
        if is_tag_or_label and _NEEDS_NO_DEFINITION.match(file.code, start + len(word)):
            return False
        if file.outline.directive_at(start) and not _is_used_by_macro(file, mention):
            return False
        if (key := entry_meant(mention, target.table)) and target.spells(word, key):
            return False
        if self._types(self._home, file).binding(word, start) or target.defines_nearby(mention, file):
            return False
        use = file.scopes.argument_at(start, start + len(word))
        return not (use and is_pasted(use, file, self._home))

    def _collision(self, file: SourceFile, mention: Mention, entry: Declared) -> Iterator[Fault]:
        """A function of the file's own. Without `static`, it may be the body of what the header declares."""
        function = file.outline.function_at(mention.start) if mention.role == CALL else None
        if not function or mention.start > function.body or function.name(file.code) != mention.word:
            return
        word, header = mention.word, self._target.file(entry.header)
        if isinstance(entry, Type) and _is_only_a_tag(word, header):
            return
        is_static = "static" in file.code[function.start : mention.start].split()
        in_header = header.definition(word)
        has_a_body = not isinstance(entry, Function) or (in_header and header.outline.function_at(in_header.start))
        may_overload = file.is_cpp or file.path in self._home.headers or re.search(rf"#\s*undef\s+{word}\b", file.code)
        if (is_static or has_a_body) and not may_overload and self._target.includes(file, entry.header):
            detail = f"{word} is defined here, and also in {entry.header}"
            yield Fault("name-collision", key_of(entry), file, mention, detail)

    def _member(self, file: SourceFile, mention: Mention) -> Iterator[Fault]:
        member, api = mention.word, self._target.api
        if not may_use_the_api(file):
            return
        written_for = self._types(self._home, file).receiver(mention.start)
        if file.call(mention) and f"{written_for.name}.{member}" not in self._earlier.fields:
            return  # a method, and the headers are read as C
        owner = self._owner(file, mention, written_for)
        if field := api.fields.get(f"{owner.name}.{member}"):
            if value := _ASSIGNED_WORD.match(file.code, mention.start + len(member)):
                yield from self._calls(file).assigned_callback(mention, field.type, value[1])
            elif (access := _ACCESS.match(file.code, mention.start + len(member))) and self._refuses(field, access[1]):
                detail = f"{member} is followed by {access[1]}, but the type of {field.name} is {field.type}"
                yield Fault("field-type", key_of(field), file, mention, detail)
        elif owner.name in self._structs and not owner.body:
            if not self._target.macro(member, file):
                is_the_same = with_renamed_type(written_for.name, self._renamed) == owner.name
                yield Fault(
                    "stale-name", ("field", f"{(written_for if is_the_same else owner).name}.{member}"), file, mention
                )
        elif not owner.name and (left := self._departed_members.get(member)) and not _names_an_index(file, mention):
            owners = ", ".join(name.rpartition(".")[0] for _, name in left)
            detail = f"{member}: the type before it is unknown, and a field of that name has left {owners}"
            yield Fault("field-unsure", left[0], file, mention, detail)

    def _refuses(self, field: Field, operator: str) -> bool:
        """A typedef from another header may hide a pointer, so only a type that is known not to is judged."""
        type_ = parse_type(field.type)
        if operator == ".":
            return type_.depth > 0 or is_number(type_.name)
        return type_.depth == 0 and (
            field.type.startswith("struct ") or type_.name in self._structs or is_number(type_.name)
        )

    def _owner(self, file: SourceFile, mention: Mention, written_for: CType) -> CType:
        """A field or function on the way may have another type in the target."""
        if written_for.body:
            return written_for
        if self._home is not self._target and written_for.name in self._retyped:
            in_target = self._types(self._target, file).receiver(mention.start)
            if in_target.name in self._structs:
                return in_target
        return CType(with_renamed_type(written_for.name, self._renamed))

    @cached_property
    def _structs(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self._target.api.fields}

    @cached_property
    def _retyped(self) -> set[str]:
        return self._earlier.retyped(self._target.api, self._renamed)

    @cached_property
    def _departed_members(self) -> dict[str, list[Key]]:
        """The fields that have left a struct which is still there."""
        left: dict[str, list[Key]] = {}
        for field in sorted(self._earlier.fields.values()):
            owner = with_renamed_type(field.name.rpartition(".")[0], self._renamed)
            if owner in self._structs and f"{owner}.{field.member}" not in self._target.api.fields:
                left.setdefault(field.member, []).append(key_of(field))
        return left


def _is_only_a_tag(word: str, header: SourceFile) -> bool:
    """In C, `enum mode` and a function `mode` do not clash."""
    places = occurrences(frozenset([word]), header.code)
    return all(token_before(header.code, place.start()) in ("struct", "union", "enum") for place in places)


def _names_an_index(file: SourceFile, member: Mention) -> bool:
    """As `.name = value` does among a builder's arguments."""
    dot = file.scopes.token_before(member.start)[1]
    return file.scopes.token_before(dot)[0] == "," and file.scopes.parenthesis_around(dot) is not None


def _is_used_by_macro(file: SourceFile, mention: Mention) -> bool:
    """For a word in a directive: whether it is in a macro's body, and no parameter of it."""
    directive = file.outline.directive_at(mention.start)
    head = re.compile(r"#\s*define\s+\w+(?:\([^)]*\))?").match(file.code, directive.start if directive else 0)
    return bool(head) and mention.word not in re.findall(r"\w+", head[0] if head else "")
