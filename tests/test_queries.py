"""table, show, log, blame and diff."""

import csv
import io
import shutil
import subprocess

import pytest
from support import SPLIT, brief

from nirhist import InputError, NotFoundError, replay


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["*_widget"], ["load_widget", "store_widget"]),
        (["--index", "dest_kind"], ["load_widget"]),
        (["--flag", "CAN_ELIMINATE"], ["load_widget"]),
        (["--divergence", "named_src"], ["load_widget"]),
        (["--vendor", "amd"], ["store_gizmo_2d_amd", "store_gizmo_amd"]),
        (["--kind", "opcode"], ["ishove"]),
    ],
)
def test_table_filters(toy, filters, expected):
    table = toy.json("table", *filters)
    assert [entry["name"] for part in ("intrinsics", "indices", "opcodes") for entry in table[part]] == expected


def test_a_comment_stays_text_in_every_format(repo):
    repo.append('\n# =cmd() | <b>x</b> \x1b[31m\nintrinsic("nap")').commit("Add \x1b]0;title\x07 nap")
    (row,) = csv.DictReader(io.StringIO(repo.run("table", "nap", "--format", "csv").out))
    assert row["doc"].startswith("'=cmd() | <b>")
    assert r"\| \<b\>x" in repo.run("table", "nap", "--format", "markdown").out
    shown = repo.run("show", "nap").out
    assert "\x1b" not in shown
    assert r"\x1b]0;title\x07" in shown


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_the_c_table_compiles(repo):
    declarations = """
        #include <stdbool.h>
        enum { nir_intrinsic_load_widget, nir_intrinsic_pause, nir_intrinsic_store_widget, nir_num_intrinsics };
        enum { NIR_INTRINSIC_SKIP, NIR_INTRINSIC_CMASK, NIR_INTRINSIC_KIND, NIR_INTRINSIC_CAN_ELIMINATE };
        typedef struct {
           const char *name;
           int num_srcs, src_components[4], has_dest, dest_components, dest_bit_sizes, bit_size_src;
           int num_indices, indices[4], index_map[4], flags;
        } nir_intrinsic_info;
    """
    main = "int main() { return nir_intrinsic_infos[nir_intrinsic_store_widget].index_map[NIR_INTRINSIC_KIND]; }"
    source = declarations + repo.run("table", "--format", "c").out + main
    subprocess.run(["gcc", "-Werror", "-xc", "-", "-o", "table"], input=source.encode(), check=True)
    assert subprocess.run(["./table"]).returncode == 3


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("nir_intrinsic_load_widget", "load_widget"),
        ("nir_op_ishove", "ishove"),
        ("dest_kind", "DEST_KIND"),
        ("NIR_INTRINSIC_DEST_KIND", "DEST_KIND"),
        ("nir_intrinsic_set_dest_kind", "DEST_KIND"),
        ("load_wi*", "load_widget"),
    ],
)
def test_names_as_people_type_them(toy, typed, name):
    assert toy.entry(typed)["name"] == name


def test_a_name_in_two_kinds(repo):
    repo.append('intrinsic("skip")').commit()
    assert [page["entry"]["kind"] for page in repo.json("show", "skip")["entries"]] == ["intrinsic", "index"]
    assert repo.entry("skip", "--kind", "index")["name"] == "SKIP"


def test_mistakes_get_close_matches(toy):
    assert "Did you mean load_widget" in toy.error("show", "load_wiget")
    assert "Did you mean main" in toy.error("table", "--at", "mian")
    assert "It has: 1.0, 1.1, 1.2, 1.3" in toy.error("table", "--at", "9.9")
    assert "Did you mean SKIP" in toy.error("table", "--index", "skp")
    assert "Did you mean srcs" in toy.error("log", "--field", "src")
    assert "It arrives in" in toy.error("show", "store_gizmo_amd", "--at", "1.0")
    assert "unknown revision" in toy.error("table", "--at=--output=x")


def test_show(toy):
    lines = [" ".join(line.split()) for line in toy.run("show", "store_widget").out.splitlines()]
    assert "src1 address scalar" in lines
    assert "2 SRC_KIND nir_alu_type: How to read the source." in lines
    place = toy.json("show", "store_widget")["entries"][0]["place"]
    assert toy.read(place["path"]).splitlines()[place["line"] - 1].startswith('intrinsic("store_widget"')
    assert toy.json("show", "SKIP")["entries"][0]["carriers"] == ["load_widget", "store_widget"]
    assert toy.json("show", "KIND")["entries"][0]["use_instead"] == ["DEST_KIND", "SRC_KIND"]


