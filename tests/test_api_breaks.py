"""Code that the C API's changes break. `port`, `check` and `patch --check` have to agree on it."""

import pytest
from support import DRIVER, raised

from nirhist.demo.scaffold import HEADER

API = """
typedef struct nir_shader { int stage; int spare; } nir_shader;
typedef struct nir_knot { int size; struct nir_knot *parent; nir_shader *owner; } nir_knot;
typedef bool (*nir_knot_cb)(nir_knot *knot, void *data);
typedef struct { nir_knot_cb filter; bool eager; } nir_tie_options;
enum { nir_slack, nir_taut };
bool nir_tighten(nir_shader *shader);
bool nir_loosen(nir_shader *shader, int steps);
void nir_inspect(nir_shader *shader);
bool nir_each_knot(nir_shader *shader, nir_knot_cb callback);
static inline nir_knot *nir_first_knot(nir_shader *shader) { return 0; }
#define nir_foreach_knot(knot, shader) for (nir_knot *knot = nir_first_knot(shader); knot; knot = 0)
#define NIR_PASS(progress, nir, pass, ...) progress |= pass(nir, ##__VA_ARGS__)
"""
CHANGES = {
    "nir_tighten(": "nir_tighten_knots(",
    "int steps)": "int steps, bool gently)",
    "nir_inspect(nir_shader *shader)": "nir_inspect(nir_knot *knot)",
    "(nir_knot *knot, void *data)": "(nir_shader *shader, nir_knot *knot, void *data)",
    " struct nir_knot *parent;": "",
    " bool eager;": "",
    "nir_slack, ": "",
    "#define NIR_PASS": "int nir_twist(int turns);\nint nir_count(void);\n#define NIR_PASS",
}
PRELUDE = """\
#include "nir.h"
#define OPT(pass, ...) NIR_PASS(progress, s, pass, ##__VA_ARGS__)
#define BOTH 1, true
#define JOINED(name, chip) chip##_##name
#define PER_CHIP(name) JOINED(name, v1)
struct own { int parent; nir_knot *knot; };
static bool visit(nir_knot *knot, void *data) { return true; }
"""
CASES = {
    "nir_tighten(s);": ("stale-name", "nir_tighten"),
    "OPT(nir_tighten);": ("stale-name", "nir_tighten"),
    "use(nir_slack, nir_taut);": ("stale-name", "nir_slack"),
    "nir_loosen(s, 1);": ("call-arguments", "nir_loosen"),
    "NIR_PASS(progress, s, nir_loosen, 1);": ("call-arguments", "nir_loosen"),
    "OPT(nir_loosen, 1);": ("call-arguments", "nir_loosen"),
    "nir_inspect(s);": ("call-arguments", "nir_inspect"),
    "nir_each_knot(s, visit);": ("call-arguments", "nir_each_knot"),
    "nir_tie_options t = { .filter = visit };": ("call-arguments", "nir_knot_cb"),
    "nir_tie_options u = { .eager = true };": ("stale-name", "nir_tie_options.eager"),
    "use(o->knot->parent);": ("stale-name", "nir_knot.parent"),
    "nir_foreach_knot(k, s) { use(k->parent); }": ("stale-name", "nir_knot.parent"),
    "use(o->parent, o->knot->method());": None,
    "nir_loosen(s, BOTH);": None,
    "nir_inspect(NULL);": None,
    "PER_CHIP(nir_tighten)(s); build(s, .parent = 1);": None,
    "{ int nir_tighten = 1; use(nir_tighten); }": None,
    "use(o->nir_tighten); /* nir_tighten(s) */": None,
}
FIRST_LINE = PRELUDE.count("\n") + 3
CODE = PRELUDE + "void run(nir_shader *s, struct own *o)\n{\n" + "\n".join(CASES) + "\n}\n"
EXPECTED = {code: found for code, found in CASES.items() if found}


def by_statement(findings):
    assert {finding["path"] for finding in findings} == {DRIVER}
    return {list(CASES)[f["line"] - FIRST_LINE]: (f["rule"], f["name"]) for f in findings}


@pytest.fixture
def api(repo):
    repo.first = repo.append(API, HEADER).commit()
    return repo


def change(repo):
    return repo.edit(CHANGES, HEADER).commit("Rename nir_tighten to nir_tighten_knots, and more")


def port(repo, files):
    repo.git("switch", "-c", "fork", repo.first)
    repo.commit(files=files)
    return repo.json("port", "--onto", "main", exit=None)["findings"]


