"""Which release an event is in, and releases as revisions."""

from support import brief

from nirhist import History


def bump(repo, version):
    repo.commit(f"Bump to {version}", {"VERSION": f"{version}\n"})


def add(repo, name, message="Add it"):
    return repo.append(f'intrinsic("{name}")').commit(message)


def birth(repo, name, *args):
    return repo.json("log", name, *args)["events"][-1]


def test_without_tags(repo):
    link = "https://gitlab.example.org/m/m/-/merge_requests/7"
    add(repo, "first", f"Add it\n\nPart-of: <{link}>")
    bump(repo, "1.1.0-devel")
    add(repo, "second")
    assert (birth(repo, "first")["release"], birth(repo, "first")["merge_request"]) == ("1.0", link)
    assert birth(repo, "second")["release"] == "1.1"
    assert brief(repo.json("diff", "1.0", "1.1")["events"]) == ["add >second"]
    assert "inferred from VERSION" in repo.run("crawl").out
    repo.git("tag", "1.0-branchpoint", "HEAD~2")
    assert repo.json("crawl")["notes"] == []


def test_a_series_that_never_shipped(repo):
    bump(repo, "1.4.0-devel")
    add(repo, "first")
    bump(repo, "2.0.0-devel")
    bump(repo, "2.1.0-devel")
    assert birth(repo, "first")["release"] == "2.0"


def test_a_stable_branch_is_better_evidence_than_a_late_bump(repo):
    repo.git("branch", "1.0")
    add(repo, "missed")
    bump(repo, "1.1.0-devel")
    assert birth(repo, "missed")["release"] == "1.1"


def test_a_stable_branch_changes_its_table_too(repo):
    repo.git("switch", "-c", "stable")
    bump(repo, "1.0.0")
    add(repo, "backported")
    bump(repo, "1.0.1")
    repo.git("tag", "mesa-1.0.1")
    repo.git("switch", "main")
    bump(repo, "1.1.0-devel")
    assert birth(repo, "backported", "--at", "1.0.1")["release"] == "1.0.1"


def test_without_a_version_file(repo):
    repo.git("rm", "VERSION")
    repo.git("commit", "--amend", "--no-edit")
    assert birth(repo, "pause")["release"] is None


def test_a_fork_is_in_no_release_whatever_was_asked_before(repo):
    repo.git("branch", "fork")
    add(repo, "upstream")
    bump(repo, "1.1.0-devel")
    repo.git("switch", "fork")
    add(repo, "ours")
    bump(repo, "1.0.0-acme")
    assert birth(repo, "ours")["release"] is None
    assert brief(repo.json("diff", repo.first, "1.0")["events"]) == ["add >upstream"]
    assert repo.json("diff", "1.0", "1.1")["events"] == []


def test_a_release_is_the_commit_before_the_bump_whatever_was_mined(repo):
    repo.commit("A header", {"src/compiler/nir/nir_cogs.h": "void nir_turn(void);\n"})
    last = repo.commit("A driver", {"src/driver.c": "int x;\n"})
    repo.commit("Bump", {"VERSION": "1.1.0-devel\n"})
    assert repo.json("table", "--at", "1.0")["commit"] == last
    repo.run("--db", "h.db", "crawl")
    with History(db="h.db") as alone:
        assert alone.table("1.0").commit == last
