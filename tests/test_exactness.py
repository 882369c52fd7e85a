"""A table is what CPython makes of it when Mesa's build imports it, or else unreadable."""

import random

import pytest

from nirhist.demo.scaffold import INTRINSICS, INTRINSICS_PRELUDE
from nirhist.errors import UnreadableError
from nirhist.extract.reader import TableReader

START = (
    INTRINSICS_PRELUDE
    + 'index("int", "skip")\nWIDTHS = [1]\nintrinsic("first", WIDTHS, indices=[SKIP])\nintrinsic("second")\n'
)
EXACT = [
    'intrinsic("first", [2, 2])',
    'def again():\n    intrinsic("second", [3])\nagain()',
    "WIDTHS.append(2)",
    "WIDTHS *= 2",
    "WIDTHS += [4]",
    "WIDTHS = [5]",
    'intrinsic("third", WIDTHS)',
    'INTR_OPCODES["second"].dest_components = 3',
    'intrinsic("count", [len(INTR_OPCODES)])',
    'if __name__ == "__main__":\n    import sys\n    intrinsic("script")',
    'def slot(name):\n    index("int", name)\nslot("extra")\nintrinsic("slotted", indices=[EXTRA])',
    'def bind(name):\n    globals()[name] = 7\nbind("SEVEN")\nintrinsic("bound", [SEVEN])',
    'for n, (a, b) in enumerate(zip("ab", "cd")):\n    intrinsic(a + b, [n])',
    'intrinsic("_".join(c for c in reversed("abc")))',
    'WIDE = {"b", "a"}\nfor c in sorted(WIDE):\n    intrinsic(c, [int("a" in WIDE)])',
    'ONCE = map(int, "12")\nintrinsic("all", list(ONCE))\nintrinsic("none", list(ONCE))',
    'import re\nintrinsic(re.compile(r"[a-z]+(?P<bits>\\d+)?").match("int8 x").group(0))',
    'import itertools\nfor a, b in itertools.product("xy", "zw"):\n    intrinsic(a + b)',
    'import math\nintrinsic("log", [int(math.log2(8)), math.ceil(7 / 2), -7 // 2 % 3, round(2.5)])',
    'def sized(id, hash=2):\n    intrinsic("v%d_%02x" % (id, hash))\nsized(1)',
]
REFUSED = [
    "intrinsic(__name__)",
    'if __name__ != "__main__":\n    intrinsic("imported")',
    'try:\n    import textwrap\n    intrinsic("wrapped")\nexcept ImportError:\n    pass',
    'try:\n    callable(len)\n    intrinsic("called")\nexcept NameError:\n    pass',
    'if hasattr("", "upper"):\n    intrinsic("upper")',
    'intrinsic("real", [getattr(1, "real", 7)])',
    'import sys\nintrinsic("python", [sys.version_info[1]])',
    'from os import environ\nintrinsic(environ.get("NAME", "unset"))',
    'intrinsic("file", [len(__file__)])',
    'for n in xrange(2):\n    intrinsic(f"x{n}")',
    'if "SKIP" in globals():\n    intrinsic("seen")',
    'for n in [2]:\n    globals()["WIDTHS"] = [n]\n    intrinsic("late", WIDTHS)',
    'intrinsic("order", list({3, 1, 2}))',
    'SIZES = {3, 1, 2}\nintrinsic("order", list(SIZES))',
    'PAIRS = zip([1], [2])\nintrinsic("twice", [len(list(PAIRS)), len(list(PAIRS))])',
    '(intrinsic(c) for c in "ab")',
    'any(intrinsic(c) or True for c in "ab")',
    "for n, w in enumerate(WIDTHS):\n    if n < 2:\n        WIDTHS.append(w)",
    'class No:\n    def __bool__(self):\n        return False\nif No():\n    intrinsic("yes")',
    'n = 999\nintrinsic("same", [int(n + 1 is n + 1)])',
    'intrinsic("hashed", [hash((1, 2)) % 4])',
    'import re\nintrinsic("r" + re.sub("(a)", r"\\1x", "a"))',
    'import re\nintrinsic("end", [int(bool(re.match("a$", "a\\n")))])',
    'INTR_OPCODES["alias"] = INTR_OPCODES["first"]',
    'intrinsic("half", [1.5])',
    'assert "second" not in INTR_OPCODES',
]


def in_cpython(text):
    names = {"__name__": "nir_intrinsics"}
    exec(text, names)
    return {
        name: (tuple(row.src_components), max(row.dest_components, -1), tuple(i.name.upper() for i in row.indices))
        for name, row in names["INTR_OPCODES"].items()
    }


def in_sandbox(reader, text):
    intrinsics = reader.read({INTRINSICS: text}).intrinsics
    return {name: (e.srcs, -1 if e.dest is None else e.dest, e.indices) for name, e in intrinsics.items()}


@pytest.fixture
def reader():
    """It takes a file's text for its blob id."""
    with TableReader(str.encode) as reader:
        yield reader


@pytest.mark.parametrize("ending", EXACT)
def test_exact_and_without_a_trace_in_the_revision_before(reader, ending):
    for text in f"{START}{ending}\n", START:
        assert in_sandbox(reader, text) == in_cpython(text)


@pytest.mark.parametrize("ending", REFUSED)
def test_refused(reader, ending):
    assert in_sandbox(reader, START) == in_cpython(START)
    with pytest.raises(UnreadableError):
        in_sandbox(reader, f"{START}{ending}\n")


def test_one_reader_through_many_versions(reader):
    chance = random.Random(1)
    for _ in range(100):
        text = START + "\n".join(chance.sample(EXACT, 3)) + "\n"
        assert in_sandbox(reader, text) == in_cpython(text), text
