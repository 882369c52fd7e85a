"""The demo, and the package as it is installed."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import brief, nirhist

PROJECT = Path(__file__).parent.parent


def test_the_tour_has_a_split_a_rename_and_a_removal_and_ends_on_a_fork_that_compiles():
    answer = json.loads(nirhist("demo", "--format", "json").out)
    events = brief(event for step in answer["steps"][1:] for event in step["answer"].get("events", ()))
    assert answer["made_up"]
    assert {"split KIND>DEST_KIND,SRC_KIND", "rename CMASK>COMPONENT_MASK", "remove load_sprockets>"} < set(events)
    scenes = [(scene["command"].split()[0], scene["exit"]) for scene in answer["ending"]]
    if shutil.which("gcc"):
        assert scenes == [("gcc", 1), ("nirhist", 1), ("git", 0), ("gcc", 0)]
    assert "+   nir_cog_init(shaft, plate->teeth + 2);" in answer["ending"][scenes.index(("git", 0))]["output"]


def test_it_keeps_out_of_a_folder_in_use(toy):
    assert "in the way" in nirhist("demo", toy.path, exit=2).err


def test_the_wheel_is_complete():
    shutil.copytree(PROJECT, "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build"))
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        packed = {name.replace("nirhist/db/", "db/") for name in wheel.namelist() if "dist-info" not in name}
        wheel.extractall("installed")
    tree = (path for folder in ("nirhist", "db") for path in Path("source", folder).rglob("*"))
    assert packed == {str(path.relative_to("source")) for path in tree if path.is_file()}

    environment = {**os.environ, "PYTHONPATH": str(Path("installed").absolute())}
    shown = subprocess.check_output([sys.executable, "-m", "nirhist", "demo"], env=environment, text=True)
    assert shown.startswith("This repository is made up")
