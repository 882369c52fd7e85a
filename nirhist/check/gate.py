"""`check`: a base against a commit, the staged files or the work tree."""

import os

from nirhist.check.causes import Causes, Past
from nirhist.check.ends import find_ends
from nirhist.check.events import net_events
from nirhist.check.findings import Finding, Report, judged
from nirhist.check.merging import brought_about
from nirhist.check.review import review
from nirhist.config import Config
from nirhist.git.trees import Tree
from nirhist.queries.snapshots import Snapshots


def check(snapshots: Snapshots, past: Past, base_spec: str | None, head_spec: str | None, staged: bool) -> Report:
    base, head, config, why, merged = find_ends(snapshots.workspace, base_spec, head_spec, staged, os.environ)
    notes = [f"The base is {why}."] if why else []
    with snapshots:
        found = _introduced(snapshots, past, base, head, config)
        if merged:
            sides = [(base, found)]
            for commit in merged:
                parent = Tree(base.repository, commit)
                sides.append(
                    (parent, _introduced(snapshots, past, parent, Tree.staged(base.repository, commit), config))
                )
            found = brought_about(head, sides)
            notes.append("This is a merge, so what either side did by itself is left out.")
        findings, accepted = judged(found, config, warn_unused=not merged)
    return Report(base.commit, head.label, findings, accepted, notes)


def _introduced(snapshots: Snapshots, past: Past, base: Tree, head: Tree, config: Config) -> list[Finding]:
    causes = Causes(past, net_events(snapshots, base, head, config), base.commit)
    return review(snapshots, base, head, causes, config)
