"""The syntax tree of a folding expression."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from nirhist.c.parsing import parse, text_of, walk
from nirhist.c.tokens import strip_comments
from nirhist.errors import UnreadableError
from nirhist.eval.scalars import TYPE_WORDS

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 20_000

_NAME_IN_PARENTHESES = re.compile(r"(?P<callee>\b(?!(?:sizeof|else|do)\b)\w++\s*+)?\((?=\s*+(?P<name>[A-Za-z_]\w*+))")


@lru_cache(maxsize=64)
def parsed(code: str) -> Node:
    """The statements, as one block."""
    if len(code) > MAX_CHARACTERS:
        raise UnreadableError(f"it is longer than {MAX_CHARACTERS:,} characters")
    tree = parse("{" + _NAME_IN_PARENTHESES.sub(_unambiguous, strip_comments(code)) + "\n;}")
    if tree.has_error or tree.child_count != 1:
        fault = next((text_of(node) for node in walk(tree) if node.is_error), "").split()
        place = f"at `{fault[0][:20]}`" if fault else "incomplete"
        raise UnreadableError(f"it does not parse as C ({place})")
    return tree.children[0]


def _unambiguous(opening: re.Match[str]) -> str:
    """tree-sitter knows no typedefs, and guesses if `(a) & b` is a cast. `(const a)` is one, and `(0, a)` is none."""
    if opening["callee"]:
        return opening[0]
    return "(const " if opening["name"] in TYPE_WORDS else "(0, "


def part(node: Node, field: str) -> Node:
    found = node.child_by_field_name(field)
    if found is None:
        raise not_modelled(node)
    return found


def not_modelled(node: Node) -> UnreadableError:
    return UnreadableError(f"this {node.type.replace('_', ' ')} is not modelled")
