"""Our own parsers, each with a sample, and a mutator. A parser may refuse, with a NirhistError, and nothing else."""

import io
import re
from contextlib import suppress

from nirhist import NirhistError, Opcode
from nirhist.eval.constant_folder import Folder
from nirhist.extract.declarations import read_header
from nirhist.extract.divergence import read_analysis
from nirhist.extract.locating import HeaderText
from nirhist.extract.reader import TableReader
from nirhist.patches.collapsed.recovery import recovered
from nirhist.patches.partial import partial_events
from nirhist.patches.reading import read_patches
from nirhist.proof.prover import Prover
from nirhist.rewrites.notation import parse_rule
from nirhist.scan.source import SourceFile
from nirhist.scan.tally import Tally

X_MACROS = """\
#define ARR(...) { __VA_ARGS__ }
/* Fetches. */
#define FETCH(what, count, flags) \\
   INTRINSIC(load_##what, count, ARR(1, 2), true, 0, 0, 1 + 1, SKIP, xx, xx, flags)
FETCH(widget, 1, NIR_INTRINSIC_CAN_ELIMINATE | NIR_INTRINSIC_CAN_REORDER) // one
#undef FETCH
OPCODE(shove, 2, 0, nir_type_int, ARR(0, 0), ARR(nir_type_int, nir_type_int), NIR_OP_IS_COMMUTATIVE)
"""
SWITCH = """\
static bool visit_intrinsic(nir_intrinsic_instr *instr) {
   bool is_divergent = false;
   switch (instr->intrinsic) {
   case nir_intrinsic_a: case nir_intrinsic_b:
      if (!(options & nir_divergence_single) || stage == MESA_SHADER_VERTEX) { is_divergent |= x ? y : true; }
      else unreachable("no" "t here");
      FALLTHROUGH;
   case nir_intrinsic_c: {
      for (unsigned i = 0; i < num_srcs; i++) if (src_divergent(instr->src[i], state)) { is_divergent = true; break; }
      switch (nir_intrinsic_kind(instr)) { case 1: is_divergent = instr->src[0].ssa->divergent; break; default: break; }
      break; }
   default: return false;
   }
   if (nir_intrinsic_has_skip(instr) && (nir_intrinsic_skip(instr) & (A | B)) != 0) is_divergent = true;
   return is_divergent;
}
"""
OLD_FILE = b'def make(name):\n    intrinsic(name,\n              [1])\n\nmake("a")\n'
PATCH = """\
From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001
From: Test <test@example.org>
Subject: [PATCH 1/2] =?utf-8?q?caf=C3=A9?=
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: quoted-printable

---
 a | 2 +-
diff --git a/src/compiler/nir/nir_intrinsics.py b/src/compiler/nir/nir_intrinsics.py
index 1234567..89abcde 100644
--- a/src/compiler/nir/nir_intrinsics.py
+++ "b/src/compiler/nir/nir_intrinsics.py"
@@ -3,3 +3,4 @@ def make(name):
               [1])

-make("a")
+make("a" + "b")
+intrinsic("c")
\\ No newline at end of file
"""
USER = """\
#define ALU(op, ...) case nir_op_##op##32: EMIT(op, __VA_ARGS__)
#if 0
nir_pause(b);
#endif
enum { NIR_INTRINSIC_OWN, };
static void f(nir_builder *b) { /* nir_pause(b) */
   i = nir_intrinsic_instr_create(s, nir_intrinsic_pause); options->lower_shove = a < ("b");
   switch (i->intrinsic) { case nir_intrinsic_pause: if (x) { nir_intrinsic_kind(i); } break; ALU(shove, 1) }
   nir_store_widget(b, f<x, y>(1), 'c', .cmask = { 1, 2 }, .io.location = 3);
}
"""
FOLDING = """\
union { uint64_t whole; struct { uint32_t low, high; }; } u; int32_t parts[] = { 1, -2, 0x7fu };
u.whole = (uint64_t)src0 << (src1 & 31); dst = sizeof(src0) * fabsf(1.5e3f);
for (unsigned i = 0; i < bit_size && !false; ++i) { if (i % 3 == 2) continue; dst ^= u.high / parts[i & 1]; }
do { dst = src0 > 0 ? MIN2(dst, ~src1) : ldexp(dst, 2), dst--; } while (0);
"""
HEADER = """\
#ifndef WIDGET_H
#define WIDGET_H
#if defined(__cplusplus) && (A || !B)
extern "C" {
#else
#define GETTER(name, ...) static inline int get_##name(__VA_ARGS__) { return 1; } /* one */
#endif

/** A widget. */
typedef struct PACKED widget {
   union { struct { unsigned a : 1, *b[2]; } in; BITS(c, 3); }; // both

bool (*visit)(const struct widget *, void (*)(int), ...);
   enum { ONE = F(1, 2), TWO } count;
} widget, *handle;

GETTER(size, const widget *w)
void say(UNUSED const char *format, ...) FORMAT(1, 2);
#undef GETTER
#endif
"""


RULE = "old(&$p->a.b[1], (int)$x + 2, 'c', $r..., .skip = $k) -> $x ? new(*$p, $r..., .skip = -$k) : sizeof($p->a)"


def read_rule(text):
    rule = parse_rule(text)
    assert str(parse_rule(str(rule))) == str(rule)
    rule.inverse()


def declare(text):
    located = HeaderText(text)
    for entry in read_header("a.h", text).entries:
        located.line_of(entry)


def read_patch(text):
    for patch in read_patches([io.BytesIO(text.encode())]):
        partial_events(patch)
        for diff in (diff for diff in patch.files if diff.collapsed):
            recovered(diff._replace(blob=None), OLD_FILE, None, "0" * 40)


def scan(text):
    for path in ("a.c", "a.py"):
        file = SourceFile(path, f"{text}nir_algebraic".encode())
        Tally({"nir_pause", "nir_store_widget"}).sightings(path, file.text.encode("latin-1"))
        for mention in file.mentions:
            assert file.text[mention.start :].startswith(mention.spelled)
            file.call(mention), file.function(mention.start), file.pasting.is_stem(mention)
            Prover(None).about_argument(file, mention)


def fold(text):
    Folder(Opcode("op", 0, "int", (0, 0), ("int", "int"), const_expr=text), 32).fold([[5], [2**32 - 1]])


PARSERS = {
    "x-macros": (lambda text: TableReader(str.encode).read({"src/glsl/nir/nir_intrinsics.h": text}), X_MACROS),
    "declarations": (declare, HEADER),
    "switch arms": (read_analysis, SWITCH),
    "patch": (read_patch, PATCH),
    "collapsed patch": (read_patch, " ".join(PATCH.split()[:-6])),
    "use scanner": (scan, USER),
    "evaluator": (fold, FOLDING),
    "rewrite notation": (read_rule, RULE),
}
_STRANGERS = ("\n", "\r", "\0", "é", "²", "\\", '"', "'", "/*", "##", "-1", "9" * 30, "1e999", "nan", "*", "[", "...")


def mutated(rng, text):
    tokens = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(tokens) + 1)
        end = start + rng.choice([0, 1, 1, 1, 3, 20])
        other = rng.randrange(len(tokens) + 1)
        choices = [], [rng.choice(_STRANGERS)], tokens[other : other + rng.choice([1, 1, 6])], tokens[start:end] * 40
        tokens[start:end] = rng.choice(choices)
    return "".join(tokens)


def attempt(parse, text):
    """Whether it was taken."""
    with suppress(NirhistError):
        parse(text)
        return True
    return False
