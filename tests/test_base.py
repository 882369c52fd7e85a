"""The base of a check is the same at any depth of clone, or the check is refused."""

import json
from pathlib import Path

import pytest
from support import RENAME, Repo, raised

from nirhist.git import fetching

BREAK = [("index-renamed", "CMASK")]
GONE = "1" * 40
ZEROS = "0" * 40


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """So that a short history takes several rounds to fetch."""
    monkeypatch.setattr(fetching, "_DEPTHS", (3, 12, 2**31 - 1))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Main renames SKIP, and the branches that break rename CMASK. Each commit of note has a branch."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("server")
        (folder / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.org\n")
        patch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        return _server(Repo.create(folder / "repo"))


def _server(repo):
    def branch(name, start, *steps):
        repo.git("switch", "-C", name, start)
        for step in steps:
            if isinstance(step, dict):
                repo.edit(step).commit(f"Rename on {name}")
            elif isinstance(step, int):
                for number in range(step):
                    repo.commit(f"{name} {number}", {f"{name}.txt": str(number)})
            else:
                repo.git(*step.split())

    branch("fork", "main", 2)
    branch("renamed", "fork", {'"skip"': '"hop"', "SKIP": "HOP"}, 6)
    branch("main", "renamed", 1)
    branch("broken", "fork", RENAME, 6)
    branch("reworded", "broken", "commit --amend -m Reworded")
    branch("continued", "broken", 1)
    branch("harmless", "fork", 1)
    branch("worsened", "harmless", RENAME, 1)
    branch("rebased", "harmless", "rebase main")
    branch("updated", "harmless", "merge main")
    # A shallow clone sees `fork` through the merge, and not the nearer `renamed`.
    branch("detour", "renamed", 6, "merge harmless")
    branch("shortcut", "main", "merge harmless")
    branch("request", "renamed", RENAME, 1)
    branch("merged", "main", "merge request")
    branch("squashed", "main", "merge --squash request", "commit -m Squashed")
    branch("replayed", "request", "rebase main")
    repo.git("switch", "main")
    repo.ids = dict(map(str.split, repo.git("branch", "--format=%(refname:short) %(objectname)").splitlines()))
    return repo


def gitlab(source, branch="topic", **variables):
    given = {"PIPELINE_SOURCE": source, "DEFAULT_BRANCH": "main", "COMMIT_REF_NAME": branch, "COMMIT_BEFORE_SHA": ZEROS}
    return {"GITLAB_CI": "true", **{f"CI_{name}": value for name, value in (given | variables).items()}}


def push(before, branch="topic"):
    return gitlab("push", branch, COMMIT_BEFORE_SHA=before)


def github(ref="refs/heads/main", **event):
    event = {"repository": {"default_branch": "main"}, **event}
    return {"GITHUB_ACTIONS": "true", "GITHUB_REF": ref, "GITHUB_EVENT_PATH": "event.json", "event": event}


def pull_request(target="@main", **more):
    return github(pull_request={"base": {"sha": target}, "head": {"sha": "@request"}, **more})


def landed(commit):
    return pull_request("@fork", merged=True, merge_commit_sha=commit, commits=2)


def on_result(tip):
    variables = {"MERGE_REQUEST_TARGET_BRANCH_SHA": "@main", "MERGE_REQUEST_SOURCE_BRANCH_SHA": "@request"}
    return gitlab("merge_request_event", COMMIT_SHA=tip, **variables)


COMMENT = github(issue={"pull_request": {}})
OTHER_RUN = github(workflow_run={"head_sha": "@request", "head_branch": "request", "event": "pull_request"})
# The event, where `@name` is a commit. Then the branch that is checked out, its base, and the findings.
CASES = {
    "new branch": (push(ZEROS), "broken", "fork", BREAK),
    "new branch with no commit": (push(ZEROS), "renamed", "renamed", []),
    "push": (push("@harmless"), "worsened", "harmless", BREAK),
    "push after a break": (push("@broken"), "continued", "broken", []),
    "reworded": (push("@broken"), "reworded", "fork", BREAK),
    "rebased": (push("@harmless"), "rebased", "main", []),
    "main merged in": (push("@harmless"), "updated", "main", []),
    "old tip pruned": (push(GONE), "reworded", "fork", BREAK),
    "push to main": (push("@fork", "main"), "broken", "fork", BREAK),
    "forced push to main": (push("@main", "main"), "broken", "fork", BREAK),
    "push to stable": (push("@broken", "staging/1.0"), "continued", "broken", []),
    "tag": (gitlab("push", "v1", COMMIT_TAG="v1"), "broken", "fork", BREAK),
    "schedule": (gitlab("schedule", "main"), "main", "renamed", []),
    "by hand": (gitlab("web"), "broken", "fork", BREAK),
    "child of a request": (gitlab("parent_pipeline", MERGE_REQUEST_DIFF_BASE_SHA="@fork"), "broken", "fork", BREAK),
    "merged results": (on_result("@merged"), "merged", "main", BREAK),
    "squashing train": (on_result("@squashed"), "squashed", "main", BREAK),
    "external request": (
        gitlab("external_pull_request_event", EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA="@shortcut"),
        "request",
        "renamed",
        BREAK,
    ),
    "pull request, on the merge": (pull_request("@fork"), "merged", "main", BREAK),
    "pull request, on its tip": (pull_request(), "request", "renamed", BREAK),
    "pull request, squashed": (landed("@squashed"), "squashed", "main", BREAK),
    "pull request, rebased": (landed("@replayed"), "replayed", "main", BREAK),
    "queue": (github(merge_group={"base_sha": "@main", "head_sha": "@replayed"}), "replayed", "main", BREAK),
    "comment": (COMMENT, "request", "renamed", BREAK),
    "other run": (OTHER_RUN, "request", "renamed", BREAK),
    "github push": (github("refs/heads/topic", before="@broken", after="@reworded"), "reworded", "fork", BREAK),
    "github tag": (github("refs/tags/v1", before=ZEROS, after=GONE), "main", "renamed", []),
    "local": ({}, "broken", "fork", BREAK),
}
REFUSED = {
    "pull_request_target": (pull_request(), "Check out"),
    "issue_comment": (COMMENT, "Check out"),
    "workflow_run": (OTHER_RUN, "Check out"),
    "deletion": (github(before="@broken", after=ZEROS, deleted=True), "github.event.deleted"),
    "old tip of main pruned": (push(GONE, "main"), "--base"),
}


def start_job(server, monkeypatch, given, branch, depth):
    text = json.dumps(given)
    for name, commit in server.ids.items():
        text = text.replace(f'"@{name}"', f'"{commit}"')
    variables = json.loads(text)
    Path("event.json").write_text(json.dumps(variables.pop("event", None)))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    folder = Path(f"depth-{depth}").absolute()
    limit = [f"--depth={depth}"] if depth else []
    server.git("clone", "--template=", *limit, f"--branch={branch}", server.path.as_uri(), folder)
    return Repo(folder)


def verdict(clone, *options):
    report = clone.json("check", *options, exit=None)
    return report["base"], raised(report["findings"])


@pytest.mark.parametrize("case", CASES)
def test_every_depth_gives_one_verdict(server, monkeypatch, case):
    given, branch, base, findings = CASES[case]
    between = server.git("rev-list", f"{base}..{branch}").split()
    for depth in 1, 5, None:
        clone = start_job(server, monkeypatch, given, branch, depth)
        assert verdict(clone) == (server.ids[base], findings), depth
        assert clone.git("rev-list", f"{server.ids[base]}..HEAD").split() == between


@pytest.mark.parametrize("case", REFUSED)
def test_an_event_whose_change_is_not_at_hand_is_refused(server, monkeypatch, case):
    given, remedy = REFUSED[case]
    for depth in 1, None:
        assert remedy in start_job(server, monkeypatch, given, "main", depth).error("check")


def test_a_fork_point_behind_a_hidden_one_is_not_believed(server, monkeypatch):
    clone = start_job(server, monkeypatch, {}, "detour", 4)
    clone.git("fetch", "--depth=9", "origin", "main:refs/remotes/origin/main")
    assert clone.git("merge-base", "HEAD", "origin/main").strip() == server.ids["fork"]
    assert verdict(clone, "--base", "origin/main") == (server.ids["renamed"], [])


@pytest.mark.parametrize("spec", ["origin/main", "main", "HEAD~6^"])
def test_a_named_base_is_fetched(server, monkeypatch, spec):
    assert verdict(start_job(server, monkeypatch, {}, "broken", 1), "--base", spec) == (server.ids["fork"], BREAK)


def test_history_is_never_shortened(server, monkeypatch):
    clone = start_job(server, monkeypatch, push("@renamed", "main"), "renamed", 8)
    clone.git("fetch", "--depth=1", "origin", "request")
    seen = clone.git("rev-list", "HEAD").split()
    clone.git("switch", "--detach", "FETCH_HEAD")
    assert verdict(clone) == (server.ids["renamed"], BREAK)
    assert set(clone.git("rev-list", "renamed").split()) >= set(seen)
    clone.git("fsck")


def test_a_full_clone_stays_full(server, monkeypatch):
    clone = server.clone("single", "--single-branch", "--branch=broken")
    for name, value in push(ZEROS).items():
        monkeypatch.setenv(name, value)
    assert verdict(clone) == (server.ids["fork"], BREAK)
    assert clone.git("rev-parse", "--is-shallow-repository") == "false\n"


def test_an_outdated_copy_of_main_is_not_believed(server, monkeypatch):
    clone = start_job(server, monkeypatch, push(ZEROS), "rebased", None)
    clone.git("update-ref", "refs/remotes/origin/main", server.ids["fork"])
    assert verdict(clone) == (server.ids["main"], [])


def test_history_that_cannot_be_fetched(server, monkeypatch, tmp_path):
    clone = start_job(server, monkeypatch, {}, "harmless", 1)
    clone.git("fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    clone.git("remote", "set-url", "origin", tmp_path / "nowhere")
    assert "git fetch --unshallow" in clone.error("check")
    assert "git fetch --unshallow" in clone.error("check", "--base", "origin/main")


def test_a_head_has_only_its_own_configuration(repo):
    repo.edit(RENAME).commit()
    repo.write({".nirhist.toml": 'ignore = ["src/"]'})
    assert verdict(repo, "--head", "HEAD") == (repo.first, BREAK)
