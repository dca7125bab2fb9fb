"""The HTML report, in a real browser."""

import re
import subprocess
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from render.scored import drawn, scored_runs
from sklearn.metrics import roc_auc_score

import classwise
from samples import AWKWARD, CLASSWISE, SAMPLES, simulate

RUNS = [f"run{number}" for number in range(10)]


@cache
def many():
    return classwise.compare(simulate(300, 6000, RUNS), prediction_column=RUNS)


def choose(page, run):
    page.locator("#run").select_option(label=run)
    expect(page.locator(".board [aria-current] .model b")).to_have_text(run.split(" (")[0])


def cell(page, row, column):
    return page.locator(".heatmap").first.locator("tbody tr").nth(row).locator("td").nth(column)


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def test_a_cell_tells_its_numbers_on_hover_and_to_the_keyboard(visit):
    page = visit(classwise.compare(SAMPLES / "wafer"))
    told = "True: good\nPredicted: defect\nRows: 3,988, or 4%\nChange in rows: +3,988"
    cell(page, 1, 0).hover()
    assert page.locator(".tooltip").inner_text() == told
    page.keyboard.press("Escape")
    expect(page.locator(".tooltip")).to_be_hidden()
    page.get_by_role("button", name="Change").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert page.locator(".tooltip").inner_text() == told


def test_the_switch_shows_shares_rows_or_changes(visit):
    page = visit(classwise.compare(SAMPLES / "wafer"))
    assert texts(cell(page, 1, 1)) == ["96% 95,712"]
    for button, shown in {"Rows": "95,712", "Change": "−3,988"}.items():
        page.get_by_role("button", name=button).press("Enter")
        assert texts(cell(page, 1, 1)) == [shown]


def test_every_section_follows_the_picker_but_the_gate(visit):
    frame = simulate(5, 2000, RUNS[:6])
    options = {"prediction_column": RUNS[:6], "baseline": "run2", "fail_on_regression": True}
    report = classwise.compare(frame, sign_off="Owner", **options)
    page, data = visit(report), report.to_dict()
    for run, comparison in data["comparisons"].items():
        choose(page, run)
        for part in ("summary", "classes", "confusion", "rows", "changes", "alarms", "sign_off"):
            assert run in page.locator(f"#{part}").inner_text(), part
        change = abs(comparison["headline"]["value"])
        assert f"{100 * change:.1f} points" in page.locator(".words").inner_text()
        assert f"breaks {comparison['broken']}" in page.locator("#changes").inner_text()
        recall = data["models"][run]["classes"]["c4"]["recall"]["value"]
        assert f"{recall:.1%}" in page.locator("#classes tbody tr").nth(4).inner_text()
        assert set(re.findall(r"run\d", page.locator("#findings").inner_text())) <= {run, "run2"}
        assert "No candidate" not in page.locator(".headline").inner_text()
        gate = page.locator(".gate").inner_text()
        assert "Gate failed" in gate
        assert (f"not {run}" in gate) == (comparison["verdict"] != "worse")
        signed = page.locator("#sign_off").inner_text()
        assert (f"not for {run}" in signed) == (comparison["verdict"] != "worse")
    choose(page, "run2 (baseline)")
    assert page.locator(".headline").inner_text().startswith("run2 scores")


def test_the_address_keeps_the_run_through_links_back_and_reload(visit):
    page = visit(many())
    choose(page, "run4")
    page.get_by_role("link", name="Classes").click()
    expect(page.locator("#classes h2")).to_be_in_viewport()
    choose(page, "run5")
    expect(page.locator("#classes h2")).to_be_in_viewport()
    for leave in (page.go_back, page.reload):
        leave()
        expect(page.locator("#run option:checked")).to_have_text("run4")
        expect(page.locator(".class-list .names")).to_contain_text("run4")
    assert texts(visit(many(), fragment="#run=gone&rows=cell-x").locator("#run :checked")) == [
        "run9"
    ]


