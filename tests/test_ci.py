"""Reports, for people and for CI systems."""

import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from support import DRIVER, RENAME, function

from nirhist.check.findings import Finding
from nirhist.render.ci import sarif

STALE = function("use(nir_intrinsic_gone);", "use(nir_intrinsic_gone);")
ODD_PATH = "src/a,b:100% <é>.c"


def report(repo, format_):
    return repo.run("check", "--format", format_, exit=1).out


def test_gitlab_fingerprints_differ_and_survive_moved_lines(repo):
    before = json.loads(report(repo.write({DRIVER: STALE}), "gitlab"))
    after = json.loads(report(repo.write({DRIVER: "\n\n" + STALE}), "gitlab"))
    assert [issue["location"] for issue in after] == [{"path": DRIVER, "lines": {"begin": n}} for n in (6, 7)]
    assert {(issue["check_name"], issue["severity"]) for issue in after} == {("stale-name", "major")}
    assert len({issue["fingerprint"] for issue in before + after}) == 2


def test_junit_names_each_test_once(repo):
    repo.write({ODD_PATH: STALE}).run("check", "--report", "junit", "out.xml", exit=1)
    failed = ElementTree.parse("out.xml").findall(".//testcase[failure]")
    assert len({case.get("name") for case in failed}) == 2
    assert failed[0].get("file") == ODD_PATH


def test_github_escapes(repo):
    first = report(repo.write({ODD_PATH: STALE}), "github").splitlines()[0]
    assert first.startswith("::error file=src/a%2Cb%3A100%25 <é>.c,line=4,title=stale-name::nir_intrinsic_gone")


def test_sarif(repo):
    (run,) = json.loads(report(repo.write({ODD_PATH: STALE}), "sarif"))["runs"]
    result = run["results"][0]
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/a%2Cb%3A100%25%20%3C%C3%A9%3E.c"},
        "region": {"startLine": 4},
    }


def test_sarif_escapes_braces_and_not_brackets(repo):
    (run,) = json.loads(report(repo.edit({"[SKIP, KIND]": "[SKIP, KIND, KIND]"}), "sarif"))["runs"]
    assert not any("\\" in result["message"]["text"] for result in run["results"])
    finding = Finding("entry-changed", "info", None, "pause", DRIVER, 1, "[1] {x} a[0](1)")
    (run,) = json.loads(sarif([finding], []))["runs"]
    assert run["results"][0]["message"]["text"] == "[1] {{x}} a[0] (1)"


@pytest.fixture
def renamed(repo):
    """Thirteen uses of a renamed index, and then one of another name."""
    uses = ["nir_intrinsic_cmask(instr);"] * 12 + ["nir_intrinsic_set_cmask(instr, 1);"]
    repo.commit("Use it", {DRIVER: function(*uses)})
    return repo.edit(RENAME).write({"src/z.c": function("use(nir_intrinsic_gone);")})


def test_a_cause_is_explained_once(renamed):
    text = report(renamed, "text")
    assert text.count("was renamed to COMP_MASK") == 1
    assert f"\n{DRIVER}:4: error: nir_intrinsic_cmask [stale-name]\n" in text
    assert f"\n{DRIVER}:16: error: nir_intrinsic_set_cmask [stale-name]\n" in text
    assert "\nsrc/z.c:4: error: nir_intrinsic_gone: the table has no" in text


def test_github_starts_with_each_cause_and_the_lines_to_accept(renamed):
    lines = report(renamed, "github").splitlines()
    assert [line[:8] for line in lines] == ["::error "] * 15
    assert "13 places" in lines[1]
    assert "nir_intrinsic_gone" in lines[2]
    to_paste = unquote(lines[0][lines[0].index("[[accept]]") :])
    findings = renamed.write({".nirhist.toml": to_paste}).json("check", exit=1)["findings"]
    assert {finding["rule"] for finding in findings} == {"stale-name"}
