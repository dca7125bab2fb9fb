"""The command's terminal, its outputs and its exit codes."""

import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from classwise.options import HELP, flag
from samples import CLASSWISE, SAMPLES

ROWS = {"a.csv": "y_true,y_pred\nx,x\nx,y\ny,y\n"}


def test_the_terminal(command):
    out = command(f"report {SAMPLES / 'wafer'}").out
    assert out.startswith("inspector beats always_good by 44.0 points")
    assert all(
        part in out for part in ("94.0%", "majority baseline 99.7%", "warning", "-o report.html")
    )
    assert command(f"report {SAMPLES / 'wafer'} -o r.md").out.endswith("Wrote r.md\n")


def test_names_are_not_markup_and_cannot_drive_the_terminal(command):
    rows = "y_true,y_pred\n[red],[/] ×3\n\x1b[2Jx,\x1b[2Jx\n"
    out = command("report '[bold]:smile:=a.csv'", {"a.csv": rows}).out
    assert all(part in out for part in ("[red]", "[/]", "[bold]:smile:"))
    error = command("report a.csv --require 'recall[z]>=0'").error
    assert "[2Jx" in error
    assert "\x1b" not in out + error


def test_help_has_every_option(command):
    out = command("report --help").out
    assert all(flag(name)[1:] in out for name in HELP)
    assert "[tool.classwise]" in out
    assert "[RUN=]X" in out


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("", "COMMAND"),
        ("report", "NAME=PATH"),
        ("score", "cat=27/30."),
        ("comment", "REPORT.md is"),
    ],
)
def test_help_explains_the_arguments_and_shows_no_python_types(command, name, argument):
    out = command(f"{name} --help").out
    assert argument in out
    assert not re.findall(r"<\S+>", out)


@pytest.mark.parametrize(
    ("output", "word"),
    [("r.docx", ".html"), ("nowhere/r.html", "no folder"), ("dir.html", "not a file")],
)
def test_outputs_are_checked_before_the_inputs_are_read(command, output, word):
    command(f"report a.csv -o {output}", {"a.csv": b"\xff", "dir.html/x": ""}).assert_refused(word)


def test_no_input_is_overwritten(command, tmp_path):
    files = ROWS | {"notes.md": "mine", "runs/b.json": '[{"y_true": "x", "y_pred": "x"}]'}
    (tmp_path / "link.json").symlink_to("runs/b.json")
    for arguments in (
        "a.csv --notes notes.md -o notes.md",
        "runs -o runs/b.json",
        "runs -o link.json",
    ):
        command(f"report {arguments}", files).assert_refused("is an input")


@pytest.mark.parametrize(
    "failure", [KeyboardInterrupt, RuntimeError("bug"), OSError(28, "No space")]
)
def test_a_failure_while_writing_exits_with_2_and_keeps_the_old_file(
    command, tmp_path, monkeypatch, failure
):
    def fail(*_):
        raise failure

    monkeypatch.setattr(Path, "replace", fail)
    outcome = command("report a.csv -o r.md", ROWS | {"r.md": "old"})
    assert (outcome.code, "Traceback" in outcome.error) == (2, False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "r.md"]
    assert (tmp_path / "r.md").read_text() == "old"


def test_slow_work_shows_progress_on_a_terminal_and_ctrl_c_ends_it(tmp_path):
    os.mkfifo(tmp_path / "slow")
    ours, theirs = pty.openpty()
    line = [*CLASSWISE, "report", "slow", "-o", "r.html"]
    with subprocess.Popen(
        line, cwd=tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        seen = b""
        while b"Reading slow" not in seen:
            seen += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == 2
        finally:
            process.kill()
    assert [path.name for path in tmp_path.iterdir()] == ["slow"]


def test_slow_work_shows_nothing_in_a_log():
    slowly = f"(sleep 1.5; cat '{SAMPLES / 'wafer/inspector.csv'}') | \"$@\" report a=/dev/stdin"
    done = subprocess.run(["bash", "-c", slowly, "-", *CLASSWISE], capture_output=True, check=True)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["report", "--help"], ["numpy", "pyarrow", "jinja2", "httpx"]),
        (
            ["report", SAMPLES / "faults", "--slice=site", "-or.html"],
            ["pandas", "weasyprint", "scipy", "plotly"],
        ),
    ],
)
def test_heavy_libraries_are_not_imported_needlessly(tmp_path, arguments, heavy):
    line = [sys.executable, "-X", "importtime", *CLASSWISE[1:], *arguments]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & set(heavy)
