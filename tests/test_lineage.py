"""Inference: each test is a commit, and the events that it should be read as."""

from typing import NamedTuple

import pytest
from support import DRIVER, RENAME, brief, function

from nirhist.demo.scaffold import OPCODES
from nirhist.git.series import Step
from nirhist.kinds import Constant, Field, Function, Intrinsic, Macro, Opcode, Type
from nirhist.lineage import signals
from nirhist.lineage.differ import difference
from nirhist.lineage.lineage import Context, with_lineage
from nirhist.model import Table

HEADER = "src/compiler/nir/nir.h"


def hunk(was, now, path=DRIVER):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{was}\n+{now}\n"


def swap(old, new):
    return hunk(f"nir_{old}(b);", f"nir_{new}(b);")


def redefined(old, new):
    return hunk(f'intrinsic("{old}")', f'intrinsic("{new}")', "table.py")


class Change(NamedTuple):
    """A commit, and what it is read as. A bare name is an intrinsic."""

    expected: str
    goes: list
    comes: list = ()
    stays: list = ()
    message: str = ""
    diff: str = ""
    earlier: list = ()

    def inferred(self):
        before, after = (
            Table.build(Intrinsic(entry) if isinstance(entry, str) else entry for entry in (*side, *self.stays))
            for side in (self.goes, self.comes)
        )
        steps = [Step(message, lambda diff=diff: diff) for message, diff in self.earlier]
        context = Context(self.message, self.diff, ["table.py"], earlier=lambda: steps)
        events = with_lineage(list(difference(before, after)), before, after, context)
        return "; ".join(f"{e.type} {','.join(e.old)}>{','.join(e.new)}" for e in events if e.type != "add")


def other(name, **fields):
    """With a signature unlike that of a bare name."""
    return Intrinsic(name, srcs=(1,), dest=1, flags=("CAN_ELIMINATE",), **fields)


# fmt: off
NEEDS = {
    "alike": Change("rename wake_lane>wake_lanes", ["wake_lane"], ["wake_lanes"]),
    "contains": Change("rename wake_lane>wake_lane_toy", ["wake_lane"], ["wake_lane_toy"]),
    "same-signature": Change("rename nap>doze", ["nap"], ["doze"], diff=swap("nap", "doze")),
    "same-definition": Change(
        "rename nap>doze", [other("nap", doc="Sleeps.")], [other("doze", doc="Sleeps.")],
        diff=redefined("nap", "doze")),
    "other-signature": Change(
        "remove nir_nap>", [Function("nir_nap")], [Function("nir_doze", "int")], message="Replace nir_nap",
        diff=swap("nap", "doze")),
    "follows-its-type": Change(
        "rename toy.size>toys.size; rename toy>toys", [Type("toy"), Field("toy.size")],
        [Type("toys"), Field("toys.size", "long")]),
    "forwarded": Change(
        "replace nir_nap>nir_doze", [Function("nir_nap", header=HEADER)], stays=[Function("nir_doze")],
        diff=hunk("static inline void nir_nap(int time) { nir_doze(time, true); }", "", HEADER)),
    "other-kind": Change(
        "remove toy.has_nap>", [Field("toy.has_nap")], stays=[Function("nir_lower_nap")],
        message="Drop an old option\n\nNothing asks nir_lower_nap for it."),
    "one-place": Change("remove nap>", ["nap"], stays=[other("doze")], diff=swap("nap", "doze"), message="Switch over"),
    "same-place": Change(
        "rename nap>doze", ["nap"], [other("doze")], diff=swap("nap", "doze") + redefined("nap", "doze")),
    "namesake": Change("replace fblur>intrinsic:blur", [Opcode("fblur")], stays=[other("blur")]),
    "plain-form": Change(
        "replace wake_lane_toy>wake_lane", ["wake_lane_toy"], stays=["wake_lane"], message="Tidy\n\nSee wake_lane."),
    "family": Change(
        "replace nap_slow>nap_quick; replace wake_slow>wake_quick", ["nap_slow", "wake_slow"],
        stays=["nap_quick", "wake_quick"], message="Switch everything to quick ones"),
    "swapped": Change("replace nap>doze", ["nap"], stays=["doze"], diff=swap("nap", "doze") * 2, message="Switch over"),
    "usual-choice": Change(
        "replace nap>doze", ["nap"], stays=["doze", "wake"], message="Switch over",
        diff=swap("nap", "doze") * 2 + swap("nap", "wake")),
    "swapped-earlier": Change(
        "replace nap>doze", ["nap"], stays=["doze"], message="Drop the unused nap",
        earlier=[("Tidy", ""), ("Tidy", ""), ("toy: stop using nap", swap("nap", "doze"))]),
    "names-both": Change(
        "rename nap>doze", ["nap"], [other("doze")], message="Make nap the doze",
        diff=redefined("nap", "doze") + swap("nap", "doze") + swap("nap", "wake"), stays=["wake"]),
    "says-regrouped": Change("rename nap>doze", ["nap"], ["doze"], message="Rename nap", diff=redefined("nap", "doze")),
    "named": Change("replace nap>long_doze", ["nap"], stays=["long_doze"], message="Drop nap\n\nUse long_doze."),
    "in-subject": Change("replace nap>long_doze", ["nap"], stays=["long_doze"], message="long_doze supersedes nap"),
    "offered": Change("replace nap>long_doze", ["nap"], stays=["long_doze"], message="Drop nap\n\nUse long_doze."),
    "related": Change(
        "replace nap>very_long_nap", ["nap"], stays=["very_long_nap"], message="Tidy\n\nvery_long_nap replaces it"),
    "says-replaced": Change("replace nap>doze", ["nap"], stays=["doze"], diff=swap("nap", "doze"), message="Switch"),
    "says-unused": Change(
        "remove nap_lane_toy>; remove wake_lane_toy>", ["nap_lane_toy", "wake_lane_toy"],
        stays=["nap_lane", "wake_lane"], message="Drop unused intrinsics"),
    "says-other-thing": Change(
        "replace nap>doze", ["nap"], ["doze"], message="Doze instead of napping", diff=swap("nap", "doze") * 2),
}
# fmt: on


