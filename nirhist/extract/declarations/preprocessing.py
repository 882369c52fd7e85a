"""Carrying out the directives in a piece of a header, and expanding those of its macros that can declare things."""

import re

from nirhist.c import macros as c
from nirhist.c.outline import DIRECTIVE
from nirhist.c.tokens import split_arguments
from nirhist.errors import UnreadableError
from nirhist.extract.declarations import conditionals
from nirhist.extract.declarations.conditionals import Stack
from nirhist.extract.declarations.docs import doc_of
from nirhist.extract.declarations.reading import Reading, refusal
from nirhist.kinds import Macro
from nirhist.kinds.signature import Parameter

LARGE_EXPANSION = 20_000
MAX_EXCESSES = 8
"""How often one file may be costly, by a large expansion or by running into a limit. Then it gets no more credit."""

_STARTS_DECLARATION = re.compile(r"(?!(?:do|for|if|while|switch|return|case|sizeof)\b)[A-Za-z_]")
_LIST_OF_INVOCATIONS = re.compile(r"\w+ ?\(.*\) \w+ ?\(")
_FIRST_WORD = re.compile(r"(?:^|(?<=[;{},)]))\s*+(\w++)(\s*+\()?")
_REST_OF_DIRECTIVE = re.compile(r"(?:[^\n\\]++|\\\n?)*+")
_GUARD_NAME = re.compile(r"_H(?:PP)?_*$")


class Preprocessor:
    """Collects the text that is read, less directives. `code` is the same with comments and strings blanked."""

    def __init__(self, header: str, stack: Stack, macros: dict[str, c.Macro], excesses: int) -> None:
        self.stack, self.excesses = stack, excesses
        self.is_cut_short = False
        """The text ends among a macro's arguments."""
        self.text: list[str] = []
        self.code: list[str] = []
        self.readings: list[Reading] = []
        self.edits: dict[str, c.Macro | None] = {}
        """To the macros that can declare things. None takes one away."""
        self._header, self._macros = header, macros

    def run(self, text: str, code: str) -> None:
        position = 0
        for directive in DIRECTIVE.finditer(code) if "#" in code else ():
            start = directive.start()
            if start < position:
                continue
            end = _end_of_directive(text, code, start, directive.end())
            self._stretch(text[position:start], code[position:start])
            if conditionals.is_read(self.stack):
                self._macro_directive(directive, text, code, position, end)
                # A comment above a directive is not that of the declaration below.
                self.text.append("\n\n")
                self.code.append("\n\n")
            self.stack = conditionals.after_directive(self.stack, directive[1], code[directive.end(1) : end])
            if len(self.stack) > conditionals.MAX_DEPTH:
                raise UnreadableError(f"conditionals nest more than {conditionals.MAX_DEPTH} deep")
            position = end
        self._stretch(text[position:], code[position:], is_last=True)

    def _macro_directive(self, directive: re.Match[str], text: str, code: str, previous_end: int, end: int) -> None:
        start = directive.start()
        if directive[1] == "undef":
            self._edit(code[directive.end(1) : end].strip(), None)
        elif directive[1] == "define":
            macro = c.parse_define(code[start:end])
            if macro is None:
                self.readings.append(refusal("not a macro", code[start:end]))
            elif not self._is_guard(macro) and not any(side.stands_in_for == macro.name for side in self.stack):
                lead = previous_end + len(code[previous_end:start].rstrip())
                doc = doc_of(text, lead, start, start + len(code[start:end].rstrip()))
                self.readings.append(_entry(macro, self._header, doc))
                self._edit(macro.name, macro if _can_declare(macro) else None)

    def _is_guard(self, macro: c.Macro) -> bool:
        if not self.stack or self.stack[-1].guard != macro.name or macro.parameters is not None:
            return False
        return (len(self.stack) == 1 and not macro.body) or bool(_GUARD_NAME.search(macro.name))

    def _edit(self, name: str, macro: c.Macro | None) -> None:
        if macro:
            self.edits[name] = self._macros[name] = macro
        elif self._macros.pop(name, None):
            self.edits[name] = None

    def _stretch(self, text: str, code: str, is_last: bool = False) -> None:
        if not conditionals.is_read(self.stack):
            return
        self.stack = conditionals.after_code(self.stack, code)
        copied = 0
        is_mentioned = self._macros and any(name in code for name in self._macros)
        for word in _FIRST_WORD.finditer(code) if is_mentioned else ():
            macro, start = self._macros.get(word[1]), word.start(1)
            if macro is None or start < copied or (macro.parameters is not None and not word[2]):
                continue
            try:
                end = word.end(1) if macro.parameters is None else split_arguments(code, word.end() - 1)[1]
            except UnreadableError:
                self.is_cut_short = is_last
                self.readings.append(refusal("a directive is among a macro's arguments", code[start:]))
                break
            expansion = self._expansion(code[start:end])
            self.text += text[copied:start], expansion
            self.code += code[copied:start], expansion
            copied = end
        self.text.append(text[copied:])
        self.code.append(code[copied:])

    def _expansion(self, invocation: str) -> str:
        if self.excesses >= MAX_EXCESSES:
            self.readings.append(refusal("the file's macros expand to too much", invocation))
            return ""
        try:
            expansion = c.expand(invocation, self._macros)
        except UnreadableError as error:
            self.excesses += 1
            self.readings.append(refusal(str(error), invocation))
            return ""
        if len(expansion) > LARGE_EXPANSION:
            self.excesses += 1
        return expansion


def _end_of_directive(text: str, code: str, start: int, end: int) -> int:
    """A comment can carry a directive over a line's end, where its backslash has been blanked too."""
    while text.rfind("/*", start, end) > text.rfind("*/", start, end):
        start = text.find("*/", end)
        if start < 0 or code[end : start + 2].strip():
            break
        rest = _REST_OF_DIRECTIVE.match(code, start)
        assert rest
        end = rest.end()
    return end


def _entry(macro: c.Macro, header: str, doc: str | None) -> Reading:
    if macro.parameters is None:
        return Reading((Macro(macro.name, None, False, header, doc),))
    named = tuple(Parameter(None, name) for name in macro.parameters if not name.endswith("..."))
    return Reading((Macro(macro.name, named, len(named) < len(macro.parameters), header, doc),))


def _can_declare(macro: c.Macro) -> bool:
    """Values, statements and other names for a function cannot, and most macros are one of those."""
    body = macro.body
    if macro.parameters is not None and not body:
        return macro.name.isupper()
    if not _STARTS_DECLARATION.match(body):
        return False
    if ";" in body or body.endswith(",") or _LIST_OF_INVOCATIONS.match(body):
        return True
    if macro.parameters is None:
        return "," in body.partition("(")[0]
    return macro.name.isupper() or body.partition("(")[0].strip() in macro.parameters
