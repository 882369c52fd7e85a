"""What a generated builder puts in an index that its caller leaves at zero, from the generator's template."""

import re

from nirhist.kinds import Intrinsic

_DEFAULT = re.compile(
    r"^ *% (if|elif) (.+):\n\s*if \(!indices\.([\w.]+)\)\s*indices\.\3 = (.+);$",
    re.MULTILINE,
)
_FIRST_WIDE_SOURCE = "${opcode.src_components.index(0)}"


def index_defaults(generator: str, intrinsic: Intrinsic) -> dict[str, str]:
    """C expressions, by designator. `unknown` where the template's condition is not understood."""
    defaults: dict[str, str] = {}
    is_taken = False
    for keyword, condition, designator, value in _DEFAULT.findall(generator):
        is_taken = is_taken and keyword == "elif"
        tests = [_holds(test, intrinsic) for test in condition.split(" and ")]
        if is_taken or False in tests or designator.partition(".")[0].upper() not in intrinsic.indices:
            continue
        is_taken = True
        if 0 in intrinsic.srcs:
            value = value.replace(_FIRST_WIDE_SOURCE, str(intrinsic.srcs.index(0)))
        defaults[designator] = "unknown" if None in tests or "${" in value else value
    return defaults


def _holds(test: str, intrinsic: Intrinsic) -> bool | None:
    if index := re.fullmatch(r"(\w+) in opcode\.indices", test):
        return index[1] in intrinsic.indices
    return {
        "0 in opcode.src_components": 0 in intrinsic.srcs,
        "opcode.dest_components == 0": intrinsic.dest == 0,
        "opcode.has_dest": intrinsic.dest is not None,
        "opcode.num_srcs > 0": bool(intrinsic.srcs),
    }.get(test)
