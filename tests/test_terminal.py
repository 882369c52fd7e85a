"""Manners: help, colour, the pager, pipes, narrow terminals and completion."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from support import NIRHIST, nirhist

from nirhist import History, cli


def on_terminal(repo, *args, **environment):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "LINES": "500", **environment}
    shown = b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*NIRHIST, "-C", repo.path, *args], env=environment, **streams), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("command", cli.nirhist.commands)
def test_help_has_an_example_and_json(command):
    text = nirhist(command, "--help").out
    assert f"nirhist {command}" in text.partition("Example")[2]
    assert "json" in text


def test_progress_and_colour_are_for_terminals(toy):
    assert "Crawling" in on_terminal(toy, "crawl")
    assert "\x1b[1m" in on_terminal(toy, "log")
    assert "\x1b" not in on_terminal(toy, "log", NO_COLOR="1")
    assert "\x1b" not in toy.run("log").out


def test_only_long_output_is_paged(toy):
    toy.run("crawl")
    pager = {"PAGER": "sed s/^/paged:/"}
    assert "paged:" in on_terminal(toy, "log", LINES="10", **pager)
    assert "paged:" not in on_terminal(toy, "log", **pager)
    assert "paged:" not in on_terminal(toy, "--no-pager", "log", LINES="10", **pager)


@pytest.mark.parametrize("command", ["table", "log --why", "show store_widget", "diff 1.0", "blame ishove", "rules"])
def test_a_narrow_terminal(toy, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "60")
    assert max(map(len, toy.run(*command.split()).out.splitlines())) <= 60


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_status(toy):
    reader, writer = os.pipe()
    os.close(reader)
    for command, status in ("log", 0), ("check --base main --head late", 1):
        done = subprocess.run([*NIRHIST, "-C", toy.path, *command.split()], stdout=writer, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (status, b"")
    os.close(writer)


def test_completion_of_names(toy):
    toy.run("crawl")
    typed = {"COMP_WORDS": f"nirhist -C {toy.path} show load_", "COMP_CWORD": "4", "_NIRHIST_COMPLETE": "bash_complete"}
    offered = subprocess.check_output(NIRHIST, env={**os.environ, **typed}, text=True)
    assert offered.split() == ["plain,load_sprockets", "plain,load_widget"]


def test_a_crash_is_exit_2(toy, monkeypatch, capsys):
    monkeypatch.setattr(History, "log", None)
    assert cli.run(["-C", str(toy.path), "log"]) == 2
    assert "nirhist crashed" in capsys.readouterr().err


def test_a_query_imports_only_what_it_needs(repo):
    repo.run("crawl")
    command = [sys.executable, "-X", "importtime", "-m", "nirhist", "-C", repo.path, "log", "pause"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"git", "sqlite_utils", "tree_sitter", "jinja2", "nirhist.demo", "nirhist.check"})
