"""On real Mesa, when NIRHIST_MESA names a clone whose HEAD is upstream's main of 2026 or late 2025."""

import os
from collections import Counter
from pathlib import Path

import pytest
from test_docs import assert_printed, blocks
from test_site import assert_links_lead_somewhere

from nirhist import History, replay

pytestmark = pytest.mark.skipif("NIRHIST_MESA" not in os.environ, reason="needs NIRHIST_MESA")
CLONE = Path(os.environ.get("NIRHIST_MESA", "")).absolute()


@pytest.fixture(scope="module")
def mesa(tmp_path_factory):
    with History(CLONE, tmp_path_factory.mktemp("mesa") / "mesa.db") as history:
        yield history


def test_replay_is_exact_at_every_revision(mesa):
    verification = mesa.verify()
    assert verification.revisions > 1000
    assert (verification.unreadable, verification.mismatches) == (0, [])


def test_the_split_of_type(mesa):
    events = mesa.log("TYPE", range="0aa08ae2f67^..0aa08ae2f67").events
    assert (events[0].new, events[0].commit.release) == (["DEST_TYPE", "SRC_TYPE"], "20.3")
    assert Counter(event.type for event in events) == {"split": 1, "change": 11}


def test_the_two_barriers(mesa):
    (today,) = mesa.show("barrier")
    assert (today.named.old, len(today.namesakes)) == (["scoped_barrier"], 1)
    assert mesa.log("barrier", "19.0", types="rename").events[0].new == ["control_barrier"]


def test_a_diff_over_ten_years(mesa):
    assert replay(mesa.table("11.0").table, mesa.diff("11.0", "25.2").events) == mesa.table("25.2").table


def test_the_late_merge(mesa):
    stale = mesa.check("b9c61379ab4^", "b9c61379ab4").findings[0]
    assert (stale.rule, stale.name, stale.commit.id[:11]) == ("stale-name", "TYPE", "0aa08ae2f67")


def test_nearly_every_opcode_can_be_evaluated(mesa):
    verdicts = [page.evaluation.startswith("yes") for page in mesa.show("*", kind="opcode") if not page.gone]
    assert sum(verdicts) > 0.9 * len(verdicts)


def test_the_site(mesa):
    assert mesa.site("public", learn=False).bytes < 45e6
    assert_links_lead_somewhere("public")


@pytest.mark.parametrize("block", blocks("shell-session"))
def test_the_manual_shows_what_is_printed(mesa, block):
    assert_printed(block, "-C", CLONE, "--db", mesa.crawl().database)
