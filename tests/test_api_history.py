"""Mining the hand-written C API."""

import random
import sqlite3

import pytest
from support import TABLE, Repo, brief

from nirhist import History, UnreadableError
from nirhist.demo.scaffold import INTRINSICS, INTRINSICS_PRELUDE, OPCODES

COGS, AXLES = "src/compiler/nir/nir_cogs.h", "src/compiler/nir/nir_axles.h"
CASTS = "#define DEFINE_CAST(name, type) \\\nstatic inline type *name(void *p) { return p; }\n"


def latest(repo):
    return brief(repo.json("log", "--kind", "api", "--range", "HEAD^..HEAD")["events"])


def names(repo, *args):
    return {entry["name"] for entry in repo.json("table", "--kind", "api", *args)["declarations"]}


def test_a_question_about_the_tables_leaves_the_api_unmined(repo):
    repo.commit("Cogs", {COGS: "void nir_turn(int by);\n"})

    def stored_kinds():
        return {kind for (kind,) in sqlite3.connect("h.db").execute("SELECT kind FROM entries")}

    before = repo.run("--db", "h.db", "log", "--format", "json").out
    assert "function" not in stored_kinds()
    repo.run("--db", "h.db", "crawl")
    assert "function" in stored_kinds()
    assert repo.run("--db", "h.db", "log", "--format", "json").out == before


def test_a_database_without_the_api_says_so_when_alone(repo):
    repo.run("--db", "h.db", "log")
    with History(db="h.db") as history, pytest.raises(Exception, match="no history of the C API"):
        history.table(kind="api")


def test_a_header_from_before_nir_is_whole_and_has_no_false_birth(tmp_path):
    repo, types = Repo.empty(tmp_path / "old"), "src/compiler/glsl_types.h"
    repo.commit("Types", {types: "void glsl_one(void);\n"})
    repo.commit("More types", {types: "void glsl_one(void);\nvoid glsl_two(void);\n"})
    repo.commit("NIR", {INTRINSICS: INTRINSICS_PRELUDE + TABLE})
    repo.commit("Beside the headers", {"src/compiler/nir/nir.c": "int x;\n"})
    repo.commit("Cogs", {COGS: "void nir_turn(int by);\n"})
    assert names(repo) == {"glsl_one", "glsl_two", "nir_turn"}
    assert brief(repo.json("log", "--kind", "api")["events"]) == ["add >nir_turn"]
    assert repo.json("crawl")["revisions"] == 3


def test_a_move_changes_only_the_header(repo):
    repo.commit("Cogs", {COGS: "void nir_turn(int by);\n\nvoid nir_stop(void);\n"})
    repo.commit("Move", {COGS: "void nir_stop(void);\n", AXLES: "void nir_turn(int by);\n"})
    (event,) = repo.json("log", "--kind", "api", "--range", "HEAD^..HEAD")["events"]
    assert event["fields"] == {"header": {"old": COGS, "new": AXLES}}


def test_a_declaring_macro_may_move_to_another_header(repo):
    repo.commit("Cogs", {COGS: f"{CASTS}\nDEFINE_CAST(nir_as_cog, int)\n"})
    repo.commit("Move", {COGS: "DEFINE_CAST(nir_as_cog, int)\n", AXLES: CASTS})
    assert latest(repo) == ["change DEFINE_CAST>DEFINE_CAST"]
    assert "nir_as_cog" in names(repo)


def test_an_unreadable_declaration_is_reported_and_no_removal(repo):
    repo.commit("Cogs", {COGS: "void nir_turn(int by);\n\nvoid nir_stop(void);\n"})
    repo.commit("Break one, drop one", {COGS: "void nir_turn(int by by, ?);\n"})
    assert latest(repo) == ["remove nir_stop>"]
    assert "nir_turn" in repo.run("crawl").out
    assert "nir_turn" in repo.run("verify").out
    repo.commit("Mend", {COGS: "void nir_turn(int by, int times);\n"})
    assert latest(repo) == ["change nir_turn>nir_turn"]


def test_an_unreadable_file_spoils_only_what_is_in_it(repo):
    repo.append("(", OPCODES).append('intrinsic("nap")').commit("Both", {COGS: "void nir_turn(int by);\n"})
    assert brief(repo.latest()) == ["add >nap"]
    assert latest(repo) == ["add >nir_turn"]
    with repo.history() as history:
        assert "nir_turn" in history.table(kind="api").table.of("function")
        with pytest.raises(UnreadableError, match=r"nir_opcodes\.py"):
            history.table()


@pytest.mark.parametrize("glob", ["src/util/deep/extra.h", "src/util/*/*.h", "src/**/*.h"])
def test_the_configuration_adds_headers(repo, glob):
    repo.commit("Util", {"src/util/deep/extra.h": "#define never(why) abort()\n"})
    assert "never" not in names(repo)
    repo.write({".nirhist.toml": f'headers = ["{glob}"]\n'})
    assert "never" in names(repo)
    assert repo.json("verify")["mismatches"] == []


@pytest.mark.parametrize("glob", ["/usr/include/stdio.h", "../x.h", "src/util", ":(top)x.h", "src/**.h"])
def test_a_glob_that_is_no_header_of_the_repository_is_refused(repo, glob):
    repo.write({".nirhist.toml": f'headers = ["{glob}"]\n'})
    assert "`headers`" in repo.error("crawl")


PIECES = (
    "void nir_f{k}(int a);",
    "/* About {n}. */\nint nir_f{k}(int a,\n   char *b{n});",
    "static inline int\nnir_f{k}(void)\n{{\n   return {n};\n\n}}",
    "typedef struct {{\n   int a{n};\n\n   char b;\n}} nir_t{k};",
    "enum e{k} {{\nA{k},\n\nB{n}_{k},\n}};",
    "#define M{k}(a{n}) a{n}",
    "#define DECLARE(name) void name##_{n}(void);",
    "DECLARE(nir_d{k})",
    *("#ifdef __cplusplus", "#else", "#endif", "/* opened", "closed */", "struct open{k} {{", "}};", "", "", ""),
)


@pytest.mark.parametrize("seed", range(3))
def test_following_hunks_equals_reading_whole_headers(repo, seed):
    rng, files = random.Random(seed), {COGS: [], AXLES: []}
    for _ in range(30):
        for pieces in rng.choices(list(files.values()), k=4):
            at = rng.randint(0, len(pieces))
            fresh = rng.choice(PIECES).format(k=rng.randrange(6), n=rng.randrange(3)) + rng.choice(["", "\n"])
            pieces[at : at + rng.choice([0, 0, 1, 2])] = [fresh]
        repo.commit("Edit", {path: "\n".join(pieces) + "\n" for path, pieces in files.items()})
    assert repo.json("verify")["mismatches"] == []
    assert len(repo.json("log", "--kind", "api")["events"]) > 10