@pytest.mark.parametrize("signal", signals.SIGNALS, ids=lambda signal: signal.name)
def test_every_signal_is_needed(signal, monkeypatch):
    change = NEEDS[signal.name]
    assert change.inferred() == change.expected
    monkeypatch.setattr(signals, "SIGNALS", [rest for rest in signals.SIGNALS if rest is not signal])
    assert change.inferred() != change.expected


def test_another_merge_request_is_not_looked_at():
    link = "\n\nPart-of: <https://example.org/merge_requests/{}>"
    change = NEEDS["swapped-earlier"]._replace(message="Drop nap" + link.format(2))
    moved = [("toy: stop using nap" + link.format(number), swap("nap", "doze") * 2) for number in (2, 1)]
    assert change._replace(earlier=moved).inferred() == "replace nap>doze"
    assert change._replace(earlier=moved[1:]).inferred() == "remove nap>"


def test_a_helper_is_phased_out_over_many_merge_requests():
    earlier = [(f"Tidy\n\nPart-of: <https://example.org/{number}>", "") for number in range(100)]
    earlier.append(("toy: stop using nir_nap", swap("nap", "doze") * 2))
    change = Change("", [Function("nir_nap")], stays=[Function("nir_doze")], earlier=earlier)
    assert change.inferred() == "replace nir_nap>nir_doze"
    assert change._replace(diff=hunk("nir_nap(b);", "")).inferred() == "remove nir_nap>"


@pytest.mark.parametrize(
    ("old", "code", "expected"),
    [
        (Macro("nir_nap", ()), "#define nir_nap(b) nir_doze(b, 1)", "replace nir_nap>function:nir_doze"),
        (Function("nir_nap"), "int nir_nap(int b) { assert(b); return nir_doze(b); }", "replace nir_nap>nir_doze"),
        (Function("nir_nap"), "int nir_nap(int b) { return nir_doze(half(b)); }", "remove nir_nap>"),
        (Function("nir_nap"), "void nir_nap(int b) { nir_doze(b); wake(b); }", "remove nir_nap>"),
        (Constant("TOY_NAP"), "TOY_NAP = DOZE,", "replace TOY_NAP>DOZE"),
        (Constant("TOY_NAP"), "TOY_NAP = DOZE + 1,", "remove TOY_NAP>"),
    ],
)
def test_only_a_plain_call_or_alias_forwards(old, code, expected):
    stays = [Function("nir_doze"), Constant("DOZE")]
    assert Change("", [old._replace(header=HEADER)], stays=stays, diff=hunk(code, "", HEADER)).inferred() == expected


