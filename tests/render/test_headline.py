"""Every format follows the headline."""

import json
import os
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from render.scored import scored_runs

import classwise
from classwise.metrics.catalogue import ALWAYS_SHOWN, METRICS
from samples import CLASSWISE, simulate

COSTS = pd.DataFrame([[0, 1], [20, 0]], ["ok", "bad"], ["ok", "bad"])
HEADLINES = [
    name + "[bad]" * metric.per_class + "(0.1)" * (metric.argument is not None)
    for name, metric in METRICS.items()
    if not name.startswith(("top_", "label_"))
]


def section(report, name):
    return report.to_html(static=True).partition(f'id="{name}"')[2].partition("</section>")[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("headline", HEADLINES)
def test_every_headline_is_drawn(headline):
    options = {"costs": COSTS, "prevalence": "bad=0.01", "beta": 2, "positive": "bad"}
    report = classwise.compare(scored_runs(), metric=headline, slice="site", **options)
    page, comment = report.to_html(static=True), report.to_markdown()
    for shown in (page.partition("<body>")[2], comment):
        assert not re.search(r"\b(nan|inf|None)\b|[\x01-\x06]", shown)
        assert ("Lower is better" in shown) == METRICS[re.split(r"\W", headline)[0]].lower_is_better
    assert "depot" in section(report, "slices")
    assert "adjusted" in section(report, "leaderboard").lower()
    assert report.leaderboard.columns[0] == json.loads(report.to_json())["metric"] == headline


@pytest.mark.parametrize("headline", ["balanced_accuracy", "log_loss", "recall_at_fpr(0.05)"])
def test_a_narrow_terminal_cuts_no_name_or_number(tmp_path, monkeypatch, headline):
    monkeypatch.chdir(tmp_path)
    runs = scored_runs()
    for name, rows in runs.items():
        rows.to_csv(f"{name}.csv", index=False)
    arguments = ["main.csv", "neighbours.csv", "--positive=bad", f"--metric={headline}"]
    shown = subprocess.run(
        [*CLASSWISE, "report", *arguments],
        env=os.environ | {"COLUMNS": "60", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    row = classwise.compare(runs, positive="bad").leaderboard.loc["neighbours"]
    cells = " ".join(re.findall(r"(?m)^neighbours  .*", shown)).split()
    assert {"better", *(f"{row[name]:.1%}" for name in ALWAYS_SHOWN)} <= set(cells)


def test_a_rough_interval_never_looks_sound():
    truth = np.repeat([0, 1, 2], [200, 100, 6])
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], len(truth)) + np.eye(3)[truth] / 4
    rows = pd.DataFrame(scores / 1.25).add_prefix("prob_").assign(y_true=truth, site="north")
    report = classwise.compare({"main": rows}, metric="average_precision", slice="site")
    for name in ("leaderboard", "slices"):
        assert set(re.findall(r'class="(line[^"]*|whisker)"', section(report, name))) == {
            "line rough"
        }
        assert "A dashed interval is rough" in section(report, name)
    assert "(roughly " in report.to_markdown()
    assert report.leaderboard["rough"].item()
    assert report.to_dict()["slices"]["site"]["north"]["models"]["main"]["headline"]["rough"]


def test_equal_operating_points_share_a_row():
    report = classwise.compare(scored_runs(), metric="cost", costs=COSTS, positive="bad")
    titles = re.findall(r'class="point">([^<]*)', section(report, "scores"))
    assert titles == ["Current", "Best · Cheapest"] * 2
    points = report.to_dict()["models"]["main"]["operating_points"]
    assert f"<td>{points['best']['threshold']}</td>" in section(report, "scores")


def test_only_a_shared_lead_is_called_a_tie():
    runs = scored_runs()
    assert "tied for best" not in classwise.compare(runs).to_html(static=True)
    report = classwise.compare(runs | {"twin": runs["neighbours"]})
    assert section(report, "leaderboard").count("tied for best") == 2
    assert report.to_markdown().count("(tied for best)") == 2


def test_the_headlines_class_is_shown_among_many():
    frame = simulate(40, 4000, ["main"])
    frame.loc[frame["y_true"] == "c7", "main"] = "c7"
    report = classwise.compare(frame, prediction_column="main", metric="recall[c7]")
    assert ">c7<" in section(report, "classes")


def test_scores_come_early_only_where_they_decide():
    for metric, is_early in {"average_precision": True, "macro_f1": False}.items():
        page = classwise.compare(scored_runs(), metric=metric, positive="bad").to_html(static=True)
        assert (page.index('id="scores"') < page.index('id="classes"')) == is_early


def test_chance_names_its_metric():
    report = classwise.compare(scored_runs(), metric="average_precision", positive="bad")
    comment = report.to_markdown()
    assert "83.3% in plain accuracy" in comment and "50.0% in balanced accuracy" in comment
