"""Ports the parent of each of upstream's pure renames onto it, and compares the edits with upstream's own.

A commit is a pure rename if every name that it takes away is renamed, and keeps its operands.
Usage: python tests/measure/port_renames.py MESA
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict

from nirhist import History, paths
from nirhist.git.diffs import SOURCE_PATTERNS

OPERANDS = {"srcs", "dest", "num_indices", "input_sizes"}
# Written apart from the scanner, so that what that misses counts against it.
PREFIX = r"(?:\bnir_(?:op_|build_|intrinsic_(?:set_|has_)?)?|\bNIR_INTRINSIC_|\(['\"][~!]*|(?<!\w)\.(?=\w+ *=[^=]))"


def pure_renames(history):
    by_commit = defaultdict(list)
    for event in history.log(types=["rename", "split", "merge", "replace", "remove"]).events:
        by_commit[event.commit.id].append(event)
    for commit, events in by_commit.items():
        if all(event.type == "rename" and not OPERANDS & event.fields.keys() for event in events):
            yield commit, events


def upstream_edits(git, commit, events):
    """How often each line of the parent names an old entry, in the hunks that bring in its new name."""
    found = Counter()
    diff = git("diff-tree", "-p", "-U0", "--no-renames", f"{commit}^", commit, "--", *SOURCE_PATTERNS)
    for section in diff.split("\n--- a/")[1:]:
        path = section.partition("\n")[0]
        for hunk in section.split("\n@@ -")[1:] if path not in (*paths.INTRINSICS, *paths.OPCODES) else ():
            lines = hunk.partition("\ndiff --git")[0].split("\n")
            added = "\n".join(line for line in lines[1:] if line[:1] == "+")
            for number, line in enumerate((x for x in lines[1:] if x[:1] == "-"), int(re.match(r"\d+", hunk)[0])):
                for event in events:
                    old, new = (rf"{PREFIX}{names[0]}(?:\b|__)" for names in (event.old, event.new))
                    if re.search(new, added, re.IGNORECASE):
                        found[path, number] += len(re.findall(old, line, re.IGNORECASE))
    return +found


def main(mesa):
    def git(*args):
        return subprocess.check_output(["git", "-C", mesa, *args]).decode(errors="replace")

    totals = Counter()
    with History(mesa) as history:
        for commit, events in pure_renames(history):
            theirs = upstream_edits(git, commit, events)
            edits = history.port(commit, f"{commit}^..{commit}^", whole_tree=True).edits
            ours = Counter((e.path, e.line + below) for e in edits for below in range(e.old.count("\n") + 1))
            totals.update(commits=1, upstream=theirs.total(), reproduced=(theirs & ours).total(), made=len(edits))
            for title, places in ("missed", theirs - ours), ("other", ours - theirs):
                totals[title] += places.total()
                for path, line in places:
                    text = git("show", f"{commit}^:{path}").split("\n")[line - 1].strip()
                    print(f"{title} {commit[:11]} {path}:{line}: {text}", flush=True)
    print(dict(totals), f"{totals['reproduced'] / totals['upstream']:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
