"""Stored history does not go bad: older files and miners, passing failures, and other work trees."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import pytest
from support import DRIVER, NIRHIST, RENAME, Repo, brief, function, nirhist

from nirhist import History
from nirhist.extract import sandbox
from nirhist.store.database import APPLICATION_ID


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def write_format_1(path, commit, table_files="{}"):
    """One revision, which adds the intrinsic `relic`."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(files("nirhist.db.migrations").joinpath("001_history.sql").read_text())
        connection.executescript(f"""
            PRAGMA application_id = {APPLICATION_ID};
            PRAGMA user_version = 1;
            INSERT INTO revisions
                VALUES (1, '{commit}', 'Begin', 'Test', '2020-02-02', NULL, '1.0', '1.0.0', '{table_files}', NULL, 0);
            INSERT INTO tips VALUES ('HEAD', '{commit}', 1);
            INSERT INTO entries VALUES (1, 'intrinsic', 'relic', '{{"srcs": [1]}}');
            INSERT INTO events VALUES (1, 1, 'intrinsic', 'add', NULL, NULL);
            INSERT INTO event_names VALUES (1, 'new', 'intrinsic', 'relic', 1);
            INSERT INTO checkpoints VALUES (1, '[1]');
        """)


@pytest.fixture
def old(repo, tmp_path):
    repo.run("--db", "new.db", "crawl")
    (tmp_path / "shelf").mkdir()
    write_format_1(tmp_path / "shelf/old.db", repo.first, query("new.db", "SELECT files FROM revisions")[0][0])
    return tmp_path / "shelf/old.db"


def test_format_1_answers_alone_from_a_read_only_folder(old):
    before = old.read_bytes()
    old.chmod(0o444)
    old.parent.chmod(0o555)
    events = json.loads(nirhist("--db", old, "log", "--format", "json").out)["events"]
    old.parent.chmod(0o755)
    assert brief(events) == ["add >relic"]
    assert events[0]["landed"] == events[0]["date"] == "2020-02-02"
    assert old.read_bytes() == before


def test_format_1_is_mined_again_with_the_repository(old, repo):
    assert json.loads(repo.run("--db", old, "log", "--format", "json").out) == repo.json("log")
    assert query(old, "PRAGMA user_version") == [(2,)]
    assert query(old, "SELECT count(*) FROM settings WHERE name = 'miner'") == [(1,)]


def test_check_does_not_trust_an_older_miner(old, repo):
    repo.edit(RENAME)
    assert "CMASK" in repo.run("--db", old, "check", "--base", "HEAD", exit=1).out


def test_an_older_miners_index_of_uses_is_made_again(repo):
    repo.commit("Use it", {DRIVER: function("nir_pause(b);")})
    command = "--db", "uses.db", "uses", "pause", "--history"
    expected = repo.run(*command).out
    query("uses.db", "DELETE FROM use_changes")
    assert repo.run(*command).out != expected
    query("uses.db", "UPDATE settings SET value = '1' WHERE name = 'miner'")
    assert repo.run(*command).out == expected


def test_a_shallow_clone_keeps_a_whole_history_that_it_cannot_mine_again(repo):
    repo.append('intrinsic("nap")').commit()
    expected = repo.run("--db", "whole.db", "log").out
    query("whole.db", "DELETE FROM settings WHERE name = 'miner'")
    assert repo.clone("shallow", "--depth=1").run("--db", "whole.db", "log").out == expected


def test_dates_are_those_of_landing(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2023-12-11T12:00:00Z")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-10-05T12:00:00Z")
    repo.append('intrinsic("nap")').commit("Nap", {DRIVER: function("nir_nap(b);")})
    assert [(event["date"], event["landed"]) for event in repo.latest()] == [("2023-12-11", "2024-10-05")]
    commands = "log nap", "show nap", "blame nap", "uses nap --history", "diff HEAD^ --format markdown"
    texts = [repo.run(*command.split()).out for command in commands]
    repo.run("site", "public")
    for text in *texts, Path("public/intrinsics/nap.html").read_text():
        assert "2024-10-05" in text
        assert "2023-12-11" not in text
    database = repo.json("crawl")["database"]
    assert query(database, "SELECT date, landed FROM history LIMIT 1") == [("2023-12-11", "2024-10-05")]


