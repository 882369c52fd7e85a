"""A merge that is being committed answers for what it brings about, and not for what either side did."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from nirhist import paths
from nirhist.check.findings import Finding
from nirhist.git.fetching import is_commit_id
from nirhist.git.repository import Repository
from nirhist.git.trees import Tree, read_regular_file


def merged_commits(repository: Repository, environment: Mapping[str, str]) -> list[str]:
    """The other parents of the next commit."""
    if listing := read_regular_file(os.path.join(repository.git_dir, "MERGE_HEAD")):
        names = os.fsdecode(listing).split()
    else:  # git runs the pre-merge-commit hook before it writes that file
        names = [name.removeprefix("GITHEAD_") for name in environment if name.startswith("GITHEAD_")]
    return [commit for name in names if is_commit_id(name) and (commit := repository.resolve(name))]


def brought_about(merge: Tree, sides: Sequence[tuple[Tree, list[Finding]]]) -> list[Finding]:
    """`sides` has each parent, with what is found from it to the merge."""
    known = [(parent, set(map(_identity, findings))) for parent, findings in sides]

    @cache
    def lines_from(parent: Tree, path: str) -> set[int]:
        merged, own = ((tree.read(path) or b"").split(b"\n") for tree in (merge, parent))
        shared = set(own)
        return {number for number, line in enumerate(merged, 1) if line in shared}

    def comes_from(parent: Tree, finding: Finding) -> bool:
        """For a parent from which the finding is not new. Code that it never had cannot be its doing."""
        return _is_about_the_table(finding) or not finding.line or finding.line in lines_from(parent, finding.path)

    result: list[Finding] = []
    for _, findings in sides:
        told = set(map(_identity, result))
        for finding in findings:
            unaware = (parent for parent, identities in known if _identity(finding) not in identities)
            if _identity(finding) not in told and not any(comes_from(parent, finding) for parent in unaware):
                result.append(finding)
    return result


def _is_about_the_table(finding: Finding) -> bool:
    return finding.path in paths.TABLE_FILES


def _identity(finding: Finding) -> tuple[object, ...]:
    if _is_about_the_table(finding):
        return finding.rule, finding.kind, finding.name
    return finding.rule, finding.path, finding.line
