"""The `nir_NAME(b, ...)` function of each entry.

Its generator is a Mako template, which cannot run in the sandbox. So the template is only asked
which of Mesa's schemes it follows, and the schemes are modelled here.
"""

import re
from typing import NamedTuple

from nirhist.kinds import Intrinsic, Opcode
from nirhist.kinds.signature import UNKNOWN_BUILDER


class Scheme(NamedTuple):
    opcodes: bool = False
    opcodes_left_out: str | None = None
    """Opcodes with this in their name have no builder."""
    intrinsics: str = "sysvals"
    """Which have one: `sysvals`, `all`, or `unknown`."""
    sysval_parameters: frozenset[str] = frozenset()
    prefixed: frozenset[str] | None = None
    """Intrinsics built by `nir_build_NAME`, since `nir_NAME` is written by hand. None: both work for all."""

    def for_opcode(self, opcode: Opcode) -> str | None:
        if not self.opcodes or (self.opcodes_left_out and self.opcodes_left_out in opcode.name):
            return None
        return _call(f"nir_{opcode.name}", _sources(len(opcode.input_sizes)))

    def for_intrinsic(self, intrinsic: Intrinsic) -> str | None:
        if self.intrinsics == "unknown":
            return UNKNOWN_BUILDER
        if self.intrinsics == "all":
            prefix = "nir_build_" if intrinsic.name in (self.prefixed or ()) else "nir_"
            return _call(prefix + intrinsic.name, _parameters(intrinsic))
        return _call(f"nir_{intrinsic.name}", self._sysval(intrinsic)) if intrinsic.sysval else None

    def _sysval(self, intrinsic: Intrinsic) -> list[str]:
        taken = self.sysval_parameters
        parameters = [index.lower() for index in intrinsic.indices[:1] if "index" in taken]
        if "num_components" in taken and intrinsic.dest == 0:
            parameters.append("num_components")
        if "bit_size" in taken and len(intrinsic.bit_sizes) != 1:
            parameters.append("bit_size")
        return parameters


def read_scheme(generator: str) -> Scheme:
    left_out = re.search(r'return "(\w+)" in opcode\.name', generator)
    listed = re.search(r"^build_prefixed_intrinsics = \[([^]]*)\]", generator, re.MULTILINE)
    if "intrinsic_decl_list" in generator:
        intrinsics = "all"
    else:
        intrinsics = "unknown" if "INTR_OPCODES" in generator and "sysval" not in generator else "sysvals"
    marks = {"index": "indices[0]", "num_components": "unsigned num_components", "bit_size": "unsigned bit_size"}
    return Scheme(
        opcodes=True,
        opcodes_left_out=left_out[1] if left_out else None,
        intrinsics=intrinsics,
        sysval_parameters=frozenset(name for name, mark in marks.items() if mark in generator),
        prefixed=frozenset(re.findall(r"[\"'](\w+)[\"']", listed[1])) if listed else None,
    )


def _parameters(intrinsic: Intrinsic) -> list[str]:
    parameters = []
    if intrinsic.dest == 0 and 0 not in intrinsic.srcs:
        parameters.append("num_components")
    if intrinsic.dest is not None and len(intrinsic.bit_sizes) != 1 and intrinsic.bit_size_src is None:
        parameters.append("bit_size")
    return parameters + _sources(len(intrinsic.srcs)) + [f".{index.lower()}" for index in intrinsic.indices]


def _sources(count: int) -> list[str]:
    return [f"src{number}" for number in range(count)]


def _call(function: str, parameters: list[str]) -> str:
    return f"{function}({', '.join(['b', *parameters])})"
