"""The entries that whole declarations make."""

import re
from functools import lru_cache

from nirhist.c.tokens import split_arguments, tokenize
from nirhist.errors import UnreadableError
from nirhist.extract.declarations.declarators import CAPITALS, MAX_NESTING, Declarator, declarators, function_type
from nirhist.extract.declarations.docs import doc_of
from nirhist.extract.declarations.reading import REMEMBERED, Reading, joined, refusal
from nirhist.extract.declarations.statements import AGGREGATE, Statement, enumerators, is_only_attributes, statements
from nirhist.kinds import Constant, Declared, Field, Function, Type

_TYPEDEF = re.compile(r"\btypedef\b")
_FORWARD = re.compile(r"(struct|union|enum)\s+(\w+)\s*")
_INVOCATION = re.compile(rf"(?:(?:static|extern|const)\s++)*+({CAPITALS})\s*+(?=\()")
_ASSERTION = re.compile(r"(?:static_assert|_Static_assert|_Pragma)\b")
_PADDING = re.compile(r"(?:(?:unsigned|signed|int|long|short|char)\s*+)++:|\w++\s*+:")
_ENUMERATOR = re.compile(r"([A-Za-z_]\w*+)([^=\n]*+)\s*+(?:=|\Z)")
_LOST_COMMA = re.compile(r"\w[ \t]*+\n\s*+\w")
_BEFORE_KEYWORD = re.compile(r"\b(?:typedef|static|extern|const|volatile)\b")
_ATTRIBUTE_OF_A_TYPE = re.compile("packed|aligned|deprecated", re.IGNORECASE)
"""The compiler's names for them, which macros take up. Any other word in capitals may be a tag."""
_LONGEST_NAME = 1000
_NOT_UNDERSTOOD = "not a C declaration"


class Declarations:
    """Reads preprocessed text. `code` is the same with its comments and strings blanked."""

    def __init__(self, header: str, text: str, code: str) -> None:
        self._header, self._text, self._code = header, text, code
        self._readings: list[Reading] = []

    def read(self) -> tuple[Reading, int]:
        """What is declared, and where the last whole declaration ends."""
        end = self._scope(0, len(self._code), None, 0)
        return joined(self._readings), end

    def _scope(self, position: int, limit: int, owners: tuple[str, ...] | None, depth: int) -> int:
        """Between a struct's braces, `owners` are the names that its fields go under."""
        for statement in statements(self._code, position, limit):
            doc = doc_of(self._text, position, statement.start, statement.end)
            position = statement.end
            head = self._code[statement.start : statement.head_end]
            if statement.braces:
                try:
                    self._aggregate(statement, statement.braces, doc, owners, depth)
                except UnreadableError as error:
                    self._readings.append(refusal(str(error), head))
            else:
                self._readings.append(_plain(self._header, head, doc, owners))
        return position

    def _aggregate(
        self, whole: Statement, braces: tuple[int, int], doc: str | None, owners: tuple[str, ...] | None, depth: int
    ) -> None:
        if depth >= MAX_NESTING:
            raise UnreadableError(f"types nest more than {MAX_NESTING} deep")
        before, after = self._code[whole.start : braces[0] - 1], self._code[braces[1] + 1 : whole.head_end]
        keyword, tag, declared = _around_braces(before, after)
        name = tag
        made: list[Declared] = []
        if _TYPEDEF.search(before):
            name = next((each.name for each in declared if each.type == f"{keyword} {tag}".strip()), tag)
            made += [_alias(each, self._header, doc) for each in declared if each.name != name]
        elif owners is not None:
            made += [
                Field(f"{owner}.{each.name}", each.type, self._header, doc) for owner in owners for each in declared
            ]
        if name:
            made.insert(0, Type(name, keyword, header=self._header, doc=doc))
        self._readings.append(Reading(tuple(made)))
        if keyword == "enum":
            self._values(*braces, name or None)
        elif name:
            self._members(*braces, (name,), depth)
        elif declared:
            paths = tuple(f"{owner}.{each.name}" for owner in owners or () for each in declared)
            self._members(*braces, paths, depth)
        else:
            self._members(*braces, owners or (), depth)

    def _members(self, start: int, limit: int, owners: tuple[str, ...], depth: int) -> None:
        if len(owners) > MAX_NESTING or any(len(owner) > _LONGEST_NAME for owner in owners):
            raise UnreadableError("a type has too many names, or too long a one")
        rest = self._code[self._scope(start, limit, owners, depth + 1) : limit]
        if not is_only_attributes(rest):
            self._readings.append(refusal("a member does not end", rest))

    def _values(self, position: int, limit: int, enum: str | None) -> None:
        for item in enumerators(self._code, position, limit):
            doc = doc_of(self._text, position, item.start, item.end)
            self._readings.append(_constant(self._header, self._code[item.start : item.head_end], doc, enum))
            position = item.end


