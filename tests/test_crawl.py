"""Crawling: dialects, graphs, kinds of clone, and tables that do not evaluate."""

import os
import subprocess

import pytest
from support import NIRHIST, RENAME, SPLIT, Repo, brief, nirhist

from nirhist.demo.scaffold import INTRINSICS, INTRINSICS_PRELUDE
from nirhist.extract import sandbox

OLD_HEADER = "src/glsl/nir/nir_intrinsics.h"
X_MACROS = """\
#define ARR(...) { __VA_ARGS__ }
#define FETCH(what, count) \\
   INTRINSIC(load_##what, count, ARR(1), true, 0, 0, 1, SKIP, xx, xx, NIR_INTRINSIC_CAN_ELIMINATE)

FETCH(widget, 1)
FETCH(gadget, 2) /* pads its sources */

INTRINSIC(pause, 0, ARR(0), false, 0, 0, 0, xx, xx, xx, 0)
"""
SAME_IN_PYTHON = """\
index("int", "skip")
intrinsic("load_widget", [1], 0, [SKIP], [CAN_ELIMINATE])
intrinsic("load_gadget", [1, 0], 0, [SKIP], [CAN_ELIMINATE])  # pads its sources

intrinsic("pause")
"""


def names(repo, at="HEAD"):
    return [entry["name"] for entry in repo.json("table", "--at", at)["intrinsics"]]


def test_entries_outlive_a_move_and_a_change_of_dialect(tmp_path):
    repo = Repo.empty(tmp_path / "old")
    repo.commit("Before NIR", {"README": "x"})
    born = repo.commit("Header", {OLD_HEADER: X_MACROS})
    repo.git("mv", "src/glsl", "src/compiler")
    repo.commit("Move")
    repo.git("rm", "src/compiler/nir/nir_intrinsics.h")
    repo.commit("Python", {INTRINSICS: INTRINSICS_PRELUDE + SAME_IN_PYTHON})

    assert [(e["type"], e["commit"]) for e in repo.json("log", "load_gadget")["events"]] == [("add", born)]
    assert repo.entry("load_gadget", "--at", born)["srcs"] == [1, 0]
    assert repo.json("verify")["mismatches"] == []
    assert "no NIR table" in repo.error("table", "--at", f"{born}^")


def test_generated_names_are_found(repo):
    repo.append('for size in (8, 16):\n    intrinsic(f"pack{size}", [1], 1)').commit()
    assert brief(repo.latest()) == ["add >pack16", "add >pack8"]


def test_editing_a_helper_changes_what_it_made(repo):
    repo.append('def probe(name):\n    intrinsic("probe_" + name, [1])\nprobe("a")').commit()
    repo.edit({"name, [1])": "name, [1, 2])"}).commit()
    assert repo.latest()[0]["fields"]["srcs"] == {"old": [1], "new": [1, 2]}


def test_a_second_crawl_mines_only_what_is_new(repo):
    assert repo.json("crawl")["new_revisions"] == 1
    repo.commit("Elsewhere", {"README": "x"})
    assert repo.json("crawl")["new_revisions"] == 0
    repo.append('intrinsic("nap")').commit()
    assert repo.json("crawl")["new_revisions"] == 1


def test_a_query_follows_a_rewritten_branch(repo):
    repo.append('intrinsic("nap")').commit()
    assert "nap" in names(repo)
    repo.git("reset", "--hard", "HEAD^")
    repo.append('intrinsic("doze")').commit()
    assert names(repo) == ["doze", "load_widget", "pause", "store_widget"]
    assert "no intrinsic, index, opcode or declaration is called nap" in repo.error("log", "nap")


def test_a_deleted_branch_is_forgotten(repo):
    repo.git("switch", "-c", "topic")
    repo.append('intrinsic("nap")').commit()
    repo.run("crawl")
    repo.git("switch", "main")
    assert "on another branch" in repo.error("log", "nap")
    for command in ("branch -D topic", "reflog expire --expire=now --all", "gc --prune=now"):
        repo.git(*command.split())
    assert repo.json("verify")["revisions"] == 1


@pytest.mark.parametrize(
    "edit",
    [
        {"INTR_OPCODES": "ROWS"},
        {"INTR_INDICES": "SLOTS"},
        {"self.bit_sizes": "self.widths", " sizes": " bit_sizes"},
        {'intrinsic("pause")': 'INTR_OPCODES.pop("load_widget")'},
    ],
)
def test_a_table_of_another_shape_is_unreadable_and_not_empty(repo, edit):
    repo.edit(edit).commit()
    assert "unreadable" in repo.error("table")


def test_a_merge_is_credited_only_with_its_own_change(repo):
    repo.git("switch", "-c", "side")
    side = repo.edit({"# Reads": 'intrinsic("early")\n\n# Reads'}).commit()
    repo.git("switch", "main")
    main = repo.append('intrinsic("late")').commit()
    repo.git("merge", "--no-commit", "side")
    merge = repo.append('intrinsic("sneaked")').commit("Merge")

    added = {event["new"][0]: event["commit"] for event in repo.json("log", "--type", "add")["events"]}
    assert (added["early"], added["late"], added["sneaked"]) == (side, main, merge)
    assert "late" not in names(repo, "side")
    assert repo.json("verify")["mismatches"] == []


