import os

import pytest

from repositories import commit, git


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """The scratch folder, as a repository that the user's own settings do not reach."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    git(tmp_path, "init", "--quiet", "--initial-branch=main")
    return tmp_path


@pytest.fixture
def branch(repository):
    """Commit the base's files on main, and each further set of files on a new branch."""

    def make(base, *changes):
        commit(repository, base)
        git(repository, "switch", "--quiet", "--create", "change")
        for files in changes:
            commit(repository, files)

    return make


@pytest.fixture
def clone(repository, tmp_path_factory, monkeypatch, command):
    """Clone the repository with these options, and run further commands in the clone."""

    def make(*options):
        folder = tmp_path_factory.mktemp("clone")
        git(folder, "clone", "--quiet", *options, repository.as_uri(), ".")
        monkeypatch.chdir(folder)
        return folder

    return make
