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
    assert "intended" not in repo.json("eval", "iadd_sat", "1", "1")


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
