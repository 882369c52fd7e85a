"""Running an opcode's own `const_expr`, with its operands bound as Mesa's constant folder binds them."""

import math
import re
from collections.abc import Mapping, Sequence

from nirhist.errors import UnreadableError
from nirhist.eval.caveats import Caveat, collected_in, report
from nirhist.eval.compiler import compiled
from nirhist.eval.floats import IEEE
from nirhist.eval.helpers import MESA_HELPERS, TRANSCENDENTAL, Helper
from nirhist.eval.operands import Aggregate, Operand, constant, variable
from nirhist.eval.scalars import TYPEDEFS, UNSIGNED, Scalar, UndefinedError
from nirhist.eval.values import SIZES, family_and_size, from_bits, label, sized, to_bits
from nirhist.kinds import Opcode

_COMPONENTS = "xyzwefghijklmnop"
_DEFAULT_SIZE = 32


def bit_sizes(opcode: Opcode) -> list[int]:
    """Those that its unsized types share. Empty if it has none."""
    types = map(family_and_size, (opcode.output_type, *opcode.input_types))
    choices = [set(SIZES[family]) for family, size in types if size is None]
    return sorted(set.intersection(*choices)) if choices else []


def is_transcendental(opcode: Opcode) -> bool:
    return not TRANSCENDENTAL.isdisjoint(re.findall(r"\w+", opcode.const_expr or ""))


def obstacle(opcode: Opcode) -> str | None:
    """Why it cannot be evaluated, if so."""
    try:
        Folder(opcode, _DEFAULT_SIZE)
    except UnreadableError as error:
        return str(error)
    return None


class Folder:
    def __init__(self, opcode: Opcode, bit_size: int, helpers: Mapping[str, Helper] = MESA_HELPERS) -> None:
        if not opcode.const_expr:
            raise UnreadableError("it has no folding expression at that revision")
        if len(opcode.input_sizes) != len(opcode.input_types) or not all(
            0 <= size <= len(_COMPONENTS) for size in (opcode.output_size, *opcode.input_sizes)
        ):
            raise UnreadableError("its sizes are not modelled")
        self.output_type = sized(opcode.output_type, bit_size)
        self.input_types = [sized(name, bit_size) for name in opcode.input_types]
        self.undefined: str | None = None
        """Why the last result that was undefined was so."""
        self.caveats: list[Caveat] = []
        """Those of the last result."""
        self._variables: dict[str, Operand | Aggregate] = {
            "bit_size": constant(UNSIGNED, bit_size),
            "dest_type": constant(self.output_type, 0),
        }
        operands = enumerate(zip(self.input_types, opcode.input_sizes, strict=True))
        self._inputs = [self._declare(f"src{number}", *operand) for number, operand in operands]
        self._outputs = self._declare("dst", self.output_type, opcode.output_size)[: opcode.output_size or 1]
        self._run = compiled(self._statements(opcode.const_expr, opcode.output_size), self._variables, helpers)

    def _declare(self, name: str, type_: Scalar, size: int) -> list[Operand]:
        cells = [variable(TYPEDEFS[f"{label(type_)}_t"], name) for _ in (_COMPONENTS if size else "x")]
        self._variables[name] = dict(zip(_COMPONENTS, cells, strict=True)) if size else cells[0]
        for cell in cells:
            cell.set(0)
        return cells

    def _statements(self, code: str, output_size: int) -> str:
        if "{{" in code:  # it goes through str.format
            code = code.replace("{{", "{").replace("}}", "}")
        # C cannot pass a type to a function, so a macro that takes one is given a value of it.
        type_name = f"{label(self.output_type)}_t"
        code = re.sub(r"\{dest_type\}(?=\s*,)", "dest_type", code).replace("{dest_type}", type_name)
        targets = " = ".join(f"dst.{name}" for name in _COMPONENTS[:output_size]) or "dst"
        return code if "dst" in code else f"{targets} = {code}"

    def fold(self, inputs: Sequence[Sequence[int]]) -> list[int | None]:
        """Raw bits in and out. An input of no fixed size has one component here."""
        self.caveats = []
        with collected_in(self.caveats):
            self._bind(inputs)
            return self._result()

    def _bind(self, inputs: Sequence[Sequence[int]]) -> None:
        for cells, type_, components in zip(self._inputs, self.input_types, inputs, strict=True):
            for cell, bits in zip(cells, components, strict=False):
                if type_.family == "float" and IEEE[type_.bits].is_signalling(bits):
                    report(Caveat.SIGNALLING_NAN)
                cell.set(from_bits(type_, bits))

    def _result(self) -> list[int | None]:
        for cell in self._outputs:
            cell.set(None)
        try:
            self._run()
        except UndefinedError as error:
            self.undefined = str(error)
            return [None] * len(self._outputs)
        return [self._stored(cell) for cell in self._outputs]

    def _stored(self, cell: Operand) -> int | None:
        try:
            number = cell.get()
        except UndefinedError as error:
            self.undefined = str(error)
            return None
        if math.isnan(number):
            report(Caveat.NAN_BITS)
        return to_bits(self.output_type, number)


def saturated(opcode: Opcode, type_: Scalar, inputs: Sequence[Sequence[int]]) -> int | None:
    """What saturating arithmetic is meant to give, whatever its expression does."""
    found = re.fullmatch(r"([iu])(add|sub)_sat", opcode.name)
    if not found or len(inputs) != 2 or opcode.output_size:
        return None
    type_ = Scalar("int" if found[1] == "i" else "uint", type_.bits)
    a, b = (type_.wrapped(components[0]) for components in inputs)
    return to_bits(type_, max(type_.least, min(type_.most, a + b if found[2] == "add" else a - b)))
