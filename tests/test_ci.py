"""Finding the base, and reports for CI systems."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import DRIVER, RENAME, function, raised

STALE = function("use(nir_intrinsic_gone);", "use(nir_intrinsic_gone);")
ODD_PATH = "src/a,b:100% <é>.c"


@pytest.fixture
def topic(repo):
    """A branch of two commits, which main has moved on from. `fork` is where they part."""
    repo.fork = repo.commit("Fork here")
    repo.git("switch", "-c", "topic")
    repo.edit(RENAME).commit()
    repo.tip = repo.commit("And more", {"README": "x"})
    repo.git("switch", "main")
    repo.target = repo.edit({"# Reads": 'intrinsic("nap")\n\n# Reads'}).commit()
    return repo


def base_of(clone):
    report = clone.json("check", exit=1)
    assert raised(report["findings"]) == [("index-renamed", "CMASK")]
    return report["base"]


def on_github(monkeypatch, event, branch="topic"):
    Path("event.json").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    for name, value in {"ACTIONS": "true", "EVENT_PATH": "event.json", "REF_NAME": branch}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)


def test_a_local_branch(topic):
    topic.git("switch", "topic")
    assert base_of(topic) == topic.fork
    assert topic.json("check", "--base", "main", exit=1)["base"] == topic.fork


@pytest.mark.parametrize("variable", ["CI_MERGE_REQUEST_DIFF_BASE_SHA", "CI_COMMIT_BEFORE_SHA", None])
def test_gitlab_at_depth_one(topic, monkeypatch, variable):
    given = {"CI_COMMIT_BEFORE_SHA": "0" * 40, "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_REF_NAME": "topic"}
    for name, value in {"GITLAB_CI": "true", **given, **({variable: topic.fork} if variable else {})}.items():
        monkeypatch.setenv(name, value)
    assert base_of(topic.clone("ci", "--depth=1", "--branch=topic")) == topic.fork


def test_github_on_the_merge_and_on_the_branch(topic, monkeypatch):
    on_github(monkeypatch, {"pull_request": {"base": {"sha": topic.target}, "head": {"sha": topic.tip}}})
    assert base_of(topic.clone("branch", "--depth=1", "--branch=topic")) == topic.fork
    topic.git("switch", "-c", "merged")
    topic.git("merge", "topic")
    assert base_of(topic.clone("merge", "--depth=1", "--branch=merged")) == topic.target


def test_a_base_that_cannot_be_fetched(topic, monkeypatch, tmp_path):
    clone = topic.clone("ci", "--depth=1", "--branch=topic")
    assert "git fetch --unshallow" in clone.error("check")
    clone.git("remote", "set-url", "origin", tmp_path / "nowhere")
    on_github(monkeypatch, {"before": topic.fork})
    assert f"git fetch --no-tags --depth=1 origin {topic.fork}" in clone.error("check")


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
