"""The HTML report, in a real browser."""

import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect
from render.scored import scored_runs

import classwise
from samples import AWKWARD, CLASSWISE, ROOT, SAMPLES, simulate
from tools import unavailable


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report. Any error, dialog or request for something else fails the test."""
    faults, contexts = [], []

    def open_report(report, **settings):
        path = report.save(tmp_path / "report.html")
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url == path.as_uri() or faults.append(request.url)
        )
        page.goto(path.as_uri())
        if settings.get("java_script_enabled", True):
            page.wait_for_selector(".switch:not([hidden])")  # shown once all is drawn
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert not faults


def hover(page, row, column):
    cell = page.locator(".heatmap").first.locator("tbody tr").nth(row).locator("td").nth(column)
    cell.scroll_into_view_if_needed()
    box = cell.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    return page.locator(".hovertext").first.text_content()


def test_a_hover_shows_the_count_and_a_switch_the_counts(visit):
    page = visit(classwise.compare(SAMPLES / "wafer"))
    assert hover(page, 1, 0) == "True: goodPredicted: defect3,988 rows, 4% of the class"
    first_cell = page.locator(".plotted .heatmap-label").first
    assert first_cell.text_content() == "92%276"
    page.get_by_role("button", name="Counts").press("Enter")
    expect(first_cell).to_have_text("27692%")


def test_without_javascript_only_the_interaction_is_lost(visit):
    report = classwise.compare(SAMPLES / "faults", slice="site")
    scripted, plain = visit(report), visit(report, java_script_enabled=False)
    assert (
        scripted.locator("table").all_text_contents() == plain.locator("table").all_text_contents()
    )
    assert plain.locator(".heatmap").first.is_visible()
    assert not plain.locator(".switch").is_visible()


def test_users_text_stays_text(visit, tmp_path):
    (tmp_path / "notes.txt").write_text(AWKWARD[0])
    frame = simulate(AWKWARD, runs=AWKWARD[:2]).assign(
        site=AWKWARD[3], id=lambda f: f.index.map("<u>{}".format)
    )
    options = {"title": AWKWARD[0], "notes": tmp_path / "notes.txt", "slice": "site"}
    page = visit(classwise.compare(frame, prediction_column=AWKWARD[:2], **options))
    assert page.locator("img, s, u").count() == 0
    assert (
        page.title()
        == page.locator("h1").text_content()
        == page.locator(".notes").text_content()
        == AWKWARD[0]
    )
    assert set(AWKWARD) <= set(page.locator(".rates tbody th").all_text_contents())
    assert set(AWKWARD[1:]) <= set(page.locator(".plotted .ytick").all_text_contents())
    assert hover(page, 0, 1).startswith(f"True: {AWKWARD[0]}Predicted: <s>")


def test_a_class_in_the_headline_stays_text(visit):
    runs = scored_runs("<s>x")
    page = visit(classwise.compare(runs, metric="f1[<s>x]", positive="<s>x", slice="site"))
    assert page.locator("s").count() == 0
    for place in (".headline", ".board thead", "#slices thead", ".points thead", ".curves"):
        assert "F1 of <s>x" in page.locator(place).text_content()
    assert "F1 of <s>x" in page.locator(".plotted .ytitle").all_text_contents()


def test_on_a_phone_no_number_runs_into_the_next(visit):
    report = classwise.compare(scored_runs(), metric="recall_at_fpr(0.05)", positive="bad")
    page = visit(report, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    cells = page.locator(".points td, .points th, .minor")
    assert cells.evaluate_all("all => all.every(cell => cell.scrollWidth <= cell.clientWidth)")
    beside = page.locator(".board tbody tr").first.locator(".minor")
    assert len(set(beside.evaluate_all("all => all.map(cell => cell.offsetTop)"))) == 1


def test_curves_are_interactive(visit):
    scores = pd.DataFrame({"y_true": [0, 0, 1, 1], "prob": [0.1, 0.6, 0.4, 0.9]})
    page = visit(classwise.compare({"<s>": scores}))
    assert page.locator(".curves .plotted").count() == 4
    dot = page.locator(".curves .plotted .point").first
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3, steps=3)
    assert page.locator(".hovertext").text_content() == "<s>False positive rate: 50.0%Recall: 50.0%"


def test_many_classes_and_runs_are_cut_and_can_be_searched(visit):
    runs = [f"run{number}" for number in range(10)]
    report = classwise.compare(simulate(300, 6000, runs), prediction_column=runs)
    page = visit(report)
    assert page.locator(".board .model").count() == 10
    assert page.locator("#confusion .plotted").count() == 3
    assert "288 are left out" in page.locator("#classes .foot").text_content()

    page.locator("#explorer summary").press("Enter")
    page.get_by_role("button", name="Rows").press("Enter")
    page.get_by_role("button", name="Rows").press("Enter")
    assert page.locator("#explorer tbody td").first.text_content() == "c0"
    page.get_by_role("combobox").select_option("run4")
    page.get_by_role("searchbox").fill("c299")
    recall = report.per_class.loc[("run4", "c299"), "recall"]
    assert page.locator("#explorer tbody td").all_text_contents()[::2][:2] == [
        "c299",
        f"{recall:.1%}",
    ]

    page.locator("#confusion summary").press("Enter")
    expect(page.locator("#confusion .drawn")).to_have_count(10, timeout=30_000)


def test_a_phone_never_scrolls_sideways(visit):
    names = [
        "a_class_with_a_very_long_name_that_has_no_space_to_break_at",
        "正常运行状态",
        "عطل في المحرك",
    ]
    runs = [f"{name}_model" for name in names]
    report = classwise.compare(
        simulate(names, runs=runs), prediction_column=runs, require="accuracy>=1", baseline=runs[0]
    )
    page = visit(report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("sample", ["faults", "wafer", "digits"])
def test_sizes(sample):
    report = classwise.compare(SAMPLES / sample)
    static = report.to_html(static=True)
    assert len(report.to_html().encode()) <= 2_500_000
    assert len(static.encode()) <= 150_000
    assert "<script" not in static


def test_curves_do_not_grow_with_the_rows():
    def size(rows):
        score = pd.Series(range(rows)) / rows
        return len(
            classwise.compare(
                pd.DataFrame({"y_true": score * 7919 % 1 < score, "prob": score})
            ).to_html()
        )

    assert size(100_000) - size(2000) < 10_000


def test_the_same_inputs_give_the_same_bytes(pango, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    suffixes = ["html", "pdf", "md", "json"]
    for attempt in "12":
        monkeypatch.setenv("PYTHONHASHSEED", attempt)
        outputs = [f"--output={tmp_path / attempt}.{suffix}" for suffix in suffixes]
        subprocess.run([*CLASSWISE, "report", SAMPLES / "wafer", *outputs], check=True)
    for suffix in suffixes:
        assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"2.{suffix}").read_bytes()


@pytest.mark.parametrize(
    "settings", [{}, {"color_scheme": "dark", "viewport": {"width": 390, "height": 800}}]
)
def test_axe_finds_no_serious_fault(visit, settings):
    axe = ROOT / ".tools/node_modules/axe-core/axe.min.js"
    if not axe.exists():
        unavailable("axe-core")
    runs = [f"run{number}" for number in range(9)]
    scores = pd.DataFrame({"y_true": [0, 0, 1, 1], "prob": [0.1, 0.6, 0.4, 0.9]})
    for report in (
        classwise.compare(SAMPLES / "faults", slice="site", require="accuracy>=0.9"),
        classwise.compare(scores, costs=pd.DataFrame([[0, 1], [1, 0]]), prevalence="1=0.1"),
        classwise.compare(simulate(25, runs=runs), prediction_column=runs),
    ):
        page = visit(report, **settings)
        page.locator("#explorer").evaluate_all("found => found.forEach(part => part.open = true)")
        page.evaluate(axe.read_text("utf-8"))
        violations = page.evaluate("axe.run()")["violations"]
        grave = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in grave] == []