def test_successors_cross_kinds():
    assert Change("", [Function("nir_nap")], [Macro("nir_nap", ())]).inferred() == "replace nir_nap>macro:nir_nap"
    assert Change("", [Function("nir_nap")], stays=["nap"]).inferred() == "replace nir_nap>intrinsic:nap"
    accessor = Change("", [Field("toy.size")], [Function("toy_size")], diff=hunk("t->size", "toy_size(t)") * 2)
    assert accessor.inferred() == "replace toy.size>function:toy_size"


def test_a_table_entry_never_gives_way_to_c():
    change = Change("", ["nap"], [Function("nir_nap")], [Function("nir_doze")], "Use nir_doze", swap("nap", "doze") * 2)
    assert change.inferred() == "remove nap>"


def test_a_member_of_another_struct_must_be_new_or_named():
    change = Change("", [Field("toy.size")], stays=[Field("toy_box.size")])
    assert change.inferred() == "remove toy.size>"
    assert change._replace(message="Ask toy_box").inferred() == "replace toy.size>toy_box.size"
    assert change._replace(stays=[], comes=change.stays).inferred() == "replace toy.size>toy_box.size"


def test_padding_continues_nothing():
    diff = hunk("int asleep;", "int _pad;", HEADER)
    change = Change("", [Field("toy.asleep", header=HEADER)], [Field("toy._pad")], message="Replace asleep", diff=diff)
    assert change.inferred() == "remove toy.asleep>"


def test_a_renamed_struct_takes_its_fields_and_functions_along(repo):
    header = "typedef struct {\n   int size;\n} nir_old_toy;\nint nir_old_toy_size(nir_old_toy *toy);\n"
    repo.commit(files={HEADER: header})
    repo.edit({"old_": ""}, HEADER).commit()
    assert sorted(brief(repo.json("log", "--kind", "api", "--range", "HEAD^..HEAD")["events"])) == [
        "rename nir_old_toy.size>nir_toy.size",
        "rename nir_old_toy>nir_toy",
        "rename nir_old_toy_size>nir_toy_size",
    ]


def test_a_name_is_freed_and_used_again_in_one_commit(repo):
    start = repo.commit(files={HEADER: "void nir_nap(int lane, float time);\n"})
    repo.commit(files={HEADER: "void nir_nap(int lane);\nvoid nir_nap_for(int lane, float time);\n"})
    expected = ["rename nir_nap>nir_nap_for", "add >nir_nap"]
    assert brief(repo.json("log", "--kind", "api", "--range", "HEAD^..HEAD")["events"]) == expected
    assert brief(repo.json("diff", start, "HEAD", "--kind", "api")["events"]) == expected
    assert len(repo.entry("nir_nap")["parameters"]) == 1
    assert len(repo.entry("nir_nap", "--at", start)["parameters"]) == 2
    repo.run("verify")


def test_users_may_be_left_a_choice():
    diff = swap("nap", "doze") + swap("nap", "snore")
    change = Change("", ["nap"], stays=["doze", "snore"], message="Replace nap with 'doze' or 'snore'", diff=diff)
    assert change.inferred() == "replace nap>doze,snore"


def inferred(repo):
    return brief(event for event in repo.latest() if event["type"] != "change")


def test_a_rename_carries_its_evidence(repo):
    repo.edit(RENAME).commit()
    event = repo.latest()[0]
    assert brief([event]) == ["rename CMASK>COMP_MASK"]
    assert 0.5 < event["confidence"] < 1
    assert "COMP_MASK is defined where CMASK was" in event["evidence"]


def test_unlike_names_are_a_rename_when_users_swap_them(repo):
    repo.commit(files={DRIVER: function("nir_pause(b);")})
    repo.edit({"pause": "hold_lanes"}).edit({"pause": "hold_lanes"}, DRIVER).commit()
    assert inferred(repo) == ["rename pause>hold_lanes"]


def test_an_equal_signature_alone_is_no_rename(repo):
    repo.edit({"pause": "flush_tiles"}).commit()
    assert sorted(inferred(repo)) == ["add >flush_tiles", "remove pause>"]


