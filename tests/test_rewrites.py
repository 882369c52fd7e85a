"""Rules that are learned from upstream's edits, and what they make of a fork's statements."""

import random
import sqlite3
from contextlib import closing

import pytest
from support import DRIVER, nirhist

from nirhist.c.outline import Span
from nirhist.demo.scaffold import HEADER, INTRINSICS
from nirhist.rewrites.notation import detached, parse_rule
from nirhist.rewrites.printing import Printer
from nirhist.rewrites.statements import read_statement

USERS = "src/users.c"
API = """
typedef struct nir_shader { int stage; } nir_shader;
typedef struct nir_rope { int length; } nir_rope;
typedef struct nir_end { nir_rope rope; bool is_rope; } nir_end;
typedef struct nir_knot { nir_end end; nir_shader *owner; } nir_knot;
typedef struct nir_options { bool lower_loops; bool no_bends; int mode; char tag[2]; } nir_options;
typedef enum { nir_pull_add, nir_pull_max } nir_pull;
void nir_tie(nir_knot *knot, int turns, const char *label);
bool nir_comb(nir_shader *shader);
bool nir_trim(nir_shader *shader, bool all);
bool nir_wax(nir_shader *shader);
void nir_rope_reset(nir_rope *rope, int length);
void nir_rope_destroy(nir_rope *rope);
void nir_mix(int first, int second);
void nir_count(nir_shader *shader, unsigned *total);
void nir_widen(nir_knot *knot, int bits);
int nir_end_length(nir_end end);
static inline int nir_span(nir_knot *knot, int n) { return nir_measure(n, knot, n); }
int nir_measure(int from, nir_knot *knot, int to);
#define NIR_RUN(nir, pass, ...) pass(nir, ##__VA_ARGS__)
#define NIR_PASS(progress, nir, pass, ...) progress |= pass(nir, ##__VA_ARGS__)
"""
PULLS = "".join(
    f'intrinsic("{place}_pull{how}", src_comp=[1], indices=[{index}])\n'
    for place in ("near", "far")
    for how, index in (("_add", "SKIP"), ("", "SKIP, KIND"))
)
# A subject, the header's edits, and those of upstream's own statements.
HISTORY = [
    (
        "Drop the label of nir_tie",
        {", const char *label": ""},
        {'nir_tie(k, 1, "a")': "nir_tie(k, 1)", "nir_tie(j, n, NULL)": "nir_tie(j, n)"},
    ),
    (
        "Rename nir_tie to nir_knot_tie",
        {"nir_tie(": "nir_knot_tie("},
        {"nir_tie(k, 1)": "nir_knot_tie(k, 1)", "nir_tie(j, n)": "nir_knot_tie(j, n)"},
    ),
    (
        "Let nir_comb be gentle",
        {"nir_comb(nir_shader *shader": "nir_comb(nir_shader *shader, bool gently"},
        {"nir_comb(s)": "nir_comb(s, false)", "NIR_PASS(p, t, nir_comb)": "NIR_PASS(p, t, nir_comb, false)"},
    ),
    (
        "Let nir_wax be thick",
        {"nir_wax(nir_shader *shader": "nir_wax(nir_shader *shader, bool thick"},
        {"nir_wax(s)": "nir_wax(s, false)", "nir_wax(t)": "nir_wax(t, false)", "nir_wax(u)": "nir_wax(u, true)"},
    ),
    (
        "Give nir_trim's cases a function each",
        {"shader, bool all);": "shader);\nbool nir_trim_all(nir_shader *shader);"},
        {f"nir_trim({s}, true)": f"nir_trim_all({s})" for s in "st"}
        | {f"nir_trim({s}, false)": f"nir_trim({s})" for s in "uv"},
    ),
    (
        "Stop using NIR_RUN",
        {},
        {f"NIR_RUN(s, {rest})": f"NIR_PASS(_, s, {rest})" for rest in ("one", "other, 1, 2")},
    ),
    ("Remove NIR_RUN", {"#define NIR_RUN(nir, pass, ...) pass(nir, ##__VA_ARGS__)\n": ""}, {}),
    (
        "Make ropes by value",
        {"void nir_rope_reset(nir_rope *rope, ": "nir_rope nir_rope_make("},
        {f"nir_rope_reset(&{r}, 3)": f"{r} = nir_rope_make(3)" for r in "qr"},
    ),
    (
        "Rename nir_rope_destroy to nir_rope_fini, as ropes are on the stack",
        {"nir_rope_destroy": "nir_rope_fini"},
        {f"nir_rope_destroy({r})": f"nir_rope_fini(&{r})" for r in "qr"},
    ),
    (
        "Swap the parameters of nir_mix",
        {"int first, int second": "int second, int first"},
        {"nir_mix(a, b)": "nir_mix(b, a)", "nir_mix(c, d)": "nir_mix(d, c)"},
    ),
    (
        "Drop nir_end_length",
        {"int nir_end_length(nir_end end);": ""},
        {"use(nir_end_length(e))": "use(e.rope.length)", "use(nir_end_length(*f))": "use(f->rope.length)"},
    ),
    ("Drop is_rope", {" bool is_rope;": ""}, {f"assert({e}.is_rope)": "" for e in "ef"}),
    (
        "Put the rope in the knot",
        {"nir_end end; nir_shader": "nir_rope rope; nir_shader"},
        {"use(&k->end.rope)": "use(&k->rope)", "use(j->end.rope.length)": "use(j->rope.length)"},
    ),
    (
        "Hide the owner",
        {" nir_shader *owner; } nir_knot;": " } nir_knot;\nnir_shader *nir_knot_owner(nir_knot *knot);"},
        {"use(k->owner)": "use(nir_knot_owner(k))", "use(own.owner)": "use(nir_knot_owner(&own))"},
    ),
    (
        "Rename lower_loops to lower_coils",
        {"lower_loops": "lower_coils"},
        {"o->lower_loops = true": "o->lower_coils = true"},
    ),
    ("Rename no_bends to has_bends", {"no_bends": "has_bends"}, {"o->no_bends = true": "o->has_bends = false"}),
    (
        "Rename mode to flags",
        {"int mode;": "int flags;"},
        {f"use({o}->mode)": f"use({o}->flags)" for o in "opqr"} | {"o->mode = 1": "o->flags = 4"},
    ),
    ("Rename tag to long_tag", {"tag[2]": "long_tag[8]"}, {"use(o->tag)": "use(o->long_tag)"}),
    (
        "Let nir_count keep the total",
        {", unsigned *total": ""},
        {"nir_count(s, &a)": "nir_count(s)", "nir_count(t, &b)": "nir_count(t)"},
    ),
    (
        "Always widen to 32 bits",
        {", int bits": ""},
        {f"nir_widen({k}, 32)": f"nir_widen({k})" for k in "jk"} | {"nir_widen(i, n)": "nir_widen(i)"},
    ),
    ("Drop an unused helper", {"static inline int nir_span(nir_knot *knot, int n) {": "//"}, {}),
]
FORK = {
    'nir_tie(k, /* two */ 2,\n           "x");': "nir_knot_tie(k, /* two */ 2);",
    'nir_tie(k, // café\n           n, "x");': "nir_knot_tie(k, // café\n           n);",
    "nir_tie(k, 2, next_label());": None,
    "nir_tie(k, 2, /* none */ NULL);": None,
    "OPT(nir_comb);": "OPT(nir_comb, false);",
    "use(nir_comb);": None,
    "nir_wax(s);": None,
    "if (nir_trim(s, true) || n) use(n);": "if (nir_trim_all(s) || n) use(n);",
    "nir_trim(s, n > 0);": None,
    "NIR_RUN(s, nir_trim, false);": "NIR_PASS(_, s, nir_trim);",
    "NIR_RUN(s, nir_wax);": None,
    "NIR_RUN(s, own_pass);": None,
    "nir_rope_reset(rope, n);": "*rope = nir_rope_make(n);",
    "nir_rope_destroy(rope);": None,
    "nir_mix(1, n);": None,
    "use(nir_end_length(k->end) == 1 || n == 2);": "use(k->rope.length == 1 || n == 2);",
    "use(nir_end_length(n ? *e : *e));": "use((n ? *e : *e).rope.length);",
    "assert(k->end.is_rope);": "",
    "if (n) assert(k->end.is_rope);": None,
    "use(&k->end);": None,
    "use(knots[1].owner->stage);": "use(nir_knot_owner(&knots[1])->stage);",
    "k->owner = s;": None,
    "use(mine->owner, unknown->owner);": None,
    "nir_options o = { .lower_loops = 1, .no_bends = n };": "nir_options o = { .lower_coils = 1, .no_bends = n };",
    "use(o.mode);": None,
    "use(o.tag);": None,
    "nir_count(s, &n);": None,
    "nir_widen(k, 32);": "nir_widen(k);",
    "nir_widen(k, 64);": None,
    "use(nir_span(k, n + 1));": "use(nir_measure(n + 1, k, n + 1));",
    "use(nir_span(k, n++));": None,
    "{ int (*nir_span)(nir_knot *, int) = 0; nir_span(k, 1); }": None,
}
PRELUDE = """\
#include "nir.h"
struct mine { int owner; };
void own_pass(nir_shader *shader);
void run(nir_shader *s, nir_knot *k, nir_knot *knots, nir_end *e, nir_rope *rope, struct mine *mine, int n)
{
"""


