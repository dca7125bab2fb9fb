"""The command as a process: exit code 1 means that the gate failed, and nothing else."""

import hashlib
import json
import os
import shlex
import subprocess
import sys

import pytest

from samples import CLASSWISE, SAMPLES, write_files

REPORT = ["report", str(SAMPLES / "wafer")]
FAILING_GATE = [*REPORT, "--baseline=always_good", "--require=accuracy>=1"]


def run_after(setup, arguments, folder=None):
    """Run the entry point in a new Python, once this code has run there."""
    code = f"import os, signal, sys\n{setup}\nfrom classwise.cli import main\nmain()"
    line = [sys.executable, "-c", code, *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("arguments", "code"), [(REPORT, 0), (FAILING_GATE, 1), (["--help"], 0), (["--nonsense"], 2)]
)
def test_exit_codes(arguments, code):
    assert subprocess.run([*CLASSWISE, *arguments], capture_output=True).returncode == code


@pytest.mark.parametrize(
    "arguments", [["--help"], ["--version"], REPORT, FAILING_GATE, [*REPORT, "--format=json"]]
)
def test_a_broken_pipe_gives_2(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*CLASSWISE, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.parametrize(
    ("arguments", "redirection"),
    [
        (["--help"], "1</dev/null"),
        (FAILING_GATE, "1</dev/null"),
        (REPORT, ">&-"),
        (REPORT, "2>&-"),
        (["--nonsense"], "2</dev/null"),
        (["report", "absent.csv"], "2</dev/null"),
        ([*REPORT, "--format=json", "-or.md"], "2</dev/null"),
    ],
)
def test_an_unwritable_or_closed_stream_gives_2(tmp_path, arguments, redirection):
    line = f"{shlex.join([*CLASSWISE, *arguments])} {redirection}"
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (2, False)


@pytest.mark.parametrize("library", ["click", "numpy"])
def test_a_failed_import_gives_2(library):
    done = run_after(f"sys.modules[{library!r}] = None", REPORT)
    assert done.returncode == 2
    assert done.stderr.startswith("error: cannot load a library")


@pytest.mark.parametrize(
    "leaving", ["raise click.Abort", "raise EOFError", "sys.exit(1)", "ctypes.CDLL(None).exit(1)"]
)
def test_a_library_that_gives_up_gives_2(leaving):
    setup = f"import ctypes, click\ndef echo(*_, **__): {leaving}\nclick.decorators.echo = echo"
    assert run_after(setup, ["--version"]).returncode == 2


def signal_before_renaming(name):
    """Return code that sends this signal when an output is written but not yet in its place."""
    return (
        "from pathlib import Path\nrename = Path.replace\n"
        f"Path.replace = lambda *paths: (signal.raise_signal(signal.{name}), rename(*paths))"
    )


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_gives_2_and_leaves_no_draft(tmp_path, name):
    (tmp_path / "r.md").write_text("old")
    setup = f"signal.signal(signal.{name}, signal.SIG_DFL)\n{signal_before_renaming(name)}"
    done = run_after(setup, [*REPORT, "-or.md"], tmp_path)
    assert (done.returncode, done.stderr) == (2, "error: interrupted\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.md": "old"}


def test_nohup_is_respected(tmp_path):
    setup = f"signal.signal(signal.SIGHUP, signal.SIG_IGN)\n{signal_before_renaming('SIGHUP')}"
    assert run_after(setup, [*REPORT, "-or.md"], tmp_path).returncode == 0


def test_click_is_told_not_to_expand_patterns_on_windows():
    setup = "import classwise.cli.commands as c\nc.app = lambda **settings: print(settings)"
    assert run_after(setup, []).stdout == "{'windows_expand_args': False}\n"


def test_files_that_are_hashed_ahead_get_their_own_hashes(tmp_path):
    files = {f"run{n}.csv": "y_true,y_pred\na,a\nb,b\n" + "\n" * n for n in range(5)}
    write_files(tmp_path, files)
    done = run_after(
        "", ["report", *(f"{name[:4]}={name}" for name in files), "-or.json"], tmp_path
    )
    inputs = json.loads((tmp_path / "r.json").read_text())["inputs"]
    assert done.returncode == 0
    assert {own["path"]: own["sha256"] for own in inputs} == {
        name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()
    }
