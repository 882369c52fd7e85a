"""The type of an expression in C or C++. What cannot be followed is `UNKNOWN`.

An expression is read backwards from its end, so what stands around it does not have to be valid C.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from nirhist.c.scopes import KEYWORDS, UNKNOWN, Argument, Binding, CType, expansion_of, parse_type
from nirhist.kinds import Constant, Field, Function
from nirhist.kinds.type import AGGREGATES
from nirhist.scan.codebase import Codebase
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import entry_meant, is_builder

MAX_STEPS = 60
"""Through members, aliases, macros and `auto`, for one expression."""
NUMBER = CType("int")

_PREFIX = re.compile(r"\s*+(?:[^;]*\?[^;]*:(?<!::))?\s*+(?:\(([^()]*+)\))?([\s*&]*+)")
_CPP_CAST = re.compile(r"\b\w+_cast\s*<([^<>]*)>\s*\Z")
_INITIALIZER = re.compile(r"\w++\s*+=([^;{]*+);")
_OPENING = re.compile(r"\s*+\(")
_PARAMETER_NAME = re.compile(r"(?<=[\s*&])\w++(?=\s*+(?:\[|\Z))")
_WORD = re.compile(r"\w+")
_LONGEST_CAST = 200
_BUILT_VALUE = "nir_src.ssa"
"""A field of the type that builders return, whatever that is called at a revision."""


class Types:
    """For one file, by the C API of the codebase and by the file's own declarations and those that it includes."""

    def __init__(self, codebase: Codebase, file: SourceFile) -> None:
        self._codebase, self._api, self._file, self._scopes = codebase, codebase.api, file, file.scopes
        self._steps = 0
        self._meaning = cache(self._definition)
        self._global = cache(self._at_file_scope)

    def of(self, start: int, end: int) -> CType:
        """The expression between two positions."""
        self._steps = 0
        return self._resolved(self._expression(start, end))

    def receiver(self, position: int) -> CType:
        """The struct whose member is spelled at a position: in `a->b`, `a.b` or an initializer's `.b`."""
        self._steps = 0
        return self._receiver(position)[0]

    def field_at(self, position: int) -> Field | None:
        """The field of the C API that the member at a position is proved to be."""
        owner, member = self.receiver(position), _WORD.match(self._scopes.code, position)
        return self._api.fields.get(f"{owner.name}.{member[0]}") if member and not owner.body else None

    def binding(self, name: str, position: int) -> Binding | None:
        """The declaration in this file that a name means at a position, with the type that a loop macro gives it."""
        self._steps = 0
        return self._binding(name, position)

    def parameters(self, name: str, position: int) -> list[CType] | None:
        """Those of a function that this file declares."""
        found = self.binding(name, position) if name.isidentifier() else None
        opening = _OPENING.match(self._scopes.code, found.position + len(name)) if found else None
        if not opening or (len(self._scopes.bindings(name)) > 1 and self._file.is_cpp):
            return None
        texts = [text for text in self._scopes.arguments(opening.end() - 1) if text != "void"]
        return [self._resolved(parse_type(_PARAMETER_NAME.sub("", text))) for text in texts]

    def _is_too_deep(self) -> bool:
        self._steps += 1
        return self._steps > MAX_STEPS

    def _expression(self, start: int, end: int) -> CType:
        type_, begins = self._postfix(end)
        prefix = _PREFIX.fullmatch(self._scopes.code, start, begins) if begins >= start else None
        if not prefix:
            return UNKNOWN
        if prefix[1] is not None:
            return parse_type(prefix[1])
        return self._behind(type_, prefix[2].count("*") - prefix[2].count("&"))

    def _behind(self, type_: CType, pointers: int) -> CType:
        """A class can overload `*` and `[]` to give anything."""
        type_ = self._resolved(type_)
        return type_.deeper(-pointers) if type_.name and type_.depth >= pointers else UNKNOWN

    def _postfix(self, end: int) -> tuple[CType, int]:
        """The type of the operand that ends at a position, and where it starts."""
        scopes = self._scopes
        token, start = scopes.token_before(end)
        if self._is_too_deep():
            return UNKNOWN, start
        if token == "]":
            array, start = self._postfix(min(start, scopes.subscripts.partner(start)))
            return self._behind(array, 1), start
        if token == ")":
            return self._call_or_group(min(start, scopes.parentheses.partner(start)), start)
        if token[:1].isdigit() or token in ("true", "false"):
            return NUMBER, start
        if not token.isidentifier():
            return UNKNOWN, start
        before = scopes.token_before(start)[0]
        if before in (".", "->"):
            owner, start = self._receiver(start)
            return self._member(owner, token), start
        return UNKNOWN if before == "::" else self._named(token, start), start

    def _call_or_group(self, opening: int, closing: int) -> tuple[CType, int]:
        scopes = self._scopes
        callee = scopes.token_before(opening)[0]
        if callee.isidentifier() and callee not in KEYWORDS:
            return self._postfix(opening)
        if callee == ">" and (cast := _CPP_CAST.search(scopes.code, max(0, opening - _LONGEST_CAST), opening)):
            return parse_type(cast[1]), cast.start()
        if callee in (")", "]", ">", "sizeof"):  # it may call what an expression gives
            return UNKNOWN, opening
        return self._expression(opening + 1, closing), opening

    def _receiver(self, member: int) -> tuple[CType, int]:
        scopes = self._scopes
        operator, start = scopes.token_before(member)
        if operator not in (".", "->"):
            return UNKNOWN, member
        if scopes.token_before(start)[0] in ("{", ","):
            block = scopes.blocks.innermost(start)
            is_in_braces = block is not None and scopes.parenthesis_around(start) is None
            return self._resolved(self._initialized(block or 0)) if is_in_braces else UNKNOWN, start
        type_, start = self._postfix(start)
        return self._behind(type_, 1 if operator == "->" else 0), start

    def _initialized(self, opening: int) -> CType:
        """What the braces at a position give a value to. For an array, that is an element."""
        scopes = self._scopes
        token, start = scopes.token_before(opening)
        if self._is_too_deep():
            return UNKNOWN
        if token == ")":
            return parse_type(scopes.code[scopes.parentheses.partner(start) + 1 : start])
        if token == "=":
            target, target_start = scopes.token_before(start)
            is_numbered = target == "]" and scopes.token_before(scopes.subscripts.partner(target_start))[0] in "{,"
            if not is_numbered:
                return self._postfix(start)[0]
        elif token not in ("{", ","):
            return UNKNOWN
        outer = scopes.blocks.innermost(opening)
        if outer is None or scopes.parenthesis_around(opening) is not None:
            return UNKNOWN
        array = self._initialized(outer)
        declares_bounds = scopes.token_before(scopes.token_before(outer)[1])[0] == "]"
        return array if token == "=" or array.depth or declares_bounds else UNKNOWN

    def _member(self, owner: CType, name: str) -> CType:
        if owner.body:
            if found := owner.body.scopes.member(owner.body.opening, name):
                return found.type
            bases = () if self._is_too_deep() else owner.body.bases
            inherited = (self._member(self._resolved(CType(base)), name) for base in bases)
            return next((type_ for type_ in inherited if type_.name), UNKNOWN)
        field = self._api.fields.get(f"{owner.name}.{name}")
        if field is None:
            return UNKNOWN
        type_ = parse_type(field.type)
        return type_._replace(name=field.name) if type_.name in ("struct", "union") else type_

    def _named(self, name: str, position: int) -> CType:
        """A variable's type, or what a function returns."""
        if local := self._binding(name, position):
            if local.type.name != "auto":
                return local.type
            value = _INITIALIZER.match(self._scopes.code, local.position)
            return self._expression(*value.span(1)) if value and value.end() <= position else UNKNOWN
        if class_ := self._class_around(position):
            member = class_.deeper(1) if name == "this" else self._member(class_, name)
            if member.name:
                return member
        return self._global(name)

    def _at_file_scope(self, name: str) -> CType:
        if entry := self._api.named(name):
            if isinstance(entry, Function):
                return parse_type(entry.returns)
            return NUMBER if isinstance(entry, Constant) else UNKNOWN
        if is_builder(name) and entry_meant(Mention(name, CALL, 0, name), self._codebase.table):
            return self._member(CType(_BUILT_VALUE.partition(".")[0]), _BUILT_VALUE.partition(".")[2])
        declared = (found for file in self._files_with(name) for found in file.scopes.at_file_scope(name))
        return next((found.type for found in declared if not found.is_typedef), UNKNOWN)

    def _class_around(self, position: int) -> CType | None:
        if not self._file.is_cpp:
            return None
        *qualifiers, _ = (self._file.function(position) or "").split("::")
        return self._resolved(CType(qualifiers[-1])) if qualifiers else None

    def _binding(self, name: str, position: int) -> Binding | None:
        bindings = self._scopes.bindings(name)
        for index in reversed(range(bisect_right(bindings, position, key=lambda found: found.position))):
            found = bindings[index]
            if position < found.end:
                type_ = self._declared_by(found.loop, self._file, found.position) if found.loop else found.type
                if type_:
                    return found._replace(type=type_)
        return None

    def _declared_by(self, use: Argument, file: SourceFile, position: int) -> CType | None:
        """The type with which a macro declares its argument. None if it does not declare it."""
        found = self._codebase.macro(use.callee, file, position) or self._codebase.macro(use.callee, self._file)
        if found is None or self._is_too_deep():
            return UNKNOWN if "each" in use.callee.lower() else None
        macro, definer = found
        values = dict(zip(macro.parameters or (), use.arguments, strict=False))
        for parameter in list(values)[use.number : use.number + 1]:
            for inner in expansion_of(macro).bindings(parameter):
                if type_ := self._declared_by(inner.loop, definer, len(definer.text)) if inner.loop else inner.type:
                    return parse_type(values[type_.name]).deeper(type_.depth) if type_.name in values else type_
        return None

    def _resolved(self, type_: CType) -> CType:
        """Through typedefs, to a type of the C API, a struct of the codebase's own, or a name that is neither."""
        for _ in range(MAX_STEPS):
            if type_.body or not type_.name:
                return type_
            meant = self._meaning(type_.name)
            if meant == CType(type_.name):
                return type_
            type_ = meant.deeper(type_.depth)
        return UNKNOWN

    def _definition(self, name: str) -> CType:
        own = self._scopes.aggregate(name) if name.isidentifier() else None
        if own:
            return CType(name, 0, own)
        if "." in name or not name or _is_basic(name):
            return CType(name)
        if entry := self._api.types.get(name):
            return CType(name) if entry.type in AGGREGATES or entry.parameters is not None else parse_type(entry.type)
        for file in self._files_with(name):
            if body := file.scopes.aggregate(name):
                return CType(name, 0, body)
            for found in file.scopes.at_file_scope(name):
                if found.is_typedef and (found.type.body or found.type.name != name):
                    return found.type
        return CType(name)

    def _files_with(self, word: str) -> Iterator[SourceFile]:
        return self._codebase.visible_with(word, self._file)


def _is_basic(name: str) -> bool:
    return name == "void" or is_number(name)


def is_number(name: str) -> bool:
    return bool(re.fullmatch(r"bool|char|short|int|long|unsigned|float|double|size_t|u?int\w+_t", name))