def code(statements):
    return PRELUDE + "".join(f"   {statement}\n" for statement in statements if statement) + "}\n"


def upstream(repo, *subjects):
    """Main gets the commits whose subjects have one of these words, or all."""
    history = [commit for commit in HISTORY if not subjects or any(word in commit[0] for word in subjects)]
    made = {new for _, _, edits in history for new in edits.values()}
    statements = [old for _, _, edits in history for old in edits if old not in made]
    repo.append(API, HEADER)
    repo.first = repo.commit(
        files={USERS: "void f(void)\n{\n" + "".join(f"{s};\nstep();\n" for s in statements) + "}\n"}
    )
    for subject, declarations, edits in history:
        lines = {f"\n{old};": f"\n{new};" if new else "" for old, new in edits.items()}
        repo.edit(declarations, HEADER).edit(lines, USERS).commit(subject)
    return repo


def ported(repo, statements, *args, start=None, onto="main"):
    repo.git("switch", "-C", "fork", start or repo.first)
    repo.commit(files={DRIVER: code(statements)})
    repo.run(*args, "port", "HEAD^..HEAD", "--onto", onto, "--write", exit=None)
    return repo.read(DRIVER)


def test_each_statement_is_rewritten_whole_or_left(repo):
    expected = code(old if new is None else new for old, new in FORK.items())
    assert ported(upstream(repo), FORK) == expected
    repo.git("commit", "--all", "--amend", "--no-edit")
    again = repo.json("port", "--onto", "main", exit=1)
    lines = expected.split("\n")
    assert again["edits"] == []
    flagged = {lines[finding["line"] - 1].strip() for finding in again["findings"] if finding["severity"] == "error"}
    assert {"nir_wax(s);", "k->owner = s;"} < flagged
    assert flagged & set(FORK.values()) == {"nir_options o = { .lower_coils = 1, .no_bends = n };"}