def test_order_comes_from_ancestry(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
    repo.edit({'intrinsic("pause")\n': ""}).commit()
    assert brief(repo.json("log", "pause")["events"]) == ["remove pause>", "add >pause"]


@pytest.mark.parametrize(
    "line", ["intrinsic((", "while True: pass", 'open("escaped", "w").write("x")', "import os; os.system('>escaped')"]
)
def test_the_crawl_goes_past_an_unreadable_table(repo, tmp_path, monkeypatch, line):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 1)
    broken = repo.append(line).commit()
    repo.edit({line: 'intrinsic("nap")'}).commit()

    assert [problem["commit"] for problem in repo.json("crawl")["unreadable"]] == [broken]
    assert "unreadable" in repo.error("table", "--at", broken)
    assert brief(repo.latest()) == ["add >nap"]
    assert not list(tmp_path.rglob("escaped"))


def test_a_shallow_boundary_is_no_birth_and_deepening_mends_it(repo):
    repo.edit(RENAME).commit()
    repo.append('intrinsic("nap")').commit()
    shallow = repo.clone("shallow", "--depth=2")
    assert shallow.json("log", "pause")["events"] == []
    assert "unknown" in shallow.run("show", "pause").out
    shallow.git("fetch", "--unshallow")
    assert shallow.json("log") == repo.json("log")


@pytest.mark.parametrize("options", [["--bare"], ["--filter=blob:none", "--no-checkout"], ["--filter=tree:0"]])
def test_other_kinds_of_clone(repo, options):
    repo.edit(SPLIT).commit()
    assert repo.clone("other", *options).json("log") == repo.json("log")


def test_a_linked_work_tree_and_a_folder_inside_it(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", tmp_path / "linked")
    Repo(tmp_path / "linked").append('intrinsic("nap")').commit()
    monkeypatch.chdir(tmp_path / "linked" / "src")
    assert "nap" in nirhist("table").out
    assert "nap" not in names(repo)


def test_sha256(tmp_path):
    repo = Repo.create(tmp_path / "long", "--object-format=sha256")
    commit = repo.edit(RENAME).commit()
    assert {event["commit"] for event in repo.latest()} == {commit}
    assert "rename CMASK>COMP_MASK" in brief(repo.latest())


def test_git_settings_change_nothing(repo):
    repo.edit(SPLIT).commit("Split KIND, é")
    unusual = repo.clone("unusual")
    settings = {
        "diff.noprefix": "true",
        "diff.mnemonicPrefix": "true",
        "diff.external": "false",
        "diff.renames": "copies",
        "color.ui": "always",
        "log.showSignature": "true",
        "log.follow": "true",
        "format.pretty": "oneline",
        "i18n.logOutputEncoding": "ISO-8859-1",
    }
    for name, value in settings.items():
        unusual.git("config", name, value)
    assert unusual.json("log") == repo.json("log")


def test_clone_is_blobless_and_crawled(repo, tmp_path):
    repo.commit("Ballast", {"ballast.bin": "x" * 1000})
    repo.edit(SPLIT).commit()
    assert "Crawled 2 new revisions" in nirhist("clone", repo.path.as_uri(), "copy").out
    copy = Repo(tmp_path / "copy")
    assert copy.json("log") == repo.json("log")
    ballast = repo.git("rev-parse", "HEAD:ballast.bin").strip()
    assert f"?{ballast}" in copy.git("rev-list", "--objects", "--missing=print", "HEAD")
    assert "in the way" in nirhist("clone", repo.path.as_uri(), "copy", exit=2).err
    assert "failed" in nirhist("clone", (tmp_path / "nothing").as_uri(), "none", exit=2).err


def test_the_repository_is_only_read(toy):
    def state():
        return {path: path.read_bytes() for path in toy.path.rglob("*") if path.is_file()}

    before = state()
    for command in ("crawl", "verify", "check", "uses pause --history", "port main..fork --onto main --diff"):
        assert toy.run(*command.split(), exit=None).exit < 2
    assert state() == before


def test_what_is_no_mesa(tmp_path):
    assert "not in a git repository" in nirhist("crawl", exit=2).err
    assert "not a folder" in nirhist("-C", "nowhere", "crawl", exit=2).err
    other = Repo.empty(tmp_path / "other")
    assert "no commits" in other.error("crawl")
    other.commit("One", {"README": "x"})
    assert "no NIR table" in other.error("table")


def test_without_git(repo):
    done = subprocess.run([*NIRHIST, "-C", repo.path, "crawl"], env={**os.environ, "PATH": ""}, capture_output=True)
    assert (done.returncode, done.stderr) == (2, b"error: git was not found. Install it, or add it to PATH.\n")
