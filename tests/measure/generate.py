"""Generates a history with SCALE times Mesa's revisions and entries, and a branch `fork`, for the benchmark.

Usage: python tests/measure/generate.py DIR SCALE
"""

import random
import subprocess
import sys
from datetime import date, timedelta

from nirhist import paths
from nirhist.demo import scaffold
from nirhist.demo.building import Change, import_stream
from nirhist.demo.scaffold import DIVERGENCE, INTRINSICS, OPCODES

TABLE_REVISIONS, HEADER_REVISIONS, RELEASES, INDICES, DRIVERS, HEADERS, FORK_FILES = 1260, 2960, 44, 85, 40, 20, 30
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Tables:
    """Each step gives a commit's message and files."""

    def __init__(self, rng, scale):
        self.rng = rng
        self.indices = [word(rng) for _ in range(INDICES * scale)]
        self.rows = {"load_first": self.row("load_first")}
        self.opcodes = ['opcode("first", "int", ["int"] * 2, "src0 + src1")\n']

    def row(self, name):
        carried, comment = ", ".join(self.rng.sample(self.indices, 2)).upper(), f"The {word(self.rng)} of a thing."
        return f'# {comment} src[] = {{ offset }}\nintrinsic("{name}", [1], 0, [{carried}])\n\n'

    def intrinsics_file(self):
        declared = "".join(f'index("int", "{name}")\n' for name in self.indices)
        return {INTRINSICS: f"{scaffold.INTRINSICS_PRELUDE}{declared}\n{''.join(self.rows.values())}"}

    def opcodes_file(self):
        return {OPCODES: scaffold.OPCODES_PRELUDE + "".join(self.opcodes)}

    def users(self, driver):
        labels = [f"   case nir_intrinsic_{name}:\n" for name in self.rows]
        analysis = scaffold.divergence_analysis({}).replace("   }", f"{''.join(labels)}      break;\n   }}")
        cases = "".join(f"{label}      break;\n" for label in labels[driver::DRIVERS])
        code = f"void\nemit(int op)\n{{\n   switch (op) {{\n{cases}   }}\n}}\n"
        return {DIVERGENCE: analysis, f"src/gallium/drivers/d{driver}/d.c": code}

    def step(self):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.25:
            added = (word(rng) for _ in range(rng.randint(1, 2)))
            self.opcodes += [f'opcode("{name}", "int", ["int"], "src0 + {rng.randrange(999)}")\n' for name in added]
            return "Add opcodes", self.opcodes_file()
        if roll < 0.5:
            return "Catch up", self.users(rng.randrange(DRIVERS))
        if roll < 0.6 and len(self.rows) > 1:
            old = rng.choice(list(self.rows)[1:])
            self.rows = {n.replace(old, f"{old}_v2"): text.replace(old, f"{old}_v2") for n, text in self.rows.items()}
            return f"Rename {old} to {old}_v2", self.intrinsics_file()
        added = (f"load_{word(rng)}" for _ in range(rng.choice([1, 1, 2, 2, 2])))
        self.rows |= {name: self.row(name) for name in added}
        return "Add intrinsics", self.intrinsics_file()


class Headers:
    """Each has a file of callers, which changes with it."""

    def __init__(self, rng, scale):
        self.rng = rng
        self.functions = [{} for _ in range(HEADERS * scale)]

    def callers(self, number):
        calls = (f"   {name}({', '.join(['s'] * count)});\n" for name, count in self.functions[number].items())
        return f'#include "nir_{number}.h"\n\nvoid\nrun(void *s)\n{{\n{"".join(calls) * 2}}}\n'

    def step(self):
        number, roll = self.rng.randrange(len(self.functions)), self.rng.random()
        functions = self.functions[number]
        old = self.rng.choice(list(functions)) if functions else None
        if old and roll < 0.1:
            self.functions[number] = functions = {f"{n}_v2" if n == old else n: c for n, c in functions.items()}
            message = f"Rename {old} to {old}_v2"
        elif old and roll < 0.15 and functions[old] > 1:
            functions[old] -= 1
            message = f"Drop a parameter of {old}"
        else:
            functions |= {f"nir_{word(self.rng)}": 3 for _ in range(self.rng.randint(1, 2))}
            message = "Add functions"
        lists = {name: ", ".join(f"void *p{at}" for at in range(count)) for name, count in functions.items()}
        header = "".join(f"/* Does a thing. */\nvoid {name}({listed});\n\n" for name, listed in lists.items())
        return message, {f"{paths.FOLDERS[0]}/nir_{number}.h": header, f"src/passes/{number}.c": self.callers(number)}


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=4))


def changes(scale):
    rng = random.Random(0)
    tables, headers = Tables(rng, scale), Headers(rng, scale)
    total = (TABLE_REVISIONS + HEADER_REVISIONS) * scale
    for number in range(total):
        day = (date(2015, 1, 1) + timedelta(days=4000 * number // total)).isoformat()
        release = RELEASES * number // total
        if number == 0:
            message, files = "Begin", scaffold.FIXED_FILES | tables.intrinsics_file() | tables.opcodes_file()
        else:
            message, files = rng.choices([tables, headers], [TABLE_REVISIONS, HEADER_REVISIONS])[0].step()
        yield Change(day, message, files | {"VERSION": f"{10 + release // 4}.{release % 4}.0-devel\n"})
        if number == total * 9 // 10:  # about a year behind
            own = {f"src/fork/{at}.c": headers.callers(at % (HEADERS * scale)) for at in range(FORK_FILES * scale)}
            yield Change(day, "Add a driver", own, "fork")


def main(folder, scale):
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(import_stream(changes(scale)))
    subprocess.run(["git", "-C", folder, "repack", "-adfq", "--window=4"], check=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