def test_a_split_is_one_event_with_its_changes_folded_under_it(repo):
    repo.edit(SPLIT).commit()
    assert brief(repo.latest())[0] == "split KIND>DEST_KIND,SRC_KIND"
    text = repo.run("log", "--range", "HEAD^..HEAD").out
    assert "changes 2 intrinsics" in text
    assert "  change " not in text


def test_log_follows_renames_both_ways(toy):
    expected = ["rename CMASK>COMPONENT_MASK", "add >CMASK"]
    for name in ("CMASK", "COMPONENT_MASK"):
        assert (
            brief(toy.json("log", name, "--kind", "index", "--type", "add", "--type", "rename")["events"]) == expected
        )


def test_a_reused_name_stays_apart(toy):
    today = toy.json("log", "pause")
    assert brief(today["events"]) == ["add >pause"]
    earlier = toy.json("log", "pause", "--at", today["namesakes"][0]["at"])
    assert brief(earlier["events"]) == ["rename pause>lane_pause", "add >pause"]


def test_a_name_that_returns_unchanged_is_the_same_entry(repo):
    repo.edit({'intrinsic("pause")\n': ""}).commit()
    repo.git("revert", "HEAD")
    assert brief(repo.json("log", "pause")["events"]) == ["add >pause", "remove pause>", "add >pause"]
    assert repo.json("diff", repo.first)["events"] == []


def test_log_by_field(toy):
    assert brief(toy.json("log", "--field", "const_expr")["events"]) == ["change ishove>ishove"]


def test_blame_sees_through_a_rename(repo):
    flagged = repo.edit({'"pause"': '"pause", flags=[CAN_REORDER]'}).commit()
    renamed = repo.edit({'"pause"': '"pause_lanes"'}).commit()
    commits = {field["field"]: field["commit"] for field in repo.json("blame", "pause_lanes")["entries"][0]["fields"]}
    assert (commits["srcs"], commits["flags"], commits["name"]) == (repo.first, flagged, renamed)


def test_diff_composes_and_runs_backwards_and_across_branches(repo):
    repo.git("branch", "side")
    repo.edit({'"pause"': '"pause_lanes"'}).commit()
    repo.edit({'"pause_lanes"': '"pause_all_lanes"'}).commit()
    repo.git("switch", "side")
    repo.append('intrinsic("nap", [1])').commit()
    assert brief(repo.json("diff", repo.first, "main")["events"]) == ["rename pause>pause_all_lanes"]
    assert brief(repo.json("diff", "main..side")["events"]) == ["rename pause_all_lanes>pause", "add >nap"]


def test_diff_as_release_notes(toy):
    assert "| index | `KIND` | split (inferred" in toy.run("diff", "1.0", "2.0", "--format", "markdown").out


def test_the_api(toy):
    with toy.history() as history:
        old, new = (history.table(at).table for at in ("1.0", "2.0"))
        assert replay(old, history.diff("1.0", "2.0").events) == new
        assert new.intrinsics["store_widget"].indices == ("SKIP", "COMPONENT_MASK", "SRC_KIND")
        with pytest.raises(NotFoundError):
            history.show("nothing_like_it")
        with pytest.raises(InputError):
            history.log(types="renamed")


@pytest.mark.parametrize(
    "typed",
    [
        "@load_widget",
        "\u2018nir_load_widget\u2019",
        "nir_load_widget(b, 1",
        "case nir_intrinsic_load_widget:",
        "load_widget[",
    ],
)
def test_a_name_as_it_is_met(repo, typed):
    assert repo.entry(typed)["name"] == "load_widget"
    assert [entry["name"] for entry in repo.json("table", typed)["intrinsics"]] == ["load_widget"]


def test_a_number_is_a_value_at_a_revision(repo):
    repo.append('intrinsic("nap")').commit()
    assert repo.entry("1", "--kind", "intrinsic")["name"] == "nap"
    assert repo.entry("intrinsic:1", "--at", "HEAD^")["name"] == "pause"
    assert repo.entry("unsupported nir_op 0")["name"] == "ishove"
    assert "--kind opcode" in repo.error("show", "1")
    assert "the last is 0" in repo.error("show", "1", "--kind", "opcode")