def test_a_merge(repo):
    variants = 'intrinsic("bump_counter_min", [1], 1)\nintrinsic("bump_counter_max", [1], 1)'
    repo.append(variants).commit()
    repo.edit({variants: 'intrinsic("bump_counter", [1], 1, [KIND])'}).commit()
    assert inferred(repo) == ["merge bump_counter_max,bump_counter_min>bump_counter"]


def test_a_successor_that_existed(repo):
    repo.append('intrinsic("rest")').commit(files={DRIVER: function("nir_pause(b);")})
    repo.edit({'intrinsic("pause")\n': ""}).edit({"pause": "rest"}, DRIVER).commit("Replace pause with nir_rest")
    assert inferred(repo) == ["replace pause>rest"]
    assert repo.json("show", "pause")["entries"][0]["use_instead"] == ["rest"]


def test_users_that_moved_first_give_one_story_to_every_command(repo):
    base = repo.append('intrinsic("rest")').commit(files={DRIVER: function("nir_pause(b);")})
    repo.edit({"pause": "rest"}, DRIVER).commit("toy: take a rest")
    repo.run("crawl")
    repo.edit({'intrinsic("pause")\n': ""}).commit("Drop an unused intrinsic")
    assert inferred(repo) == ["replace pause>rest"]
    assert repo.clone("crawled-at-once").latest() == repo.latest()
    for start in (base, "HEAD^"):
        assert "pause is replaced by rest" in repo.run("check", "--base", start, exit=None).out
        mails = repo.git("format-patch", "--stdout", start)
        assert brief(repo.json("patch", "--base", start, "-", stdin=mails)["patches"][-1]["events"]) == inferred(repo)


def test_a_replacement_is_known_backwards_too(repo):
    repo.append('intrinsic("rest", [1])').commit(files={DRIVER: function("nir_pause(b);")})
    repo.edit({'intrinsic("pause")\n': ""}).edit({"pause": "rest"}, DRIVER).commit("Replace pause with nir_rest")
    assert brief(repo.json("diff", "HEAD", repo.first)["events"]) == ["replace rest>pause", "add >pause"]


def test_a_conversion_does_not_continue_as_one_from_another_type(repo):
    repo.append('opcode("u2word", "int", ["uint"], "src0")', OPCODES).commit()
    repo.edit({'"u2word", "int", ["uint"]': '"f2word", "int", ["float"]'}, OPCODES).commit()
    assert sorted(inferred(repo)) == ["add >f2word", "remove u2word>"]


def test_a_successor_of_another_kind(repo):
    repo.append('intrinsic("shove", [0, 1], 0)').append('opcode("one", "int", [], "1")', OPCODES).commit()
    repo.edit({'opcode("ishove"': '# opcode("ishove"'}, OPCODES).commit("Use the shove intrinsic")
    assert inferred(repo) == ["replace ishove>intrinsic:shove"]


def test_a_name_that_happens_to_be_a_tail_is_no_successor(repo):
    repo.append('intrinsic("shove", [0, 1], 0)').append('opcode("one", "int", [], "1")', OPCODES).commit()
    repo.edit({'opcode("ishove"': '# opcode("ishove"'}, OPCODES).commit("Remove the unused ishove")
    assert inferred(repo) == ["remove ishove>"]


def test_a_word_inside_another_says_nothing(repo):
    variants = 'intrinsic("load_widget_x", [1], 1)\nintrinsic("store_widget_x", [1])'
    repo.append(variants).commit()
    repo.edit({variants: ""}).commit("Drop the unused load_widget_x\n\nFolding has improved.")
    assert inferred(repo) == ["remove load_widget_x>", "remove store_widget_x>"]


def test_a_correction_mends_stored_history(repo):
    commit = repo.edit({"pause": "flush_tiles"}).commit()
    assert len(inferred(repo)) == 2
    correction = f'[[lineage]]\ncommit = "{commit[:9]}"\ntype = "rename"\nold = "pause"\nnew = "flush_tiles"\n'
    repo.write({".nirhist.toml": correction})
    assert inferred(repo) == ["rename pause>flush_tiles"]
    repo.write({".nirhist.toml": correction.replace("flush_tiles", "flush")})
    assert "flush is not among the names that the commit adds" in repo.error("log")
