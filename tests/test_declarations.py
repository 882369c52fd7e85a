"""Reading the C API from headers, and what its kinds say of their entries."""

import json
import random
from itertools import pairwise

import pytest

from nirhist.extract.declarations import START, HeaderDialect, pieces_of, read_header, starts_piece
from nirhist.extract.locating import HeaderText
from nirhist.kinds import API_KINDS, Constant, Field, Function, Macro, Type
from nirhist.kinds.signature import Parameter
from nirhist.model import Table, changed_fields


def entries(text):
    reading = read_header("a.h", text)
    assert not reading.unreadable
    return {entry.name: entry for entry in reading.entries}


def summaries(text):
    return {name: API_KINDS[entry.kind].summary(entry) for name, entry in entries(text).items()}


@pytest.mark.parametrize(
    "text",
    [
        "const gear *turn(unsigned n, WORD *bits);",
        "extern gear const*\nturn ( unsigned int n,\n   WORD* restrict bits ) ;",
        "static inline const gear *\nturn(unsigned n, WORD *bits)\n{\n   if (n) { say('}'); }\n\nout:\n   return 0;\n}",
        "static EAGER const gear *CHECKED turn(SPARE unsigned n, SPARE WORD *bits) NOT_NULL(2);",
        "NOT_NULL(2)\nconst gear *turn(unsigned n, WORD *bits) __attribute__((pure, nonnull(2)));",
        "const gear *(turn)(unsigned n, WORD *bits) not_null(2);",
        'extern "C" {\nREGISTER(gear)\nconst gear *turn(unsigned n, WORD *bits);\n}',
        "#if A\nconst gear *turn(unsigned n, WORD *bits) {\n#else\nint turn(void) {\n#endif\n}",
        "#if A\nconst gear *turn(unsigned n, WORD *bits)\n#else\nint turn(void)\n#endif\n{}",
    ],
)
def test_the_way_a_function_is_written_does_not_matter(text):
    parameters = Parameter("unsigned", "n"), Parameter("WORD *", "bits")
    assert entries(text) == {"turn": Function("turn", "const gear *", parameters, header="a.h")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "void f(void), *g(int, gear *, char[2], ...);",
            {"f": "() -> void", "g": "(int, gear *, char[2], ...) -> void *"},
        ),
        ("WORD f(bool (*each)(gear *g), int m[2][N+1]);", {"f": "(bool (*each)(gear *), int m[2][N + 1]) -> WORD"}),
        ('extern const gear gears[]; static int a[] = { 1, 2 }; void (*hook)(void); static_assert(1, "");', {}),
        ("#define A (1)\n#define B() 1\n#define C(x, rest...) \\\n   x", {"A": "", "B": "()", "C": "(x, ...)"}),
        ("#define A(x) /* one \\\n   two */ \\\n   x y z\nint f();", {"A": "(x)", "f": "() -> int"}),
        ("struct a; typedef struct b b; typedef uint8_t c[4];", {"a": "struct a", "b": "struct b", "c": "uint8_t[4]"}),
        ("typedef struct tag { int x; } a, *b;", {"a": "struct", "a.x": "int", "b": "struct tag *"}),
        ("struct ABC { int X; } ALIGNED(8);", {"ABC": "struct", "ABC.X": "int"}),
        ("enum PACKED { A OLD = F(1, 2), b }; typedef enum TIGHT { C, } e;", {"A": "", "b": "", "e": "enum", "C": "e"}),
        (
            "union u { struct { int a : 1; unsigned : 2; }; };",
            {"u": "union", "u.a": "int"},
        ),
        (
            "struct s { struct { char *a, b[2]; } in[3]; struct t { int c; } *d; };",
            {"s": "struct", "s.in": "struct[3]", "s.in.a": "char *", "s.in.b": "char[2]"}
            | {"t": "struct", "s.d": "struct t *", "t.c": "int"},
        ),
        (
            "struct s { BITS(seen, N); PADDED(struct t lock); alignas(8) int n; };",
            {"s": "struct", "s.seen": "BITS(N)", "s.lock": "struct t", "s.n": "int"},
        ),
    ],
)
def test_declarations(text, expected):
    assert summaries(text) == expected


def test_a_callback_type_has_parameters():
    found = entries("typedef bool (*visit)(gear *g, void *); typedef void (drop)(int n);")
    assert found["visit"][1:3] == ("bool (*)(gear *, void *)", (("gear *", "g"), ("void *", None)))
    assert found["drop"][1:3] == ("void(int)", (("int", "n"),))


