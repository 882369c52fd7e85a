"""The statements of a C function as plain tuples, which `match` can take apart and a cache can keep.

Each begins with a tag. A name or a number is a string.
"""

from typing import TYPE_CHECKING, Any

from nirhist.c.parsing import parse, text_of
from nirhist.errors import UnreadableError

if TYPE_CHECKING:
    from tree_sitter import Node

Syntax = Any

MAX_DEPTH = 60
_ATOMS = ("identifier", "field_identifier", "number_literal", "true", "false", "null", "char_literal")


def parse_statements(code: str) -> list[Syntax]:
    """A block is the list of its statements, so that braces alone change nothing."""
    root = parse(f"{{{code}\n}}")
    if root.has_error or root.child_count != 1:
        raise UnreadableError("it does not parse as C")
    return _statements(root.children[0], 0)


def _statements(node: Node | None, depth: int) -> list[Syntax]:
    if node is None:
        return []

    def inner(field: str) -> list[Syntax]:
        return _statements(node.child_by_field_name(field), _deeper(depth))

    def value(field: str) -> Syntax:
        return _expression(node.child_by_field_name(field), depth)

    def all_of(children: list[Node]) -> list[Syntax]:
        return [statement for child in children for statement in _statements(child, _deeper(depth))]

    match node.type:
        case "compound_statement" | "else_clause":
            return all_of(node.named_children)
        case "if_statement":
            return [("if", value("condition"), inner("consequence"), inner("alternative"))]
        case "switch_statement":
            return [("switch", value("condition"), inner("body"))]
        case "case_statement":
            label = value("value")
            return [("case", label), *all_of(node.named_children[0 if label is None else 1 :])]
        case "for_statement":
            return [("for", inner("initializer"), value("condition"), value("update"), inner("body"))]
        case "break_statement":
            return [("break",)]
        case "return_statement":
            return [("return", _expression(next(iter(node.named_children), None), depth))]
        case "expression_statement":
            return all_of(node.named_children)
        case "declaration":
            return all_of(node.children_by_field_name("declarator"))
        case "init_declarator":
            return [("do", ("assign", "=", text_of(node.named_children[0]).lstrip("* "), value("value")))]
    return [("do", _expression(node, depth))]


def _expression(node: Node | None, depth: int) -> Syntax:
    if node is None or node.type in _ATOMS:
        return node and text_of(node)
    if "string" in node.type:
        return '""'
    if node.type.endswith("_statement") or node.type.startswith("preproc"):
        raise UnreadableError(f"`{text_of(node.children[0])}` is not followed")
    parts = [_expression(child, _deeper(depth)) for child in node.named_children]
    operator = text_of(node.child_by_field_name("operator"))
    match node.type:
        case "parenthesized_expression":
            return parts[0]
        case "argument_list":
            return tuple(parts)
        case "call_expression":
            return ("call", *parts)
        case "field_expression":
            return ("member", *parts)
        case "subscript_expression":
            return ("item", *parts)
        case "conditional_expression" if len(parts) == 3:
            return ("?", *parts)
        case "assignment_expression":
            return ("assign", operator, *parts)
        case "binary_expression":
            return ("binary", operator, *parts)
        case "unary_expression" | "pointer_expression" | "update_expression":
            return ("unary", operator, *parts)
    raise UnreadableError(f"a {node.type.replace('_', ' ')} is not followed")


def _deeper(depth: int) -> int:
    if depth >= MAX_DEPTH:
        raise UnreadableError(f"code is nested more than {MAX_DEPTH} deep")
    return depth + 1
