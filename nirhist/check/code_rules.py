"""The rules about code that uses the table."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from nirhist import paths
from nirhist.check.causes import Causes
from nirhist.check.faults import Fault
from nirhist.model import Event, Key
from nirhist.scan import prefixes
from nirhist.scan.codebase import Builder, Codebase, is_core
from nirhist.scan.mentions import CALL, DEFINITION, DESIGNATOR, MEMBER, PROTOTYPE, RULE, STRING, Mention
from nirhist.scan.source import Call, SourceFile
from nirhist.scan.spellings import candidates, entry_meant, is_builder

_USUAL_BUILDER = re.compile(r"(?:m_|n)?b(?:ld|uild|uilder)?_?")
_OPERAND = re.compile(r"num_components|bit_size|src\d*")
_RULE_HEAD = re.compile(r"""\(\s*['"][~!]*(\w+)""")
_RULE_OPERAND = re.compile(r"""\s*(?:[a-e][,)]|['"]#?[a-e]\b|\(\s*['"][~!]*(\w+))""")


def _lacks_a_definition(fault: Fault) -> bool:
    is_missing = fault.rule == "stale-name" or fault.instead is not None
    return is_missing and fault.mention.role not in (RULE, STRING, DESIGNATOR, MEMBER)


class CodeRules:
    """Judges code that was written against `before` by the table and headers of `after`."""

    def __init__(
        self, before: Codebase, after: Codebase, causes: Causes | None, rewritten: Container[str] = ()
    ) -> None:
        """In the `rewritten` files, a name that was freed and used again means its new entry."""
        self._before, self._after, self._rewritten = before, after, rewritten
        self._departures, self._last_events = (causes.departures, causes.last_events) if causes else ({}, {})

    def faults(self, file: SourceFile, mentions: Iterable[Mention]) -> Iterator[Fault]:
        """Stale names among these are only suspected. `confirmed` settles them."""
        for mention in map(file.settled, mentions):
            if mention.role == DEFINITION:
                yield from self._collision(file, mention)
            elif candidates(mention):
                yield from self._use(file, mention)

    def _use(self, file: SourceFile, mention: Mention, user: Key | None = None) -> Iterator[Fault]:
        was, now = (entry_meant(mention, codebase.table) for codebase in (self._before, self._after))
        departure = self._departures.get(was) if was else None
        if now and not self._means_what_has_gone(file, now, departure):
            if mention.role == CALL and is_builder(mention.word) and file.sees_builders:
                yield from self._call(file, mention, now)
            return
        if not was and (not self._must_be_an_entry(file, mention) or file.pasting.is_stem(mention)):
            return
        if not self._defined_nearby(file, mention):
            yield Fault("stale-name", was or candidates(mention)[0], file, mention, cause=departure, user=user)

    def _means_what_has_gone(self, file: SourceFile, now: Key, departure: Event | None) -> bool:
        """For a word that still names an entry."""
        if departure is None or file.path in self._rewritten:
            return False
        if now[0] != departure.kind:  # an opcode that became an intrinsic keeps its builder's name
            return now not in departure.successors
        return not self._rewritten or bool(departure.successors)

    def _defined_nearby(self, file: SourceFile, mention: Mention) -> bool:
        if mention.role == DESIGNATOR:
            return False
        if mention.role in (RULE, STRING):  # a conversion may leave its size to the pattern
            name = mention.word.removeprefix(prefixes.OPCODE)
            unsized = "2" in name and any(f"{name}{size}" in self._after.table.opcodes for size in (1, 32))
            return unsized or name in self._after.aliases(paths.RULE_COMPILER)
        return self._after.is_builder_alias(mention.word) or self._after.defines_nearby(mention, file)

    def _must_be_an_entry(self, file: SourceFile, mention: Mention) -> bool:
        if mention.role == RULE:
            return self._heads_a_pattern(file, mention)
        if mention.role == STRING or (file.path.endswith(".rs") and is_builder(mention.word)):
            return False
        if not is_builder(mention.word):
            return True
        if mention.role == PROTOTYPE:
            return file.path.endswith(".cl")
        call = file.call(mention)
        first = re.fullmatch(r"&?(?:\w+(?:->|\.))*(\w+)", call.positional[0]) if call and call.positional else None
        return bool(first and (_USUAL_BUILDER.fullmatch(first[1]) or first[1] in file.builder_variables))

    def _heads_a_pattern(self, file: SourceFile, mention: Mention) -> bool:
        """A generator has other tuples too."""
        opcodes = self._after.table.opcodes
        outer = next(islice(file.parentheses.around(mention.start), 1, None), None)
        head = None if outer is None else _RULE_HEAD.match(file.code, outer)
        if head and head[1] in opcodes:
            return True
        operand = _RULE_OPERAND.match(file.code, file.code.find(",", mention.start) + 1)
        if not operand or len(mention.spelled) == 1:
            return False
        return not operand[1] or operand[1] in opcodes

    def _call(self, file: SourceFile, mention: Mention, key: Key) -> Iterator[Fault]:
        call = file.call(mention)
        if not call or file.definition(mention.word, mention.start):
            return
        cause = self._last_events.get(key)
        was, now = (codebase.builder(mention.word, key) for codebase in (self._before, self._after))
        if now is None:
            generated = self._after.generated_builder(key)
            if generated and not self._after.defines_nearby(mention, file):
                detail = f"{mention.word} does not exist: the builder is {generated.function}"
                respelled = self._after.builder(generated.function, key)
                instead = generated.function if respelled and self._fits(file, call, respelled, was) else ""
                yield Fault("builder-arguments", key, file, mention, detail, cause, instead=instead)
            return
        if call.countable and not self._fits(file, call, now, was):
            origin = "was written by hand and is now " if was and was.by_hand and not now.by_hand else "is "
            detail = f"{mention.word} is given {len(call.positional)} positional arguments, but {origin}{now.signature}"
            yield Fault("builder-arguments", key, file, mention, detail, cause)
        for designator in () if now.by_hand else call.designators:
            stale = list(self._use(file, designator, key))
            yield from stale
            if not stale and designator.word not in now.signature.designators:
                detail = f"{mention.word} is given {designator.word}, but is {now.signature}"
                yield Fault("builder-arguments", key, file, designator, detail, cause)

    def _fits(self, file: SourceFile, call: Call, builder: Builder, earlier: Builder | None) -> bool:
        """C lets indices be given by position, unless the call was written for other parameters."""
        now = builder.signature
        surplus = len(call.positional) - len(now.parameters)
        if not 0 < surplus <= len(now.designators):
            return surplus == 0
        was = earlier.signature.names if earlier else now.names
        if len(was) == len(now.names):
            return True
        dropped = was[len(now.names) :]
        became_indices = len(dropped) == len(now.designators) and not any(map(_OPERAND.fullmatch, dropped))
        if became_indices and was[1 : len(now.names)] == now.names[1:]:
            return True
        return call.text not in self._before.file(file.path).text

    def _collision(self, file: SourceFile, mention: Mention) -> Iterator[Fault]:
        word = mention.word
        key = entry_meant(mention._replace(role=CALL), self._after.table) if is_builder(word) else None
        if not key or is_core(file.path) or not file.sees_builders or not file.call(mention):
            return
        builder = self._after.builder(word, key)
        if builder and not builder.by_hand and not re.search(rf"#\s*undef\s+{word}\b", file.code):
            detail = f"{word} is defined here, and is also the generated builder of the {key[0]} {key[1]}"
            yield Fault("name-collision", key, file, mention, detail, self._last_events.get(key))

    def confirmed(self, faults: list[Fault]) -> list[Fault]:
        """Without the names that the tree turns out to define."""
        after = self._after
        after.look_for_definitions((fault.mention.word, fault.file) for fault in faults if _lacks_a_definition(fault))
        return [f for f in faults if not (_lacks_a_definition(f) and after.includes_definition(f.mention.word, f.file))]
