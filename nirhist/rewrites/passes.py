"""A pass that a macro runs, as in `NIR_PASS(progress, shader, pass, x)`, seen as the call `pass(shader, x)`."""

from nirhist.kinds.signature import Signature
from nirhist.rewrites.terms import CALL, Term
from nirhist.rewrites.vocabulary import base_type

_SHADER = Term("<shader>")
"""A driver's own macro may not spell it."""


def is_pass(signature: Signature | None) -> bool:
    return signature is not None and [base_type(first.type) for first in signature.parameters[:1]] == ["nir_shader"]


def runs_passes(term: Term) -> bool:
    return term.callee is not None and term.callee.isupper()


def as_call(macro: Term, position: int) -> Term:
    return Term(CALL, [macro.parts[position], _SHADER, *macro.parts[position + 1 :]])


def as_macro(macro: Term, position: int, call: Term) -> Term | None:
    """The macro, running this call instead. None if that is not of a pass on the same shader."""
    if not call.callee or call.parts[1:2] != (_SHADER,) or sum(term is _SHADER for term in call.walk()) > 1:
        return None
    parts = [*macro.parts[:position], call.parts[0], *call.parts[2:]]
    return Term(CALL, parts, frame=macro if macro.span else macro.frame)
