"""The PDF, read back."""

import os
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import classwise
from classwise.render.page import printer
from outcome import Outcome
from samples import AWKWARD, CLASSWISE, SAMPLES, simulate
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
    assert "False-positive rate" in read_back(classwise.compare(scores))


def test_a_review_to_sign(read_back, tmp_path):
    (tmp_path / "why.md").write_text(
        f"We **propose** to ship.\n\n{'|a_wide_heading' * 9}|end|\n{'|-' * 10}|"
    )
    options = {"meta": {"Commit": "91b4fc"}, "sign_off": ["Risk", "Product owner"]}
    options |= {"notes": tmp_path / "why.md", "costs": SAMPLES / "wafer_costs.csv"}
    text = read_back(classwise.compare(SAMPLES / "wafer", **options))
    *pages, _ = text.split("\f")
    assert re.search(r"\bend\b", text)
    assert re.search(r"Commit\s+91b4fc", pages[0]) and "We propose to ship." in pages[0]
    assert re.search(r"What each answer costs.*defect\s+1\s+1,000\s+good\s+1\s+0", text, re.DOTALL)
    assert re.search(
        r"Most alarms for a class are false.*Decision", text.partition("Sign-off")[2], re.DOTALL
    )
    assert (
        re.findall(r"(Risk|Product owner)\s+Name\s+Signature\s+Date", pages[-1])
        == options["sign_off"]
    )


def test_the_costs_of_many_classes_are_all_told(read_back):
    names = [f"c{number}" for number in range(30)]
    costs = pd.DataFrame(1 - np.eye(30), names, names)
    costs.loc["c7", ["c1", "c2"]] = 50
    report = classwise.compare(
        simulate(names, runs=["main"]), prediction_column="main", costs=costs
    )
    text = read_back(report)
    assert "A right answer costs 0, and a mistake 1, except for these." in text
    assert "c7: 50 if called c1 and c2." in text


@pytest.mark.parametrize(
    ("classes", "runs", "options"),
    [(2, 1, {}), (5, 2, {"sign_off": "Owner"}), (8, 4, {}), (20, 9, {}), (60, 3, {})],
)
def test_no_page_is_half_empty_nor_the_last_nearly_so(read_back, classes, runs, options):
    names = [f"run{number}" for number in range(runs)]
    frame = simulate([f"a_longer_class_{n}" for n in range(classes)], 3000, names[::-1])
    report = classwise.compare(frame, prediction_column=names, **options)
    pages = read_back(report, "pdftotext", "-bbox").split("<page ")[1:]
    # These are the lowest words above the footer, as shares of an A4 page's 842 points.
    ends = [
        max(y for y in map(float, re.findall(r'yMax="([\d.]+)"', page)) if y < 800) / 842
        for page in pages
    ]
    assert min(ends[:-1]) > 0.55 and ends[-1] > 0.2, ends


def test_a_letter_that_no_font_has_is_pointed_out(pango, command):
    outcome = command(
        "report a.csv -o a.pdf", {"a.csv": "y_true,y_pred\n\U0010fff0,\U0010fff0\ny,y\n"}
    )
    assert (outcome.code, "no installed font" in outcome.error) == (0, True)


def test_without_pango_the_html_is_still_written(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "weasyprint.py").write_text(
        "print('WeasyPrint could not import some external libraries.')\n"
        "raise OSError(\"cannot load library 'libpango-1.0-0'\")"
    )
    done = subprocess.run(
        [*CLASSWISE, "report", SAMPLES / "wafer", "-o", "r.pdf", "-o", "r.html"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "broken")},
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    Outcome(done.returncode, done.stdout, done.stderr).assert_refused("apt-get install libpango")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "r.html"]


def test_a_second_process_prints_the_same_and_loads_nothing_from_the_folder(
    pango, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weasyprint.py").write_text("raise SystemExit")
    page = "<p>正 \U0010fff0"
    here = printer.print_html(page)
    monkeypatch.delattr(printer, "_print")
    with printer.printing_ahead():
        assert printer.print_html(page) == here
    assert caplog.text.count("no installed font") == 2


def test_a_second_process_that_is_not_needed_is_stopped():
    with pytest.raises(KeyboardInterrupt), printer.printing_ahead():
        [process] = printer._waiting
        raise KeyboardInterrupt
    assert process.poll() is not None


def test_the_page_for_paper_loses_nothing_that_applies(pango, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    report = classwise.compare(SAMPLES / "faults" / "main.csv", slice="site", sign_off="Owner")
    whole = report.to_html(static=True)
    assert report.to_pdf() == printer.print_html(whole.replace("<wbr>", "\N{ZERO WIDTH SPACE}"))
