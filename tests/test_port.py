"""Moving a fork forwards and backwards."""

import os
import subprocess

import pytest
from support import DRIVER, RENAME, SPLIT, function, raised

from nirhist.demo.scaffold import BUILDERS, HEADER, OPCODES

ALGEBRAIC = "src/gallium/drivers/toy/toy_algebraic.py"


def fork(repo, files=None, line=None):
    """Leaves the first commit, after main has moved on."""
    repo.git("switch", "-c", "fork", repo.first)
    (repo.append(line) if line else repo).commit("The fork's own", files)
    return repo


def port(repo, *args):
    return repo.json("port", "--onto", "main", *args, exit=None)


def test_only_what_the_forks_commits_use(repo):
    repo.first = repo.commit(files={"src/old.c": function("use(nir_intrinsic_kind(instr));")})
    repo.edit(SPLIT).commit()
    renamed = repo.edit(RENAME).commit()
    (gone,) = port(fork(repo, {DRIVER: function("use(nir_intrinsic_cmask(instr));")}))["findings"]
    assert (gone["name"], gone["successors"], gone["commit"], gone["line"]) == ("CMASK", ["COMP_MASK"], renamed, 4)


@pytest.mark.parametrize(("sources", "verdict"), [("[1]", "the definitions are the same"), ("[2]", "differ in srcs")])
def test_a_name_that_both_sides_add(repo, sources, verdict):
    repo.append('intrinsic("nap", [1])').commit()
    (collision,) = port(fork(repo, line=f'intrinsic("nap", {sources})'))["findings"]
    assert collision["rule"] == "name-collision"
    assert verdict in collision["message"]


def test_a_helper_that_gave_way_is_credited_to_its_commit(repo):
    helper = "static inline void\nnir_store_widget(nir_builder *b, int address, int align, int value) {}\n"
    repo.first = repo.append(helper, HEADER).commit()
    dropped = repo.edit({helper: ""}, HEADER).commit()
    repo.append("int later;", HEADER).commit()
    (call,) = port(fork(repo, {DRIVER: function("nir_store_widget(b, a, 4, v);")}))["findings"]
    assert (call["rule"], call["commit"]) == ("builder-arguments", dropped)


def test_a_change_that_still_compiles(repo):
    changed = repo.edit({"Reads a widget.": "Reads half a widget."}).commit()
    fork(repo, {DRIVER: function("nir_load_widget(b, 1, 32, x, y);")})
    assert [(f["rule"], f["commit"]) for f in port(repo)["findings"]] == [("entry-changed", changed)]
    assert "To review" in repo.run("port", "--onto", "main").out


def test_the_report_leads_with_counts_and_keeps_what_cannot_matter_behind_an_option(repo):
    repo.edit({"[SKIP, KIND]": "[CMASK, SKIP, KIND]"}).edit({"src1 & 31": "31 & src1"}, OPCODES).commit()
    fork(repo, {DRIVER: function("nir_ishove(b, nir_load_widget(b, 1, 32, x, y), y);")})
    lines = repo.run("port", "--onto", "main").out.splitlines()
    assert lines[0].startswith("No findings")
    assert lines[-2].startswith("--all adds 3 findings")
    assert lines[-1].startswith("Not looked at:")
    assert repo.run("port", "--onto", "main", "--all").out.startswith("1 warning, 2 infos")
    repo.append("int slot(nir_intrinsic_instr *i) { return i->const_index[0]; }", DRIVER).commit()
    assert "slots of load_widget move" in repo.run("port", "--onto", "main").out


def test_indices_in_the_forks_own_entries(repo):
    repo.edit(SPLIT).edit(RENAME).commit()
    answer = port(fork(repo, line='intrinsic("nap", indices=[SKIP, CMASK, KIND])'))
    assert raised(answer["findings"]) == [("stale-name", "CMASK"), ("stale-name", "KIND")]
    assert [(edit["old"], edit["new"]) for edit in answer["edits"]] == [("CMASK", "COMP_MASK")]


