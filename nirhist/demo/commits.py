"""The made-up history. None of its entries or commits is Mesa's."""

from collections.abc import Iterator

from nirhist.demo import scaffold
from nirhist.demo.api_commits import api_changes
from nirhist.demo.building import Change
from nirhist.demo.scaffold import DIVERGENCE, INTRINSICS, OPCODES
from nirhist.paths import VERSION

DRIVER = "src/gallium/drivers/toy/toy_compile.c"
FORK_PASS = "src/gallium/drivers/toy/toy_lower.c"

_TABLE = """\
# Bytes to add to the address.
index("int", "skip")

# Which components take part.
index("unsigned", "cmask")

# How to read the bits.
index("nir_alu_type", "kind")

# Reads a widget. src[] = { address }
intrinsic("load_widget", src_comp=[1], dest_comp=0, indices=[SKIP, KIND], flags=[CAN_ELIMINATE])

# Writes a widget. src[] = { value, address }
intrinsic("store_widget", src_comp=[0, 1], indices=[SKIP, CMASK, KIND])

# Waits for all lanes.
intrinsic("pause")

# Counts the sprockets.
intrinsic("load_sprockets", dest_comp=1, bit_sizes=[32])
"""
_OPCODES = """\
# Shifts left.
opcode("ishove", "int", ["int", "uint32"], "src0 << (src1 & 31)")
"""
_DRIVER = """\
static void
emit(struct toy *t, nir_intrinsic_instr *instr)
{
   switch (instr->intrinsic) {
   case nir_intrinsic_load_widget:
      toy_load(t, nir_intrinsic_kind(instr));
      break;
   case nir_intrinsic_store_widget:
      toy_store(t, nir_intrinsic_cmask(instr), nir_intrinsic_kind(instr));
      break;
   case nir_intrinsic_pause:
      toy_wait(t);
      break;
   }
}
"""
_FORK_PASS = """\
static void
lower(nir_builder *b, nir_intrinsic_instr *instr)
{
   if (instr->intrinsic == nir_intrinsic_load_widget)
      toy_widen(b, nir_intrinsic_kind(instr));
   nir_store_widget(b, nir_load_sprockets(b), toy_address(b), .cmask = 1);
}
"""
_SOURCE = "src_divergent(instr->src[0], state)"

# A date, a message, and text to replace in whichever files have it.
_EDITS: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("2021-04-14", "Begin 1.1", {"1.0.0": "1.1.0"}),
    ("2021-05-20", "nir: rename CMASK to COMPONENT_MASK", {"cmask": "component_mask", "CMASK": "COMPONENT_MASK"}),
    ("2021-06-02", "nir: rename pause to lane_pause", {'"pause"': '"lane_pause"', "c_pause": "c_lane_pause"}),
    ("2021-07-14", "Begin 1.2", {"1.1.0": "1.2.0"}),
    (
        "2021-08-09",
        "nir: split KIND into SRC_KIND and DEST_KIND\n\nA conversion needs both.",
        {
            '# How to read the bits.\nindex("nir_alu_type", "kind")': (
                '# How to read the source.\nindex("nir_alu_type", "src_kind")\n\n'
                '# How to read the result.\nindex("nir_alu_type", "dest_kind")'
            ),
            "[SKIP, KIND]": "[SKIP, DEST_KIND]",
            "MASK, KIND]": "MASK, SRC_KIND]",
            "(t, nir_intrinsic_kind": "(t, nir_intrinsic_dest_kind",
            "nir_intrinsic_kind": "nir_intrinsic_src_kind",
        },
    ),
    (
        "2021-09-01",
        "nir: add the gizmo stores",
        {
            "# Waits for all lanes.": (
                '# Hands a value to the gizmo unit. src[] = { value }\nintrinsic("store_gizmo_amd", src_comp=[0])\n'
                'intrinsic("store_gizmo_intel", src_comp=[0])\nintrinsic("store_gizmo_2d_amd", src_comp=[2])\n\n'
                "# Waits for all lanes."
            )
        },
    ),
    ("2021-10-13", "Begin 1.3", {"1.2.0": "1.3.0"}),
    (
        "2021-11-05",
        "nir: remove the unused load_sprockets",
        {
            '\n# Counts the sprockets.\nintrinsic("load_sprockets", dest_comp=1, bit_sizes=[32])\n': "",
            "   case nir_intrinsic_load_sprockets:\n      is_divergent = false;\n      break;\n": "",
        },
    ),
    ("2021-12-01", "nir: wrap the count of ishove at the bit size", {"& 31": "& (bit_size - 1)"}),
    ("2022-01-12", "Begin 2.0", {"1.3.0": "2.0.0"}),
    (
        "2022-02-07",
        "nir: add a pause that takes a time",
        {"# Waits": '# Sleeps. src[] = { cycles }\nintrinsic("pause", src_comp=[1])\n\n# Waits'},
    ),
)


def changes() -> Iterator[Change]:
    files = {
        VERSION: "1.0.0-devel\n",
        INTRINSICS: scaffold.INTRINSICS_PRELUDE + _TABLE,
        OPCODES: scaffold.OPCODES_PRELUDE + _OPCODES,
        DIVERGENCE: scaffold.divergence_analysis({"load_widget": _SOURCE, "load_sprockets": "false"}),
        **scaffold.FIXED_FILES,
        DRIVER: _DRIVER,
    }
    yield Change("2021-01-18", "nir: a made-up table, and a driver for it", files)
    yield Change("2021-02-01", "toy: add a lowering pass", {FORK_PASS: _FORK_PASS}, branch="fork")
    for date, message, replacements in _EDITS:
        for old, new in replacements.items():
            files = {path: text.replace(old, new) for path, text in files.items()}
        yield Change(date, message, files)
    yield Change("2022-03-01", "toy: land the lowering pass, a year late", {FORK_PASS: _FORK_PASS}, branch="late")
    yield from api_changes()
