"""Patches as people have them."""

import base64
import io
import json
import quopri
import re
import textwrap
from pathlib import Path

import pytest
from support import DRIVER, RENAME, SPLIT, brief, function, nirhist, raised

from nirhist.demo.scaffold import INTRINSICS
from nirhist.diffs.hunks import hunks_mentioning
from nirhist.git.diffs import added_lines, contents_diff
from nirhist.git.repository import Repository
from nirhist.patches.reading import read_patches

HELPER = 'def probe(name):\n    intrinsic("probe_" + name,\n              [1])\n\nprobe("a")'


@pytest.fixture
def change(repo):
    """A repository whose last commit splits an index, adds a helper and gives a driver a case."""
    repo.commit(files={DRIVER: function("switch (op) {", "default: break;", "}")})
    repo.edit({"default": "case nir_intrinsic_probe_a:\n   default"}, DRIVER)
    repo.edit(SPLIT).append(HELPER).commit("nir: split KIND\n\nFrom now on there are two.")
    return repo


def mail(repo, *options):
    return repo.git("format-patch", "--stdout", *(options or ["-1"]))


def encoded(text, encoding, encode):
    header, _, body = text.partition("\n\n")
    return f"{header}\nContent-Transfer-Encoding: {encoding}\n\n{encode(body.encode()).decode()}"


def effects(repo, content, *args, **settings):
    return repo.json("patch", "-", *args, stdin=content, **settings)["patches"]


def quote(text):
    return textwrap.indent(text, "> ", bool)


def facts(events):
    return [{key: event.get(key) for key in ("type", "old", "new", "fields", "entry")} for event in events]


FORMS = {
    "mail": mail,
    "show": lambda repo: repo.git("show"),
    "diff": lambda repo: repo.git("diff", "HEAD^"),
    "no context": lambda repo: repo.git("diff", "-U0", "HEAD^"),
    "no prefix": lambda repo: repo.git("diff", "--no-prefix", "HEAD^"),
    "one line": lambda repo: repo.git("show", "--oneline"),
    "graph": lambda repo: repo.git("log", "-p", "--graph", "-1"),
    "colour": lambda repo: repo.git("show", "--color=always"),
    "base64": lambda repo: encoded(mail(repo), "base64", base64.encodebytes),
    "quoted-printable": lambda repo: encoded(mail(repo), "quoted-printable", quopri.encodestring),
    "reply": lambda repo: "Looks good.\n\n" + textwrap.indent(repo.git("show"), "> ", bool),
    "indented": lambda repo: textwrap.indent(repo.git("show"), "    "),
    "fenced": lambda repo: f"Try this:\n```diff\n{repo.git('diff', 'HEAD^')}```\nThanks\n",
    "no-break spaces": lambda repo: repo.git("show").replace("  ", "\u00a0 "),
    "crlf": lambda repo: mail(repo).replace("\n", "\r\n"),
    "utf-16": lambda repo: mail(repo).encode("utf-16"),
    "cr": lambda repo: mail(repo).replace("\n", "\r"),
    "review": lambda repo: quote(repo.git("show")).replace("> +def", "\nWhy?\n- a\n\n> +def"),
    "padded": lambda repo: mail(repo).replace("\n", "  \n"),
    "trimmed": lambda repo: re.sub(" +\n", "\n", mail(repo)),
    "collapsed": lambda repo: " ".join(repo.git("show").split()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_commits_events(change, form):
    (effect,) = effects(change, FORMS[form](change))
    assert facts(effect["events"]) == facts(change.latest())
    assert effect["base"] == change.git("rev-parse", "HEAD^").strip()
    assert [(use["action"], use["name"], use["component"]) for use in effect["uses"]] == [("add", "probe_a", "toy")]


def test_collapsed_text_with_only_the_old_blob(change):
    text, expected = FORMS["collapsed"](change), facts(change.latest())
    change.git("branch", "earlier", "HEAD^")
    earlier = change.clone("earlier", "--single-branch", "--branch=earlier")
    assert facts(effects(earlier, text)[0]["events"]) == expected
    assert "no reading of it" in earlier.run("patch", "-", stdin=text.replace("[1])", "[2])"), exit=2).err


def test_a_series_as_an_mbox_a_folder_and_files(change):
    change.edit({'probe("a")': 'probe("a")\nprobe("b")'}).commit("Add probe_b")
    Path("series.mbox").write_text(mail(change, "-2"))
    Path("series.log").write_text(change.git("log", "-p", "-2"))
    change.git("format-patch", "-2", "--cover-letter", "-o", Path("series").absolute())
    change.git("reset", "--hard", "HEAD~2")
    for inputs in (["series.mbox"], ["series.log"], ["series"], sorted(Path("series").iterdir())):
        first, second = change.json("patch", *inputs)["patches"]
        assert (first["subject"], brief(second["events"])) == ("nir: split KIND", ["add >probe_b"])


def test_the_order_of_a_series_that_shares_no_file(repo):
    repo.append('intrinsic("nap")').commit("First")
    repo.commit("Second", {DRIVER: function("nir_nap(b);")})
    cover, first, second = repo.git("format-patch", "-2", "--cover-letter", "--interdiff=HEAD~2").split()
    shuffled = "".join(map(repo.read, (second, cover, first)))
    for text in (shuffled, *(repo.git("log", "-p", "-2", style) for style in ("--graph", "--oneline", "--date=iso"))):
        assert [brief(effect["events"]) for effect in effects(repo, text, "--check")] == [["add >nap"], []]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (INTRINSICS, f"{INTRINSICS}.new"),
        (INTRINSICS, "../mine.py"),
        (f"mesa.orig/{INTRINSICS}", f"mesa/{INTRINSICS}"),
        ("nir_intrinsics.py.orig", "nir_intrinsics.py"),
    ],
)
def test_plain_diff(repo, old, new):
    hunk = repo.append('intrinsic("nap")').git("diff").partition("\n@@")[2]
    new_file = "--- mesa.orig/src/a.c\t1970-01-01\n+++ mesa/src/a.c\n@@ -0,0 +1 @@\n+void f() { nir_nap(b); }\n"
    (effect,) = effects(repo, f"--- {old}\t2025-01-01 10:00\n+++ {new}\n@@{hunk}{new_file}")
    assert (brief(effect["events"]), effect["uses"][0]["path"]) == (["add >nap"], "src/a.c")


def test_an_acceptance_in_the_patch_counts(repo):
    repo.edit(RENAME).commit(files={".nirhist.toml": '[[accept]]\nrule = "index-renamed"\nname = "*"\nreason = "ok"\n'})
    text = mail(repo)
    repo.git("reset", "--hard", "HEAD^")
    assert effects(repo, text, "--check")[0]["findings"] == []


def test_hunks_that_moved(change):
    text = change.git("diff", "HEAD^")
    change.git("reset", "--hard", "HEAD^")
    change.edit({"INTR_INDICES = []": "\n" * 30 + "INTR_INDICES = []"}).commit()
    (effect,) = effects(change, text, "--base", "HEAD")
    assert (effect["base_found_by"], brief(effect["events"])[0]) == ("--base", "split KIND>DEST_KIND,SRC_KIND")


def test_a_diff_in_the_message_is_not_the_change(repo):
    quoted = repo.edit(RENAME).git("diff")
    repo.git("restore", ".")
    repo.append('intrinsic("nap")').commit(f"Add nap\n\nNot this:\n\n{quoted}")
    for text in (mail(repo), repo.git("show")):
        assert brief(effects(repo, text)[0]["events"]) == ["add >nap"]


def test_one_file_of_a_commit_means_that_file(change):
    (effect,) = effects(change, change.git("show", "--", DRIVER))
    assert (effect["events"], effect["touches_table"]) == ([], False)
    assert "touches no table" in change.run("patch", "-", stdin=change.git("show", "--", DRIVER)).out


def test_check_runs_the_rules_and_nothing_is_stored(change, tmp_path):
    (effect,) = effects(change, mail(change), "--check", exit=1)
    assert raised(effect["findings"]) == [("index-renamed", "KIND")]
    assert not (tmp_path / "cache").exists()


def test_without_a_repository(repo):
    text = repo.append('intrinsic("nap")\n' + HELPER).git("diff")
    answer = json.loads(nirhist("patch", "-", "--format", "json", stdin=text).out)
    assert (answer["partial"], brief(answer["patches"][0]["events"])) == (True, ["add >nap"])
    assert '+probe("a")' in answer["patches"][0]["unproven"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "Dear all,\nno patch today.\n", r":1: there is no diff"),
        (lambda text: text[: text.index("+def probe")], r":\d+: this hunk is cut short"),
        (lambda text: text.replace("], dest_comp=0, indices=[SKIP, D", "],\ndest_comp=0, indices=[SKIP, D"), "wrapped"),
        (lambda text: text.replace("+def probe", "+# one\n+def probe"), "more lines than|does not fit"),
        (lambda text: text.replace("diff --git a/", "diff --cc "), "combined diff"),
        (lambda text: text.replace('-index("nir_alu', '-index("other'), f"does not apply: {INTRINSICS}"),
        (lambda text: text.replace("+def probe(name):", "+def probe(name)"), "syntax error"),
    ],
)
def test_damage_is_an_error(change, damage, message):
    Path("bad.patch").write_text(damage(change.git("diff", "HEAD^")))
    error = change.error("patch", "bad.patch")
    assert error.startswith("error: bad.patch:")
    assert re.search(message, error)


def test_a_lone_cr_is_part_of_its_line(repo):
    repo.commit(files={DRIVER: "/* a\rb */\n"})
    repo.commit(files={DRIVER: "/* a\rb */\n/* c\rd */ int y = nir_intrinsic_pause;\n"})
    text = f"--- a/{DRIVER}\n+++ b/{DRIVER}\n@@ -1 +1,2 @@\n /* a\rb */\n+/* c\rd */ int y = nir_intrinsic_pause;\n"
    (effect,) = effects(repo, text.encode(), "--base", "HEAD^")
    assert [(use["name"], use["line"]) for use in effect["uses"]] == [("pause", 2)]


def test_a_mail_whose_lines_end_in_cr_keeps_its_header(change):
    assert effects(change, FORMS["cr"](change))[0]["subject"] == "nir: split KIND"


def test_a_file_with_no_final_newline(repo):
    repo.commit(files={DRIVER: "int a;"})
    repo.commit(files={DRIVER: "int a;\nint b;"})
    (patch,) = read_patches([io.BytesIO(repo.git("show").replace("No newline", "Kein Umbruch").encode())])
    (hunk,) = patch.files[0].hunks
    assert (hunk.side("+"), hunk.bare_end) == (["int a;", "int b;"], True)


def test_a_paste_from_its_first_hunk_finds_its_file(change):
    text = change.git("diff", "HEAD^")
    (effect,) = effects(change, text[text.index("@@") :], "--base", "HEAD^")
    assert facts(effect["events"]) == facts(change.latest())
    assert f"{INTRINSICS} is inferred" in effect["notes"][0]


@pytest.mark.parametrize(
    ("paste", "message"),
    [
        ("@@ -1 +1,2 @@\n int twin;\n+int b;\n", "fits 2, such as src/a.c and src/b.c"),
        ("@@ -1 +1,2 @@\n int nowhere;\n+int b;\n", "no source file"),
        ("@@ -1,0 +2 @@\n+int b;\n", "no context"),
        ("+int c;\n int d;\n@@ -1 +1,2 @@\n int twin;\n+int b;\n", "the end of another"),
    ],
)
def test_a_paste_that_fits_no_single_file(repo, paste, message):
    repo.commit(files={"src/a.c": "int twin;\n", "src/b.c": "int twin;\n"})
    assert message in repo.run("patch", "-", stdin=paste, exit=2).err
    assert "`diff --git` line" in nirhist("patch", "-", stdin=paste, exit=2).err


@pytest.mark.parametrize("name", ['a"b.c', "a\\b.c", "a\tb.c", "a b.c", "\u00e9\a.c"])
def test_unusual_paths(repo, name):
    path = f"src/{name}"
    repo.commit(files={path: "int a;\n"})
    repo.commit(files={path: "int a;\nint b = nir_intrinsic_pause;\n"})
    assert [use["path"] for use in effects(repo, repo.git("show"))[0]["uses"]] == [path]
    assert added_lines(Repository.open(repo.path), "HEAD^", "HEAD") == {path: {2}}
    assert [hunk.path for hunk in hunks_mentioning(contents_diff({path: (b"", b"nap\n")}), "nap")] == [path]