def test_an_empty_range_is_no_pass(repo):
    repo.commit()
    assert "holds no commits" in repo.error("port", "HEAD..HEAD^", "--onto", "main")


def test_a_backport(repo):
    repo.edit(RENAME).commit()
    lacking = repo.append('intrinsic("nap")').commit()
    repo.commit(files={DRIVER: function("nir_nap(b);", "use(nir_intrinsic_comp_mask(instr));")})
    missing, respelled = repo.json("port", "HEAD^..HEAD", "--onto", repo.first, exit=1)["findings"]
    assert (missing["commit"], respelled["successors"]) == (lacking, ["CMASK"])
    assert "which the target lacks" in missing["message"]


OLD_SPELLINGS = {
    DRIVER: (
        "/* nir_pause, caf\xe9 */\r\n#define ALU(op) case nir_op_##op:\r\n"
        "void f(nir_builder *b) {\r\n\tnir_pause(b); nir_pause(b);\r\n\tswitch (op) { ALU(ishove) }\r\n"
        "\tnir_intrinsic_set_cmask(i, NIR_INTRINSIC_CMASK);\r\n\tnir_store_widget(b, x, y, .cmask = 1, .kind = 2);\r\n}"
    ),
    ALGEBRAIC: "import nir_algebraic\nrules = [(('~ishove@32', a, 0), a)]\n",
}


@pytest.fixture
def behind(repo):
    repo.edit(SPLIT).commit()
    repo.edit(RENAME | {"pause": "pause_lanes"}).edit({"ishove": "ishove_left"}, OPCODES).commit()
    return fork(repo, {path: text.encode("latin-1") for path, text in OLD_SPELLINGS.items()})


def test_write_keeps_every_other_byte_and_a_second_run_changes_nothing(behind):
    assert port(behind, "--write")["written"] == sorted(OLD_SPELLINGS)
    edits = {"pause(": "pause_lanes(", "ishove": "ishove_left", "cmask": "comp_mask", "CMASK": "COMP_MASK"}
    for path, text in OLD_SPELLINGS.items():
        for old, new in (edits | {".kind": ".src_kind"}).items():
            text = text.replace(old, new)
        assert (behind.path / path).read_bytes() == text.encode("latin-1")
    assert port(behind, "--write")["written"] == []
    behind.commit()
    assert port(behind, "--write")["edits"] == []


def test_git_applies_the_diff(behind):
    with behind.history() as history:
        patch = history.edits_as_patch(history.port("main"))
    subprocess.run(["git", "apply"], input=patch, cwd=behind.path, check=True)
    assert b"nir_pause_lanes(b)" in (behind.path / DRIVER).read_bytes()
    assert port(behind, "--write")["written"] == []


@pytest.mark.parametrize("path", ['src/say "hi".c', "src/back\\slash.c", "src/a\ttab.c", "src/a space.c", "src/ü.c"])
def test_odd_paths_are_reported_patched_and_written(repo, path):
    repo.edit(RENAME).commit()
    answer = port(fork(repo, {path: function("use(nir_intrinsic_cmask(instr));")}), "--diff")
    assert [(finding["path"], finding["line"]) for finding in answer["findings"]] == [(path, 4)]
    subprocess.run(["git", "apply"], input=answer["diff"].encode(), cwd=repo.path, check=True)
    patched = repo.read(path)
    assert "nir_intrinsic_comp_mask(" in patched
    repo.git("reset", "--hard")
    assert port(repo, "--write")["written"] == [path]
    assert repo.read(path) == patched


def test_write_refuses_uncommitted_changes(behind):
    behind.append("# mine", ALGEBRAIC)
    assert "uncommitted changes" in behind.error("port", "--onto", "main", "--write")
    assert behind.git("diff", "--name-only").split() == [ALGEBRAIC]


