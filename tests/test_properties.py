"""Seeded properties of the differ, replay, incremental evaluation and the crawl."""

import random
from itertools import pairwise

import pytest
from support import Repo

from nirhist import Index, Intrinsic, Opcode, Table, UnreadableError, replay
from nirhist.demo.scaffold import DIVERGENCE, INTRINSICS, INTRINSICS_PRELUDE, divergence_analysis
from nirhist.extract.reader import TableReader
from nirhist.lineage.composition import compose
from nirhist.lineage.differ import difference
from nirhist.lineage.lineage import Context, with_lineage
from nirhist.lineage.replay import reverse

NAMES = [f"{verb}_{noun}{end}" for verb in ("load", "store") for noun in ("widget", "gizmo") for end in ("", "s", "_x")]


def random_table(rng):
    def some():
        return rng.sample(NAMES, rng.randrange(len(NAMES)))

    return Table.build(
        [
            *(Intrinsic(name, (1,) * rng.randrange(2), rng.choice([None, 1])) for name in some()),
            *(Index(name.upper(), rng.choice(["int", "bool"])) for name in some()),
            *(Opcode(name, 0, rng.choice(["int", "float"])) for name in some()),
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_no_inference_or_composition_can_corrupt_a_table(seed):
    rng = random.Random(seed)
    tables = [random_table(rng) for _ in range(5)]
    commits = []
    for old, new in pairwise(tables):
        assert list(difference(old, old)) == []
        message = " ".join(rng.sample([*NAMES, "rename", "split", "replace", "instead of"], 8))
        events = with_lineage(list(difference(old, new)), old, new, Context(message))
        assert replay(old, events) == new
        assert replay(new, map(reverse, events)) == old
        commits.append([event for event in events if event.type != "change"])
    first, last = tables[0], tables[-1]
    assert replay(first, compose(first, last, [], commits)) == last
    assert replay(last, compose(last, first, commits[::-1], [])) == first


# Each can change what a later one defines, in a way that a careless cache would miss.
STATEMENTS = (
    "SIZES = [{n}]",
    "SIZES.append({n})",
    "SIZES = SIZES + [{n}]",
    "SIZES += [{n}]",
    "ALIAS = SIZES",
    "ALIAS.append({n})",
    "SIZES[0] = {n}",
    "width = {n}",
    "if width > 2:\n    width = {n}",
    "for width in range({n}):\n    pass",
    "def make(name):\n    intrinsic(name, list(SIZES), {n})",
    "def make(name, sizes=SIZES):\n    intrinsic(name, list(sizes), width)",
    "def make(name):\n    SIZES.append({n})\n    intrinsic(name, list(SIZES))",
    "def make(name):\n    global width\n    width += 1\n    intrinsic(name, [width])",
    "def make(name, seen=[]):\n    seen += [1]\n    intrinsic(name, list(seen))",
    "make = lambda name: intrinsic(name, [width + {n}])",
    *['make("m{k}")', '# Note {n}.\nmake("m{k}")', '\nintrinsic("p{k}", [width], {n})  # Remark.'] * 3,
    'intrinsic("q{k}", SIZES)',
    'intrinsic("c{k}", [len(INTR_OPCODES)])',
    'index("int", "slot{k}")\nintrinsic("s{k}", [], -1, [SLOT{k}])',
    'TEXT = """\nmake("never{n}")\n"""',
)
BEGINNING = "SIZES = [1]\nALIAS = [2]\nwidth = 1\nmake = intrinsic\n"


def edited(rng, statements):
    statements, at = list(statements), rng.randint(0, len(statements))
    fresh = rng.choice(STATEMENTS).format(n=rng.randint(1, 4), k=rng.randrange(10**6))
    statements[at : at + (rng.random() < 0.45)] = [fresh] * (rng.random() < 0.85)
    return statements


def table_text(statements):
    return INTRINSICS_PRELUDE + BEGINNING + 'intrinsic("fixed")\n' + "".join(f"{line}\n" for line in statements)


@pytest.mark.parametrize("seed", range(8))
def test_incremental_evaluation_equals_whole_evaluation(seed):
    rng, statements = random.Random(seed), []
    with TableReader(str.encode) as quick, TableReader(str.encode, incremental=False) as whole:
        for _ in range(60):
            statements = edited(rng, statements)[-8:]
            files = {INTRINSICS: table_text(statements)}  # the text serves as its own blob id
            assert quick.read(files) == whole.read(files), "\n".join(statements)


@pytest.mark.parametrize("seed", range(3))
def test_every_commit_of_a_branching_history_has_its_table(tmp_path, seed):
    rng, repo, texts = random.Random(seed), Repo.create(tmp_path / "graph"), {}
    commits = {repo.first: []}
    for _ in range(14):
        parents = rng.sample(list(commits), min(len(commits), rng.choice([1, 1, 2, 3])))
        statements = edited(rng, commits[rng.choice(parents)])
        text = table_text(statements) + "(" * (rng.random() < 0.1)
        repo.write({INTRINSICS: text}).git("add", "--all")
        options = [word for parent in parents for word in ("-p", parent)]
        commit = repo.git("commit-tree", "-m", len(commits), *options, repo.git("write-tree").strip()).strip()
        commits[commit], texts[commit] = statements, text

    with repo.history() as history, TableReader(str.encode, incremental=False) as direct:
        readable = []
        for commit in rng.sample(list(texts), len(texts)):
            if texts[commit].endswith("("):
                with pytest.raises(UnreadableError):
                    history.table(commit)
                continue
            table, expected = history.table(commit).table, direct.read({INTRINSICS: texts[commit]})
            assert {n: e[:9] for n, e in table.intrinsics.items()} == {n: e[:9] for n, e in expected.intrinsics.items()}
            readable.append((commit, table))
        for (start, old), (end, new) in pairwise(readable):
            assert replay(old, history.diff(start, end).events) == new
        assert history.verify().mismatches == []


@pytest.mark.parametrize("seed", range(3))
def test_following_hunks_equals_evaluating_whole_files(repo, seed):
    """Several hunks to a commit, in long runs under comments, and among the labels of the divergence switch."""
    rng, statements, labels = random.Random(seed), [], [["fixed"], ["p0"]]
    plain = ('intrinsic("p{k}", [], 1)', '# About p{k}_x.\nintrinsic("p{k}_x", [], 1)', "", "# These are intrinsics.")
    for _ in range(25):
        if rng.random() < 0.3:
            statements = edited(rng, statements)
        for _ in range(3):
            at = rng.randint(0, len(statements))
            statements[at : at + rng.choice([0, 0, 1])] = [
                rng.choices(plain, [9, 1, 1, 1])[0].format(k=rng.randrange(60))
            ]
            arm = rng.choice(labels)
            at = rng.randint(0, len(arm))
            arm[at : at + rng.choice([0, 0, 1])] = [f"p{rng.randrange(60)}"]
        first, second = (":\n   case nir_intrinsic_".join(arm) for arm in labels)
        files = {INTRINSICS: table_text(statements), DIVERGENCE: divergence_analysis({first: "true", second: "false"})}
        repo.commit("Edit", files)
    assert repo.json("verify")["mismatches"] == []
    assert len(repo.json("log")["events"]) > 25
