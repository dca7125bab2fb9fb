"""One gate over several test sets."""

import pytest

from repositories import predictions, with_ids
from suites import TOPICS, failures, suite

BOTH, FLAG = "main new --test-sets", "--fail-on-regression"
MIXED = suite(main={"a": 60, "b": 80}, new={"a": 100, "b": 60})
WITH_TOPICS = MIXED | {"main/topics.csv": TOPICS, "new/topics.csv": TOPICS}


def test_a_fall_on_one_set_fails_though_the_mean_rises(report):
    outcome = report(f"{BOTH} {FLAG}", MIXED)
    assert (outcome.code, outcome.data["verdict"]) == (1, "better")
    assert failures(outcome) == [(FLAG, "b")]
    assert report(f"{BOTH} {FLAG} --tolerance 0.1").code == 0


def test_small_falls_on_every_set_add_up(report):
    files = suite(main=dict.fromkeys("abcde", 80), new=dict.fromkeys("abcde", 77))
    assert failures(report(f"{BOTH} {FLAG}", files)) == [(FLAG, None)]
    assert report(f"{BOTH} {FLAG} --tolerance 0.015").code == 0


def test_the_sets_and_their_mean_share_one_allowance_for_error(report):
    data = report(BOTH, WITH_TOPICS).data
    levels = [own["comparisons"]["new"]["level"] for own in (data, *data["test_sets"].values())]
    assert sum(1 - level for level in levels) == pytest.approx(0.05)


def test_one_answer_to_all_fails_only_where_chance_would_not_give_it(report):
    for caught, code in ((2, 0), (9, 1)):
        files = suite(main={"a": caught, "b": 80}, new={"a": 0, "b": 80})
        assert report(f"{BOTH} {FLAG}", files).code == code


def test_further_baseline(report):
    files = suite(main={"a": 80, "b": 70}, old={"a": 80, "b": 95}, new={"a": 80, "b": 70})
    outcome = report(f"{BOTH} old --baseline main --baseline old {FLAG}", files)
    failed = [own for own in outcome.data["gate"]["checks"] if not own["passed"]]
    assert {(own["baseline"], own["test_set"]) for own in failed} == {("old", "b"), ("old", None)}
    assert outcome.data["also_against"]["old"]["new"]["worse_on"] == ["b"]


def test_undefined_headline_on_one_set_fails(report):
    files = suite(main={"a": 70, "b": 1}, new={"a": 70, "b": 0})
    outcome = report(f"{BOTH} {FLAG} --metric precision[fraud]", files)
    assert failures(outcome) == [(FLAG, "b")]
    assert outcome.data["models"]["new"]["headline"]["value"] is None
    assert "For new, precision of fraud is undefined on b." in outcome.data["summary"][1]


def test_baseline_without_a_headline_on_one_set_hides_no_fall_on_the_rest(report):
    noisy = predictions(50).replace("fine,fine\n", "fine,fraud\n", 4)
    files = suite(main=dict.fromkeys("abcde", 50) | {"z": 0}, new={"z": 9})
    files |= {f"new/{name}.csv": noisy for name in "abcde"}
    assert failures(report(f"{BOTH} {FLAG} --metric precision[fraud]", files)) == [(FLAG, None)]


@pytest.mark.parametrize(
    ("rule", "failed"),
    [
        ("balanced_accuracy>=0.85", ["b", "topics"]),
        ("balanced_accuracy>=0.85 for each test_set", ["b", "topics"]),
        ("balanced_accuracy>=0.85 where test_set=a", []),
        ("balanced_accuracy>=0.85 where test_set=B", ["b"]),
        ("recall[fraud]>=0.7", ["b"]),
        ("recall[p]>=1", []),
        ("recall[*]>=0.5", ["topics"]),
        ("delta.recall[fraud]>=0", ["b"]),
    ],
)
def test_rules(report, rule, failed):
    outcome = report(f"{BOTH} --require '{rule}'", WITH_TOPICS)
    assert failures(outcome) == [(rule, name) for name in failed]


def test_sets_without_the_class_are_named(report):
    [check] = report(f"{BOTH} --require recall[p]>=1", WITH_TOPICS).data["gate"]["checks"]
    assert (check["test_set"], check["skipped"]) == ("topics", ["a", "b"])


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("recall[frod]>=0.5", "could check nothing"),
        ("accuracy>=0.5 where test_set=c", "no test set"),
        ("recall[p]>=0.5 where test_set=a", "no class"),
        ("accuracy>=0.5 where site=north", "no input has a column 'site'"),
    ],
)
def test_rule_that_checks_nothing(report, rule, words):
    report(f"{BOTH} --require '{rule}'", WITH_TOPICS).assert_refused(words)


def test_scope_holds_on_the_sets_that_have_its_value(report):
    rows = "task,site,y_true,y_pred\na,north,x,y\na,south,y,y\nb,south,x,x\n"
    command = "p.csv --test-set-column task --require"
    outcome = report(f"{command} 'accuracy>=1 where site=north'", {"p.csv": rows})
    assert [name for _, name in failures(outcome)] == ["a"]
    assert report(f"{command} 'accuracy>=1 where task=b'").code == 0
    report(f"{command} 'accuracy>=1 where site=west'").assert_refused("could check nothing")


def test_dropping_a_class_from_one_set_does_not_end_its_rule(report):
    whole, cut = with_ids(predictions(1, 3)), with_ids(predictions(0, 0))
    files = {"main/a.csv": whole, "new/a.csv": cut, "main/b.csv": whole, "new/b.csv": whole}
    assert report(f"{BOTH} --missing drop --require recall[fraud]>=0.3", files).code != 0


def test_dropping_rows_from_one_set_fails(report):
    whole, cut = with_ids(predictions(70)), with_ids(predictions(70, 70))
    files = {"main/a.csv": whole, "new/a.csv": cut, "main/b.csv": whole, "new/b.csv": whole}
    outcome = report(f"{BOTH} --missing drop {FLAG}", files)
    assert failures(outcome) == [("--test-set-tolerance", "a")]


class TestFalseAlarmsOnASetWithoutTheClass:
    FILES = suite(main={"a": 80}, new={"a": 80}) | {
        "main/calm.csv": "y_true,y_pred\nfine,fine ×45\nfine,fraud ×5\nodd,odd ×30\n",
        "new/calm.csv": "y_true,y_pred\nfine,Fraud ×20\nfine,fraud ×15\nfine,eh ×15\nodd,odd ×30\n",
    }

    @pytest.mark.parametrize(
        ("rule", "value"),
        [
            ("false_positive_rate[fraud]<=0.3", 35 / 80),
            ("false_alarms[*]<=30", 35),
            ("delta.false_alarms[fraud]<=0", 30),
            ("false_alarms[fraud]<=0 where test_set=calm", 35),
        ],
    )
    @pytest.mark.parametrize("labels", ["", "--label fine --label fraud --label odd"])
    def test_they_count(self, report, rule, value, labels):
        checks = report(f"{BOTH} {labels} --require '{rule}'", self.FILES).data["gate"]["checks"]
        failed = [(own["test_set"], own["value"]) for own in checks if not own["passed"]]
        assert failed == [("calm", value)]

    def test_a_bound_that_is_met_passes(self, report):
        assert report(f"{BOTH} --require false_alarms[fraud]<=35", self.FILES).code == 0

    @pytest.mark.parametrize("option", ["--extract last", "--multi-label"])
    def test_where_they_cannot_be_counted(self, report, option):
        outcome = report(f"{BOTH} {option} --require false_alarms[fraud]<=30", self.FILES)
        outcome.assert_refused("--label")
