"""`check --staged`, as git and pre-commit run it."""

import shlex
import shutil
import subprocess

import pytest
from support import DRIVER, NIRHIST, RENAME, function, raised

BREAK = [("index-renamed", "CMASK")]
STALE = [("stale-name", "CMASK")]
USE = function("nir_intrinsic_cmask(instr);")


def found(repo):
    return raised(repo.json("check", "--staged", exit=None)["findings"])


def branch(repo, name, files):
    repo.git("switch", "-c", name, repo.first)
    repo.commit(name, files)


@pytest.fixture
def sides(repo):
    """Main renames an index, and has a stale name of its own. `user` uses that index."""
    repo.edit(RENAME).commit("Rename", {"src/old.c": function("use(nir_intrinsic_gone);")})
    branch(repo, "user", {DRIVER: USE})
    branch(repo, "harmless", {"src/mine.c": "int mine;\n"})
    return repo


@pytest.mark.parametrize(
    ("current", "merged", "findings"),
    [
        ("harmless", ["main"], []),
        ("main", ["harmless"], []),
        ("user", ["main"], STALE),
        ("main", ["user"], STALE),
        ("harmless", ["main", "user"], STALE),
    ],
)
def test_a_merge_answers_for_what_it_brings_about(sides, current, merged, findings):
    sides.git("switch", current)
    sides.git("merge", "--no-commit", *merged)
    assert found(sides) == findings


def test_a_rename_made_during_a_merge(sides):
    sides.git("merge", "--no-commit", "main")
    sides.edit({'"skip"': '"hop"', "SKIP": "HOP"}).git("add", "--all")
    assert found(sides) == [("index-renamed", "SKIP")]


def test_the_hook_of_a_merge_that_commits_itself(sides):
    hook = sides.path / ".git/hooks/pre-merge-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.join(NIRHIST)} check --staged\n")
    hook.chmod(0o755)
    sides.git("merge", "main")
    done = subprocess.run(["git", "merge", "user"], cwd=sides.path, capture_output=True)
    assert done.returncode == 1
    assert b"stale-name" in done.stderr


def test_refs_and_all_files(repo, monkeypatch):
    repo.git("switch", "-c", "topic")
    repo.edit(RENAME).commit()
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert found(repo) == BREAK
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert found(repo) == []
    repo.git("switch", "main")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "topic")
    assert found(repo) == BREAK


def test_an_index_outside_the_repository(repo, toy, monkeypatch, tmp_path):
    shutil.copy(repo.path / ".git/index", tmp_path / "index")
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    monkeypatch.chdir(repo.path)
    repo.edit(RENAME).git("add", "--all")
    assert found(repo) == BREAK
    assert found(toy) == []  # the index is not that repository's


def test_a_first_commit(repo):
    repo.git("checkout", "--orphan", "fresh")
    assert found(repo) == []
    repo.write({DRIVER: function("use(nir_intrinsic_gone);")}).git("add", "--all")
    assert found(repo) == [("stale-name", "gone")]
