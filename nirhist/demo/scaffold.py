"""The least that makes a tree look like Mesa to nirhist: table files in its dialect, with no entries."""

from collections.abc import Mapping

from nirhist import paths

INTRINSICS, OPCODES, BUILDERS = paths.INTRINSICS[0], paths.OPCODES[0], paths.BUILDERS[0]
DIVERGENCE = paths.DIVERGENCE
HEADER = f"{paths.FOLDERS[0]}/nir.h"

INTRINSICS_PRELUDE = """\
INTR_INDICES = []
INTR_OPCODES = {}
CAN_ELIMINATE = "NIR_INTRINSIC_CAN_ELIMINATE"
CAN_REORDER = "NIR_INTRINSIC_CAN_REORDER"

class Slot:
    def __init__(self, c_type, label):
        self.c_data_type, self.name = c_type, label

class Row:
    def __init__(self, label, sources, result, slots, traits, sizes):
        self.name, self.src_components, self.dest_components = label, sources, result
        self.indices, self.flags, self.bit_sizes = slots, traits, sizes

def index(c_type, label):
    slot = Slot(c_type, label)
    globals()[label.upper()] = slot
    INTR_INDICES.append(slot)

def intrinsic(label, src_comp=(), dest_comp=-1, indices=(), flags=(), bit_sizes=()):
    INTR_OPCODES[label] = Row(label, src_comp, dest_comp, indices, flags, bit_sizes)

"""

OPCODES_PRELUDE = """\
opcodes = {}

class Operation:
    def __init__(self, label, result, operands, folding):
        self.name, self.const_expr, self.algebraic_properties = label, folding, ""
        self.output_size, self.output_type = 0, result
        self.input_sizes, self.input_types = [0] * len(operands), operands

def opcode(label, result, operands, folding):
    opcodes[label] = Operation(label, result, operands, folding)

"""

FIXED_FILES = {
    BUILDERS: "# Stands in for a generator with intrinsic_decl_list: one that gives every intrinsic a builder.\n",
    HEADER: "#define NIR_INTRINSIC_MAX_CONST_INDEX 4\ntypedef struct {\n   int intrinsic;\n} nir_intrinsic_instr;\n",
}


def divergence_analysis(arms: Mapping[str, str]) -> str:
    """`arms` has, for each intrinsic, the C expression that says whether it is divergent."""
    cases = (
        f"   case nir_intrinsic_{name}:\n      is_divergent = {test};\n      break;\n" for name, test in arms.items()
    )
    return (
        "static bool\nvisit_intrinsic(nir_intrinsic_instr *instr)\n{\n   bool is_divergent = false;\n"
        f"   switch (instr->intrinsic) {{\n{''.join(cases)}   }}\n   return is_divergent;\n}}\n"
    )
