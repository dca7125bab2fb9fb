import os
from contextlib import closing

import pytest
from publish.fake_service import FakeGitHub, FakeGitLab


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    """Without this, a test run in CI could comment on the pull request that started it."""
    for name in list(os.environ):
        if name.startswith(("GIT", "GH_", "CI_", "RUNNER_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def github():
    with closing(FakeGitHub()) as server:
        yield server


@pytest.fixture
def gitlab():
    with closing(FakeGitLab()) as server:
        yield server
