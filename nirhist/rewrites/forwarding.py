"""An old name that the header defines by the new one is a rule as it stands."""

import re

from nirhist.c.macros import parse_define
from nirhist.c.outline import Outline, Span
from nirhist.c.tokens import strip_comments
from nirhist.kinds.signature import Signature
from nirhist.rewrites.notation import Rule, is_expression
from nirhist.rewrites.statements import read_statement, statement_spans
from nirhist.rewrites.terms import CALL, MEMBER, Term, call


def forwarding_rule(header: str, word: str, signature: Signature | None) -> Rule | None:
    code = strip_comments(header)
    bodies = _bodies(code, word)
    if len(bodies) != 1 or list(statement_spans(bodies[0])) != [Span(0, len(bodies[0]))]:
        return None
    body = read_statement(bodies[0], Span(0, len(bodies[0])))
    if body.label == "statement" and len(body.parts) == 1:  # it was in parentheses
        body = body.parts[0]
    if signature is None:
        return Rule(Term(word), Term(body.label)) if body.is_name else None
    if not is_expression(body) or body.label not in (CALL, MEMBER):
        return None
    holes = {name: f"${name}" for name in signature.names}
    if signature.variadic:
        holes["__VA_ARGS__"] = "$rest..."

    def abstracted(term: Term) -> Term:
        return Term(holes.get(term.label, term.label), [abstracted(part) for part in term.parts])

    return Rule(call(word, [Term(hole) for hole in holes.values()]), abstracted(body))


def _bodies(code: str, word: str) -> list[str]:
    """Those of the word's definitions, less `return`. There are several where a conditional decides."""
    outline = Outline(code)
    macros = (parse_define(code[start:end]) for start, end in outline.directives if word in code[start:end])
    bodies = [re.sub(r",\s*##\s*", ", ", macro.body) for macro in macros if macro and macro.name == word]
    for function in outline.functions:
        if word in code[function.start : function.body] and function.name(code) == word:
            body = code[function.body + 1 : function.end - 1].strip()
            bodies.append(re.sub(r"^return\b\s*|\s*;$", "", body))
    return bodies + re.findall(rf"\btypedef\s+(\w+)\s+{word}\s*;", code)
