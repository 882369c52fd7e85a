"""The prover against an oracle: generated functions are compiled and run, and each edit of `port` is held to that."""

import random
import shutil
import subprocess
from collections import defaultdict

import pytest
from support import DRIVER, SPLIT

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")

NAMES = ["nir_intrinsic_load_widget", "nir_intrinsic_store_widget", "nir_intrinsic_pause"]
FUNCTIONS = 250
PRELUDE = """\
enum { nir_intrinsic_load_widget, nir_intrinsic_store_widget, nir_intrinsic_pause };
typedef struct { int intrinsic; } nir_intrinsic_instr;
int printf(const char *, ...);
static unsigned seed;
static int coin(void) { seed = seed * 1103515245 + 12345; return seed >> 16 & 1; }
static nir_intrinsic_instr pool[1 << 16];
static unsigned short made;
static nir_intrinsic_instr *make(int op) { pool[++made].intrinsic = op; return &pool[made]; }
#define nir_intrinsic_instr_create(shader, op) (&(nir_intrinsic_instr){ op })
#define nir_intrinsic_kind(i) (printf("%d %d\\n", __LINE__, (i)->intrinsic), coin())
#define assert(x) do { if (!(x)) return; } while (0)
#define each_lane(n) for (int n = 0; n < 2; n++)
#define each_instr(v) for (nir_intrinsic_instr *v = make(coin()); v; v = 0)
#define STORES() case nir_intrinsic_store_widget:
#line 1
"""
SHARED = """\
#define TRADE(a, b) do { nir_intrinsic_instr *t = a; a = b; b = t; } while (0)
static void turn(nir_intrinsic_instr *x) { x->intrinsic = nir_intrinsic_store_widget; }
static void turn_later(nir_intrinsic_instr *x) { turn(x); }
static void look(nir_intrinsic_instr *x) { }
static void repoint(nir_intrinsic_instr **x, nir_intrinsic_instr *y) { *x = y; }
"""
DISTURBANCES = (
    *("i = j;", "j = i;", "TRADE(i, j);", "turn_later(j);", "look(i);", "repoint(&j, i);", "*j = *i;"),
    *("op = i->intrinsic;", "op = j->intrinsic;", "op = coin();", "j->intrinsic = coin();", "callback(i);"),
    *(f"i = nir_intrinsic_instr_create(0, {name});" for name in NAMES[:2]),
)


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def subject(self):
        return self.rng.choice(["i->intrinsic"] * 6 + ["j->intrinsic", "op"])

    def use(self):
        return f"\nnir_intrinsic_kind({self.rng.choice('iiiiij')})\n"

    def condition(self, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.45:
            a, b, c = (self.condition(depth - 1) for _ in range(3))
            return rng.choice([f"{a} && {b}", f"{a} || {b}", f"({a}) && ({b})", f"!({a})", f"(({a}) ? {b} : {c})"])
        test = f"{self.subject()} {rng.choice(['==', '==', '!='])} {rng.choice(NAMES)}"
        return rng.choice([test] * 8 + ["coin()", self.use(), self.use(), "(i = j)"])

    def statement(self, depth, jumps):
        rng = self.rng
        if not depth or rng.random() < 0.3:
            simple = [f"{self.use()};"] * 5 + [rng.choice(DISTURBANCES), f"assert({self.condition()});", *jumps]
            return rng.choice(simple)

        def block(*more):
            return self.block(depth - 1, [*jumps, *more])

        forms = [
            *[lambda: f"if ({self.condition()}) {block()}"] * 3,
            *[lambda: f"if ({self.condition()}) {block()} else {block()}"] * 2,
            *[lambda: f"if ({self.condition()}) {rng.choice(jumps)}"] * 2,
            *[lambda: self.switch(depth - 1, [*jumps, "break;", "break;"])] * 3,
            lambda: f"each_lane(n) {block('break;', 'continue;')}",
            lambda: f"each_instr(i) {block('break;')}",
            lambda: f"for (int k = 0; k < 2 && ({self.condition()}); k++) {block('break;', 'continue;')}",
            lambda: f"do {block('break;', 'continue;')} while (coin());",
            lambda: f"{{ nir_intrinsic_instr *i = j; {self.statement(depth - 1, jumps)} {rng.choice(jumps)} }}",
            lambda: f"{{\n#ifdef {rng.choice(['__GNUC__', 'NEVER'])}\n{block()}\n#endif\n}}",
        ]
        return rng.choice(forms)()

    def block(self, depth, jumps):
        return f"{{ {' '.join(self.statement(depth, jumps) for _ in range(self.rng.randint(1, 3)))} }}"

    def switch(self, depth, jumps):
        stores = self.rng.choice([f"case {NAMES[1]}:"] * 4 + ["STORES()", "STORES();"])
        labels = self.rng.sample([f"case {NAMES[0]}:", stores, f"case {NAMES[2]}:", "default:"], self.rng.randint(1, 4))
        arms = (f"{label} {self.block(depth, jumps)} {self.rng.choice(['break;', 'break;', ''])}" for label in labels)
        return f"switch ({self.subject()}) {{ {' '.join(arms)} }}"

    def function(self, number):
        jumps = ["return;", "return;", "goto out;"]
        return (
            f"static void f{number}(nir_intrinsic_instr *i, nir_intrinsic_instr *j, void (*callback)())\n{{\n"
            f"int op = 0; {self.block(3, jumps)} {self.use()}; out: {self.use()};\n}}\n"
        )


def intrinsics_seen(code):
    """For each line with an accessor, the intrinsics that it was given in any run."""
    calls = "".join(f"f{number}(make(n % 3), make(n / 3 % 3), turn);" for number in range(FUNCTIONS))
    source = f"{PRELUDE}{code}int main(void) {{ for (int n = 0; n < 270; n++) {{ {calls} }} }}"
    subprocess.run(["gcc", "-w", "-xc", "-"], input=source, text=True, check=True)
    seen = defaultdict(set)
    for line in set(subprocess.check_output(["./a.out"], text=True).splitlines()):
        number, op = map(int, line.split())
        seen[number].add(NAMES[op])
    return seen


@pytest.mark.parametrize("seed", range(2))
def test_no_edit_gives_an_intrinsic_the_other_half_of_a_split(repo, seed):
    generator = Generator(seed)
    code = SHARED + "".join(map(generator.function, range(FUNCTIONS)))
    repo.edit(SPLIT).commit()
    repo.git("switch", "-c", "fork", repo.first)
    repo.commit(files={DRIVER: code})
    edits, seen = repo.json("port", "--onto", "main", exit=1)["edits"], intrinsics_seen(code)
    owners = {"nir_intrinsic_dest_kind": NAMES[0], "nir_intrinsic_src_kind": NAMES[1]}
    assert [edit for edit in edits if seen[edit["line"]] - {owners[edit["new"]]}] == []
    assert sum(bool(seen[edit["line"]]) for edit in edits) > 25  # or saying "unknown" would pass