def test_without_javascript_it_is_still_a_full_review(visit):
    report = classwise.compare(SAMPLES / "faults")
    page = visit(report, java_script_enabled=False)
    shown = page.locator("main").inner_text()
    static = page.context.new_page()
    static.set_content(report.to_html(static=True))
    numbers = Counter(re.findall(r"[\d.]+%", static.locator("main").inner_text()))
    assert len(numbers) > 50 and not numbers - Counter(re.findall(r"[\d.]+%", shown))
    assert page.locator(".heatmap:visible").count() == 3
    assert shown.count("and breaks") == 2
    assert page.locator("select:visible, button:visible, [type=range]:visible").count() == 0


def test_a_shortened_list_can_be_opened(visit):
    frame = simulate(12, 2000, ["main"]).assign(main="c0")
    page = visit(classwise.compare(frame, prediction_column="main"), java_script_enabled=False)
    message = page.locator(".findings tr", has_text="never-predicted").locator("p")
    assert message.inner_text().endswith("and 8 more.")
    message.locator("input").press("Space")
    assert len(re.findall(r"c\d+", message.inner_text())) == 11
    assert "JSON" not in many().to_html(static=True)


def test_users_text_stays_text(visit, tmp_path):
    (tmp_path / "notes.txt").write_text(AWKWARD[0])
    frame = simulate(AWKWARD, runs=AWKWARD[:2]).assign(
        site=AWKWARD[3], id=lambda f: f.index.map("<u>{}".format)
    )
    options = {"title": AWKWARD[0], "notes": tmp_path / "notes.txt", "slice": "site"}
    options |= {"meta": {"<s>": AWKWARD[0]}, "sign_off": AWKWARD[0]}
    page = visit(classwise.compare(frame, prediction_column=AWKWARD[:2], **options))
    for part in ("h1", ".notes", ".meta dd", ".blanks:last-child th"):
        assert page.locator(part).text_content() == page.title() == AWKWARD[0]
    assert page.locator("#rows header b").text_content() == AWKWARD[1]
    assert set(AWKWARD) <= set(page.locator("#classes tbody a").all_text_contents())
    cell(page, 0, 1).click()
    assert page.locator(".tooltip").inner_text().startswith(f"True: {AWKWARD[0]}\nPredicted: <s>")
    choose(page, f"{AWKWARD[0]} (baseline)")
    assert page.locator("#rows header b").text_content() == AWKWARD[0]
    assert page.locator("img, s, u").count() == 0


def test_markdown_notes_hold_no_html_images_or_scripts(visit, tmp_path):
    notes = "# Why\n**Ship** [it](https://example.com/a) <u>now</u> ![x](a.png) [y](javascript:z)"
    (tmp_path / "notes.md").write_text(notes)
    prose = visit(classwise.compare(SAMPLES / "wafer", notes=tmp_path / "notes.md")).locator(
        ".prose"
    )
    assert prose.locator("*").evaluate_all("all => all.map(own => own.tagName)") == [
        *("H3", "P", "STRONG", "A")
    ]
    assert prose.inner_text().endswith("Ship it <u>now</u> ![x](a.png) [y](javascript:z)")


def test_a_class_in_the_headline_stays_text(visit):
    runs = scored_runs("<s>x")
    page = drawn(visit(classwise.compare(runs, metric="f1[<s>x]", positive="<s>x", slice="site")))
    assert page.locator("s").count() == 0
    for place in (".headline", ".board thead", "#slices", ".points thead"):
        assert "F1 of <s>x" in page.locator(place).text_content()
    assert "F1 of <s>x" in page.locator(".plotted .ytitle").all_text_contents()


def test_curves_are_interactive(visit):
    scores = pd.DataFrame({"y_true": [0, 0, 1, 1], "prob": [0.1, 0.6, 0.4, 0.9]})
    page = drawn(visit(classwise.compare({"<s>": scores})))
    assert page.locator(".chart.drawn").count() == 4
    dot = page.locator(".plotted .point").first
    dot.scroll_into_view_if_needed()
    box = dot.bounding_box()
    page.mouse.move(box["x"] + 3, box["y"] + 3, steps=3)
    assert page.locator(".hovertext").text_content() == "<s>False-positive rate: 50.0%Recall: 50.0%"


