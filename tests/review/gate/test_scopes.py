"""Rules with `where` and `for each`."""

import numpy as np
import pandas as pd
import pytest
from single_label import METRICS

import classwise
from classwise.review.gate.rules import Scope, parse_rule

HEAD = "y_true,y_pred,site\n"
FILES = {
    "main.csv": HEAD + "a,a,north ×50\nb,b,north ×50\na,a,south ×50\nb,b,south ×50\na,a,≥65 ×10\n",
    "new.csv": HEAD + "a,a,north ×50\nb,b,north ×50\na,a,south ×50\nb,b,south ×25\nb,a,south ×25\n"
    "a,a,≥65 ×8\na,b,≥65 ×2\n",
}


@pytest.mark.parametrize(
    ("text", "label", "scope"),
    [
        ("accuracy>=0.5 where income=<=50K", None, ("income", "<=50K")),
        ("recall[a]≥0.5 WHERE my site = [b]>=1 for each x", "a", ("my site", "[b]>=1 for each x")),
        ("recall[x where y=z]>=0.5 for each a=b", "x where y=z", ("a=b", None)),
    ],
)
def test_all_after_the_first_equals_sign_is_the_value(text, label, scope):
    rule = parse_rule(text)
    assert (rule.metric.label, rule.scope) == (label, Scope(column=scope[0], value=scope[1]))


@pytest.mark.parametrize(
    ("rule", "passes", "value"),
    [
        ("recall[b]>=0.9 where site=north", True, 1),
        ("recall[b]>=0.9 where site=South", False, 0.5),
        ("accuracy>=0.8 where site=≥65", True, 0.8),
        ("recall[b]>=0 where site=≥65", False, None),
        ("recall[b]>=0.5 for each site", True, 0.5),
        ("recall[*]>=0.9 for each site", False, 0.5),
        ("delta.accuracy>=-0.2 for each site", False, -0.25),
        ("false_positive_rate[b]<=0.1 for each site", False, 0.2),
        ("mcc>=0.5 for each site", True, 3**-0.5),
    ],
)
def test_rules(report, rule, passes, value):
    outcome = report(f"main.csv new.csv --require '{rule}'", FILES)
    [check] = outcome.data["gate"]["checks"]
    assert (check["passed"], check["value"]) == (passes, pytest.approx(value))
    assert (outcome.code, list(outcome.data["slices"])) == (0 if passes else 1, ["site"])


def test_a_skipped_value_is_named_even_if_the_gate_passes(command):
    rule = "--require 'recall[b]>=0.5 for each site'"
    assert "skips ≥65" in command(f"report main.csv new.csv {rule}", FILES).out


@pytest.mark.parametrize(
    ("rule", "word"),
    [
        ("accuracy>=0.5 where site=nort", "'north'"),
        ("accuracy>=0.5 where sight=north", "a rule names"),
        ("accuracy>=0.5 where site", "cannot read"),
        ("accuracy>=0.5 for each", "cannot read"),
        ("recall[c]>=0.5 for each site", "no class"),
        ("mcc>=0 for each y_true", "could check nothing"),
    ],
)
def test_a_scope_that_could_check_nothing(report, rule, word):
    report(f"main.csv new.csv --require '{rule}'", FILES).assert_refused(word)


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    truth, age = random.integers(0, 2, 300), random.uniform(20, 80, 300)
    frame = pd.DataFrame({"id": range(300), "y_true": truth, "age": age})
    return {
        run: frame.assign(prob=0.3 * truth + random.uniform(0, 0.7, 300)) for run in ("main", "new")
    }


@pytest.mark.parametrize("name", [name for name in METRICS if not name.startswith("top_")])
def test_any_metric_in_a_slice_is_that_of_its_rows_alone(scored, name):
    metric = METRICS[name]
    name += "(0.5)" * (metric.argument is not None) + "[1]" * metric.per_class
    rules = [f"{name}.low>=0", f"delta.{name}.high>=0"]
    options = {"beta": 2, "prevalence": "1=0.1", "costs": pd.DataFrame([[0, 1], [5, 0]])}
    young = {run: frame[frame.age < 50] for run, frame in scored.items()}
    scoped = [f"{rule} where age=under 50" for rule in rules]
    alone, sliced = (
        [check["value"] for check in report.to_dict()["gate"]["checks"]]
        for report in (
            classwise.compare(young, require=rules, **options),
            classwise.compare(scored, require=scoped, slice="age:50", **options),
        )
    )
    assert sliced == pytest.approx(alone)


@pytest.mark.parametrize("options", [{"missing": "drop"}, {"unpaired": True}])
@pytest.mark.parametrize("rule", ["accuracy>=0", "delta.accuracy>=-1"])
def test_a_candidate_cannot_pass_by_leaving_a_slice_out(scored, options, rule):
    runs = scored | {"new": scored["new"].query("age < 79")}
    report = classwise.compare(runs, require=f"{rule} for each age:79", **options)
    [check] = report.to_dict()["gate"]["checks"]
    assert not report.passed
    assert "undefined where age is 79 and over" in check["message"]


def test_a_rule_can_name_a_slice_that_is_an_array():
    options = {"truth": [*"abab"], "slice": {"site": [*"xxyy"]}}
    runs = {"model": [*"abaa"]}
    assert classwise.compare(runs, require="accuracy>=1 where site=x", **options).passed
    assert not classwise.compare(runs, require="accuracy>=1 where site=y", **options).passed
