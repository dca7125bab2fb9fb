"""The PDF, read back."""

import builtins
import re
import subprocess

import pandas as pd
import pytest

import classwise
from samples import AWKWARD, SAMPLES, simulate
from tools import require


@pytest.fixture
def read_back(pango, tmp_path):
    def read(report, program="pdftotext", *options):
        path = report.save(tmp_path / "report.pdf")
        line = [
            require(program),
            *(options or ["-layout"]),
            path,
            *["-"] * (program == "pdftotext"),
        ]
        return subprocess.run(
            line, capture_output=True, encoding="utf-8", check=True, cwd=tmp_path
        ).stdout

    return read


def test_the_numbers(read_back):
    text = read_back(
        classwise.compare(SAMPLES / "wafer", title="Wafers", costs=SAMPLES / "wafer_costs.csv")
    )
    pages = text.split("\f")[:-1]
    assert re.search(
        r"inspector\s+94\.0\s?%.*\+44\.0 better\s+96\.0%\s+88\.0%\s+92\.0%\s+6\.5%", pages[0]
    )
    assert re.search(r"Majority baseline\s+99\.7%", pages[0])
    assert re.search(r"3,988\s+95,712", text)
    for number, page in enumerate(pages, 1):
        assert re.search(rf"Wafers\s+{number} of {len(pages)}\s*$", page)


def test_bookmarks(read_back):
    outline = read_back(classwise.compare(SAMPLES / "wafer"), "pdftohtml", "-xml", "-stdout")
    assert {"Leaderboard", "Confusion", "Method and inputs"} <= set(
        re.findall(r">([^<]+)</item>", outline)
    )


def test_users_text_stays_text(read_back):
    report = classwise.compare(
        simulate(AWKWARD), prediction_column=["main", "new"], title=AWKWARD[0]
    )
    text = read_back(report)
    assert all(name in text for name in AWKWARD)


def test_curves_are_drawn(read_back):
    scores = pd.DataFrame({"y_true": [0, 0, 1, 1], "prob": [0.1, 0.6, 0.4, 0.9]})
    assert "False positive rate" in read_back(classwise.compare(scores))


def test_a_letter_that_no_font_has_is_pointed_out(pango, command):
    outcome = command(
        "report a.csv -o a.pdf", {"a.csv": "y_true,y_pred\n\U0010fff0,\U0010fff0\ny,y\n"}
    )
    assert (outcome.code, "no installed font" in outcome.error) == (0, True)


def test_without_pango_the_html_is_still_written(command, tmp_path, monkeypatch):
    real_import = builtins.__import__

    def without_pango(name, *arguments, **keywords):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    command(f"report {SAMPLES / 'wafer'} -o r.pdf -o r.html").assert_refused(
        "apt-get install libpango"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["r.html"]
