"""Small repositories in Mesa's shape, and the command line run on them."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from nirhist import History, cli
from nirhist.demo import scaffold
from nirhist.demo.scaffold import DIVERGENCE, INTRINSICS, OPCODES

NIRHIST = [sys.executable, "-m", "nirhist"]
DRIVER = "src/gallium/drivers/toy/toy.c"
TABLE = """\
index("int", "skip")
index("unsigned", "cmask")
index("nir_alu_type", "kind")

# Reads a widget. src[] = { buffer, address }
intrinsic("load_widget", src_comp=[1, 1], dest_comp=0, indices=[SKIP, KIND], flags=[CAN_ELIMINATE])

intrinsic("store_widget", src_comp=[0, 1], indices=[SKIP, CMASK, KIND])
intrinsic("pause")
"""
OPERATIONS = 'opcode("ishove", "int", ["int", "uint32"], "src0 << (src1 & 31)")\n'
SPLIT = {
    'index("nir_alu_type", "kind")': 'index("nir_alu_type", "src_kind")\nindex("nir_alu_type", "dest_kind")',
    "[SKIP, KIND]": "[SKIP, DEST_KIND]",
    "CMASK, KIND]": "CMASK, SRC_KIND]",
}
RENAME = {'"cmask"': '"comp_mask"', "CMASK": "COMP_MASK"}


class Outcome(NamedTuple):
    exit: int
    out: str
    err: str


def nirhist(*args, stdin=None, exit=0):
    with CliRunner().isolation(input=stdin) as (out, err, _):
        status = cli.run([str(arg) for arg in args])
        sys.stdout.flush()
        sys.stderr.flush()
        outcome = Outcome(status, out.getvalue().decode(), err.getvalue().decode())
    assert "Traceback" not in outcome.err, outcome.err
    assert exit in (None, status), outcome
    return outcome


def brief(events):
    """JSON events as `type old>new`."""
    return [f"{event['type']} {','.join(event['old'])}>{','.join(event['new'])}" for event in events]


def raised(findings):
    return sorted((finding["rule"], finding["name"]) for finding in findings)


def function(*statements):
    return "static void\nlower(nir_builder *b)\n{\n" + "".join(f"   {line}\n" for line in statements) + "}\n"


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def empty(cls, path, *options):
        path.mkdir()
        repo = cls(path)
        repo.git("init", "--initial-branch=main", *options)
        return repo

    @classmethod
    def create(cls, path, *options):
        repo = cls.empty(path, *options)
        files = {
            **scaffold.FIXED_FILES,
            INTRINSICS: scaffold.INTRINSICS_PRELUDE + TABLE,
            OPCODES: scaffold.OPCODES_PRELUDE + OPERATIONS,
            DIVERGENCE: scaffold.divergence_analysis({"load_widget": "true"}),
            "VERSION": "1.0.0-devel\n",
        }
        repo.first = repo.commit("Begin", files)
        return repo

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def clone(self, name, *options):
        self.git("clone", *options, self.path.as_uri(), self.path.parent / name)
        return Repo(self.path.parent / name)

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def write(self, files):
        for path, text in files.items():
            (self.path / path).parent.mkdir(parents=True, exist_ok=True)
            (self.path / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def edit(self, replacements, path=INTRINSICS):
        text = self.read(path)
        for old, new in replacements.items():
            assert old in text, old
            text = text.replace(old, new)
        return self.write({path: text})

    def append(self, line, path=INTRINSICS):
        return self.write({path: f"{self.read(path)}{line}\n"})

    def commit(self, message="Change something", files=None):
        self.write(files or {}).git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD").strip()

    def run(self, *args, **settings):
        return nirhist("-C", self.path, *args, **settings)

    def json(self, command, *args, **settings):
        answer = json.loads(self.run(command, "--format", "json", *args, **settings).out)
        assert answer["schema"] == 1
        return answer

    def error(self, *args):
        outcome = self.run(*args, exit=2)
        assert outcome.out == ""
        return outcome.err

    def latest(self):
        """The events of the last commit."""
        return self.json("log", "--range", "HEAD^..HEAD")["events"]

    def entry(self, name, *args):
        return self.json("show", name, *args)["entries"][0]["entry"]

    def history(self):
        return History(self.path)
