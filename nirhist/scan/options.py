"""Which compiler options decide whether an opcode is lowered. The algebraic rules have the link."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from nirhist.c.tokens import split_arguments
from nirhist.errors import UnreadableError
from nirhist.git.trees import Tree
from nirhist.paths import ALGEBRAIC
from nirhist.scan.mentions import python_code
from nirhist.scan.source import as_characters

# Only a rule that takes any operands lowers the opcode. One that looks inside them is an optimisation.
_LOWERING = re.compile(r"""\(\(['"][~!]*(\w+)(?:@\d+)?['"](?:, *(?:[a-z]|['"][a-z](?:@\d+)?['"]))+\),""")
_OPTION = re.compile(r"(?<!!)options->(lower_\w+)\b(?! *&(?!&))|!options->(has_\w+)")
_NAMED_CONDITION = re.compile(r"""^\s*(\w+) *= *\(?(f?['"].*options->.*)""", re.MULTILINE)


def lowering_options(tree: Tree, opcodes: Collection[str]) -> dict[str, set[str]]:
    """For each option, those of the opcodes that it decides on."""
    linked = _links(next(filter(None, map(tree.read, ALGEBRAIC)), b"")) if opcodes else {}
    options = defaultdict(set)
    for opcode in opcodes:
        for option in (f"lower_{opcode}", f"has_{opcode}", *linked.get(opcode, ())):
            options[option].add(opcode)
    return dict(options)


@lru_cache(maxsize=2)
def _links(content: bytes) -> dict[str, set[str]]:
    code = python_code(as_characters(content))
    named = dict(_NAMED_CONDITION.findall(code))
    links: dict[str, set[str]] = defaultdict(set)
    for rule in _LOWERING.finditer(code):
        try:
            parts, _ = split_arguments(code[rule.start() : rule.start() + 8000], 0)
        except UnreadableError:
            continue
        condition = re.sub(r"(?<![>\w])\w+", lambda word: named.get(word[0], word[0]), "".join(parts[2:]))
        options = ["".join(groups) for groups in _OPTION.findall(condition)]
        # In `lower_x && lower_y` the second only picks how to lower.
        links[rule[1]].update(options[:1] if "&&" in condition else options)
    return links
