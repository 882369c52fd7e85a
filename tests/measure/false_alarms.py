"""Runs `check` on upstream's commits, and lists the errors.

Usage: python tests/measure/false_alarms.py MESA [table|header|other]...

`table` is every commit that touches a table. The other two are samples of those that touch a header, or neither.
"""

import random
import subprocess
import sys
from collections import Counter

from nirhist import History, paths

SAMPLES = {"header": 1000, "other": 500}


def commits(mesa, *args):
    listed = subprocess.check_output(["git", "-C", mesa, "rev-list", "--no-merges", *args], text=True)
    return listed.split()


def main(mesa, *titles):
    *on_tables, first = commits(mesa, "--full-history", "HEAD", "--", *paths.INTRINSICS, *paths.OPCODES)
    later = set(commits(mesa, "--ancestry-path", f"{first}..HEAD"))
    on_headers = later.intersection(commits(mesa, "HEAD", "--", *(f":(glob){glob}" for glob in paths.HEADERS)))
    groups = {"table": on_tables, "header": sorted(on_headers), "other": sorted(later - on_headers - set(on_tables))}
    with History(mesa) as history:
        history.crawl()
        for title in titles or groups:
            sample = random.Random(1).sample(groups[title], SAMPLES[title]) if title in SAMPLES else groups[title]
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
    main(*sys.argv[1:])
