"""Programs that some tests need and a machine may lack."""

import os
import shutil

import pytest


def unavailable(what):
    """Skip on a developer's machine; in CI nothing may be skipped."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed, and CI must run every test")
    pytest.skip(f"{what} is not installed")


def require(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or unavailable(names[0])
