"""Generates a history with SCALE times Mesa's revisions and entries, for the benchmark.

Usage: python tests/measure/generate.py DIR SCALE
"""

import random
import subprocess
import sys
from datetime import date, timedelta

from nirhist.demo import scaffold
from nirhist.demo.building import Change, import_stream
from nirhist.demo.scaffold import DIVERGENCE, INTRINSICS, OPCODES

REVISIONS, RELEASES, INDICES, DRIVERS = 1260, 44, 85, 40
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def changes(scale):
    rng = random.Random(0)

    def word():
        return "".join(rng.choices(SYLLABLES, k=4))

    def row(name):
        carried = ", ".join(rng.sample(indices, 2)).upper()
        return f'# The {word()} of a {word()}. src[] = {{ offset }}\nintrinsic("{name}", [1], 0, [{carried}])\n\n'

    def table():
        declared = "".join(f'index("int", "{name}")\n' for name in indices)
        return {INTRINSICS: f"{scaffold.INTRINSICS_PRELUDE}{declared}\n{''.join(rows.values())}"}

    def analysis():
        return {DIVERGENCE: scaffold.divergence_analysis({}).replace("   }", f"{labels()}      break;\n   }}")}

    def labels():
        return "".join(f"   case nir_intrinsic_{name}:\n" for name in rows)

    def driver(number):
        cases = (f"   case nir_intrinsic_{name}:\n      break;\n" for name in list(rows)[number::DRIVERS])
        code = f"void\nemit(int op)\n{{\n   switch (op) {{\n{''.join(cases)}   }}\n}}\n"
        return {f"src/gallium/drivers/d{number}/d.c": code}

    indices = [word() for _ in range(INDICES * scale)]
    rows, opcodes = {"load_first": row("load_first")}, ['opcode("first", "int", ["int"] * 2, "src0 + src1")\n']
    total = REVISIONS * scale
    for number in range(total):
        day = (date(2015, 1, 1) + timedelta(days=4000 * number // total)).isoformat()
        release, roll = RELEASES * number // total, rng.random()
        files = {"VERSION": f"{10 + release // 4}.{release % 4}.0-devel\n"}
        if number == 0 or roll < 0.25:
            opcodes += (f'opcode("{word()}", "int", ["int"], "src0 + {number}")\n' for _ in range(rng.randint(1, 2)))
            message, files = "Add opcodes", files | {OPCODES: scaffold.OPCODES_PRELUDE + "".join(opcodes)}
        elif roll < 0.5:
            message, files = "Catch up", files | analysis() | driver(rng.randrange(DRIVERS))
        elif roll < 0.6 and len(rows) > 1:
            old = rng.choice(list(rows)[1:])
            rows = {name.replace(old, f"{old}_v2"): text.replace(old, f"{old}_v2") for name, text in rows.items()}
            message, files = f"Rename {old} to {old}_v2", files | table()
        else:
            rows |= {name: row(name) for name in (f"load_{word()}" for _ in range(rng.choice([1, 1, 2, 2, 2])))}
            message, files = "Add intrinsics", files | table()
        yield Change(day, message, files | (scaffold.FIXED_FILES | table() if number == 0 else {}))


def main(folder, scale):
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(import_stream(changes(scale)))
    subprocess.run(["git", "-C", folder, "repack", "-adfq", "--window=4"], check=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
