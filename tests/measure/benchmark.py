"""Times every command, as a process and through the API, as a multiple of one `git log -S` on the table.

Usage: python tests/measure/benchmark.py CLONE [--port A..B] [--slow]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nirhist import History, paths
from nirhist.git.diffs import SOURCE_PATTERNS

ROUNDS = 3
# A process starts with its parent's peak memory, so the parent has to be a small one.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(*command):
    """Seconds, and the peak memory in MB of the largest process."""
    status, seconds, kibibytes = subprocess.check_output([sys.executable, "-c", STOPWATCH, *map(str, command)]).split()
    assert int(status) in (0, 1), command
    return float(seconds), int(kibibytes) / 1024


def timed(call, *args):
    began = time.perf_counter()
    call(*args)
    return time.perf_counter() - began


class Benchmark:
    def __init__(self, clone, scratch):
        self.clone, self.scratch, self.db = clone, scratch, scratch / "history.db"

    def git(self, *args):
        return subprocess.check_output(["git", "-C", self.clone, *args]).decode(errors="replace")

    def pickaxe(self, name, *where):
        return run("git", "-C", self.clone, "log", "--oneline", f"-S{name}", "--", *where)[0]

    def row(self, title, args, call=None, before=lambda: None, rounds=ROUNDS):
        command, by_process, by_api = [sys.executable, "-m", "nirhist", "-C", self.clone, "--db", self.db], [], []
        for _ in range(rounds):
            before()
            by_process.append(run(*command, *args))
            if call:
                before()
                with History(self.clone, self.db) as history:
                    by_api.append(timed(call, history))
        seconds, memory = map(statistics.median, zip(*by_process, strict=True))
        api = " | ".join(f"{statistics.median(by_api) / unit:.3g}" if call else "" for unit in (1, self.unit))
        print(f"| {title} | {seconds:.2f} | {seconds / self.unit:.3g} | {api} | {memory:.0f} |", flush=True)

    def all(self, port, slow):
        with History(self.clone, self.db) as history:
            table, events = history.table(kind="all").table, history.log().events
            gone = next((e.old[0] for e in history.log(kind="function", types="rename").events), None)
        name = next(entry.name for entry in table.intrinsics.values() if entry.name.startswith("load") and entry.srcs)
        opcode = next(
            entry.name for entry in table.opcodes.values() if entry.input_sizes == (0, 0) and "int" in entry.output_type
        )
        self.unit = statistics.median(self.pickaxe(name, paths.INTRINSICS[0]) for _ in range(ROUNDS))
        print(f"git log -S: {self.unit:.2f} s. Database: {self.db.stat().st_size / 1e6:.1f} MB.\n")
        print("| Command | Seconds | Ratio | Seconds, API | Ratio, API | MB |\n|---|--:|--:|--:|--:|--:|")
        self.row("the first answer, `log NAME`", ["log", name], lambda h: h.log(name), self.db.unlink)
        self.row("`crawl`, cold", ["crawl"], History.crawl, self.db.unlink)
        self.row("`crawl`, nothing new", ["crawl"], History.crawl)
        self.queries(name, opcode, gone, events[len(events) // 2].commit.id)
        self.reviews(next(event.commit.id for event in events if event.type not in ("add", "change")))
        if port:
            self.first_and_later("`port`", ["port", port, "--onto", "HEAD"], lambda h: h.port("HEAD", port))
        if slow:
            site = self.scratch / "site"
            self.first_and_later("`site`", ["site", site], lambda h: h.site(site), lambda: shutil.rmtree(site))
            self.row("`verify`", ["verify"], rounds=1)
            self.histories(events)

    def first_and_later(self, title, args, call, before=lambda: None):
        self.row(f"{title}, the first time", args, rounds=1)
        self.row(title, args, call, before)

    def queries(self, name, opcode, gone, middle):
        self.row("`log NAME`", ["log", name], lambda h: h.log(name))
        self.row("`log`, all events", ["log"], History.log)
        self.row("`show`, intrinsic", ["show", name], lambda h: h.show(name))
        self.row("`show`, opcode", ["show", opcode], lambda h: h.show(opcode))
        if gone:
            self.first_and_later("`show`, renamed function", ["show", gone], lambda h: h.show(gone))
        self.row("`blame`", ["blame", name], lambda h: h.blame(name))
        self.row("`table`", ["table"], History.table)
        self.row("`diff`, half of all events", ["diff", middle], lambda h: h.diff(middle))
        self.row("`diff --kind api`", ["diff", middle, "--kind", "api"], lambda h: h.diff(middle, kind="api"))
        self.row("`eval`", ["eval", opcode, 1, 2], lambda h: h.evaluate(opcode, 1, 2))
        self.row("`uses`", ["uses", name], lambda h: h.uses(name))

    def reviews(self, removal):
        for title, head in ("the last commit", "HEAD"), ("a removal", removal):
            ends = f"{head}^", head
            self.row(f"`check`, {title}", ["check", "--base", ends[0], "--head", head], lambda h, e=ends: h.check(*e))
        last = self.git("rev-list", "-1", "HEAD", "--", paths.INTRINSICS[0]).strip()
        for count in (1, 10, 100)[: len(str(int(self.git("rev-list", "--count", "-101", last)) - 1))]:
            series = self.scratch / f"{count}.mbox"
            series.write_text(self.git("format-patch", "--stdout", f"{last}~{count}..{last}", "--", *SOURCE_PATTERNS))
            self.row(f"`patch`, the last {count}", ["patch", series], lambda h, file=series: h.patch(file))

    def histories(self, events):
        born = [event.new[0] for event in events if (event.kind, event.type) == ("intrinsic", "add")]
        young, old = born[len(born) // 4], born[-1]
        self.unit = self.pickaxe(f"nir_intrinsic_{old}", *SOURCE_PATTERNS)
        print(f"| One `git log -S` on all sources, the unit below | {self.unit:.2f} | | | | |")
        unindexed = self.db.read_bytes()
        for title, name in ("a name of the last quarter", young), ("the oldest name", old):
            self.db.write_bytes(unindexed)
            self.row(f"`uses --history`, the first time, {title}", ["uses", name, "--history"], rounds=1)
        self.row("`uses --history`", ["uses", young, "--history"], lambda h: h.use_history(young))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--port", metavar="A..B", help="commits to port onto HEAD")
    parser.add_argument("--slow", action="store_true", help="also site, verify and uses --history, which take minutes")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Benchmark(given.clone, Path(scratch)).all(given.port, given.slow)
