"""The manual's examples are run: `console` and `python` blocks on the demo's repository, and the rest parsed."""

import doctest
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import nirhist

from nirhist import History, cli
from nirhist.config import parse_config
from nirhist.rules import RULES

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [pytest.param(block, id=page.name) for page in PAGES for block in pattern.findall(page.read_text())]


def assert_printed(block, *options, git=None):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        before, _, command = command.rpartition(" | ")
        piped = git(*shlex.split(before)[1:]) if before else None
        printed = nirhist(*options, *shlex.split(command)[1:], stdin=piped, exit=None).out
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_is_shown(toy, monkeypatch, block):
    monkeypatch.chdir(toy.path)
    assert_printed(block, git=toy.git)


@pytest.mark.parametrize("block", blocks("pycon"))
def test_python_examples(toy, block):
    test = doctest.DocTestParser().get_doctest(block, {}, "docs", None, None)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("block", blocks("toml"))
def test_configurations(block):
    assert any(parse_config(block.encode(), "docs")[1:])


@pytest.mark.parametrize("block", blocks("sql"))
def test_queries(toy, block):
    toy.run("--db", "toy.db", "crawl")
    with closing(sqlite3.connect("toy.db")) as connection:
        assert all(connection.execute(query).fetchall() for query in block.split(";")[:-1])


def test_nothing_is_left_out():
    docs = {page.stem: page.read_text() for page in PAGES}
    assert [name for name in cli.nirhist.commands if f"`{name}" not in docs["commands"]] == []
    assert [rule for rule in RULES.values() if f"| `{rule.name}` | {rule.severity} |" not in docs["ci"]] == []
    assert [name for name in vars(History) if name[0] != "_" and not re.search(rf"[`.]{name}\b", docs["api"])] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