def test_port_gives_each_break_its_commit(api):
    changed = change(api)
    api.append("int nir_later(void);", HEADER).commit()
    findings = port(api, {DRIVER: CODE})
    assert by_statement(findings) == EXPECTED
    assert {finding["commit"] for finding in findings} == {changed}
    assert findings[0]["successors"] == ["nir_tighten_knots"]
    assert "was nir_loosen(nir_shader *shader, int steps) and is now nir_loosen(" in findings[3]["message"]


def test_check_and_patch_find_the_users_that_a_change_leaves(api):
    base = api.commit(files={DRIVER: CODE})
    change(api)
    findings = api.json("check", "--base", base, exit=1)["findings"]
    assert by_statement(findings) == EXPECTED
    assert findings[0]["successors"] == ["nir_tighten_knots"]
    mail = api.git("format-patch", "-1", "--stdout")
    assert by_statement(api.json("patch", "-", "--check", "--base", base, stdin=mail, exit=1)["findings"]) == EXPECTED


def test_check_catches_a_branch_that_lands_late_without_history(api):
    change(api)
    api.commit(files={DRIVER: CODE})
    findings = api.clone("shallow", "--depth=2").json("check", "--base", "HEAD^", exit=1)["findings"]
    assert by_statement(findings).keys() == EXPECTED.keys()


def test_a_name_that_a_generator_may_make_is_no_finding(api):
    base = api.commit(files={"src/sizes.py": 'TEMPLATE = "int nir_size_of_${name};"'})
    api.write({DRIVER: '#include "nir.h"\nint sum(void)\n{\n   return nir_size_of_knot + nir_width_of_knot;\n}\n'})
    assert raised(api.json("check", "--base", base, exit=1)["findings"]) == [("stale-name", "nir_width_of_knot")]


def test_without_all_of_nir_in_view_only_a_name_that_it_once_had_is_stale(api):
    base = change(api)
    api.write({DRIVER: "void run(void)\n{\n   use(nir_slack, nir_elsewhere);\n}\n"})
    assert raised(api.json("check", "--base", base, exit=1)["findings"]) == [("stale-name", "nir_slack")]
    api.run("crawl")
    assert api.json("check", "--base", base, exit=1)["findings"][0]["commit"] == base


def test_a_rename_with_all_its_users_is_no_finding(api):
    base = api.commit(files={DRIVER: CODE})
    api.edit({"nir_tighten(": "nir_pull("}, HEADER).edit({"nir_tighten": "nir_pull"}, DRIVER).commit()
    assert api.json("check", "--base", base)["findings"] == []


def test_a_name_that_moves_to_another_header_is_not_gone(api):
    moved = "bool nir_tighten(nir_shader *shader);"
    api.edit({moved: '#include "util/tight.h"'}, HEADER).commit(files={"src/util/tight.h": moved})
    assert port(api, {DRIVER: CODE}) == []


def test_a_member_of_an_unknown_type_is_only_to_review(api):
    change(api)
    (finding,) = port(api, {DRIVER: "void run(nir_shader *s)\n{\n   use(find(s)->parent);\n}\n"})
    assert (finding["rule"], finding["severity"], finding["name"]) == ("field-unsure", "warning", "nir_knot.parent")


def test_a_field_of_a_renamed_struct_and_of_a_retyped_field(api):
    api.edit({"nir_knot": "nir_loop"}, HEADER).commit("Rename nir_knot to nir_loop")
    api.edit({"nir_shader *owner": "nir_tie_options *owner"}, HEADER).commit()
    code = "void run(nir_shader *s)\n{\n   use(nir_first_knot(s)->size, nir_first_knot(s)->owner->stage);\n}\n"
    assert raised(port(api, {DRIVER: code})) == [("stale-name", "nir_tie_options.stage")]


def test_parameters_that_change_places_are_to_review(api):
    api.first = api.append("void nir_span(int first, int last);", HEADER).commit()
    api.edit({"int first, int last": "int last, int first"}, HEADER).commit()
    (finding,) = port(api, {DRIVER: "void run(void)\n{\n   nir_span(1, 2);\n}\n"})
    assert (finding["rule"], finding["name"]) == ("entry-changed", "nir_span")
    assert "parameter last moved: 2 -> 1" in api.run("port", "--onto", "main").out


def test_a_header_that_is_gone(api):
    api.first = api.commit(files={"src/compiler/nir/nir_ropes.h": "int nir_rope(void);\n"})
    api.git("rm", "src/compiler/nir/nir_ropes.h")
    api.append("int nir_rope(void);", HEADER).commit()
    assert raised(port(api, {DRIVER: '#include "nir.h"\n#include "nir/nir_ropes.h"\n'})) == [
        ("stale-name", "nir_ropes.h")
    ]


