"""From terms to text. What comes from the source keeps its spelling, its comments and its line breaks."""

from itertools import pairwise

from nirhist.rewrites.terms import ADDRESS, ASSIGNMENT, CALL, DEREFERENCE, DESIGNATED, MEMBER, TOKENS, Term

_COMMA, _ASSIGNMENT, _CONDITIONAL, _BINARY, _UNARY, _POSTFIX = range(6)
_BINDING = {
    "comma_expression": _COMMA,
    ASSIGNMENT: _ASSIGNMENT,
    TOKENS: _ASSIGNMENT,
    "conditional_expression": _CONDITIONAL,
    CALL: _POSTFIX,
    MEMBER: _POSTFIX,
    "subscript_expression": _POSTFIX,
    **dict.fromkeys((ADDRESS, DEREFERENCE, "unary_expression", "update_expression", "cast_expression"), _UNARY),
    "sizeof_expression": _UNARY,
    "type_descriptor": _POSTFIX,
}
_RUN_TOGETHER = ("++", "--", "&&", "/*")


def _binding(term: Term) -> int:
    """How tightly it holds together."""
    return _BINDING.get(term.label, _BINARY) if term.parts else _POSTFIX


def _needed(parent: Term, position: int) -> int:
    """How tightly a part has to."""
    if parent.label in (CALL, MEMBER, "subscript_expression") and position == 0:
        return _POSTFIX
    takes_any = (CALL, ASSIGNMENT, "subscript_expression")
    if parent.label in takes_any or not parent.label.endswith("_expression"):
        return _ASSIGNMENT
    return _UNARY


def _after(text: str, operand: str) -> str:
    """The two in a row, without making `--x` of a minus and `-x`."""
    return f"{text}({operand})" if text[-1:] + operand[:1] in _RUN_TOGETHER else text + operand


class Printer:
    def __init__(self, text: str = "", code: str = "") -> None:
        """`code` is `text` without its comments."""
        self._text, self._code = text, code

    def __call__(self, term: Term) -> str:
        if term.span:
            return self._text[term.span.start : term.span.end]
        if not term.parts:
            return term.label.removeprefix(".")
        if term.label == MEMBER:
            return self._member(term)
        if term.label == CALL:
            return self._call(term)
        if term.frame:
            return self._filled(term, term.frame)
        if term.label == "sizeof_expression":
            return f"sizeof({self(term.parts[len(term.parts) // 2])})"
        parts = [self._part(term, position) for position in range(len(term.parts))]
        if term.label in (ADDRESS, DEREFERENCE):
            return _after("&" if term.label == ADDRESS else "*", parts[0])
        if term.label == "unary_expression":
            return _after(*parts)
        if term.label == DESIGNATED:
            return f".{parts[0]} = {parts[1]}"
        is_spaced = term.label not in ("subscript_expression", "cast_expression")
        return (" " if is_spaced else "").join(parts)

    def _part(self, parent: Term, position: int) -> str:
        part = parent.parts[position]
        return self(part) if _binding(part) >= _needed(parent, position) else f"({self(part)})"

    def _member(self, term: Term) -> str:
        struct, name = term.parts
        if struct.label == DEREFERENCE:
            return f"{self._part(Term(MEMBER, struct.parts), 0)}->{self(name)}"
        return f"{self._part(term, 0)}.{self(name)}"

    def _filled(self, term: Term, frame: Term) -> str:
        """The frame's text, with the new parts in the places of the old."""
        assert frame.span
        text, copied = "", frame.span.start
        for position, (old, new) in enumerate(zip(frame.parts, term.parts, strict=True)):
            if new is not old and old.span:
                start, end = old.span
                before, after = self._code[frame.span.start : start], self._code[end : frame.span.end]
                is_enclosed = before.rstrip().endswith("(") and after.lstrip().startswith(")")
                part = self(new) if is_enclosed or new.frame is old else self._part(term, position)
                text, copied = _after(text + self._text[copied:start], part), end
        return text + self._text[copied : frame.span.end]

    def _call(self, term: Term) -> str:
        frame = term.frame
        if frame and len(frame.parts) == len(term.parts):
            return self._filled(term, frame)
        pieces = [self._part(term, 0), self._opening(frame)]
        for position, argument in enumerate(term.parts[1:], 1):
            if position > 1:
                pieces.append(self._separator(argument, frame))
            pieces.append(self._part(term, position))
        return "".join(pieces) + ")"

    def _opening(self, old_call: Term | None) -> str:
        """The parenthesis, with any line break after it."""
        callee, first = (
            (old_call.parts[0].span, old_call.parts[1].span) if old_call and old_call.parts[1:] else (None, None)
        )
        return self._from_mark("(", callee.end, first.start) if callee and first else "("

    def _from_mark(self, mark: str, start: int, end: int) -> str:
        """The mark and what follows it, as far as an argument's own parentheses."""
        start = self._code.index(mark, start) + 1
        return mark + self._text[start : start + len(self._code[start:end].partition("(")[0])]

    def _separator(self, argument: Term, old_call: Term | None) -> str:
        """The comma that this argument had, with what follows it."""
        start = next((term.source.start for term in argument.walk() if term.source), -1)
        olds = [old.span for old in old_call.parts[1:] if old.span] if old_call else []
        for previous, old in pairwise(olds):
            if old.holds(start):
                return self._from_mark(",", previous.end, old.start)
        return ", "