def test_each_stop_of_the_threshold_control_is_what_that_threshold_does(visit):
    runs = scored_runs()
    rows, page = runs["neighbours"], drawn(visit(classwise.compare(runs, positive="bad")))
    slider, is_bad = page.get_by_role("slider"), rows["y_true"] == "bad"
    assert page.locator(".control b").inner_text() == "0.5"
    for key in ["Home", *["PageUp"] * 9, "End"]:
        slider.press(key)
        is_flagged = rows["score"] > float(
            page.locator(".control b").inner_text().replace("−", "-")
        )
        expected = [is_bad & is_flagged, is_bad & ~is_flagged, ~is_bad & is_flagged]
        assert texts(page.locator(".counts td b"))[:3] == [str(own.sum()) for own in expected]
    page.get_by_role("button", name="Best").click()
    best = classwise.compare(runs, positive="bad").to_dict()["models"]["neighbours"]
    best = best["operating_points"]["best"]
    assert page.locator(".control b").inner_text() == str(best["threshold"])
    page.wait_for_function(
        "recall => Math.abs(document.querySelector('.plotted').data.at(-1).y[0] - recall) < 1e-3",
        arg=best["recall"],
    )


def test_a_run_without_scores_gets_no_other_runs_curves(visit):
    runs = scored_runs()
    page = visit(classwise.compare(runs | {"bare": runs["main"].drop(columns="score")}))
    choose(page, "bare")
    assert page.locator(".chart, .control").count() == 0


def test_each_class_of_many_has_its_curves(visit):
    truth = np.arange(600) % 3
    scores = np.random.default_rng(0).random((600, 3)) + np.eye(3)[truth] * [0.8, 0.1, 0.5]
    rows = pd.DataFrame(scores / scores.sum(1, keepdims=True), columns=[*"cab"])
    frame = rows.add_prefix("prob_").assign(y_true=rows.columns[truth])
    page = drawn(visit(classwise.compare(frame)))
    assert texts(page.locator(".class-curves option")) == [*"abc"]
    for name in "bca":
        page.locator(".class-curves select").select_option(label=name)
        page.evaluate("() => document.querySelector('.chart').redraw()")
        x, y = page.evaluate(
            "() => ['x', 'y'].map(a => document.querySelector('.plotted').data[0][a])"
        )
        area = roc_auc_score(frame["y_true"] == name, rows[name])
        assert np.trapezoid(y, x) == pytest.approx(area, abs=0.01)


def test_many_classes_can_be_searched_sorted_and_all_reached(visit):
    page, per_class = visit(many()), many().per_class
    box, first = page.locator(".class-list"), page.locator(".class-list tbody th a")
    while first.count() < 300:
        before = first.count()
        box.evaluate("box => box.scrollTo(0, box.scrollHeight)")
        expect(first).not_to_have_count(before)
    for _ in range(2):
        box.get_by_role("button", name="rows").press("Enter")
    assert (first.first.inner_text(), box.evaluate("box => box.scrollTop")) == ("c0", 0)

    page.get_by_role("searchbox", name="classes").fill("C29")
    choose(page, "run4")
    assert texts(first)[0] == "c29" and first.count() == 11
    recalls = texts(box.locator("tbody tr").first.locator("[data-column=score]"))
    assert recalls == [f"{per_class.loc[(run, 'c29'), 'recall']:.1%}" for run in ("run0", "run4")]


def test_the_class_that_fell_most_shows_where_it_went(visit):
    names = [f"class_{number}" for number in range(40)]
    frame = simulate(names, 8000, ["main"]).assign(new=lambda rows: rows["main"])
    frame.loc[frame["y_true"].isin(names[20:]), ["main", "new"]] = "class_0"
    frame.loc[(frame["y_true"] == "class_1") & (frame.index % 3 == 0), "new"] = "class_17"
    page = visit(classwise.compare(frame, prediction_column=["main", "new"]))
    assert texts(page.locator(".heatmap tbody th"))[:2] == ["class_1", "class_17"]
    page.get_by_role("searchbox", name="classes").fill("class 1")
    assert "class_17 3" in texts(page.locator(".class-list tbody tr"))[0]