def test_helpers_that_both_sides_write(api):
    change(api)
    api.append('intrinsic("nap")').commit()
    own = '#include "nir.h"\nstatic int nir_twist(int turns)\n{\n   return 0;\n}\n'
    assert raised(port(api, {DRIVER: own})) == [("name-collision", "nir_twist")]
    api.git("reset", "--hard", api.first)
    api.append("int nir_twist(int turns);\nvoid nir_nap(nir_builder *b);\nvoid nir_mine(void);", HEADER).commit()
    findings = api.json("port", "--onto", "main", exit=1)["findings"]
    assert raised(findings) == [("name-collision", "nir_nap"), ("name-collision", "nir_twist")]


def test_a_backport_names_the_commit_and_the_files_that_the_target_lacks(api):
    changed = change(api)
    api.commit(files={DRIVER: "void run(void)\n{\n}\n"})
    api.edit({"{\n": "{\n   nir_twist(1);\n"}, DRIVER).commit()
    findings = api.json("port", "HEAD^..HEAD", "--onto", api.first, exit=1)["findings"]
    assert raised(findings) == [("file-absent", DRIVER), ("stale-name", "nir_twist")]
    assert findings[0]["commit"] == changed
    assert "which the target lacks" in findings[0]["message"]


def test_a_builder_that_a_macro_writes_by_hand_takes_its_own_arguments(repo):
    made = "#define HELPER(op) static inline void nir_##op(nir_builder *b, int x) { }\nHELPER(load_widget)"
    base = repo.append(made, HEADER).commit()
    repo.write(
        {DRIVER: "void run(nir_builder *b)\n{\n   nir_load_widget(b, 1, 32, x, y);\n   nir_load_widget(b, x);\n}\n"}
    )
    (finding,) = repo.json("check", "--base", base, exit=1)["findings"]
    assert (finding["rule"], finding["line"]) == ("builder-arguments", 3)


def test_uses_of_a_function_and_of_a_field(api):
    api.commit(files={DRIVER: CODE + "#define PARENT(x) (x)->parent\n"})

    def evidence(name):
        return [(use["evidence"], use["line"] - FIRST_LINE) for use in api.json("uses", name)["uses"]]

    assert evidence("nir_loosen") == [("call", 3), ("call", 4), ("call", 5), ("call", 13)]
    assert evidence("parent") == [("reference", 10), ("reference", 11), ("unsure", 15), ("unsure", len(CASES) + 1)]


def test_a_stand_in_for_one_platform_is_no_part_of_the_api(api):
    stand_in = "#if defined(_WIN32) && !defined(strdup)\n#define strdup _strdup\n#endif"
    api.append(stand_in, HEADER)
    base = api.commit(files={DRIVER: '#include "nir.h"\nvoid run(void)\n{\n   strdup("");\n}\n'})
    api.edit({stand_in: ""}, HEADER).commit()
    assert api.json("check", "--base", base)["findings"] == []


def test_a_field_that_is_no_longer_a_pointer(api):
    code = "void run(nir_knot *k)\n{\n   use(k->owner->stage);\n   use(k->owner);\n}\n"
    changed = api.edit({"nir_shader *owner": "nir_shader owner"}, HEADER).commit()
    findings = port(api, {DRIVER: code})
    assert [(f["rule"], f["line"], f["commit"]) for f in findings] == [
        ("field-type", 3, changed),
        ("entry-changed", 4, changed),
    ]
    base = api.git("rev-parse", "HEAD").strip()
    api.git("cherry-pick", changed)
    assert raised(api.json("check", "--base", base, exit=1)["findings"]) == [("field-type", "nir_knot.owner")]


def test_a_function_clashes_with_a_typedef_but_not_with_a_tag(api):
    base = api.commit(files={DRIVER: '#include "nir.h"\nstatic int ply(void)\n{\n}\nstatic int lay(void)\n{\n}\n'})
    api.append("enum ply { ONE };\ntypedef enum lay { LEFT } lay;\nvoid nir_spin(enum ply how);", HEADER).commit()
    assert raised(api.json("check", "--base", base, exit=1)["findings"]) == [("name-collision", "lay")]


def test_a_moved_file_brings_no_undeclared_name(api):
    base = api.commit(files={DRIVER: '#include "nir.h"\nint last(void)\n{\n   return nir_made_by_the_build;\n}\n'})
    api.git("mv", DRIVER, "src/moved.c")
    api.commit()
    assert api.json("check", "--base", base)["findings"] == []
