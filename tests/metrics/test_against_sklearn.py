"""Every point value, with scikit-learn as the oracle."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

import classwise

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn", "ignore::UserWarning")

WEIGHTS = st.sampled_from([0, 0.5, 1, 3.25])


def close(got, expected):
    return got is None if np.isnan(expected) else got == pytest.approx(expected, abs=1e-9)


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("abcde"), WEIGHTS),
        min_size=1,
        max_size=40,
    ),
    st.booleans(),
)
def test_metrics_of_labels(rows, weighted):
    frame = pd.DataFrame(rows, columns=["y_true", "y_pred", "sample_weight"])
    frame = frame if weighted else frame.drop(columns="sample_weight")
    truth, predicted, weight = frame["y_true"], frame["y_pred"], frame.get("sample_weight")
    assume(predicted.isin(truth).any() and (weight is None or weight.any()))
    # A last row of a rare class would otherwise stop the run as a possible footer.
    got = classwise.compare(frame, beta=2, match="loose").to_dict()["models"]["model"]

    given = {"y_true": truth, "y_pred": predicted, "sample_weight": weight}
    present = sorted(set(truth[weight > 0] if weighted else truth))
    assert close(got["balanced_accuracy"]["value"], metrics.balanced_accuracy_score(**given))
    assert close(got["accuracy"]["value"], metrics.accuracy_score(**given))
    assert close(
        got["macro_f1"]["value"], metrics.f1_score(**given, labels=present, average="macro")
    )
    assert close(
        got["kappa"]["value"], metrics.cohen_kappa_score(truth, predicted, sample_weight=weight)
    )
    adjusted = (
        metrics.balanced_accuracy_score(**given, adjusted=True) if len(present) > 1 else np.nan
    )
    assert close(got["adjusted_balanced_accuracy"]["value"], adjusted)
    is_constant = (
        len(present) == 1 or predicted[weight > 0 if weighted else slice(None)].nunique() == 1
    )
    assert close(got["mcc"]["value"], np.nan if is_constant else metrics.matthews_corrcoef(**given))

    per_class = {"labels": list(got["classes"]), "average": None, "zero_division": np.nan}
    oracles = {
        "recall": metrics.recall_score(**given, **per_class),
        "precision": metrics.precision_score(**given, **per_class),
        "f1": metrics.f1_score(**given, **per_class),
        "f_beta": metrics.fbeta_score(**given, **per_class, beta=2),
    }
    for index, (label, own) in enumerate(got["classes"].items()):
        assert all(close(own[name]["value"], values[index]) for name, values in oracles.items())
        assert own["support"] == (truth == label).sum()
        assert own["false_alarms"] == ((predicted == label) & (truth != label)).sum()


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 8), WEIGHTS), min_size=2, max_size=60))
def test_two_class_scores_with_ties_and_weights(rows):
    truth, eighths, weight = np.array([*rows, (0, 3, 1), (1, 5, 1)]).T
    score = eighths / 8
    frame = pd.DataFrame({"y_true": truth, "y_score": score, "sample_weight": weight})
    got = classwise.compare(frame).to_dict()["models"]["model"]
    oracles = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }
    for name, oracle in oracles.items():
        assert close(got[name]["value"], oracle(truth, score, sample_weight=weight)), name

    def at(threshold):
        return metrics.balanced_accuracy_score(truth, score > threshold, sample_weight=weight)

    best = got["best_threshold"]
    assert close(best["balanced_accuracy"], max(map(at, np.unique(score))))
    assert close(best["balanced_accuracy"], at(best["threshold"]))


@given(st.integers(3, 7), st.integers(0, 10**6))
def test_many_class_scores_with_ties_and_weights(classes, seed):
    random = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), random.integers(0, classes, 40))
    scores = random.multinomial(8, np.full(classes, 1 / classes), len(truth)) / 8
    weight = {"sample_weight": random.choice([0.5, 1, 3], len(truth))}
    frame = pd.DataFrame(scores).add_prefix("prob_").assign(y_true=truth, **weight)
    got = classwise.compare(frame).to_dict()["models"]["model"]

    one_hot = np.eye(classes)[truth]
    assert close(
        got["roc_auc"]["value"], metrics.roc_auc_score(truth, scores, multi_class="ovr", **weight)
    )
    assert close(
        got["average_precision"]["value"],
        metrics.average_precision_score(one_hot, scores, **weight),
    )
    assert close(got["log_loss"]["value"], metrics.log_loss(truth, scores, **weight))
    assert close(got["brier"]["value"], metrics.brier_score_loss(truth, scores, **weight))
    tops = {
        k: metrics.top_k_accuracy_score(truth, scores, k=k, **weight) for k in (3, 5) if k < classes
    }
    assert {int(k): top["value"] for k, top in got.get("top_k", {}).items()} == pytest.approx(tops)


@pytest.mark.parametrize("labels", [[2, 9, 10, 11, 30, 100], ["Fox", "ant", "b10", "b9", "c", "d"]])
@given(order=st.permutations(range(6)))
def test_top_k_breaks_ties_by_label_in_any_order_of_columns(labels, order):
    random = np.random.default_rng(0)
    truth = np.append(labels, random.choice(labels, 60))
    scores = random.multinomial(4, np.full(6, 1 / 6), len(truth)) / 4
    frame = pd.DataFrame(scores, columns=labels).add_prefix("prob_").iloc[:, order]
    got = classwise.compare(frame.assign(y_true=truth)).to_dict()["models"]["model"]["top_k"]
    for k in (3, 5):
        assert close(got[str(k)]["value"], metrics.top_k_accuracy_score(truth, scores, k=k))


def test_log_loss_clips_at_the_epsilon_of_float64_whatever_the_type():
    truth, score = [0, 1, 1], np.float32([0, 1, 0])
    frame = pd.DataFrame({"y_true": truth, "y_score": score})
    got = classwise.compare(frame).to_dict()["models"]["model"]["log_loss"]["value"]
    assert close(got, metrics.log_loss(truth, score.astype(np.float64)))
    assert (3 * got, 3 * metrics.log_loss(truth, score)) == pytest.approx((36.0, 15.9), abs=0.05)


def test_a_constant_models_mcc_is_undefined_and_fails_a_rule():
    truth, constant = ["a", "a", "b"], ["a"] * 3
    report = classwise.compare({"model": constant}, truth=truth, require="mcc>=0")
    assert metrics.matthews_corrcoef(truth, constant) == 0
    assert report.to_dict()["models"]["model"]["mcc"]["value"] is None
    assert not report.passed


def test_scores_that_are_no_probabilities_only_rank():
    frame = pd.DataFrame({"y_true": [0, 0, 1, 1], "score": [-2, 0.5, 0.1, 3]})
    got = classwise.compare(frame, threshold=0).to_dict()["models"]["model"]
    assert got["roc_auc"]["value"] == 0.75
    assert not {"log_loss", "brier"} & got.keys()
