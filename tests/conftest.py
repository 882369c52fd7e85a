import os

import pytest
from support import Repo

from nirhist.demo.building import build_repository
from nirhist.demo.commits import changes

_OUTSIDE = ("GIT", "CI_", "PRE_COMMIT", "NIRHIST_REPO", "NIRHIST_DB", "NO_COLOR", "COLUMNS", "PAGER")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Nothing of the user's git settings, cache or CI reaches a test."""
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        monkeypatch.delenv(name)
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = Test\nemail = test@example.org\n[uploadpack]\nallowFilter = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def repo(tmp_path):
    """One commit, with the table in support.TABLE."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def toy(tmp_path):
    """The demo's repository."""
    build_repository(str(tmp_path / "toy"), changes())
    return Repo(tmp_path / "toy")