@pytest.mark.parametrize(
    ("opening", "read"),
    [
        ("#ifdef DEBUG", "ab"),
        ("#ifdef __cplusplus", "b"),
        ("#ifndef __OPENCL_VERSION__", "a"),
        ("#if 0", "b"),
        ("#if defined(__cplusplus) && (X || Y)", "b"),
        ("#if !defined __cplusplus || X", "a"),
        ("#if __cplusplus >= 201103L || X", "ab"),
        ("#if 0\n#if X\n#else\nclass c {\n#endif\n#elif X", "ab"),
    ],
)
def test_conditionals(opening, read):
    text = f"#ifndef GUARD\n#define GUARD\n{opening}\n\nint a();\n\n#else\nint b();\n#endif\n#endif\n"
    assert "".join(entries(text)) == read


MADE_BY_MACROS = """\
#define GETTER(what, T) static inline T get_##what(gear *g) { return g->what; }
#define COLOURS(X) X(red) X(blue)

static int user(void) { return get_size(0); }
GETTER(size,

int)

enum colour {
#define ITEM(name) colour_##name,
   COLOURS(ITEM)
#undef ITEM
#include "more.h"
};
#undef GETTER
GETTER(weight, int)
"""


def test_what_the_files_own_macros_declare_counts():
    found = summaries(MADE_BY_MACROS)
    assert (found["get_size"], found["colour_blue"]) == ("(gear *g) -> int", "colour")
    assert "get_weight" not in found


COMMENTED = """\
/* Copyright nobody */
int licensed();

/* A section. */

int bare();
/**
 * Turns the
 * gear.

Twice.
 */
int turn();
// One
// line.
#define LIMIT 1
#define OTHER 2 /* Trails. */
int after_macro();
/* About the block. */
#ifdef X
int inside();
#endif
struct s { /* Of the brace. */
   int a; /**< First. */
   int b;
   /* A group. */
   int c; // Own.
                    // More.
   int d;
   /** Fifth. */
   int e; /* aside */
   /***/
   int f;
};
enum { A, /* Ay. */
   B /* Bee. */
};
"""


def test_a_declaration_has_only_its_own_comment():
    assert {name: entry.doc for name, entry in entries(COMMENTED).items() if entry.doc} == {
        "turn": "Turns the gear.\n\nTwice.",
        "LIMIT": "One line.",
        "OTHER": "Trails.",
        "s.a": "First.",
        "s.c": "Own.",
        "s.e": "Fifth.",
        "A": "Ay.",
        "B": "Bee.",
    }


@pytest.mark.parametrize(
    "broken",
    [
        "int lost(int a b c);",
        "int other(void)\nint lost(void);",
        "struct s { int lost };",
        "struct s { int a } int lost(void);",
        "enum { A = 1\n   lost };",
        "int f() {\n\nint lost();",
        "/* open\n\nint lost();",
        "#define MAKE(a, b) int a();\nMAKE(lost)",
        "struct {" * 20 + "int lost;" + "};" * 20,
        "void lost(" + "void (*)(" * 20 + ")" * 21 + ";",
        "#if A\n" * 100 + "int lost();",
        "int f() {" + "\n\nlost;" * 2000,
        f"#define MAKE(a) int a({'int n, ' * 400}int m); {'x' * 30_000};\n" + "MAKE(a)\n" * 8 + "MAKE(lost)",
    ],
    ids=lambda text: text[:24],
)
def test_what_cannot_be_read_is_reported_with_its_names(broken):
    reading = read_header("a.h", f"int kept();\n\n{broken}\n")
    names = [entry.name for entry in reading.entries]
    assert "kept" in names
    assert "lost" not in names
    assert any("lost" in unreadable.identifiers for unreadable in reading.unreadable)


def test_the_state_forgets_what_cannot_matter_later():
    piece = "#define N 1\n#define each(x) for (;;)\n#if A\nstruct s { int a; };\n#endif\n\n"
    assert HeaderDialect("a.h").read(piece, START)[1] == START


def generated(rng):
    """A header, laid out at random, and its entries."""
    types = ["int", "unsigned long", "const gear *", "struct gear **", "WORD", "char *const *"]

    def spaced(*words):
        return "".join(word + rng.choice([" ", " ", "\n", "\t", "\n\n", " /* ; } */\n\n"]) for word in words)

    text, expected = "", []
    for name in (f"n{number}" for number in range(8)):
        members = [(rng.choice(types), f"{name}_{number}") for number in range(rng.randint(1, 4))]
        form = rng.choice([Function, Macro, Field, Constant])
        text += f"\n\n/* About\n * {name}. */\n"
        common = {"header": "a.h", "doc": f"About {name}."}
        if form is Function:
            listed = " , ".join(map(" ".join, members)).split()
            words = rng.choice([[], ["static", "inline"], ["EAGER"]])
            text += spaced(*words, "bool", name, "(", *listed, ")") + rng.choice([";", "{ {\n\nx; } }"])
            expected.append(Function(name, "bool", tuple(Parameter(*member) for member in members), **common))
        elif form is Macro:
            text += f"#define {name}({', '.join(member for _, member in members)}) \\\n   do {{"
            expected.append(Macro(name, tuple(Parameter(None, member) for _, member in members), **common))
        elif form is Field:
            body = "".join(f"{spaced(type_)}{member};\n" for type_, member in members)
            text += f"{spaced('typedef', 'struct', '{')}{body}{spaced('}', name)};"
            expected += [Type(name, **common), *(Field(f"{name}.{member}", type_, "a.h") for type_, member in members)]
        else:
            body = "".join(f"{spaced(member, '=', '(1)')},\n" for _, member in members)
            text += f"{spaced('enum', name, '{')}{body}}};"
            expected += [Type(name, "enum", **common), *(Constant(member, name, "a.h") for _, member in members)]
    return text, expected


