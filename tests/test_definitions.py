"""Only a real declaration, visible from the use, excuses a name that the table lacks."""

import random
import shutil
import subprocess

import pytest
from support import DRIVER, RENAME, function

from nirhist.demo.scaffold import BUILDERS, HEADER, INTRINSICS

GONE = RENAME | {'intrinsic("pause")\n': ""}
HELPER = "static inline void\nnir_pause(nir_builder *b) {}\n"
CALLER = function("nir_pause(b);")
COMPARER = function("use(op == nir_intrinsic_pause);")


def stale_places(repo):
    findings = repo.edit(GONE).json("check", exit=1)["findings"]
    return {(finding["path"], finding["line"]) for finding in findings if finding["rule"] == "stale-name"}


@pytest.mark.parametrize(
    "files",
    [
        {DRIVER: '#include "util/a.h"\n' + CALLER, "src/util/a.h": HELPER},
        {DRIVER: '#include "b.h"\n' + CALLER, "src/b.h": "#include <util/a.h>\n", "src/util/a.h": HELPER},
        {DRIVER: '#include "a.h"\n#include "b.inc"\n', "src/a.h": HELPER, "src/b.inc": CALLER},
        {DRIVER: '#include "a.h"\n' + CALLER, "src/a_h.py": f'template = """\n% if x:\n{HELPER}% endif\n"""\n'},
        {DRIVER: CALLER, HEADER: "nir_def *MUST_CHECK nir_pause(UNUSED nir_builder *b) PRINTFLIKE(1, 2);\n"},
        {DRIVER: CALLER, HEADER: "#define MAKE(x) static void nir_##x(nir_builder *b) {}\nMAKE(pause)\n"},
        {DRIVER: CALLER, HEADER: "#define MAKE(x) static void x(nir_builder *b) {}\nMAKE(nir_pause)\n"},
        {DRIVER: "#define nir_intrinsic_pause nir_intrinsic_load_widget\n" + COMPARER},
        {DRIVER: "enum { first, nir_intrinsic_pause = 7 };\n" + COMPARER},
        {DRIVER: function("int a, nir_pause = 1;", "use(nir_pause);")},
        {DRIVER: "void f(nir_def *nir_pause) { use(nir_pause); }\n"},
        {"src/a.cpp": "class a { void nir_pause(nir_builder *b); };\n" + CALLER},
        {"src/a.rs": "pub const nir_intrinsic_pause: u32 = 1;\n", "src/b.rs": "fn f() { g(nir_intrinsic_pause) }\n"},
    ],
)
def test_a_visible_definition_excuses_a_name(repo, files):
    repo.commit(files=files)
    assert stale_places(repo) == set()


@pytest.mark.parametrize(
    "files",
    [
        {"src/util/a.h": HELPER + "enum { nir_intrinsic_pause };\n"},
        {"src/other.c": "void nir_pause(nir_builder *b) {}\nint nir_intrinsic_pause;\n"},
        {"src/a.py": '# int nir_intrinsic_pause;\nx = "void nir_pause(nir_builder *b);"\n'},
        {BUILDERS: '"""Use nir_intrinsic_pause, or call nir_pause(b)."""\n# intrinsic_decl_list nir_pause(b)\n'},
        {HEADER: "struct a { int nir_intrinsic_pause; };\nvoid f(int nir_pause);\n"},
        {HEADER: "static void f(void) { int nir_intrinsic_pause = 1, nir_pause = 2; }\n"},
        {HEADER: f"#if 0\n{HELPER}#define nir_intrinsic_pause 1\n#endif\n"},
        {"src/a.rs": "pub const nir_intrinsic_pause: u32 = 1;\npub fn nir_pause() {}\n"},
    ],
)
def test_what_is_no_visible_definition(repo, files):
    repo.commit(files={DRIVER: function("nir_pause(b);", "use(op == nir_intrinsic_pause);"), **files})
    assert stale_places(repo) == {(DRIVER, 4), (DRIVER, 5)}


def test_each_suffix_of_c_and_cpp_is_scanned(repo):
    paths = [f"src/a.{suffix}" for suffix in ("inc", "inl", "hh", "cxx", "hxx", "c++", "ipp", "tcc", "def", "mm", "C")]
    repo.commit(files=dict.fromkeys(paths, "case nir_intrinsic_pause: break;\n"))
    assert stale_places(repo) == {(path, 1) for path in paths}


def test_a_name_that_a_range_frees_and_uses_again(repo):
    repo.commit(files={DRIVER: COMPARER, "src/forgotten.c": COMPARER})
    repo.git("switch", "-c", "topic")
    repo.edit({'"pause"': '"lane_pause"'}).edit({"c_pause": "c_lane_pause"}, DRIVER).commit(
        "Rename pause to lane_pause"
    )
    repo.append('intrinsic("pause", [1])', INTRINSICS).append(COMPARER, DRIVER).commit()
    assert [f["path"] for f in repo.json("check", exit=1)["findings"] if f["severity"] == "error"] == [
        "src/forgotten.c"
    ]


USES = ("nir_intrinsic_pause", "NIR_INTRINSIC_CMASK", "nir_intrinsic_cmask(i)", "((long)nir_intrinsic_cmask)")
EXPRESSIONS = (
    *(f"n {operator} @" for operator in ("*", "&", "&&", "|", "<", ">", "==", "-", ">>", ",")),
    *("@ * n", "(@)", "(int) @", "n ? @ : n", "n ? n : @", "!@", "sizeof(n) * @", "map[@]", "use(n, @)", "n-->@"),
    *("(int[]){ n, @ }[0]", "(n = @)", "n *\n@", "n /* int */ * @", "n\n#if A && B\n+\n#else\n-\n#endif\n@"),
)
STATEMENTS = (
    *("@;", "return @;", "if (n) @;", "if (n) n++; else @;", "do @; while (0);", "for (@; n;) {}", "again: @;"),
    *("int v = (@), w;", "int v[] = { 1, (@) };", "switch (n) { case 1: @; }", "each(n) @;", "{ @; }"),
    *("\n#if A || !B\n@;\n#endif\n", "\n#ifndef A\n@;\n#endif\n", "\n#define M(n) \\\n1\n@;", "(void)n; @;"),
)
PRELUDE = """\
enum { nir_intrinsic_pause, NIR_INTRINSIC_CMASK };
int nir_intrinsic_cmask(void *), use(), map[9];
#define each(n) while (n)
"""


def one_use(rng):
    code = rng.choice(USES)
    for _ in range(rng.randrange(4)):
        code = rng.choice(EXPRESSIONS).replace("@", code)
    return f"static int\nf{rng.getrandbits(40)}(void *i, int n)\n{{\n{rng.choice(STATEMENTS).replace('@', code)}\n}}\n"


@pytest.mark.parametrize("suffix", ["c", "cpp", "h"])
def test_a_stale_use_is_found_wherever_an_expression_can_stand(repo, suffix):
    rng = random.Random(suffix)
    files = {f"src/{number}.{suffix}": one_use(rng) for number in range(400)}
    if shutil.which("gcc"):  # the positions are real ones
        subprocess.run(
            ["gcc", "-fsyntax-only", "-w", "-xc", "-"], input=PRELUDE + "".join(files.values()), text=True, check=True
        )
    repo.commit(files=files)
    found = {path for path, _ in stale_places(repo)}
    assert [files[path] for path in files.keys() - found] == []
