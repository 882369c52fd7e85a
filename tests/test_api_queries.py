"""Questions about the hand-written C API, and about builders that a header replaces."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import NIRHIST, brief, nirhist

from nirhist import Function, Parameter, replay
from nirhist.demo.scaffold import BUILDERS

HEADER = "src/compiler/nir/nir_gadget.h"
BUILDER_HEADER = "src/compiler/nir/nir_builder.h"
GADGETS = """\
typedef enum {
   nir_spin_up,
   nir_spin_down,
} nir_spin;

/** A thing that spins. */
typedef struct nir_old_gadget {
   unsigned weight;
   nir_spin spin;
   struct {
      bool wobbles;
   } motion;
} nir_old_gadget;

/** Winds it up. */
void nir_wind(nir_old_gadget *gadget, int turns, const char *label);

bool nir_is_wound(const nir_old_gadget *gadget);

#define nir_foreach_cog(cog, gadget) for (;;)
"""
RETYPE = {"nir_old_gadget": "nir_gadget"}


@pytest.fixture
def api(repo):
    repo.start = repo.commit("Add gadgets", {HEADER: GADGETS})
    return repo


def shown(repo, *args):
    return [(page["entry"]["kind"], page["entry"]["name"]) for page in repo.json("show", *args)["entries"]]


def stored_kinds(path):
    with closing(sqlite3.connect(path)) as connection:
        return {kind for (kind,) in connection.execute("SELECT kind FROM entries")}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("nir_wind(", ("function", "nir_wind")),
        ("nir_foreach_cog", ("macro", "nir_foreach_cog")),
        ("struct nir_old_gadget", ("type", "nir_old_gadget")),
        ("case nir_spin_up:", ("constant", "nir_spin_up")),
        ("weight", ("field", "nir_old_gadget.weight")),
        (".weight", ("field", "nir_old_gadget.weight")),
        ("gadget->motion.wobbles", ("field", "nir_old_gadget.motion.wobbles")),
        ("box->gadget.spin", ("field", "nir_old_gadget.spin")),
        ("field:wob*", ("field", "nir_old_gadget.motion.wobbles")),
    ],
)
def test_a_name_as_code_spells_it(api, typed, found):
    assert shown(api, typed) == [found]


def test_a_name_that_means_nothing(api):
    assert "Did you mean nir_wind" in api.error("show", "nir_wnid")
    assert "Did you mean wobbles" in api.error("show", "wobles")
    assert "Did you mean nir_load_widget" in api.error("show", "nir_load_widgte")
    assert "only opcodes and intrinsics" in api.error("eval", "nir_wind", "--kind", "api")
    assert "It is a macro" in api.error("show", "nir_foreach_cog", "--kind", "function")


def test_the_tables_do_not_wait_and_do_not_change(api):
    api.edit({"unsigned weight;": "unsigned weight;\n   int skip;"}, HEADER).commit()
    questions = [("show", "skip"), ("log", "nir_intrinsic_pause"), ("table", "load_*"), ("log",), ("diff", api.first)]
    before = [api.run("--db", "lazy.db", *question).out for question in questions]
    assert stored_kinds("lazy.db") == {"intrinsic", "index", "opcode"}
    assert "nir_old_gadget.skip" in api.run("--db", "lazy.db", "show", "skip", "--kind", "field").out
    assert [api.run("--db", "lazy.db", *question).out for question in questions] == before


def test_show_gives_the_signature_the_members_and_the_place(api):
    text = api.run("show", "nir_wind").out
    assert "Winds it up." in text
    assert "void nir_wind(nir_old_gadget *gadget, int turns, const char *label)" in text
    assert f"{HEADER}:16" in text
    members = {name: api.json("show", name)["entries"][0]["members"] for name in ("nir_spin", "nir_old_gadget")}
    assert [member["name"] for member in members["nir_spin"]] == ["nir_spin_up", "nir_spin_down"]
    assert [member["name"] for member in members["nir_old_gadget"]][:2] == [
        "nir_old_gadget.weight",
        "nir_old_gadget.spin",
    ]


def test_show_gives_each_step_to_what_is_used_today(api):
    api.edit({"nir_wind": "nir_wind_up"}, HEADER).commit("Rename nir_wind to nir_wind_up")
    last = api.edit({"nir_wind_up": "nir_gadget_wind_up"}, HEADER).commit("Rename nir_wind_up to nir_gadget_wind_up")
    (page,) = api.json("show", "nir_wind")["entries"]
    assert (page["use_instead"], [step["commit"] for step in page["steps"]]) == (["nir_gadget_wind_up"], [last])
    text = api.run("show", "nir_wind").out
    assert "nir_wind_up was renamed to nir_gadget_wind_up" in text
    assert "void nir_gadget_wind_up(" in text
    assert "Until then it is nir_wind." in api.error("show", "nir_wind_up", "--at", api.start)


def test_a_changed_signature(api):
    change = {"nir_old_gadget *gadget, int turns, const char *label": "long turns, nir_old_gadget *gadget, bool fast"}
    commit = api.edit(change, HEADER).commit()
    event = api.json("log", "nir_wind")["events"][0]
    assert event["fields"]["parameters"]["new"][0] == {"type": "long", "name": "turns"}
    assert api.json("log", "--field", "parameters")["events"] == [event]
    text = api.run("log", "nir_wind").out
    for line in ("3 removed: const char *label", "turns moved: 2 -> 1", "turns: int -> long", "3 added: bool fast"):
        assert f"parameter {line}" in event["parameters"]
        assert f"parameter {line}" in text
    blamed = {field["field"]: field["commit"] for field in api.json("blame", "nir_wind")["entries"][0]["fields"]}
    assert (blamed["parameters"], blamed["returns"]) == (commit, api.start)


def test_a_renamed_struct_is_folded_in_text_only(api):
    api.edit(RETYPE, HEADER).commit("Rename nir_old_gadget to nir_gadget")
    api.edit({"int turns, ": ""}, HEADER).commit()
    assert "rename nir_old_gadget.weight>nir_gadget.weight" in brief(api.json("log", "nir_gadget")["events"])
    text = api.run("diff", api.start, "--kind", "api").out
    assert "respelled in 1 function: nir_is_wound" in text
    assert "parameter 2 removed: int turns" in text
    assert "weight" in text
    assert text.count("nir_old_gadget") == 1
    notes = api.run("diff", api.start, "--kind", "all", "--format", "markdown").out
    assert notes.count("nir_old_gadget") == 1


def test_table_lists_declarations_only_when_asked(api):
    assert "declarations" not in api.json("table")
    everything, macros = api.json("table", "--kind", "all"), api.json("table", "*cog", "--kind", "api")
    assert everything["opcodes"]
    assert {entry["kind"] for entry in everything["declarations"]} == {"function", "macro", "type", "field", "constant"}
    assert ([entry["name"] for entry in macros["declarations"]], macros["opcodes"]) == (["nir_foreach_cog"], [])
    assert "int turns, const char *label" in api.run("table", "nir_wind", "--format", "csv").out


def test_the_python_api_replays_declarations(api):
    api.edit(RETYPE, HEADER).commit("Rename nir_old_gadget to nir_gadget")
    with api.history() as history:
        old, new = (history.table(at, kind="api").table for at in (api.start, "HEAD"))
        assert replay(old, history.diff(api.start, kind="api").events) == new
        entry = history.show("nir_is_wound")[0].entry
    assert isinstance(entry, Function)
    assert entry.parameters == (Parameter("const nir_gadget *", "gadget"),)


def test_a_database_alone_and_its_view(api):
    api.run("--db", "whole.db", "crawl")
    assert "A thing that spins." in nirhist("--db", "whole.db", "show", "nir_old_gadget").out
    with closing(sqlite3.connect("whole.db")) as connection:
        type_, parameters = connection.execute(
            "SELECT type, parameters FROM declarations WHERE name = 'nir_is_wound'"
        ).fetchone()
    assert (type_, json.loads(parameters)[0]["name"]) == ("bool", "gadget")


def test_completion_offers_members(api):
    api.run("crawl")
    words = {"_NIRHIST_COMPLETE": "bash_complete", "COMP_WORDS": "nirhist show wob", "COMP_CWORD": "2"}
    done = subprocess.run(NIRHIST, cwd=api.path, env=os.environ | words, capture_output=True, text=True)
    assert done.stdout.split() == ["plain,wobbles"]


def test_a_database_of_the_tables_alone(api):
    api.run("--db", "part.db", "log")
    assert "pause" in nirhist("--db", "part.db", "show", "nir_pause").out
    assert "C API" in nirhist("--db", "part.db", "table", "--kind", "api", exit=2).err


def test_a_patch_to_a_header(api):
    diff = api.edit({", const char *label": ""}, HEADER).git("diff")
    assert "parameter 3 removed: const char *label" in api.run("patch", "-", stdin=diff).out


def test_a_patch_that_breaks_a_declaration_removes_nothing(api):
    diff = api.edit({"*label);": "*label @);"}, HEADER).git("diff")
    (effect,) = api.json("patch", "-", stdin=diff)["patches"]
    assert effect["events"] == []
    assert "Unreadable" in effect["notes"][0]


def test_a_helper_that_replaces_a_builder_and_outlives_its_entry(repo):
    helper = "#undef nir_pause\nstatic inline void\nnir_pause(nir_builder *build, unsigned ticks)\n{\n}\n"
    repo.commit(files={BUILDER_HEADER: helper})
    assert repo.entry("pause")["builder"] == "nir_pause(b, ticks)"
    assert repo.entry("pause", "--at", repo.first)["builder"] == "nir_pause(b)"
    repo.edit({'intrinsic("pause")\n': ""}).commit()
    assert "is still there, written by hand" in repo.run("show", "pause").out
    assert shown(repo, "nir_pause") == [("function", "nir_pause"), ("intrinsic", "pause")]


def test_the_defaults_of_a_builder(repo):
    template = """
    % if CMASK in opcode.indices and 0 in opcode.src_components:
    if (!indices.cmask)
       indices.cmask = all_of(src${opcode.src_components.index(0)});
    % elif CMASK in opcode.indices:
    if (!indices.cmask)
       indices.cmask = 1;
    % endif
    % if is_odd(opcode) and opcode.has_dest:
    if (!indices.skip)
       indices.skip = 4;
    % endif
    """
    repo.append(f'"""{template}"""', BUILDERS).commit()
    defaults = {page["entry"]["name"]: page["defaults"] for page in repo.json("show", "*_widget")["entries"]}
    assert defaults == {"store_widget": {"cmask": "all_of(src0)"}, "load_widget": {"skip": "unknown"}}
