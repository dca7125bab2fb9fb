import shlex

import pytest
from click.testing import CliRunner
from hypothesis import settings

from classwise.cli.commands import app
from outcome import Outcome
from samples import write_files
from tools import require, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run a command line in a scratch folder that holds these files."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, files=()):
        write_files(tmp_path, dict(files))
        result = CliRunner().invoke(app, shlex.split(arguments), env={"COLUMNS": "200"})
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def report(command):
    return lambda arguments, files=(): command(f"report {arguments} --format json", files)


@pytest.fixture(scope="session")
def pango():
    try:
        import weasyprint  # noqa: F401
    except OSError:
        unavailable("Pango")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
