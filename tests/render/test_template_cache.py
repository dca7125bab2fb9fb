"""A fault in the cache of compiled templates never fails a report."""

import errno
import tempfile
from pathlib import Path

import pytest

from classwise.render import templating
from classwise.render.template_cache import open_template_cache


@pytest.fixture(autouse=True)
def own_cache_and_template(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(templating, "read_template", lambda _: "Verdict {{ 6 * 7 }}")


def render(environment=None):
    return (environment or templating.environment()).get_template("any").render()


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[:20],
        lambda stored: stored[:-5],
        lambda stored: stored.replace(b"Verdict", b"Garbage"),
    ],
    ids=["empty", "cut early", "cut late", "altered"],
)
def test_a_damaged_file_heals(tmp_path, damage):
    render()
    (file,) = tmp_path.glob("*/classwise-*")
    file.write_bytes(damage(file.read_bytes()))
    assert render() == "Verdict 42"

    unable_to_compile = templating.environment()
    unable_to_compile.compile = None
    assert render(unable_to_compile) == "Verdict 42"


def test_the_folder_may_vanish():
    environment = templating.environment()
    Path(environment.bytecode_cache.directory).rmdir()
    assert render(environment) == "Verdict 42"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES, errno.EIO])
def test_the_folder_may_be_full_or_unusable(monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, "refused")

    monkeypatch.setattr(Path, "open", refuse)
    assert render() == "Verdict 42"


def test_there_may_be_no_folder(tmp_path):
    tmp_path.rmdir()
    assert open_template_cache() is None
    assert render() == "Verdict 42"
