"""Changes that compile and are then wrong: `index-absent` and `sources-reordered`."""

import pytest
from support import DRIVER, function

NO_CMASK = {"[SKIP, CMASK, KIND]": "[SKIP, KIND]"}
SWAPPED = {"buffer, address": "address, buffer"}
IS_STORE, IS_LOAD = (f"i->intrinsic == nir_intrinsic_{name}_widget" for name in ("store", "load"))
READ = "use(nir_intrinsic_cmask(i));"


def lines(repo, rule, *args):
    findings = repo.json(*(args or ["check"]), exit=None)["findings"]
    return [finding["line"] for finding in findings if (finding["rule"], finding["severity"]) == (rule, "error")]


def switch(arms):
    return f"switch (i->intrinsic) {{ {arms.replace('case ', 'case nir_intrinsic_')} }}"


def test_an_index_is_taken_from_under_its_reader(repo):
    repo.commit(files={DRIVER: function(switch(f"case store_widget: {READ}"))})
    assert lines(repo.edit(NO_CMASK), "index-absent") == [4]
    assert "intrinsic store_widget has no index CMASK" in repo.run("check", exit=1).out


def test_where_an_absent_index_is_proved(repo):
    proved = [
        f"if ({IS_LOAD}) {READ}",
        f"if (!({IS_LOAD})) return; nir_intrinsic_set_cmask(i, 1);",
        switch(f"case load_widget: case store_widget: {READ}"),
        switch(f"case load_widget: case store_widget: if (x) y(); assert(z); {READ}"),
        switch(f"case load_widget: each_lane(n, 4) {{ emit(i, .a = 1); {READ} }}"),
        switch("case load_widget: case pause: break; default: return;") + f"if (x) {READ}",
        f"nir_intrinsic_op op = i->intrinsic; if (op == nir_intrinsic_pause) {READ}",
        f"nir_intrinsic_instr *i = nir_intrinsic_instr_create(s, nir_intrinsic_pause); {READ}",
    ]
    innocent = [
        f"if ({IS_STORE}) {READ}",
        f"if ({IS_LOAD}) y(); {READ}",
        f"if ({IS_LOAD} && nir_intrinsic_has_cmask(i)) {READ}",
        switch(f"case load_widget: case store_widget: if (is_store) {READ}"),
        switch(f"case load_widget: case store_widget: if ({IS_LOAD}) break; {READ}"),
        switch("case load_widget: case store_widget: x = is_store ? nir_intrinsic_cmask(i) : 0;"),
        f"if ({IS_LOAD}) {{ to_store(i); {READ} }}",
        f"if ({IS_LOAD}) {{ options->callback(i); {READ} }}",
    ]
    converter = (
        "static void set(nir_intrinsic_instr *i) { i->intrinsic = nir_intrinsic_store_widget; }\n"
        "void to_store(nir_intrinsic_instr *i) { set(i); }\n"
    )
    repo.write({f"src/{n}.c": function(code) for n, code in enumerate(proved + innocent)} | {DRIVER: converter})
    found = {finding["path"] for finding in repo.json("check", exit=1)["findings"]}
    assert found == {f"src/{n}.c" for n in range(len(proved))}


def test_an_absent_index_that_was_there_before_is_not_blamed(repo):
    repo.commit(files={DRIVER: function(f"if ({IS_LOAD}) {READ}", "one();")})
    assert lines(repo.edit({"one": "two"}, DRIVER), "index-absent") == []


@pytest.mark.parametrize(
    ("code", "mended"),
    [
        ("nir_load_widget(b, 1, 32, x, y);", {"x, y": "y, x"}),
        (switch("case pause: case load_widget: x = i->src[0]; break;"), {"[0]": "[1]"}),
        (switch("case load_widget: emit(i); break;"), {"i->src[0]": "i->src[1]"}),
        (f"if ({IS_LOAD}) x = i->src[1];", {"src[1]": "src[0]"}),
    ],
)
def test_sources_that_change_places(repo, code, mended):
    repo.commit(files={DRIVER: function(code) + "void emit(nir_intrinsic_instr *i) { use(i->src[0]); }\n"})
    assert lines(repo.edit(SWAPPED), "sources-reordered") == [4]
    assert lines(repo.edit(mended, DRIVER), "sources-reordered") == []


def test_sizes_alone_show_a_swap(repo):
    arm = "fn f() { match op {\n nir_intrinsic_store_widget => { put(&srcs[0]); }\n} }\n"
    repo.commit(files={DRIVER: function("nir_store_widget(b, x, y);"), "src/a.rs": arm})
    assert lines(repo.edit({"src_comp=[0, 1]": "src_comp=[1, 0]"}), "sources-reordered") == [2, 4]


def test_code_that_does_not_depend_on_the_order(repo):
    code = function(switch("case load_widget: return true;"), switch("case pause: case load_widget: count(); break;"))
    repo.commit(files={DRIVER: code})
    assert lines(repo.edit(SWAPPED), "sources-reordered") == []


def test_a_fork_is_told_of_both(repo):
    repo.edit(SWAPPED | NO_CMASK).commit()
    repo.git("switch", "-c", "fork", repo.first)
    repo.commit(files={DRIVER: function("nir_load_widget(b, 1, 32, x, y);", f"if ({IS_STORE}) {READ}")})
    assert lines(repo, "sources-reordered", "port", "--onto", "main") == [4]
    assert lines(repo, "index-absent", "port", "--onto", "main") == [5]
