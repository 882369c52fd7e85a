"""Collapses upstream's latest table diffs, and recovers each from its old blob and the new one's hash.

Usage: python tests/measure/collapsed_patches.py MESA
"""

import io
import subprocess
import sys
import time
from collections import Counter

from nirhist import InputError, paths
from nirhist.patches.collapsed.recovery import recovered
from nirhist.patches.model import lines_of
from nirhist.patches.reading import read_patches

COMMITS = 200


def main(mesa):
    def git(*args):
        return subprocess.check_output(["git", "-C", mesa, *args])

    outcomes, longest = Counter(), 0
    tables = paths.INTRINSICS[0], paths.OPCODES[0]
    for commit in git("rev-list", "--no-merges", f"-{COMMITS}", "HEAD", "--", *tables).decode().split():
        collapsed = b" ".join(git("diff-tree", "-p", f"{commit}^", commit, "--", *tables).split())
        for diff in read_patches([io.BytesIO(collapsed)])[0].files:
            old, new = (git("show", f"{revision}:{diff.path}") for revision in (f"{commit}^", commit))
            began = time.monotonic()
            try:
                hunks, _ = recovered(diff, old, None, commit)
                right = all(hunk.side("+") == lines_of(new)[hunk.new_index :][: hunk.new_count] for hunk in hunks)
                outcomes["exact" if right else "wrong"] += 1
            except InputError:
                outcomes["refused"] += 1
                print(f"refused: {commit[:11]} {diff.path}")
            longest = max(longest, time.monotonic() - began)
    print(dict(outcomes), f"in at most {longest:.1f} s each")


if __name__ == "__main__":
    main(sys.argv[1])
