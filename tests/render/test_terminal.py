"""The terminal's summary: its wrapping, its tables and its colours."""

import io
import os
import subprocess

import click
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

import classwise
from classwise import text
from classwise.render.terminal.layout import paragraph, table, tables
from samples import CLASSWISE, SAMPLES


@given(st.text("ab 正", max_size=60), st.integers(2, 20))
def test_wrapping_keeps_every_letter_within_the_width(words, width):
    lines = paragraph(words, width)
    assert max(map(cell_len, lines)) <= width
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")


def test_a_piece_keeps_its_style_over_a_break():
    lines = paragraph(f"so {text.model('big net')} wins", 8)
    assert lines == ["so \x1b[1mbig\x1b[0m", "\x1b[1mnet\x1b[0m wins"]


def test_broad_letters_line_up():
    lines = table([["Model", "正常", "abc"], ["Score", "1.0%", "正"]], 80)
    assert list(map(click.unstyle, lines)) == ["Model  Score", "正常    1.0%", "abc       正"]


def test_names_wrap_and_columns_move_but_no_number_is_cut():
    names, columns = ["Set", "a_very_long_name"], [[head, "+15.1 better"] for head in "xy"]
    assert [list(map(click.unstyle, lines)) for lines in tables(names, [columns], 26)] == [
        [f"Set {head:>22}", "a_very_long_  +15.1 better", "name"] for head in "xy"
    ]


@pytest.mark.parametrize(
    ("settings", "is_coloured"),
    [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)],
)
def test_a_pipe_gets_colours_only_on_request(settings, is_coloured):
    usual = {"FORCE_COLOR": "", "NO_COLOR": "", "TERM": "xterm"}
    line = [*CLASSWISE, "score", "cat=27/30", "dog=40/50"]
    shown = subprocess.check_output(line, env=os.environ | usual | settings)
    assert (b"\x1b[3mcat\x1b[0m" in shown) == is_coloured


def test_rich_prints_a_report_in_its_own_width_and_colours():
    console = Console(file=io.StringIO(), width=50, record=True)
    console.print(classwise.compare(SAMPLES / "wafer"))
    assert "\x1b[34m+44.0 better\x1b[0m" in console.export_text(styles=True, clear=False)
    assert max(map(len, console.export_text().splitlines())) <= 50


def test_what_every_run_has_is_told_once():
    rows = {"y_true": ["ok"] * 90 + ["fault"] * 10, "a": "ok", "b": "ok", "c": "ok"}
    console = Console(file=io.StringIO(), width=400)
    console.print(classwise.compare(pd.DataFrame(rows), prediction_column=[*"abc"]))
    shown = console.file.getvalue()
    assert shown.count("always answering ok") == 1 and "90.0%. Also for c and a." in shown
    assert "50.0% in balanced accuracy, and the majority baseline 90.0% in plain accuracy" in shown