@lru_cache(REMEMBERED)
def _around_braces(before: str, after: str) -> tuple[str, str, tuple[Declarator, ...]]:
    """The keyword, the tag, and what is declared to have the type."""
    head = AGGREGATE.search(before)
    assert head
    if not is_only_attributes(_BEFORE_KEYWORD.sub("", before[: head.start()])):
        raise UnreadableError(_NOT_UNDERSTOOD)
    keyword, capitals, tag = head.groups()
    names_nothing = not after.strip() or (not _TYPEDEF.search(before) and is_only_attributes(after))
    last = capitals.split()[-1] if capitals else ""
    if not tag and last.isidentifier() and not _ATTRIBUTE_OF_A_TYPE.search(last):
        tag = last
    if names_nothing:
        return keyword, tag, ()
    declared = declarators(f"{before[: head.start()]} {keyword} {tag or '_'} {after}")
    if declared is None:
        raise UnreadableError(_NOT_UNDERSTOOD)
    if not tag:
        declared = tuple(each._replace(type=each.type.replace(f"{keyword} _", keyword, 1)) for each in declared)
    return keyword, tag, declared


@lru_cache(REMEMBERED)
def _constant(header: str, code: str, doc: str | None, enum: str | None) -> Reading:
    found = _ENUMERATOR.match(code)
    if found and is_only_attributes(found[2]) and not _LOST_COMMA.search(code):
        return Reading((Constant(found[1], enum, header, doc),))
    return refusal("not an enumerator", code)


@lru_cache(REMEMBERED)
def _plain(header: str, code: str, doc: str | None, owners: tuple[str, ...] | None) -> Reading:
    """A declaration that defines no struct, union or enum."""
    try:
        if owners is None:
            return Reading(_at_file_scope(header, code, doc))
        members = _member(code)
        return Reading(
            tuple([Field(f"{owner}.{name}", type_, header, doc) for owner in owners for name, type_ in members])
        )
    except UnreadableError as error:
        return refusal(str(error), code)


def _at_file_scope(header: str, code: str, doc: str | None) -> tuple[Declared, ...]:
    if forward := _FORWARD.fullmatch(code):
        return (Type(forward[2], f"{forward[1]} {forward[2]}", header=header, doc=doc),)
    # Variables are no entries, so what one is set to does not matter.
    declared = declarators(code.partition("=")[0] if "{" in code else code)
    if declared is None:
        if _ASSERTION.match(code) or is_only_attributes(code) or _INVOCATION.match(code):
            return ()
        raise UnreadableError(_NOT_UNDERSTOOD)
    if "typedef" in code and _TYPEDEF.search(code):
        return tuple(_alias(each, header, doc) for each in declared)
    functions = [each for each in declared if each.is_function]
    return tuple([Function(f.name, f.type, f.parameters or (), f.variadic, header, doc) for f in functions])


def _alias(declared: Declarator, header: str, doc: str | None) -> Type:
    aliased = function_type(declared) if declared.is_function else declared.type
    return Type(declared.name, aliased, declared.parameters, declared.variadic, header, doc)


def _member(code: str) -> list[tuple[str, str]]:
    """The name and type of each field."""
    if declared := declarators(code):
        if any(each.is_function for each in declared):
            raise UnreadableError(_NOT_UNDERSTOOD)
        return [(each.name, each.type) for each in declared]
    if invocation := _INVOCATION.match(code):
        return _made_elsewhere(invocation[1], split_arguments(code, invocation.end())[0])
    if _PADDING.match(code) or _ASSERTION.match(code) or is_only_attributes(code):
        return []
    raise UnreadableError(_NOT_UNDERSTOOD)


def _made_elsewhere(macro: str, arguments: list[str]) -> list[tuple[str, str]]:
    """Another file's macro among members either wraps a declaration, or takes the member's name first."""
    if not arguments or "ASSERT" in macro:
        return []
    if arguments[0].isidentifier():
        rest = ["".join(tokenize(argument)) for argument in arguments[1:]]
        return [(arguments[0], f"{macro}({', '.join(rest)})")]
    return [(each.name, each.type) for each in declarators(arguments[0]) or ()]
