"""Opcodes, divergence, comments and builders as fields with history."""

import pytest

from nirhist.demo.scaffold import DIVERGENCE, OPCODES

SOURCE = "src_divergent(instr->src[{}], state)"
ANY_SOURCE = """
      for (unsigned i = 0; i < nir_intrinsic_infos[instr->intrinsic].num_srcs; i++) {
         if (instr->src[i].ssa->divergent) { is_divergent = true; break; }
      }"""


def with_arm(repo, code):
    repo.edit({"is_divergent = true;": code}, DIVERGENCE).commit()
    return repo.entry("load_widget")


@pytest.mark.parametrize(
    ("code", "class_", "rule"),
    [
        ("is_divergent = false;", "uniform", None),
        (ANY_SOURCE, "any_src", None),
        (f"is_divergent = {SOURCE.format(1)} || {SOURCE.format(0)};", "named_src", "divergent when src0 or src1"),
        ("is_divergent = stage != MESA_SHADER_VERTEX;", "conditional", "divergent when stage is not VERTEX"),
        ("goto elsewhere;", "unknown", "unknown: `goto` is not followed"),
    ],
)
def test_divergence_classes(repo, code, class_, rule):
    entry = with_arm(repo, code)
    assert (entry["divergence"], entry["divergence_rule"]) == (class_, rule)
    assert repo.latest()[0]["fields"]["divergence"] == {"old": "divergent", "new": class_}


def test_respelling_the_c_is_no_event(repo):
    with_arm(repo, "is_divergent = instr->src[0].ssa->divergent;")
    repo.edit({"instr->src[0].ssa->divergent": f"/* now */ ({SOURCE.format(0)})"}, DIVERGENCE).commit()
    assert repo.latest() == []


def test_an_override_after_the_switch(repo):
    test = "if (nir_intrinsic_has_skip(instr) && nir_intrinsic_skip(instr) == 4)\n is_divergent = false;\n"
    repo.edit({"return is_divergent;": f"{test} return is_divergent;"}, DIVERGENCE).commit()
    assert repo.entry("load_widget")["divergence_rule"] == "overridden to uniform when SKIP is 4"


def test_an_analysis_that_is_not_understood(repo):
    repo.commit(files={DIVERGENCE: "int something_else;\n"})
    assert "no switch" in repo.entry("load_widget")["divergence_rule"]
    assert repo.entry("store_widget")["divergence"] == "no_dest"


def test_rewrapping_or_a_neighbour_is_no_event(repo):
    repo.edit({"# Reads a widget. ": '# Naps.\nintrinsic("nap")\n\n# Reads\n#   a widget.\n# '}).commit()
    assert [event["new"] for event in repo.latest()] == [["nap"]]


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        ({"buffer, address": "address, buffer"}, "reordered: buffer, address -> address, buffer"),
        ({"buffer, address": "buffer, row, address", "[1, 1]": "[1, 1, 1]"}, "row inserted at 1"),
    ],
)
def test_named_sources(repo, edit, note):
    repo.edit(edit).commit()
    assert repo.latest()[0]["sources"] == [note]


def test_one_bit_size_removes_an_argument(repo):
    repo.edit({"flags=[CAN_ELIMINATE])": "flags=[CAN_ELIMINATE], bit_sizes=[32])"}).commit()
    assert repo.latest()[0]["fields"]["builder"] == {
        "old": "nir_load_widget(b, num_components, bit_size, src0, src1, .skip, .kind)",
        "new": "nir_load_widget(b, num_components, src0, src1, .skip, .kind)",
    }


def test_opcodes(repo):
    repo.edit({'"uint32"': '"uint8"', "& 31": "& 7"}, OPCODES).commit()
    (event,) = repo.latest()
    assert (event["kind"], sorted(event["fields"])) == ("opcode", ["const_expr", "input_types"])
