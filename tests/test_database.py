"""The file: recognising it, sharing it, surviving a kill, and its views."""

import json
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import DRIVER, NIRHIST, SPLIT, function, nirhist


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def db(toy, tmp_path):
    toy.run("--db", tmp_path / "toy.db", "crawl")
    return tmp_path / "toy.db"


def test_views(db):
    split = query(db, "SELECT old, new FROM lineage WHERE type = 'split' ORDER BY new")
    assert split == [("KIND", "DEST_KIND"), ("KIND", "SRC_KIND")]
    assert query(db, "SELECT type, old, new FROM history LIMIT 1") == [("add", None, "pause")]
    assert query(db, "SELECT release, name FROM field_changes WHERE field = 'const_expr'") == [("1.3", "ishove")]
    assert query(db, "SELECT srcs FROM intrinsics WHERE name = 'store_widget'") == [("[0,1]",)]
    assert query(db, "SELECT count(*) FROM indices UNION ALL SELECT count(*) FROM opcodes") == [(4,), (1,)]


def test_it_answers_without_a_repository(db, toy):
    head = toy.git("rev-parse", "HEAD").strip()
    outcome = nirhist("--db", db, "diff", "1.0", "main", "--format", "json")
    assert json.loads(outcome.out) == {**toy.json("diff", "1.0", "main"), "as_of": head}
    assert head[:11] in outcome.err
    assert "store_widget" in nirhist("--db", db, "show", "store_widget").out
    assert "not in the database" in nirhist("--db", db, "table", "--at", "fork", exit=2).err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda db: db.write_text("shopping list\n" * 100), "damaged"),
        (lambda db: db.write_bytes(db.read_bytes()[:9000]), "damaged"),
        (lambda db: query(db, "UPDATE entries SET fields = '{'"), "damaged"),
        (lambda db: query(db, "PRAGMA application_id = 7"), "another program"),
        (lambda db: query(db, "PRAGMA user_version = 999"), "newer nirhist"),
    ],
)
def test_an_unusable_file_is_left_untouched(db, toy, spoil, message):
    spoil(db)
    before = db.read_bytes()
    assert message in toy.error("--db", db, "table")
    toy.append('intrinsic("nap")').commit()
    assert message in toy.error("--db", db, "crawl")
    assert db.read_bytes() == before


def test_a_mistyped_path_makes_no_file():
    nirhist("--db", "typo.db", "table", exit=2)
    assert not Path("typo.db").exists()


def test_verify_notices_a_wrong_entry(db, toy):
    query(db, "UPDATE entries SET fields = json_set(fields, '$.dest', 9) WHERE name = 'load_sprockets'")
    assert "wrong dest for the intrinsic load_sprockets" in toy.run("--db", db, "verify", exit=1).out


def test_crawls_at_once(toy):
    command = [*NIRHIST, "-C", toy.path, "--db", "shared.db", "crawl", "--format", "json"]
    crawls = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert sorted(json.loads(crawl.communicate()[0])["new_revisions"] for crawl in crawls) == [0, 0, 12]
    assert "0 mismatches" in toy.run("--db", "shared.db", "verify").out


def test_a_killed_crawl(toy):
    with subprocess.Popen([*NIRHIST, "-C", toy.path, "--db", "killed.db", "crawl"]) as crawl:
        while crawl.poll() is None and not Path("killed.db-journal").exists():
            time.sleep(0.001)
        crawl.kill()
    assert "12 revisions: 0 mismatches" in toy.run("--db", "killed.db", "verify").out
    assert query("killed.db", "PRAGMA integrity_check") == [("ok",)]


def test_another_repositorys_database_is_left_untouched(db, repo):
    before = db.read_bytes()
    assert "another repository" in repo.error("--db", db, "table")
    assert db.read_bytes() == before


def test_an_open_history_sees_what_another_process_crawled(toy):
    with toy.history() as history:
        known = len(history.log().events)
        toy.append('intrinsic("nap")').commit()
        toy.run("crawl")
        assert len(history.log().events) == known + 1


def test_a_damaged_cache_does_not_stop_a_check(repo):
    repo.edit(SPLIT).commit()
    repo.write({DRIVER: function("use(nir_intrinsic_set_kind(instr, 1));")})
    Path("damaged.db").write_text("shopping list\n" * 100)
    assert "stale-name" in repo.run("--db", "damaged.db", "check", exit=1).out


def test_a_check_that_needs_no_history_crawls_none(repo):
    repo.append('intrinsic("nap")').run("--db", "unused.db", "check")
    assert not Path("unused.db").exists()
