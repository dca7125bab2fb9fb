"""Test sets, sweeps and history on the page."""

import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect
from render.layout import LONG, assert_sound_at_every_width
from render.scored import drawn

import classwise
from samples import simulate
from tools import require

RUNS = ["main", "new", "other"]
SETS = {"<s>inside": (3, RUNS), "outside": (25, RUNS[::-1]), LONG[0]: (2, RUNS)}
FRAMES = {
    name: simulate(classes, 900, order, seed=classes).assign(set=name)
    for name, (classes, order) in SETS.items()
}


def suite(**options):
    frame = pd.concat(FRAMES.values(), ignore_index=True)
    return classwise.compare(frame, prediction_column=RUNS, test_set_column="set", **options)


def sweep():
    runs = [f"run{number}" for number in range(16)]
    info = pd.DataFrame({"run": runs, "ms": range(10, 170, 10), "loss": LONG[:2] * 8, "seed": 7})
    frame = simulate(4, 1500, runs)
    return classwise.compare(frame, prediction_column=runs, run_info=info, trade_off="ms")


def test_a_picker_opens_each_set_for_each_run(visit):
    report = suite(fail_on_regression=True, sign_off="Owner")
    page, data = visit(report), report.to_dict()
    assert page.locator(".headline").inner_text() == report.verdict
    expect(page.locator("#classes, #each_set").filter(visible=True)).to_have_count(0)
    page.locator("#run").select_option(label="new")
    for name, own in data["test_sets"].items():
        page.locator("#set").select_option(label=name)
        expect(page.locator(".scope")).to_contain_text(f"{name}: 900 rows")
        headline = own["models"]["new"]["headline"]["value"]
        assert f"{headline:.1%}" in page.locator(".board [aria-current]").inner_text()
        expect(page.locator(".tabs button").first).to_have_text(
            f"Broken {own['comparisons']['new']['broken']}"
        )
        assert "Gate failed" in page.locator(".gate").inner_text()
        expect(page.get_by_role("link", name="Sign-off")).to_have_count(0)
    page.locator("#set").select_option(label="all test sets")
    expect(page.locator("#sign_off")).to_contain_text("For new against main")
    assert page.locator("s").count() == 0


def test_a_finding_leads_to_its_rows_in_its_set(visit):
    page = visit(suite(), fragment="#run=other")
    page.locator(".findings tr", has_text="class-regressed").get_by_role("link").first.click()
    expect(page.locator("#set :checked")).to_have_text("outside")
    name = page.locator(".row-list [data-title]:visible i").inner_text()
    rows = FRAMES["outside"].query(f"y_true == main == {name!r} and other != y_true")
    expect(page.locator(".tabs button").first).to_have_text(f"Broken {len(rows)}")


def test_print_has_the_table_and_each_sets_classes(pango, tmp_path):
    line = [require("pdftotext"), suite().save(tmp_path / "r.pdf"), "-"]
    text = subprocess.run(line, capture_output=True, encoding="utf-8", check=True).stdout
    assert "each set counts the same" in text
    assert text.count("broken") > 2 * len(SETS)
    assert text.count("Where each true class ends up") == len(SETS)


def test_a_sweep_shows_what_varies_and_charts_the_trade_off(visit):
    page = drawn(visit(sweep()))
    assert page.locator(".sweep thead code").all_inner_texts() == ["ms", "loss"]
    assert "Every run has seed 7." in page.locator("#leaderboard").inner_text()
    assert page.locator(".sweep tbody tr:visible").count() == 10
    page.get_by_text("Show the other 6 models").click()
    assert page.locator(".sweep tbody tr:visible").count() == 16
    assert page.locator("#leaderboard .plotted .point").count() == 16
    best = sweep().leaderboard.iloc[0]
    assert f"(1) is {best.name}, the best." in page.locator(".chart figcaption").inner_text()
    dots = page.locator("#leaderboard .plotted").evaluate("plot => plot.data.at(-1)")
    assert dots["x"][dots["text"].index("1")] == best["info.ms"]


def test_the_history_breaks_where_the_test_set_changed(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git = [require("git"), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "init", "-qb", "main"], check=True)
    frame = simulate(3, 600, [*"abcde"])
    for run, rows in zip("abcde", [400, 400, 600, 600, 600], strict=True):
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", run], check=False, capture_output=True)
        frame[["y_true", run]][:rows].rename(columns={run: "y_pred"}).to_csv("p.csv", index=False)
    page = drawn(visit(classwise.compare("p.csv", against="main", history=9)))
    lines = page.locator("#history .plotted").evaluate(
        "plot => plot.data.filter(own => own.mode === 'lines').map(own => own.x)"
    )
    assert sorted(lines) == [[0, 1], [2, 3, 4]]


@pytest.mark.parametrize(("make", "fragment"), [(suite, ""), (suite, "#set=outside"), (sweep, "")])
def test_no_text_is_tiny_cut_or_on_another(visit, make, fragment):
    assert_sound_at_every_width(visit(make(), fragment=fragment))
