"""Multi-label data on the page."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from render.layout import LONG, assert_sound_at_every_width
from rich.console import Console
from sklearn.metrics import f1_score

import classwise


@cache
def indicators(labels):
    """Give the labels' names, and the truth and three runs as (rows × labels) arrays of flags."""
    random = np.random.default_rng(0)
    truth = random.random((500, labels)) < 1.5 / labels
    flips = {run: random.random(truth.shape) < 0.3 / labels for run in ("main", "new", "other")}
    names = np.array([*LONG[:2], "<s>", *(f"tag{number}" for number in range(labels - 3))])
    return names, {"y_true": truth} | {run: truth ^ own for run, own in flips.items()}


def review(labels=5, **options):
    names, flags = indicators(labels)
    frame = pd.DataFrame({run: [list(names[row]) for row in own] for run, own in flags.items()})
    frame = frame.assign(id=[f"r{number}" for number in range(500)], site=["a", "b"] * 250)
    return classwise.compare(frame, prediction_column=list(flags)[1:], **options)


def test_each_label_has_its_f1_beside_the_baselines(visit):
    (names, flags), page = indicators(5), visit(review(), fragment="#run=new")
    for index, name in enumerate(names):
        row = page.locator(".class-list tbody tr", has=page.get_by_role("link", name=name))
        scores = {
            f"{f1_score(flags['y_true'][:, index], flags[run][:, index]):.1%}"
            for run in ("main", "new")
        }
        assert scores <= set(row.locator("[data-column=score]").all_inner_texts())
    assert not re.search(r"\b[Cc]lass(es)?\b|[Pp]lain accuracy", page.locator("body").inner_text())
    assert page.locator("s").count() == 0


def test_a_cell_leads_to_the_rows_that_miss_a_label_and_add_nothing(visit):
    (names, flags), page = indicators(5), visit(review(), fragment="#run=new")
    truth, old, new = (flags[run] for run in ("y_true", "main", "new"))
    is_in_cell = truth[:, 3] & ~new[:, 3] & ~(new & ~truth).any(axis=1)
    cell = page.locator(".heatmap.focus tbody tr", has_text=names[3]).locator("td").last
    assert cell.locator("> .amount").inner_text() == str(is_in_cell.sum())
    cell.click()
    expect(page.locator("[data-title]:visible")).to_contain_text(f"misses {names[3]}")
    broken = np.flatnonzero(is_in_cell & (old == truth).all(axis=1))
    assert set(page.locator(".row-list .id").all_inner_texts()) == {f"r{row}" for row in broken}


def test_the_terminal_speaks_of_labels():
    console = Console(record=True, width=200)
    console.print(review())
    shown = console.export_text()
    assert "5 labels" in shown and "Exact match" in shown and "Plain" not in shown


@pytest.mark.parametrize("labels", [5, 40])
def test_no_text_is_tiny_cut_or_on_another(visit, labels):
    assert_sound_at_every_width(visit(review(labels, slice="site")))


@pytest.mark.parametrize("headline", ["macro_f1", "accuracy", "balanced_accuracy", "recall[tag0]"])
def test_scores_give_each_labels_best_threshold(pango, headline):
    names, flags = indicators(5)
    truth = pd.DataFrame(flags["y_true"].astype(int), columns=names)
    scores = 0.3 * truth + 0.7 * np.random.default_rng(1).random(truth.shape)
    report = classwise.compare({"main": scores}, truth=truth, multi_label=True, metric=headline)
    page = report.to_html(static=True).partition("<body>")[2]
    assert "Best threshold" in page and not re.search(r"\b(nan|None)\b", page)
    assert report.to_pdf().startswith(b"%PDF")
