"""The rules of `check`, and its configuration."""

import pytest
from support import DRIVER, RENAME, SPLIT, function, raised

from nirhist.demo.scaffold import BUILDERS, DIVERGENCE, HEADER, INTRINSICS, OPCODES

ALGEBRAIC = "src/compiler/nir/nir_opt_algebraic.py"
NO_PAUSE = {'intrinsic("pause")\n': ""}
ACCEPT = '[[accept]]\nrule = "index-renamed"\nname = "CMASK"\nreason = "clearer"\n'


def findings(repo, *args):
    return repo.json("check", *args, exit=None)["findings"]


def errors(repo, *args):
    return raised(finding for finding in findings(repo, *args) if finding["severity"] == "error")


def test_no_change_is_silent(toy):
    assert findings(toy) == []


def test_a_complete_addition_is_silent(repo):
    repo.append('intrinsic("peek", [1], 1)')
    assert raised(findings(repo)) == [("divergence-missing", "peek")]
    repo.edit({"   case": "   case nir_intrinsic_peek:\n   case"}, DIVERGENCE)
    assert findings(repo) == []


def test_an_index_rename_fails_until_the_printed_lines_are_pasted(repo):
    printed = repo.edit(RENAME).run("check", exit=1).out
    assert f"{INTRINSICS}:24: error: index CMASK is renamed to COMP_MASK (inferred) [index-renamed]" in printed
    repo.write({".nirhist.toml": printed[printed.index("[[accept]]") :]})
    assert "No findings (1 accepted)" in repo.run("check").out
    repo.commit()
    assert raised(findings(repo)) == [("unused-acceptance", "CMASK")]


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        (DRIVER, function("switch (op) { case nir_intrinsic_pause: break; }"), "pause"),
        (DRIVER, function("nir_pause(b);"), "pause"),
        (DRIVER, function("use(nir_intrinsic_cmask(instr));"), "CMASK"),
        (DRIVER, function("int bytes = 4 * nir_intrinsic_cmask(instr);"), "CMASK"),
        (DRIVER, function("return size * nir_intrinsic_cmask(instr);"), "CMASK"),
        (DRIVER, function("nir_intrinsic_set_cmask(instr, 1);"), "CMASK"),
        (DRIVER, function("use(map[NIR_INTRINSIC_CMASK]);"), "CMASK"),
        (DRIVER, function("nir_store_widget(b, x, y, .cmask = 1);"), "CMASK"),
        (DRIVER, "#define ALU(op) case nir_op_##op:\n" + function("switch (op) { ALU(ishove) break; }"), "ishove"),
        ("src/nouveau/compiler/a.rs", "fn f() { match op { nir_op_ishove => 1, _ => 0 } }\n", "ishove"),
        (ALGEBRAIC, "import nir_algebraic\nrules = [(('~ishove@32', a, 0), a)]\n", "ishove"),
        ("src/asahi/lib.cl", "void nir_pause__twice(void);\n", "pause"),
    ],
)
def test_a_name_left_behind_in_each_spelling(repo, path, code, name):
    repo.commit(files={path: code, ".nirhist.toml": ACCEPT})
    repo.edit(RENAME | NO_PAUSE).edit({"ishove": "ishove_left"}, OPCODES)
    (stale,) = (finding for finding in findings(repo) if finding["severity"] == "error")
    assert (stale["rule"], stale["name"], stale["path"]) == ("stale-name", name, path)
    assert name.lower() in code.splitlines()[stale["line"] - 1].lower()


@pytest.mark.parametrize(
    "files",
    [
        {DRIVER: function('/* nir_intrinsic_pause */ log("nir_intrinsic_pause"); // nir_pause(b)')},
        {DRIVER: "#if 0\n" + function("nir_pause(b);") + "#endif\n"},
        {DRIVER: function("my_nir_pause(b);", "state->nir_pause(b);", "nir_intrinsic_instr *instr;")},
        {DRIVER: "#define SIZES(op) case op##2: case op##3:\n" + function("switch (x) { SIZES(nir_op_vec) }")},
        {DRIVER: function("nir_old_shove(b, x, y);"), BUILDERS: "remap = {'old_shove': 'ishove'}\n"},
    ],
)
def test_what_is_no_use(repo, files):
    assert errors(repo.edit(NO_PAUSE).write(files)) == []


def test_a_late_merge_is_told_the_commit_and_the_successors(repo):
    split = repo.edit(SPLIT).commit()
    repo.write({DRIVER: function("use(nir_intrinsic_kind(instr));")})
    (stale,) = findings(repo)
    assert (stale["commit"], stale["successors"], stale["line"]) == (split, ["DEST_KIND", "SRC_KIND"], 4)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (ALGEBRAIC, "import nir_algebraic\nrules = [(('gone', 'a@32', b), a)]\n"),
        (ALGEBRAIC, "import nir_algebraic\nrules = [(('gone', ('ishove', a, b)), a)]\n"),
        (DRIVER, function("nir_builder top = make();", "nir_gone(&top);")),
    ],
)
def test_a_name_that_history_does_not_know(repo, path, code):
    assert errors(repo.write({path: code})) == [("stale-name", "gone")]


def test_a_head_on_the_main_branch_is_compared_with_its_parent(repo):
    assert errors(repo, "--head", repo.edit(RENAME).commit()) == [("index-renamed", "CMASK")]


def test_a_table_that_fails_names_the_statement(repo):
    assert 'in `intrinsic("nap", indices=[NOPE])`: NameError' in repo.append('intrinsic("nap", indices=[NOPE])').error(
        "check"
    )