@pytest.mark.parametrize("program", ["/nowhere/monty", "/bin/false", "/bin/echo"])
def test_a_sandbox_that_does_not_start_spoils_nothing(repo, monkeypatch, program):
    with monkeypatch.context() as patched:
        patched.setenv("MONTY_BIN", program)
        assert "MONTY_BIN" in repo.error("crawl")
    assert repo.json("crawl")["unreadable"] == []


def signal_first_worker(monkeypatch, send):
    """Calls `send` with the id of the first worker, as that is given its program."""
    import pydantic_monty

    feed_run = pydantic_monty.MontySession.feed_run

    def disturbed(session, *args, **kwargs):
        monkeypatch.setattr(pydantic_monty.MontySession, "feed_run", feed_run)
        send(session.worker_pid)
        return feed_run(session, *args, **kwargs)

    monkeypatch.setattr(pydantic_monty.MontySession, "feed_run", disturbed)


def test_a_worker_that_dies_spoils_nothing(repo, monkeypatch):
    signal_first_worker(monkeypatch, lambda worker: os.kill(worker, signal.SIGKILL))
    assert "Nothing was stored" in repo.error("crawl")
    assert repo.json("crawl")["unreadable"] == []


def test_a_suspended_worker_is_no_verdict(repo, monkeypatch):
    monkeypatch.setattr(sandbox, "STALL_SECONDS", 2)
    signal_first_worker(monkeypatch, lambda worker: os.kill(worker, signal.SIGSTOP))
    assert repo.json("crawl")["unreadable"] == []


def test_a_graft_does_not_cut_history(repo):
    last = repo.append('intrinsic("nap")').commit()
    repo.write({".git/info/grafts": f"{last}\n"})
    assert repo.json("crawl")["revisions"] == 2


def detached(repo, name):
    repo.git("worktree", "add", "--detach", repo.path.parent / name)
    tree = Repo(repo.path.parent / name)
    tree.append(f'intrinsic("only_{name}")').commit()
    return tree


def test_work_trees_keep_each_others_history(repo):
    one, other = detached(repo, "one"), detached(repo, "other")
    assert [tree.json("crawl")["new_revisions"] for tree in (one, other, repo, one, other)] == [2, 1, 0, 0, 0]
    repo.git("worktree", "remove", one.path)
    assert other.json("crawl")["revisions"] == 2


def test_work_trees_with_other_corrections_do_too(repo):
    linked = detached(repo, "linked")
    correction = f'[[lineage]]\ncommit = "{"a" * 40}"\ntype = "rename"\nold = "pause"\nnew = "nap"\n'
    linked.write({".nirhist.toml": correction})
    assert [tree.json("crawl")["new_revisions"] for tree in (linked, repo, linked, repo)] == [2, 1, 0, 0]


def test_nothing_is_committed_under_a_query(repo):
    repo.run("--db", "shared.db", "crawl")
    refusals = []

    def write():
        with closing(sqlite3.connect("shared.db", timeout=0, isolation_level=None)) as connection:
            try:
                connection.execute("UPDATE revisions SET subject = 'Changed'")
            except sqlite3.OperationalError as error:
                refusals.append(str(error))

    with History(repo.path, "shared.db", progress=lambda _: write()) as history:
        history.site("public")
        assert set(refusals) == {"database is locked"}
        refusals.clear()
        write()
        assert refusals == []


def test_a_relative_cache_folder_is_ignored(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert Path(repo.json("crawl")["database"]).parent == tmp_path / "home/.cache/nirhist"


def test_a_database_in_memory(repo):
    assert repo.run("--db", ":memory:", "log").out == repo.run("log").out
    assert not Path(":memory:").exists()


@pytest.mark.parametrize(
    ("command", "status"), [("rules >&-", 0), ("patch - <&-", 2), ("rules no 2>&-", 2), ("rules >/dev/full", 2)]
)
def test_unusable_streams(repo, command, status):
    done = subprocess.run(["sh", "-c", f'"$@" {command}', "sh", *NIRHIST, "-C", repo.path], capture_output=True)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr
