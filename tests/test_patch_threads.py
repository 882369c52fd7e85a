"""Versions of patches, and the replies to them."""

import re
import textwrap
from pathlib import Path

import pytest
from support import brief


def sent(repo, patches, *options):
    """A mail for each patch, given as its title and the intrinsic that it adds. The commits are undone."""
    for title, name in patches.items():
        repo.append(f'intrinsic("{name}")').commit(title)
    text = repo.git("format-patch", "--stdout", f"-{len(patches)}", *options)
    repo.git("reset", "--hard", f"HEAD~{len(patches)}")
    return re.split(r"(?m)^(?=From \w{40} )", text)[1:]


def reply(subject, body):
    return f"From r@example.org Mon Sep 17 00:00:00 2001\nFrom: r@example.org\nSubject: {subject}\n\n{body}\n"


def quoted(mail, lines=None):
    diff = mail[mail.index("diff --git") :].splitlines(keepends=True)
    return textwrap.indent("".join(diff[:lines]), "> ", bool)


def read(repo, *files):
    for number, text in enumerate(files):
        Path(f"{number}.mbox").write_text(text)
    return repo.json("patch", *(f"{number}.mbox" for number in range(len(files))))["patches"]


def added(effects):
    return [event.removeprefix("add >") for effect in effects for event in brief(effect["events"])]


@pytest.mark.parametrize("tag", ["PATCH v2", "PATCHv3", "PATCH RESEND", "Mesa-dev] [RFC V2", "PATCH"])
def test_a_later_version_supersedes(repo, tag):
    old, new = sent(repo, {"One": "a"}) + sent(repo, {"One": "b"}, f"--subject-prefix={tag}")
    (effect,) = read(repo, old + new)
    assert added([effect]) == added(read(repo, old, new)) == ["b"]
    assert "superseded" in effect["notes"][0]


def test_a_whole_series_supersedes_in_any_order(repo):
    first = sent(repo, {"One": "a", "Two": "b", "Three": "c"})
    second = sent(repo, {"One": "d", "Other": "e"}, "-v2", "--cover-letter")
    third = sent(repo, {"New": "f", "Other": "g"}, "-v3")
    assert added(read(repo, "".join(first + second))) == added(read(repo, *second, *first)) == ["d", "e"]
    assert added(read(repo, *third, *first, *second)) == ["f", "g"]


@pytest.mark.parametrize(("title", "options"), [("Two", []), ("Retitled", []), ("Two (v2)", ["-N"])])
def test_one_patch_of_a_series_is_replaced(repo, title, options):
    first = sent(repo, {"Zero": "z", "One": "a", "Two": "b"})
    again = sent(repo, {"Zero": "z", "One": "a", title: "c"}, *(options or ["-v2"]))[2]
    assert added(read(repo, "".join([*first, again]))) == ["z", "a", "c"]


def test_a_retitled_version_is_known_by_its_thread(repo):
    (old,) = sent(repo, {"One": "a"}, "--add-header=Message-Id: <1@example.org>")
    (new,) = sent(repo, {"Other": "b"}, "-v2", "--in-reply-to=1@example.org")
    assert added(read(repo, old + new)) == ["b"]


def test_versions_with_no_link_each_have_their_own_base(repo):
    effects = read(repo, *sent(repo, {"One": "a"}), *sent(repo, {"Other": "b"}, "-v2"))
    assert added(effects) == ["a", "b"]
    assert "patch before" not in effects[1]["base_found_by"]


def test_commits_that_share_a_title_are_no_versions(repo):
    mails = sent(repo, {"Fix": "a", "Fix.": "b"}, "-N")
    assert added(read(repo, "".join(mails))) == ["a", "b"]


@pytest.mark.parametrize("subject", ["Re: [PATCH] One", "[Mesa-dev] [PATCH] One"])
def test_reviews_give_way_to_the_patch_or_the_fullest_quotation(repo, subject):
    (patch,) = sent(repo, {"One": "a"})
    part, whole, talk = (reply(subject, body) for body in (quoted(patch, 7), quoted(patch), "Fine."))
    for files in ([patch + part + talk + whole], [part, patch], [part + whole], [whole]):
        assert added(read(repo, *files)) == ["a"]
    assert "cut short" in repo.run("patch", "-", stdin=part.rstrip(), exit=2).err


def test_a_replys_own_diff(repo):
    patch, fix = sent(repo, {"One": "a", "Two": "b"}, "-N")
    proposal = reply("Re: [PATCH] One", f"{quoted(patch, 7)}\nAnd this?\n\n{fix[fix.index('diff --git') :]}")
    (effect,) = read(repo, patch + proposal)
    assert added([effect]) == ["a"]
    assert "a diff of its own" in effect["notes"][0]
    assert added(read(repo, patch, proposal)) == ["a", "b"]