@pytest.mark.parametrize("seed", range(40))
def test_generated_headers_read_back_wherever_they_are_cut(seed):
    text, expected = generated(random.Random(seed))
    assert entries(text) == {entry.name: entry for entry in expected}
    uncut, state = HeaderDialect("a.h").read(text, START)
    assert (set(uncut.entries), state) == (set(expected), START)
    cuts = [line for previous, line in pairwise(text.split("\n")) if starts_piece(previous, line)]
    assert [piece.partition("\n")[0] for piece in pieces_of(text)[1:]] == cuts
    for entry in expected:
        kind = API_KINDS[entry.kind]
        assert kind.decoded(entry.name, json.loads(json.dumps(kind.encoded(entry)))) == entry


NESTED = """\
struct box;
/* size, open() */
typedef struct {
   void (*hook)(int size);
   struct {
      int size;
   } inner;
   BITS(flags, 2);
   int size;
} box;
enum side { right,
   left = right };
#define opened(b) open(b)
int open(box *b);
"""


def test_lines_of_declarations():
    located = HeaderText(NESTED)
    lines = {name: located.line_of(entry) for name, entry in entries(NESTED).items()}
    fields = {"box.hook": 4, "box.inner": 5, "box.inner.size": 6, "box.flags": 8, "box.size": 9}
    assert lines == {"box": 3, **fields, "side": 11, "right": 11, "left": 12, "opened": 13, "open": 14}
    made = entries(MADE_BY_MACROS)
    assert [HeaderText(MADE_BY_MACROS).line_of(made[name]) for name in ("get_size", "colour_red")] == [5, 11]


@pytest.mark.parametrize(
    ("name", "members"), [("box", ["hook", "inner", "inner.size", "flags", "size"]), ("side", ["right", "left"])]
)
def test_members_are_shown_in_the_order_of_the_text(name, members):
    found, kind = entries(NESTED), API_KINDS["type"]
    details = kind.details(found[name], Table.build(found.values()))
    ordered = HeaderText(NESTED).in_order(found[name], details["members"])
    assert [row[0] for row in kind.facts(found[name], {"members": ordered})[1].rows] == members


def test_a_definition_wins_over_a_forward_declaration_and_then_a_comment_does():
    text = "/* Forward. */\ntypedef struct a a;\nstruct a {};\n/* Defined. */\nstruct a {};"
    forward, plain, documented = read_header("a.h", text).entries
    assert API_KINDS["type"].winner([forward, plain]) == plain
    assert API_KINDS["type"].winner([plain, documented, forward]) == documented


def test_a_signature_refers_to_its_types():
    function = entries("const gear *f(struct box *b, unsigned n[MAX], void (*each)(tooth));")["f"]
    assert API_KINDS["function"].refers_to(function) == {("type", "gear"), ("type", "box"), ("type", "tooth")}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("int f(int a, int c)", "int f(int a, gear *b, int c)", ["parameter 2 added: gear *b"]),
        ("int f(int a, int b)", "int f(int b)", ["parameter 1 removed: int a"]),
        ("int f(int a, int b)", "int f(int b, int a)", ["parameter b moved: 2 -> 1", "parameter a moved: 1 -> 2"]),
        ("int f(int a)", "int f(long a, ...)", ["parameter a: int -> long", "parameters: +..."]),
        ("int f(int a)", "int f(int b)", ["parameter 1 renamed: a -> b"]),
        ("#define f 1", "#define f(x) 1", ["parameters: none -> (x)"]),
        ("typedef int (*f)(int a)", "typedef int (*f)(int a, int b)", ["parameter 2 added: int b"]),
    ],
)
def test_a_changed_signature_in_words(old, new, said):
    was, now = entries(f"{old};")["f"], entries(f"{new};")["f"]
    kind = API_KINDS[was.kind]
    assert [line for field in changed_fields(was, now) for line in kind.field_change(field, was, now)] == said
