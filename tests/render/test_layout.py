"""The page at every width, with few and many classes and with long names."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from render.layout import FAULTS, LONG, assert_sound_at_every_width, each_width
from render.scored import drawn, scored_runs

import classwise
from samples import ROOT, SAMPLES, simulate
from tools import unavailable


@cache
def report_of(classes):
    if classes == 2:
        runs = {name: rows.assign(n=9973) for name, rows in scored_runs(LONG[0]).items()}
        costs = pd.DataFrame([[0, 1], [20, 0]], ["ok", LONG[0]], ["ok", LONG[0]])
        return classwise.compare(
            runs,
            count_column="n",
            costs=costs,
            prevalence="ok=0.99",
            slice="site",
            require="recall_at_fpr(0.05)>=0.99",
            meta={"Data set": LONG[0] * 2},
            sign_off="Product owner",
        )
    names = [*LONG, *(f"class_{number}" for number in range(classes - len(LONG)))]
    runs = [f"{name}-encoder/lr=3e-5,batch=64" for name in (*LONG, "x")][: 3 if classes == 8 else 6]
    frame = simulate(names, 12_000, runs).assign(
        id=lambda rows: rows.index.map("0b9f3c1e-7a52-4d08-9c6b-{:012}".format),
        site=lambda rows: np.array(LONG)[rows.index % 3],
        text=LONG[2] * 3,
    )
    frame.loc[:40, runs[1]] = "no class"
    frame.loc[(frame["site"] == LONG[0]) & (frame.index % 4 == 0), runs[-1]] = names[1]
    return classwise.compare(
        frame, prediction_column=runs, slice="site", show="text", find_slices=True
    )


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("main { width: 200vw }", "px wide"),
        (".foot { font-size: 10px }", "is 10 px"),
        (".heatmap.heatmap { min-width: 0; width: 15rem }", "leaves its cell"),
        (".deck { margin-top: -2rem }", "touches"),
    ],
)
def test_the_check_sees_each_kind_of_fault(visit, style, fault):
    page = visit(report_of(8))
    page.add_style_tag(content=style)
    assert any(fault in found for found in page.evaluate(FAULTS))


@pytest.mark.parametrize("classes", [2, 8, 15, 300])
def test_no_text_is_tiny_cut_or_on_another(visit, classes):
    page = visit(report_of(classes))
    for width in each_width(page):
        for cells in ("share", "amount", "change"):
            page.locator(f".switch [value={cells}]").dispatch_event("click")
            page.evaluate("scrollTo(0, 0)")
            assert page.evaluate(FAULTS) == [], (width, cells)


@pytest.mark.parametrize("classes", [2, 8, 15, 300])
def test_nor_without_the_script(browser, classes):
    page = browser.new_page()
    page.set_content(report_of(classes).to_html(static=True))
    assert_sound_at_every_width(page)
    page.close()


@pytest.mark.parametrize("classes", [2, 8, 15, 300])
def test_a_phone_shows_the_candidate_and_the_baseline_together(visit, classes):
    page = visit(report_of(classes), 320)
    for table in ("#leaderboard", "#classes", "#changes", "#alarms", "#slices"):
        hidden = "box => box.scrollWidth - box.clientWidth"
        assert page.locator(f"{table} .scroll").first.evaluate(hidden) == 0, table
    assert page.locator("#classes .names").first.locator("th:visible").count() == 2
    assert page.locator(".heatmap:visible").count() == (classes <= 8)
    assert page.locator("#confusion .pairs:visible").count() == (classes > 8)


@pytest.mark.parametrize(
    ("classes", "width", "table"), [(8, 320, ".maps .scroll"), (300, 820, ".class-list")]
)
def test_labels_stay_with_their_cells_in_a_scrolled_table(visit, classes, width, table):
    box = visit(report_of(classes), width).locator(f"{table}:visible").first
    box.evaluate("box => box.scrollBy(500, 500)")
    assert box.evaluate("box => box.scrollLeft + box.scrollTop") > 0
    frame = box.bounding_box()
    assert box.locator("tbody th").first.bounding_box()["x"] == pytest.approx(frame["x"], abs=1)
    assert box.locator("thead").bounding_box()["y"] == pytest.approx(frame["y"], abs=1)


def test_nine_runs_of_fifteen_classes_are_short(visit):
    runs = [f"run{number}" for number in range(9)]
    names = [f"a_longer_class_{number}" for number in range(15)]
    report = classwise.compare(simulate(names, 3000, runs[::-1]), prediction_column=runs)
    page = visit(report)
    for run in runs:
        page.locator("#run").select_option(label=run + " (baseline)" * (run == "run0"))
        page.locator(".headline", has_text=run).wait_for()
        assert page.evaluate("document.documentElement.scrollHeight") < 6000


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_axe_finds_no_serious_fault(visit, width, scheme):
    axe = ROOT / ".tools/node_modules/axe-core/axe.min.js"
    if not axe.exists():
        unavailable("axe-core")
    digits = classwise.compare(SAMPLES / "digits", baseline="bayes", require="accuracy>=0.9")
    for report in (digits, report_of(2), report_of(300)):
        page = drawn(visit(report, width, color_scheme=scheme))
        page.evaluate(axe.read_text("utf-8"))
        violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        grave = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in grave] == []
