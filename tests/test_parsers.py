"""Our own parsers on damaged input, and the evaluator against gcc."""

import random
import shutil
import subprocess

import pytest
from parsers import PARSERS, attempt, mutated

from nirhist import Opcode
from nirhist.eval.constant_folder import Folder


@pytest.mark.parametrize("name", PARSERS)
def test_damage_is_refused_and_never_a_crash(name):
    parse, sample = PARSERS[name]
    rng = random.Random(name)
    assert attempt(parse, sample)
    assert any([attempt(parse, mutated(rng, sample)) for _ in range(150)])  # noqa: C419 (each has to run)


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("(src0) & 3", 1),
        ("(MAX2(src0, 2)) * 3", 15),
        ("(uint) -1", 2**32 - 1),
        ("(float16_t)(src0) / 2 * 2", 5),
        ("int a[2] = {3, 4}; dst = (a[1]) & src0; (dst)++;", 5),
        ("int i = 0; dst = (i++, i); do dst += ++i; while (i < 3);", 6),
        ("union { uint32_t all; struct { uint16_t low, high; }; } u; u.all = 0x20001; dst = u.high;", 2),
    ],
)
def test_the_evaluator_tells_types_from_variables(code, result):
    assert Folder(Opcode("op", 0, "int64", (0,), ("int32",), const_expr=code), 32).fold([[5]]) == [result]


TYPES = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)] + ["float", "double", "bool"]
LEAVES = ["src0", "src1"] * 5 + ["1", "7u", "31", "0x80000000", "3ll", "2147483648", "0.1f", "2.5", "-9"]
LEAVES += ["-2147483648", "-1u", "sizeof(uint16_t)", "sizeof(src0)", "sizeof(long)"]
OPERATORS = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", ">=", "==", "&&", "||"]
INPUTS = [0, 1, 5, 127, 200, 2**31 - 1, 2**31, 2**32 - 1, 2**32 - 7, 0x12345678]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    a, b, c = (rng.choice(["({})", " {}"]).format(expression(rng, rng.randrange(depth))) for _ in range(3))
    binary = f"{a} {rng.choice(OPERATORS)} {b}"
    return rng.choice([binary] * 4 + [f"({rng.choice(TYPES)}){a}", f"{rng.choice('-~!')}{a}", f"{a} ? {b} : {c}"])


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
@pytest.mark.parametrize("seed", range(3))
def test_the_evaluator_agrees_with_gcc_wherever_c_is_defined(seed):
    rng, cases = random.Random(seed), []

    def try_out(code, inputs):
        opcode = Opcode("op", 0, "int64", (0, 0), ("int32", "uint32"), const_expr=code)
        (result,) = Folder(opcode, 32).fold([[number] for number in inputs])
        if result is not None:
            cases.append((code, inputs, result))

    while len(cases) < 400:
        attempt(lambda code: try_out(code, rng.choices(INPUTS, k=2)), expression(rng, 4))
    lines = (f'src0 = {a}u; src1 = {b}u; dst = {code}; printf("%lu\\n", dst);' for code, (a, b), _ in cases)
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdbool", "stdint", "stdio"))
    source = f"{headers}int main() {{ volatile int32_t src0; volatile uint32_t src1; int64_t dst; {' '.join(lines)} }}"
    subprocess.run(["gcc", "-w", "-fwrapv", "-ffp-contract=off", "-xc", "-"], input=source.encode(), check=True)
    theirs = map(int, subprocess.check_output(["./a.out"]).split())
    assert [(*case, result) for case, result in zip(cases, theirs, strict=True) if case[2] != result] == []
