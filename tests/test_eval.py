"""eval, the models of intrinsics, and witnesses."""

import pytest

from nirhist.demo.scaffold import OPCODES

MODELLED = """
index("unsigned", "cluster_size")
index("nir_atomic_op", "atomic_op")
index("bool", "sign_extend")
intrinsic("rotate", [0, 1], 0, [CLUSTER_SIZE])
intrinsic("shuffle_up", [0, 1], 0)
intrinsic("quad_swap_vertical", [0], 0)
intrinsic("byte_permute_amd", [1, 1, 1], 1)
intrinsic("lane_permute_16_amd", [1, 1, 1], 1)
intrinsic("global_atomic_agx", [1, 1, 1], 1, [ATOMIC_OP, SIGN_EXTEND])
intrinsic("global_atomic_swap", [1, 1, 1], 1, [ATOMIC_OP])
"""


def define(repo, type_, folding, name="op"):
    repo.append(f'opcode("{name}", "{type_}", ["{type_}"] * 2, "{folding}")', OPCODES).commit()
    return repo


@pytest.mark.parametrize(
    ("type_", "folding", "arguments", "values"),
    [
        ("int", "src0 + src1", "--bits 8 -- 127 1", ["-128"]),
        ("int", "src0 / src1", "-- -7,7 2", ["-3", "3"]),
        ("int", "src0 / src1", "-- -2147483648 -1", ["undefined"]),
        ("uint", "src0 << src1", "1 32", ["undefined"]),
        ("float", "src0 + src1", "--bits 16 2048 1", ["2048.0"]),
        ("float", "src0 * src1", "0x3f800000 -0.1", ["-0.1"]),
        ("float", "(int)src0", "1e20 0", ["undefined"]),
        ("uint", "dst = 0; for (int i = 0; i < bit_size; i++) dst += (src0 >> i) & 1;", "--bits 64 -1 0", ["64"]),
    ],
)
def test_folding(repo, type_, folding, arguments, values):
    assert define(repo, type_, folding).json("eval", "op", *arguments.split())["values"] == values


def test_each_revision_has_its_own_expression(toy):
    results = [toy.json("eval", "ishove", "--at", at, "--bits", "8", "1", "9")["result"] for at in ("1.2", "1.3")]
    assert results == [[0], [2]]


def test_the_intended_result_of_saturation(repo):
    define(repo, "int", "src0 + src1", "iadd_sat")
    answer = repo.json("eval", "iadd_sat", "--bits", "8", "127", "1")
    assert (answer["result"], answer["intended"]) == ([128], [127])
    assert answer["notes"] == ["Mesa's folding expression does not saturate as intended."]
    assert "intended" not in repo.json("eval", "iadd_sat", "1", "1")


SATURATING = "util_add_check_overflow({dest_type}, src0, src1) ? u_uintN_max(bit_size) : src0 + src1"


@pytest.mark.parametrize(
    ("name", "type_", "folding", "arguments", "result"),
    [
        ("uadd_sat", "uint", SATURATING, "1 1", 1),
        ("op", "int", "util_add_check_overflow({dest_type}, src0, src1)", "1 1", 1),
        ("op", "int", "util_sub_check_overflow({dest_type}, src0, src1)", "0 1", 1),
    ],
)
def test_overflow_of_one_bit(repo, name, type_, folding, arguments, result):
    answer = define(repo, type_, folding, name).json("eval", name, "--bits", "1", *arguments.split())
    (note,) = answer["notes"]
    assert answer["result"] == [result]
    assert "intended" not in answer
    assert "gcc's builtins" in note


TO_HALF = "_mesa_double_to_float16_rtne(uid(src0))"


@pytest.mark.parametrize(
    ("folding", "argument", "result", "intended"),
    [
        (TO_HALF, 0x7FEFFFFFFFFFFFFF, 0x7E00, 0x7C00),
        (TO_HALF, 0x7FE0000000000000, 0x7C00, None),
        (TO_HALF, 0xBEE52FFFFFFFEAD0, 0x80AA, 0x80A9),
        (TO_HALF, 0x3E6001FFFFFFFFFF, 0, 1),
        (TO_HALF, 0x3FF0020000000001, 0x3C01, None),
        ("_mesa_float_to_e4m3fn(uif(src0))", 0x3C700000, 0, 8),
        ("_mesa_float_to_e4m3fn(uif(src0))", 0x3C800000, 8, None),
        ("_mesa_float_to_e5m2_sat(uif(src0))", 0xB87FFFFF, 0x80, 0x84),
        ("_mesa_float_to_e5m2_sat(uif(src0))", 0x7F800000, 0x7B, None),
        ("_mesa_float_to_bfloat16_bits_rte(uif(src0))", 0xFF8DA01A, 0xFFCD, None),
        ("pack_32_to_r11g11b10_v3d(src0, 0x7bff)", 0xBC003C00, 0xF7C003C0, None),
    ],
)
def test_helpers_are_mesas_and_the_ideal_is_intended(repo, folding, argument, result, intended):
    answer = define(repo, "uint64", folding).json("eval", "op", hex(argument), "0")
    is_blamed = any("Mesa's helper" in note for note in answer["notes"])
    assert (answer["result"], answer.get("intended", [None])) == ([result], [intended])
    assert is_blamed == (intended is not None)
    assert "saturate" not in str(answer["notes"])