def test_a_backport_undoes_only_the_rules_that_lose_nothing(repo):
    upstream(repo, "nir_tie", "gentle", "owner")
    statements = ["nir_knot_tie(k, 1);", "nir_comb(s, false);", "nir_comb(s, true);", "use(nir_knot_owner(k));"]
    assert ported(repo, statements, start="main", onto=repo.first) == code(
        ["nir_knot_tie(k, 1);", "nir_comb(s);", "nir_comb(s, true);", "use(k->owner);"]
    )


def test_a_builder_without_users_follows_its_family(repo):
    repo.append(API, HEADER).append(PULLS)
    repo.first = repo.commit(files={USERS: "nir_near_pull_add(b, x);\n"})
    repo.commit("Use near_pull", {USERS: "nir_near_pull(b, x, .kind = nir_pull_add);\n"})
    table = "".join(line for line in repo.read(INTRINSICS).splitlines(True) if "_pull_add" not in line)
    repo.commit("Replace near_pull_add and far_pull_add with near_pull and far_pull", {INTRINSICS: table})
    assert ported(repo, ["nir_far_pull_add(b, n, .skip = 4);"]) == code(
        ["nir_far_pull(b, n, .skip = 4, .kind = nir_pull_add);"]
    )


def test_line_ends_of_a_checkout_stay(repo):
    upstream(repo, "label").git("switch", "-c", "fork", repo.first)
    repo.commit(files={DRIVER: code(["nir_tie(k, 1,\n NULL);"]), ".gitattributes": "*.c eol=crlf\n"})
    repo.write({DRIVER: repo.read(DRIVER).replace("\n", "\r\n")}).run("port", "--onto", "main", "--write", exit=1)
    assert repo.read(DRIVER) == code(["nir_tie(k, 1);"]).replace("\n", "\r\n")