def test_a_rename_that_brings_an_index_takes_judgement(repo):
    repo.edit({'"pause"': '"pause_lanes", indices=[KIND]'}).commit("Rename pause to pause_lanes")
    answer = port(fork(repo, {DRIVER: function("nir_pause(b);")}))
    assert (answer["findings"][0]["successors"], answer["edits"]) == (["pause_lanes"], [])


SWITCH = "switch (i->intrinsic) {{ case nir_intrinsic_store_widget: {} case nir_intrinsic_load_widget: USE; }}"


@pytest.mark.parametrize(
    ("site", "edited"),
    [
        ("if (i->intrinsic == nir_intrinsic_load_widget) USE;", ["nir_intrinsic_dest_kind"]),
        ("assert(i->intrinsic == nir_intrinsic_store_widget); USE;", ["nir_intrinsic_src_kind"]),
        ("i = nir_intrinsic_instr_create(s, nir_intrinsic_load_widget); USE;", ["nir_intrinsic_dest_kind"]),
        (SWITCH.format("break;"), ["nir_intrinsic_dest_kind"]),
        (SWITCH.format("if (x) break;"), []),
        (SWITCH.format(""), []),
        ("if (other->intrinsic == nir_intrinsic_load_widget) USE;", []),
        ("if (i->intrinsic == nir_intrinsic_load_widget || x) USE;", []),
        ("if (i->intrinsic == nir_intrinsic_load_widget) { x(); } else { USE; }", []),
        ("if (i->intrinsic == nir_intrinsic_load_widget) { i = next(i); USE; }", []),
        ("if (i->intrinsic == nir_intrinsic_load_widget) { USE; i->intrinsic = other; }", []),
        (SWITCH.format("break; MORE_CASES:"), []),
        (SWITCH.format("break; MORE_CASES(x)"), []),
        (SWITCH.format("break; case other:"), []),
        (SWITCH.format("break;").replace("USE", "break; MORE_CASES: USE"), []),
        ("USE;", []),
    ],
)
def test_a_split_is_edited_only_where_the_site_decides(repo, site, edited):
    repo.edit(SPLIT).commit()
    answer = port(fork(repo, {DRIVER: function(site.replace("USE", "use(nir_intrinsic_kind(i))"))}))
    assert [edit["new"] for edit in answer["edits"]] == edited
    assert ("stale-name", "KIND") in raised(answer["findings"])


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ('intrinsic("pause_lanes", [1])', {}),
        (None, {"src/gallium/drivers/toy/own.h": "static void nir_pause_lanes(nir_builder *b) {}\n"}),
    ],
)
def test_no_edit_leads_to_a_name_that_the_fork_has_for_something_else(repo, line, files):
    repo.edit({"pause": "pause_lanes"}).commit()
    answer = port(fork(repo, {DRIVER: '#include "own.h"\n' + function("nir_pause(b);"), **files}, line))
    assert ("stale-name", "pause") in raised(answer["findings"])
    assert answer["edits"] == []


def test_a_write_that_fails_leaves_the_work_tree_as_it_was(behind, monkeypatch):
    replace = os.replace

    def fail_on_the_second_file(source, target):
        if str(source).endswith("new") and str(target).endswith(".py"):
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_the_second_file)
    assert "nothing was changed" in behind.error("port", "--onto", "main", "--write")
    assert behind.git("status", "--short", "--ignored") == ""
    assert not list(behind.path.rglob(".nirhist-*"))


def test_a_builder_that_keeps_its_name_through_a_rename_is_left(repo):
    repo.edit({'"ishove"': '"ishove32"'}, OPCODES).append("remap = {'ishove': 'ishove32'}", BUILDERS)
    repo.commit("Rename ishove to ishove32")
    edits = port(fork(repo, {DRIVER: function("use(nir_ishove(b, x, y), 1);\n   use(nir_op_ishove);")}))["edits"]
    assert [edit["new"] for edit in edits] == ["nir_op_ishove32"]