def test_only_what_the_change_introduces(repo):
    repo.commit(files={DRIVER: function("use(nir_intrinsic_long_gone);")})
    repo.git("mv", DRIVER, DRIVER + "pp")
    assert findings(repo.edit({"static": "\n\nstatic"}, DRIVER + "pp")) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('intrinsic("nap", [], -1, [CAN_REORDER])', "has the flag CAN_REORDER among its indices"),
        ('intrinsic("nap", [], -1, ["WHAT"])', "has the undeclared index WHAT"),
        ('intrinsic("nap", [], -1, [SKIP, SKIP])', "has the index SKIP twice"),
        ('index("int", "p")\nindex("int", "q")\nintrinsic("nap", [], -1, [SKIP, CMASK, KIND, P, Q])', "has 5 indices"),
    ],
)
def test_table_mistakes(repo, line, message):
    (mistake,) = findings(repo.append(line))
    assert (mistake["rule"], mistake["name"]) == ("table-mistake", "nap")
    assert message in mistake["message"]


def test_a_call_that_no_longer_fits(repo):
    repo.commit(files={DRIVER: function("nir_load_widget(b, 1, 32, x, y);")})
    repo.edit({"flags=[CAN_ELIMINATE])": "flags=[CAN_ELIMINATE], bit_sizes=[32])"})
    assert errors(repo) == [("builder-arguments", "load_widget")]
    assert errors(repo.edit({"32, ": ""}, DRIVER)) == []


def test_a_helper_that_gives_way_to_a_builder(repo):
    helper = "static inline void\nnir_store_widget(nir_builder *b, {}) {{}}\n"
    for parameters, call, expected in (
        ("int address, int align, int value", "nir_store_widget(b, a, 4, v);", [("builder-arguments", "store_widget")]),
        ("int src0, int src1, int s, int m, int k", "nir_store_widget(b, v, a, 0, 1, 2);", []),
    ):
        repo.append(helper.format(parameters), HEADER).commit(files={DRIVER: function(call)})
        assert errors(repo.edit({helper.format(parameters): ""}, HEADER)) == expected


def test_a_local_function_with_a_builders_name(repo):
    repo.commit(files={DRIVER: "static void\nnir_nap(nir_builder *b)\n{\n}\n"})
    assert errors(repo.append('intrinsic("nap")')) == [("name-collision", "nap")]


def test_quiet_changes_and_fail_on(repo):
    repo.edit({"[SKIP, KIND]": "[SKIP, CMASK, KIND]"})
    assert raised(findings(repo)) == [("entry-changed", "load_widget"), ("index-slots-moved", "load_widget")]
    repo.run("check", exit=0)
    repo.run("check", "--fail-on", "warning", exit=1)
    repo.edit(RENAME).run("check", "--fail-on", "never")


def test_staged_files_only(repo):
    repo.edit(RENAME).git("add", "--all")
    repo.write({DRIVER: function("use(nir_intrinsic_cmask(instr));"), ".nirhist.toml": ACCEPT})
    assert errors(repo, "--staged") == [("index-renamed", "CMASK")]
    assert errors(repo) == [("stale-name", "CMASK")]


def test_severity_and_ignored_paths(repo):
    repo.edit(RENAME).write({DRIVER: function("use(nir_intrinsic_cmask(instr));")})
    config = 'ignore = ["src/gallium/"]\n[severity]\nindex-renamed = "info"\n'
    for saved in (
        config,
        config.replace("\n", "\r\n").encode("utf-8-sig"),
        config.replace(" ", "\u00a0").encode("utf-16"),
    ):
        repo.write({".nirhist.toml": saved})
        assert [(finding["rule"], finding["severity"]) for finding in findings(repo)] == [("index-renamed", "info")]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("ignored = []", "Did you mean ignore"),
        ('[severity]\nstale-names = "off"', "Did you mean stale-name"),
        ('[severity]\nstale-name = "fatal"', "unknown severity"),
        (ACCEPT.replace("clearer", ""), "empty `reason`"),
        (ACCEPT.replace("index-renamed", "stale-name"), "cannot be accepted"),
        ("[[accept]\n", "line 1"),
    ],
)
def test_a_bad_configuration(repo, config, message):
    assert message in repo.write({".nirhist.toml": config}).error("check")


def test_it_never_passes_for_not_looking(repo):
    assert "unknown revision" in repo.error("check", "--base", "nowhere")
    assert "syntax error at line" in repo.append("intrinsic(").error("check")
    repo.git("rm", "--force", INTRINSICS, OPCODES)
    assert "no NIR table" in repo.error("check")


def test_rules_are_listed_and_explained(repo):
    assert len(repo.json("rules")["rules"]) == 16
    assert "catch-all" in repo.run("rules", "stale-name").out


def test_a_name_that_the_macro_of_a_header_pastes(repo):
    header = {DRIVER.rpartition("/")[0] + "/cases.h": "#define HANDLE(name) case nir_intrinsic_##name:\n"}
    user = {DRIVER: '#include "cases.h"\n' + function("switch (instr->intrinsic) { HANDLE(pause) break; }")}
    first = repo.commit(files=header)
    used = repo.commit(files=user)
    assert repo.json("check", "--base", first)["findings"] == []
    repo.edit({'"pause"': '"doze"'}).commit()
    assert ("stale-name", "pause") in raised(repo.json("check", "--base", used, exit=1)["findings"])

    repo.git("switch", "-c", "late", first)
    renamed = repo.edit({'"pause"': '"doze"'}).commit()
    repo.commit(files=user)
    assert raised(repo.json("check", "--base", renamed, exit=1)["findings"]) == [("stale-name", "pause")]
    (finding,) = repo.json("port", f"{first}..{used}", "--onto", renamed, exit=1)["findings"]
    assert (finding["name"], finding["path"]) == ("pause", DRIVER)