def test_rules_are_shown_and_kept(repo, tmp_path):
    upstream(repo, "nir_tie", "thick")
    database = tmp_path / "kept.db"
    shown = repo.run("--db", database, "show", "nir_tie").out
    assert "nir_tie($knot, $turns, $label) -> nir_tie($knot, $turns) (2 upstream edits agree)" in shown
    assert "- nir_tie(k, 1)\n        + nir_knot_tie(k, 1)" in shown
    assert "nir_tie -> nir_knot_tie" in nirhist("--db", database, "show", "nir_tie").out
    (lesson,) = repo.json("show", "nir_wax")["entries"][0]["lessons"]
    assert (lesson["rewrites"], lesson["example"]["before"]) == ([], "nir_wax(u)")
    notes = repo.run("diff", repo.first, "main", "--kind", "api", "--format", "markdown").out
    assert '-> nir_tie($knot, $turns)` (2 upstream edits agree) | `nir_tie(k, 1, "a")`<br>' in notes
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM rewrites").fetchone() == (2,)


def test_a_database_that_cannot_be_written_still_gets_the_rule(repo, tmp_path):
    database = tmp_path / "full.db"
    upstream(repo, "gentle").run("--db", database, "crawl")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("CREATE TRIGGER no BEFORE INSERT ON rewrites BEGIN SELECT raise(FAIL, 'no'); END")
    assert "-> nir_comb($shader, false)" in repo.run("--db", database, "show", "nir_comb").out


def test_the_configuration_adds_rules_and_switches_them_off(repo, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text(
        """
        [[rewrite]]
        rule = "nir_wax($s) -> nir_wax($s, own_choice($s))"
        [[rewrite]]
        name = "nir_knot.owner"
        rule = "$k->owner -> owner_of($k)"
        [[rewrite]]
        name = "nir_comb"
        off = true
        """
    )
    statements = ["nir_wax(s);", "nir_wax(next());", "nir_comb(s);", "use(k->owner, mine->owner);"]
    assert ported(upstream(repo, "thick", "gentle", "owner"), statements, "--config", settings) == code(
        ["nir_wax(s, own_choice(s));", "nir_wax(next());", "nir_comb(s);", "use(owner_of(k), mine->owner);"]
    )
    for setting, complaint in {
        'name = "nir_wax"': "`off = true`",
        'rule = "a($x)"': "needs one `->`",
        'rule = "a($x) -> b($y)"': "$y is not on the left",
        'rule = "a($x) -> b($x); c()"': "not one C expression",
        'rule = "$x + 1 -> $x"': "a name, a call or a field",
        'rule = "a($x..., 1) -> b($x...)"': "last positional",
        'rule = "$x->a -> $x->b"': "Say which",
    }.items():
        settings.write_text(f"[[rewrite]]\n{setting}\n")
        assert complaint in repo.error("--config", settings, "port", "--onto", "main")


def test_a_rule_keeps_its_casts_and_signs_apart(repo, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text('[[rewrite]]\nrule = "nir_wax($s) ->\u00a0-(long)own(-$s, sizeof(int))"\n')
    assert ported(upstream(repo, "thick"), ["use(1 -nir_wax(-s));"], "--config", settings) == code(
        ["use(1 -(-(long)own(-(-s), sizeof(int))));"]
    )


def expression(rng, depth):
    forms = ["f(%, %)", "(%)->m", "(%).m", "(%)[%]", "*(%)", "!(%)", "(%) + (%)", "(%) * (%)", "(%) ? (%) : (%)"]
    forms += ["-(%)", "(unsigned long)(%)", "(struct t *)(%)", "sizeof(%)"]
    pieces = rng.choice(forms).split("%") if depth else [rng.choice(["a->b", "$x", "g(b, .c = 2)"])]
    return "".join(piece + expression(rng, depth - 1) for piece in pieces[:-1]) + pieces[-1]


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_reads_back_as_it_was_printed(seed):
    rng = random.Random(seed)
    for _ in range(100):
        rule = parse_rule(f"f($x) -> h({expression(rng, 3)})")
        assert parse_rule(str(rule)).new.shape == rule.new.shape, str(rule)


def test_what_is_nested_too_deep_is_only_tokens():
    text = "f(" * 500 + ")" * 500
    assert Printer()(detached(read_statement(text, Span(0, len(text))))).replace(" ", "") == text