def test_the_whole_matrix_zooms_and_resets(visit):
    page = drawn(visit(many()))
    matrix, reset = page.locator(".matrix"), page.locator(".matrix .reset")
    cells = many().to_dict()["models"]["run9"]["confusion"]
    assert matrix.locator(".point").count() == len(cells)
    told = matrix.locator(".plotted").evaluate("plot => plot.data.flatMap(trace => trace.text)")
    assert set(told) == {"True: {}<br>Predicted: {}<br>rows: {}".format(*own) for own in cells}
    expect(reset).to_be_disabled()
    for _ in range(4):
        matrix.get_by_role("button", name="Zoom in").press("Enter")
    expect(matrix.locator(".ytick").first).to_have_text(re.compile(r"c\d+"))
    reset.click()
    expect(matrix.locator(".point")).to_have_count(len(cells))
    expect(matrix.locator(".ytick")).to_have_count(0)
    expect(reset).to_be_disabled()


def test_plotly_is_only_in_a_page_that_plots():
    report = classwise.compare(simulate(5, 20_000, RUNS[:3]), prediction_column=RUNS[:3])
    assert len(report.to_html().encode()) < 300_000


def test_thirty_runs_of_a_thousand_classes_fit_their_budget():
    runs = [f"run{number}" for number in range(30)]
    report = classwise.compare(simulate(1000, 50_000, runs), prediction_column=runs)
    assert len(report.to_html().encode()) < 7_200_000


@pytest.mark.parametrize("sample", ["faults", "wafer", "digits"])
def test_sizes(sample):
    report = classwise.compare(SAMPLES / sample)
    static = report.to_html(static=True)
    assert len(report.to_html().encode()) <= 2_800_000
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

    assert size(100_000) - size(20_000) < 10_000


def test_the_same_inputs_give_the_same_bytes(pango, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    suffixes = ["html", "pdf", "md", "json"]
    for attempt in "12":
        monkeypatch.setenv("PYTHONHASHSEED", attempt)
        outputs = [f"--output={tmp_path / attempt}.{suffix}" for suffix in suffixes]
        subprocess.run([*CLASSWISE, "report", SAMPLES / "wafer", *outputs], check=True)
    for suffix in suffixes:
        assert (tmp_path / f"1.{suffix}").read_bytes() == (tmp_path / f"2.{suffix}").read_bytes()


def test_of_too_many_costs_the_highest_are_told():
    names = [f"c{number}" for number in range(60)]
    costs = pd.DataFrame(np.arange(3600).reshape(60, 60) * (1 - np.eye(60)), names, names)
    report = classwise.compare(
        simulate(names, runs=["main"]), prediction_column="main", costs=costs
    )
    words = re.sub("<.*?>", "", report.to_html(static=True))
    assert "a mistake 1, with 3,539 exceptions. These are the 2,000 costliest." in words
    assert "c59: 3,598 if called c58;" in words and words.count(" if called ") == 2000


def test_tiny_weights_fill_the_heatmaps_as_any_others_do():
    frame = simulate(3, 600)
    reports = [
        classwise.compare(frame.assign(sample_weight=weight), prediction_column=["main", "new"])
        for weight in (1.0, 1e-15)
    ]
    usual, tiny = (
        re.findall(r'<td class="([^"]*)"><span class="share">(.*?)<', report.to_html(static=True))
        for report in reports
    )
    assert len(usual) > 9
    assert tiny == usual
    usual, tiny = (report.to_dict()["comparisons"]["new"]["confusion"] for report in reports)
    assert [cell[2] * 1e15 for cell in tiny] == pytest.approx([cell[2] for cell in usual])
