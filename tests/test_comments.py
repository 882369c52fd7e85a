"""Which comment is an entry's own, which is its section's, and how each is laid out."""

import random
import textwrap
from pathlib import Path

import pytest

from nirhist.demo.scaffold import INTRINSICS, OPCODES
from nirhist.extract.prose import prose


def calls(names, helper="intrinsic"):
    return "".join(f'{helper}("{name}")\n' for name in names.split())


def helper(name):
    return f"def {name}(name):\n    intrinsic(name)\n\n"


def comments(repo, glob):
    return {page["entry"]["name"]: (page["entry"]["doc"], page["section_doc"]) for page in shown(repo, glob)}


def shown(repo, glob):
    return repo.json("show", glob)["entries"]


NEITHER = None, None
CASES = {
    "the first of a run": (
        "# Halts.\n" + calls("halt_q go_on_q"),
        {"halt_q": ("Halts.", None), "go_on_q": NEITHER},
    ),
    "siblings, up to a stranger": (
        "# A corner.\n" + calls("x_q y_q far_off_q z_q"),
        {"y_q": ("A corner.", None), "far_off_q": NEITHER, "z_q": NEITHER},
    ),
    "only a few siblings": (
        calls("top_q") + "# A corner.\n" + calls("v_q w_q x_q y_q z_q"),
        {"y_q": ("A corner.", None), "z_q": NEITHER},
    ),
    "a word of the first alone": ("# The width.\n" + calls("width_q height_q"), {"height_q": NEITHER}),
    "a verb in common": ("# A depth.\n" + calls("load_aq load_bq"), {"load_bq": NEITHER}),
    "a named entry": ("# See go_on_q.\n" + calls("halt_q go_on_q"), {"go_on_q": ("See go_on_q.", None)}),
    "sources fit the same shape": (
        '# src[] = { row }\nintrinsic("a_q", [1])\nintrinsic("b_q", [1])\nintrinsic("c_q", [1], 1)',
        {"b_q": ("src[] = { row }", None), "c_q": NEITHER},
    ),
    "another shape in mid-paragraph": (
        calls("top_q") + '# SKIP is a row.\nintrinsic("a_q", indices=[SKIP])\nintrinsic("b_q")',
        {"b_q": NEITHER},
    ),
    "a heading": (
        "# Tile intrinsics\n" + calls("a_q b_q") + "# Mine.\n" + calls("c_q") + "\n" + calls("d_q"),
        {"a_q": (None, "Tile intrinsics"), "c_q": ("Mine.", "Tile intrinsics"), "d_q": NEITHER},
    ),
    "a plural that is not the subject": (
        "# A stop for intrinsics.\n" + calls("halt_q go_on_q"),
        {"halt_q": ("A stop for intrinsics.", None)},
    ),
    "a long run": (
        "# Tiles.\n" + calls("a_q b_q c_q d_q e_q") + "# Mine.\n" + calls("f_q"),
        {"a_q": (None, "Tiles."), "e_q": (None, "Tiles."), "f_q": ("Mine.", None)},
    ),
    "a free comment": ("# Tiles.\n\n" + calls("a_q"), {"a_q": (None, "Tiles.")}),
    "a free comment that names it": ("# Use a_q.\n\n" + calls("a_q"), {"a_q": ("Use a_q.", None)}),
    "a banner": ("# The rest:\n\n" + calls("a_q"), {"a_q": NEITHER}),
    "an afterthought": (calls("a_q") + "# No more.\n\n" + calls("b_q"), {"a_q": NEITHER, "b_q": NEITHER}),
    "above and beside": ('# Above.\nintrinsic("a_q")  # Beside.', {"a_q": ("Above.\n\nBeside.", None)}),
    "a helper's own": ("# a stop takes nothing\n" + helper("stop") + calls("a_q", "stop"), {"a_q": NEITHER}),
    "a title over helpers": (
        "# Stops\n#\n# All wait.\n"
        + helper("stop")
        + helper("stop2")
        + "\n".join([calls("a_q", "stop2"), calls("b_q"), calls("c_q", "stop")]),
        {"a_q": (None, "Stops\n\nAll wait."), "b_q": NEITHER, "c_q": NEITHER},
    ),
    "a loop": ('# Both axes.\nfor n in "xy":\n    intrinsic(n + "_q")', {"x_q": (None, "Both axes.")}),
    "a generator": ('# Generate them.\nfor n in "xy":\n    intrinsic(n + "_q")', {"x_q": NEITHER}),
    "a string is no comment": ('TEXT = """\n\n# Tiles.\n\n"""\n' + calls("a_q"), {"a_q": NEITHER}),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_whose_comment(repo, text, expected):
    repo.append(f"\n{text}").commit()
    found = comments(repo, "*q")
    assert {name: found[name] for name in expected} == expected


def test_opcodes_that_differ_in_their_type_are_siblings(repo):
    rows = "".join(f'opcode("{name}", "int", ["int"], "src0")\n' for name in ("imean", "umean"))
    repo.append(f"\n# Rounds down.\n{rows}", OPCODES).commit()
    assert repo.entry("umean")["doc"] == "Rounds down."


def test_a_header(repo):
    row = "INTRINSIC({}, 0, ARR(0), false, 0, 0, 0, xx, xx, xx, 0)\n".format
    header = (
        "#define ARR(...) { __VA_ARGS__ }\n\n"
        f"/*\n * Steps:\n *   - wait\n *   - go\n */\n{row('a_q')}\n"
        f"/* Tile intrinsics */\n{row('b_q')}{row('c_q')}\n"
        f"/* a stop takes nothing */\n#define STOP(name) {row('name')}\nSTOP(d_q)\n"
    )
    repo.git("rm", INTRINSICS)
    repo.commit(files={INTRINSICS.replace(".py", ".h"): header})
    tiles = None, "Tile intrinsics"
    steps = "Steps:\n  - wait\n  - go", None
    assert comments(repo, "*_q") == {"a_q": steps, "b_q": tiles, "c_q": tiles, "d_q": NEITHER}


def test_a_section_is_labelled_and_is_no_event(repo):
    repo.append("\n# Tile intrinsics\n" + calls("a_q b_q")).commit()
    repo.edit({"Tile intrinsics": "<b>Queue</b> intrinsics"}).commit()
    assert repo.latest() == []
    assert "Comment on its section:\n    <b>Queue</b> intrinsics" in repo.run("show", "b_q").out
    assert "Tile intrinsics" in repo.run("show", "b_q", "--at", "HEAD^").out
    repo.run("site", "public")
    (page,) = Path("public").rglob("b_q.html")
    assert 'its section:</p><blockquote class="doc">&lt;b&gt;Queue' in page.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Its sources:\n  0. Row\n  1. Column",
        "Rules follow.\n- One, which is\n  long.\n- Two.\nAnd so on.",
        "It is scaled:\n\n      at = (row + skip) << 2\n\nAlways.",
        "The mean\nm = (a + b) / 2\n  = a / 2 + b / 2",
        "bit | name\n  0 | wide",
        "Use it so\nif (ready()) {\n   go();\n}",
    ],
)
def test_lists_and_formulas_stay_as_written(repo, text):
    repo.append("\n" + textwrap.indent(text, "# ", lambda line: True) + "\n" + calls("a_q")).commit()
    assert repo.entry("a_q")["doc"] == text


def test_a_list_names_the_sources(repo):
    repo.append('\n# Takes:\n#  0. The first\n#     row\n#  1. Column\nintrinsic("a_q", [1, 1])').commit()
    assert shown(repo, "a_q")[0]["source_names"] == ["The first row", "Column"]


def test_no_wrapping_changes_a_plain_paragraph():
    text = "Reads a row - or none when the index is 0. Here size = rows times two, and so on. src[] = { row, at }"
    generator = random.Random(1)
    for _ in range(100):
        lines = textwrap.wrap(text, generator.randint(45, 100), subsequent_indent=" " * generator.randint(0, 3))
        assert prose(lines) == text
