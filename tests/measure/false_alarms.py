"""Runs `check` on every commit that touches a table, and on 500 others, and lists the errors.

Usage: python tests/measure/false_alarms.py MESA
"""

import random
import subprocess
import sys
from collections import Counter

from nirhist import History, paths

OTHERS = 500


def commits(mesa, *args):
    listed = subprocess.check_output(["git", "-C", mesa, "rev-list", "--no-merges", *args], text=True)
    return listed.split()


def main(mesa):
    *on_tables, first = commits(mesa, "--full-history", "HEAD", "--", *paths.INTRINSICS, *paths.OPCODES)
    rest = sorted(set(commits(mesa, "--ancestry-path", f"{first}..HEAD")) - set(on_tables))
    with History(mesa) as history:
        history.crawl()
        for title, sample in ("table", on_tables), ("other", random.Random(1).sample(rest, OTHERS)):
            findings, commits_with = Counter(), Counter()
            for commit in sample:
                found = history.check(f"{commit}^", commit).findings
                findings.update(finding.rule for finding in found)
                commits_with.update({finding.rule for finding in found})
                for f in found:
                    if f.severity == "error":
                        print(f"{commit[:11]} {f.path}:{f.line}: {f.message} [{f.rule}]", flush=True)
            print(f"{len(sample)} {title} commits")
            for rule, count in findings.items():
                print(f"  {rule}: {count} findings in {commits_with[rule]} commits", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
