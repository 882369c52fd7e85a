"""Which struct a member belongs to."""

from support import DRIVER

from nirhist.demo.scaffold import HEADER
from nirhist.git.repository import Repository
from nirhist.git.trees import Tree
from nirhist.model import EMPTY_TABLE
from nirhist.scan.codebase import Codebase
from nirhist.scan.types import Types

API = """
typedef struct nir_knot { int mark; struct nir_knot *next; struct { int mark; } inner; } nir_knot;
typedef struct { nir_knot knots[4]; union { nir_knot *first; }; } nir_rope;
nir_knot *nir_last_knot(nir_rope *rope);
#define each_typed(type, it, list) for (type *it = head(list); it; it = it->next)
#define nir_foreach_knot(knot, rope) each_typed(nir_knot, knot, rope)
"""
OWN = """
struct own { int mark; nir_rope *rope; union { nir_knot *hidden; }; };
typedef struct { struct own own; } wrapped;
typedef nir_knot tied;
class base { protected: nir_knot *held; };
class pass : public base { void run(); };
"""
CASES = {
    "k->mark": "nir_knot",
    "(*k).mark": "nir_knot",
    "k->inner.mark": "nir_knot.inner",
    "r->knots[i[0]].next->mark": "nir_knot",
    "r->first->mark": "nir_knot",
    "nir_last_knot(f(r))->mark": "nir_knot",
    "((const nir_knot *)data)->mark": "nir_knot",
    "static_cast<nir_knot *>(data)->mark": "nir_knot",
    "nir_knot *a = f(1, 2), *c; c->mark": "nir_knot",
    "auto a = &r->knots[1]; a->mark": "nir_knot",
    "nir_foreach_knot(o, r) { o->mark; }": "nir_knot",
    "nir_foreach_knot(o, r) { } o->mark": "own",
    "{ nir_knot *o; } o->mark": "own",
    "if (x && k) k->mark": "nir_knot",
    "{ struct own *k; k->mark; }": "own",
    "wrapped w; w.own.rope->first->mark": "nir_knot",
    "o->hidden->mark": "nir_knot",
    "tied t; t.mark": "nir_knot",
    "held->mark": "nir_knot",
    "nir_knot n = { .next = k, .mark = 1 }": "nir_knot",
    "nir_knot n[] = { { .mark = 1 } }": "nir_knot",
    "nir_rope n = { .knots = { [1] = { .inner.mark = 1 } } }": "nir_knot.inner",
    "f(&(nir_knot){ .mark = 1 })": "nir_knot",
    "foreach_other(k, list) { k->mark; }": "",
    "std::vector<own *> k; k[0]->mark": "",
    "unknown(k)->mark": "",
    "build(k, .mark = 1)": "",
}


def test_the_struct_of_a_member(repo):
    repo.append(API, HEADER).commit(files={"src/own.h": OWN})
    repository = Repository.open(repo.path)
    found = {}
    for code in CASES:
        text = f'#include "own.h"\nvoid pass::run(nir_knot *k, nir_rope *r, struct own *o)\n{{\n   {code};\n}}\n'
        codebase = Codebase(Tree(repository, repository.resolve("HEAD"), {f"{DRIVER}pp": text.encode()}), EMPTY_TABLE)
        found[code] = Types(codebase, codebase.file(f"{DRIVER}pp")).receiver(text.rindex("mark")).name
    repository.close()
    assert found == CASES
