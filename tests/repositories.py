"""Real Git repositories for tests."""

import subprocess

from samples import write_files
from tools import require


def predictions(caught, frauds=100):
    """A model that catches this many frauds, and raises no false alarm on 100 other rows."""
    rows = ["fine,fine"] * 100 + ["fraud,fraud"] * caught + ["fraud,fine"] * (frauds - caught)
    return "\n".join(["y_true,y_pred", *rows, ""])


def with_ids(text):
    header, *rows = text.splitlines()
    return "\n".join([f"id,{header}", *(f"r{n},{row}" for n, row in enumerate(rows)), ""])


def git(folder, *arguments):
    settings = ["user.name=test", "user.email=test@example.test", "protocol.file.allow=always"]
    command = [require("git"), *(word for own in settings for word in ("-c", own)), *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(folder, files=()):
    """Commit these files and all else that has changed, deleting those that are None."""
    files = dict(files)
    for name in (name for name, content in files.items() if content is None):
        git(folder, "rm", "-rq", "--", name)
    write_files(folder, {name: content for name, content in files.items() if content is not None})
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")