@pytest.mark.parametrize(
    ("type_", "folding", "arguments", "note"),
    [
        ("int", "src0 + src1 < src0 ? INT32_MAX : src0 + src1", "0x7fffffff/1 1", "signed overflow"),
        ("int", "-src0", "0x80000000 0", "signed overflow"),
        ("int", "abs(src0)", "0x80000000 0", "signed overflow"),
        ("uint", "src0 * src1", "--bits 16 0xffff 0xffff", "signed overflow"),
        ("int", "src0 + src1", "--bits 8 127 1", None),
        ("uint", "src0 + src1", "0xffffffff 1", None),
        ("int", "src0 + (int64_t)(uint32_t)src1", "0x7fffffff 1", None),
        ("float", "fmax(src0, src1)", "0x7f800001 1", "signalling NaN"),
        ("float", "src0 - src1", "inf inf", "payload"),
        ("float", "fmax(src0, src1)", "nan 1", None),
    ],
)
def test_what_c_does_not_promise_is_said(repo, type_, folding, arguments, note):
    notes = define(repo, type_, folding).json("eval", "op", *arguments.split())["notes"]
    assert [note in text for text in notes] == [True] if note else notes == []


def test_a_witness_says_that_it_rests_on_wrapping(repo):
    define(repo, "int32", "src0 + 1 > src0")
    repo.edit({"src0 + 1 > src0": "1"}, OPCODES).commit()
    assert "if signed overflow wraps" in " ".join(repo.run("diff", "HEAD^", "--witness").out.split())


@pytest.mark.parametrize(
    ("folding", "message"),
    [("dst = 0; while (1) dst++;", "does not end"), ("system(src0)", "the helper system is not modelled")],
)
def test_what_cannot_be_run(repo, folding, message):
    assert message in define(repo, "int", folding).error("eval", "op", "1", "2")


@pytest.mark.parametrize("arguments", ["1", "1 2 3", "--bits 8 256 1", "--bits 7 1 1", "1.5 1", "1,2 1,2,3", "x 1"])
def test_wrong_arguments_get_the_signature(repo, arguments):
    assert "Expected: ishove(int, uint32) -> int" in repo.error("eval", "ishove", *arguments.split())


@pytest.mark.parametrize(
    ("command", "values"),
    [
        ("rotate 10/11/12/13 1", "11 12 13 10"),
        ("rotate --index cluster_size=2 10/11/12/13 1", "11 10 13 12"),
        ("rotate 1.5/2 1", "2.0 1.5"),
        ("shuffle_up 10/11/12 1", "undefined 10 11"),
        ("quad_swap_vertical 0/1/2/3", "2 3 0 1"),
        ("byte_permute_amd 0x80000000 0x2a 0x0d0b0c00", str(0xFFFF002A)),
        ("lane_permute_16_amd 7/8/9 0x012 0", "9 8 7"),
    ],
)
def test_models(repo, command, values):
    repo.append(MODELLED).commit()
    assert repo.json("eval", *command.split())["values"] == values.split()


def test_atomics(repo):
    repo.append(MODELLED).commit()
    indices = ["--index", "atomic_op=imin", "--index", "sign_extend=1"]
    answer = repo.json("eval", "global_atomic_agx", *indices, "--memory", "0xffc=5", "--", "0x1000", "-1", "-2")
    assert (answer["result"], answer["memory"]) == ([5], {"0xffc": 2**32 - 2})
    answer = repo.json("eval", "global_atomic_swap", "--memory", "8=5", "8", "5", "6/7")
    assert (answer["result"], answer["memory"]) == ([5, 6], {"0x8": 6})


def test_a_model_is_for_one_shape(repo):
    repo.append('intrinsic("rotate", [0, 1, 1], 0)').commit()
    assert "its model is for the sources [0, 1]" in repo.error("eval", "rotate", "1", "1")
    assert repo.json("show", "rotate")["entries"][0]["evaluation"].startswith("no: ")
    assert "It arrives in" in repo.error("eval", "rotate", "--at", "HEAD^", "1", "1")


@pytest.mark.parametrize(
    ("mask", "summary"), [("& (bit_size - 1)", "8-bit ishove(1, 9): 0, then 2"), ("% 32", "none found among")]
)
def test_witnesses_only_when_asked(repo, mask, summary):
    repo.edit({"& 31": mask}, OPCODES).commit()
    for command in (["diff", "HEAD^"], ["check", "--base", "HEAD^"], ["patch", "-"]):
        assert summary in repo.run(*command, "--witness", stdin=repo.git("show")).out
        assert "witness" not in repo.run(*command, stdin=repo.git("show")).out
