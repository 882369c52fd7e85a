"""Who uses an entry, now and through history."""

import sqlite3

import pytest
from support import DRIVER, function

from nirhist import History
from nirhist.scan import indexing

ACO = "src/amd/compiler/select.cpp"
CASE = function("switch (op) { case nir_op_ishove: break; }")
RULES = "import nir_algebraic\nrules = [(('ishove', a, b), ('imul', a, b), 'options->lower_shoves')]\n"


def changes(repo, *args):
    found = repo.json("uses", "ishove", "--history", *args)["changes"]
    return [(change["action"], change["component"], change["evidence"], change["commit"]) for change in found]


def test_evidence_by_backend(repo):
    files = {
        ACO: CASE,
        DRIVER: function("/* nir_op_ishove */ nir_ishove(b, x, y);"),
        "src/amd/vulkan/options.c": function("options->lower_shoves = chip < GFX9;"),
        "src/compiler/nir/nir_opt_algebraic.py": RULES,
    }
    repo.commit(files=files)
    uses = repo.json("uses", "ishove")["uses"]
    assert [(use["component"], use["evidence"], use["line"], use["function"], use["condition"]) for use in uses] == [
        ("aco", "case", 4, "lower", None),
        ("nir", "rule", 2, None, None),
        ("radv", "option", 4, "lower", "chip < GFX9"),
        ("toy", "build", 4, "lower", None),
    ]
    assert "not proof of support" in repo.run("uses", "ishove").out
    assert repo.json("uses", "ishove", "--at", "HEAD^")["uses"] == []


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        (DRIVER, function("convert = nir_ishove;"), [("build", 4)]),
        (DRIVER, function("int nir_ishove = 1;", "use(nir_ishove);"), []),
        (DRIVER, "#define ALL OP(ishove) OP(other)\n#define OP(x) nir_##x(b);\n" + function("ALL"), [("macro", 1)]),
        (DRIVER, "#define ALL(X) X(ishove)\n#define OP(x) nir_op_##x,\nint a[] = { ALL(OP) };", [("macro", 1)]),
        (DRIVER, "#define CAT(a, b) a##b\n#define OP(x) CAT(nir_, x)(b)\n" + function("OP(ishove);"), [("macro", 6)]),
        (
            "src/a.cl",
            "int nir_ishove__16(int);\nint f() { return nir_ishove__16(1); }",
            [("build", 2), ("reference", 1)],
        ),
    ],
)
def test_roundabout_uses(repo, path, code, expected):
    repo.commit(files={path: code})
    assert [(use["evidence"], use["line"]) for use in repo.json("uses", "ishove")["uses"]] == expected


def test_history_is_extended_and_a_move_is_no_event(repo):
    gained = repo.commit(files={ACO: CASE})
    assert changes(repo) == [("add", "aco", "case", gained)]
    repo.git("mv", "src/amd/compiler", "src/amd/backend")
    repo.commit()
    lost = repo.commit(files={"src/amd/backend/select.cpp": ""})
    assert changes(repo) == [("remove", "amd/backend", "case", lost), ("add", "aco", "case", gained)]
    assert changes(repo, "--at", gained) == [("add", "aco", "case", gained)]


def test_history_follows_a_rewritten_branch(repo):
    repo.commit(files={ACO: CASE})
    assert len(changes(repo)) == 1
    repo.git("reset", "--hard", "HEAD^")
    gained = repo.commit(files={DRIVER: CASE})
    assert changes(repo) == [("add", "toy", "case", gained)]


def test_interrupted_indexing_resumes(repo, monkeypatch):
    monkeypatch.setattr(indexing, "COMMITS_PER_STRETCH", 2)
    commits = [repo.commit(files={ACO: text}) for text in (CASE, "", CASE, "", CASE)]
    told = []

    def interrupt(message):
        if message.startswith("Indexing uses: 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), History(repo.path, progress=interrupt) as history:
        history.use_history("ishove")
    with History(repo.path, progress=told.append) as history:
        assert [change.commit.id for change in history.use_history("ishove").changes] == commits[::-1]
    assert "of 3 commits" in told[-1]


def test_history_is_indexed_only_back_to_a_birth_until_an_older_name_is_asked_for(toy):
    def answers(db, *names):
        return {name: toy.run("--db", db, "uses", name, "--history", "--format", "json").out for name in names}

    young = answers("young-first.db", "lane_pause")
    (first,) = sqlite3.connect("young-first.db").execute("SELECT min(landed) FROM use_commits").fetchone()
    assert first == "2021-05-20"
    assert "lane_pause" in young["lane_pause"]
    names = "load_widget", "pause", "lane_pause"
    assert answers("young-first.db", *names) == answers("old-first.db", *names)
