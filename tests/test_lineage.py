"""Inference: each test is a commit, and the events that it should be read as."""

from support import DRIVER, RENAME, brief, function

from nirhist.demo.scaffold import OPCODES


def inferred(repo):
    return brief(event for event in repo.latest() if event["type"] != "change")


def test_a_rename_carries_its_evidence(repo):
    repo.edit(RENAME).commit()
    event = repo.latest()[0]
    assert brief([event]) == ["rename CMASK>COMP_MASK"]
    assert 0.5 < event["confidence"] < 1
    assert "COMP_MASK takes the place of CMASK in the table" in event["evidence"]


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
