"""What started a CI job, read from GitLab's variables or GitHub's event."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from nirhist.errors import InputError
from nirhist.git.fetching import is_commit_id


class Trigger(NamedTuple):
    """Whatever the event does not tell is empty."""

    branch: str = ""
    default_branch: str = ""
    tip: str = ""
    """The last commit of the change."""
    is_push: bool = False
    """To a branch, not of a tag."""
    before: str = ""
    is_request: bool = False
    target: str = ""
    target_branch: str = ""
    merged_as: str = ""
    """The commit that the server made of the request, which may not descend from its tip."""
    commit_count: int = 0
    """Of a request that has been merged."""


def read_trigger(environment: Mapping[str, str]) -> Trigger | None:
    if environment.get("GITLAB_CI"):
        return _on_gitlab(environment)
    if not environment.get("GITHUB_ACTIONS"):
        return None
    try:
        with open(environment.get("GITHUB_EVENT_PATH", ""), "rb") as file:
            return _on_github(json.load(file), environment)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"cannot read the event at GITHUB_EVENT_PATH ({error}). Name the base with --base.") from None


def _first_commit(*texts: str | None) -> str:
    return next((text for text in texts if text and is_commit_id(text)), "")


def _on_gitlab(environment: Mapping[str, str]) -> Trigger:
    """A child pipeline has its parent's variables, so they are asked, rather than the pipeline's source."""

    def value(name: str) -> str:
        return environment.get(f"CI_{name}", "")

    source = value("PIPELINE_SOURCE")
    # A request's TARGET_BRANCH_SHA is set only where the pipeline runs on the result of the merge.
    target = _first_commit(
        value("MERGE_REQUEST_TARGET_BRANCH_SHA"),
        value("MERGE_REQUEST_DIFF_BASE_SHA"),
        value("EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA"),
    )
    target_branch = value("MERGE_REQUEST_TARGET_BRANCH_NAME") or value("EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME")
    if target or target_branch or source in ("merge_request_event", "external_pull_request_event"):
        return Trigger(
            default_branch=value("DEFAULT_BRANCH"),
            tip=_first_commit(value("MERGE_REQUEST_SOURCE_BRANCH_SHA"), value("COMMIT_SHA")),
            merged_as=_first_commit(value("COMMIT_SHA")),
            is_request=True,
            target=target,
            target_branch=target_branch,
        )
    is_tag = bool(value("COMMIT_TAG"))
    return Trigger(
        branch="" if is_tag else value("COMMIT_REF_NAME") or value("COMMIT_BRANCH"),
        default_branch=value("DEFAULT_BRANCH"),
        tip=_first_commit(value("COMMIT_SHA")),
        is_push=not is_tag and source in ("push", ""),
        before="" if is_tag else _first_commit(value("COMMIT_BEFORE_SHA")),
    )


def _on_github(event: dict[str, Any], environment: Mapping[str, str]) -> Trigger:
    default = (event.get("repository") or {}).get("default_branch") or ""
    if request := event.get("pull_request"):
        return _pull_request(request, default)
    if queue := event.get("merge_group"):
        tip, target = _first_commit(queue.get("head_sha")), _first_commit(queue["base_sha"])
        return Trigger(default_branch=default, tip=tip, is_request=True, target=target)
    if "pull_request" in (event.get("issue") or {}):
        return Trigger(default_branch=default, is_request=True)
    if run := event.get("workflow_run") or event.get("check_suite") or event.get("check_run", {}).get("check_suite"):
        return _other_run(run, default)
    if event.get("deleted"):
        raise InputError(
            "this push deletes a ref, so there is no change to check. "
            "Give the job `if: ${{ !github.event.deleted }}`, or name a base with --base."
        )
    ref = environment.get("GITHUB_REF") or event.get("ref") or ""
    if ref.startswith("refs/tags/") or environment.get("GITHUB_REF_TYPE") == "tag":
        return Trigger(default_branch=default)
    return Trigger(
        branch=environment.get("GITHUB_REF_NAME") or ref.removeprefix("refs/heads/"),
        default_branch=default,
        tip=_first_commit(event.get("after"), event.get("sha")),  # of a push, and of a status
        is_push="before" in event or event.get("ref_type") == "branch",
        before=_first_commit(event.get("before")),
    )


def _pull_request(request: dict[str, Any], default: str) -> Trigger:
    is_merged = bool(request.get("merged"))
    return Trigger(
        default_branch=default,
        tip=_first_commit(request["head"]["sha"]),
        is_request=True,
        target=_first_commit(request["base"]["sha"]),
        target_branch=request["base"].get("ref") or "",
        merged_as=_first_commit(request.get("merge_commit_sha")) if is_merged else "",
        commit_count=int(request.get("commits") or 0) if is_merged else 0,
    )


def _other_run(run: dict[str, Any], default: str) -> Trigger:
    """An event about another workflow's run, for which GitHub checks out the default branch."""
    tip = _first_commit(run["head_sha"])
    requests = run.get("pull_requests") or []
    branch = run.get("head_branch") or ""
    if requests and branch != default:
        return _pull_request(requests[0], default)._replace(tip=tip)
    return Trigger(
        branch=branch,
        default_branch=default,
        tip=tip,
        before=_first_commit(run.get("before")),
        is_request=(run.get("event") or "").startswith("pull_request"),  # those of forks are not listed
    )
