"""Every metric, computed slowly and without classwise, and small runs that have them all."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn import metrics

from classwise.metrics.catalogue import METRICS

CLASS, BETA, RARE_SHARE = 1, 2, 0.05
ARGUMENTS = {"recall_at_fpr": 0.3, "precision_at_recall": 0.7}


@dataclass(frozen=True)
class Rows:
    """One run. Its classes are numbered from 0, and a higher prediction is no class."""

    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    weight: np.ndarray

    @property
    def classes(self):
        return self.scores.shape[1]

    @property
    def labels(self):
        return {"y_true": self.truth, "y_pred": self.predicted, "sample_weight": self.weight}

    @property
    def one_class(self):
        return self.labels | {"labels": [CLASS], "average": "macro", "zero_division": 0}

    @property
    def unweighted(self):
        return replace(self, weight=np.ones(len(self.truth)))

    def take(self, rows):
        return Rows(self.truth[rows], self.predicted[rows], self.scores[rows], self.weight[rows])

    def mean(self, values, among=True):
        return np.average(values, weights=self.weight * among)

    def frame(self):
        names = np.array([f"c{n}" for n in range(self.classes)] + ["unsure"])
        frame = pd.DataFrame(self.scores, columns=names[:-1]).add_prefix("prob_")
        return frame.assign(y_true=names[self.truth], y_pred=names[self.predicted])


def simulate_runs(classes, rows, *, skills=(1, 2), invalid=(0.1, 0.05), weighted=False):
    """Give runs on the same rows, of which each class has three or more. Many scores tie."""
    random = np.random.default_rng(classes)
    truth = np.append(np.tile(range(classes), 3), random.integers(0, classes, rows - 3 * classes))
    weight = random.choice([0.5, 1, 3], rows) if weighted else np.ones(rows)
    runs = []
    for skill, share in zip(skills, invalid, strict=True):
        odds = np.exp(skill * np.eye(classes)[truth] + random.integers(-1, 2, (rows, classes)))
        scores = (odds / odds.sum(axis=1, keepdims=True)).round(12)
        predicted = np.where(random.random(rows) < share, classes, scores.argmax(axis=1))
        runs.append(Rows(truth, predicted, scores, weight))
    return runs


def classes_for(name):
    """Give the numbers of classes with which a metric is tried."""
    return (2,) if name in ARGUMENTS else (6,) if name.startswith("top_") else (2, 6)


def spelt(name):
    """Write a metric as `--metric` takes it."""
    argument = f"({ARGUMENTS[name]})" if name in ARGUMENTS else ""
    return name + argument + (f"[c{CLASS}]" if METRICS[name].per_class else "")


def costs(classes):
    """Missing the first class is cheapest, and a prediction that is no class costs the most."""
    table = (1 - np.eye(classes)) * np.add.outer(1 + 3 * np.arange(classes), np.arange(classes))
    return np.column_stack([table, table.max(axis=1)])


def assumptions(classes):
    """Give the options that some metrics need."""
    names = [f"c{n}" for n in range(classes)]
    return {
        "costs": pd.DataFrame(costs(classes)[:, :-1], names, names),
        "prevalence": dict(zip(names, shares(classes), strict=True)),
        "beta": BETA,
        "positive": "c1" if classes == 2 else None,
    }


def shares(classes):
    return np.append(1 - RARE_SHARE * (classes - 1), [RARE_SHARE] * (classes - 1))


def ranked_classes(rows):
    return [1] if rows.classes == 2 else range(rows.classes)


def area(of_one_class, rows, column):
    return of_one_class(rows.truth == column, rows.scores[:, column], sample_weight=rows.weight)


def roc_curve(rows):
    """Give the false-positive rate, the recall and the threshold of every cut."""
    return metrics.roc_curve(
        rows.truth, rows.scores[:, 1], sample_weight=rows.weight, drop_intermediate=False
    )


def false_positive_rate(rows):
    return rows.mean(rows.predicted == CLASS, among=rows.truth != CLASS)


def _mean_area(of_one_class):
    return lambda rows: np.mean([area(of_one_class, rows, c) for c in ranked_classes(rows)])


def _of_scores(metric, **options):
    def reference(rows):
        scores = rows.scores[:, 1] if rows.classes == 2 else rows.scores
        return metric(rows.truth, scores, sample_weight=rows.weight, **options)

    return reference


def _loss(rows):
    return costs(rows.classes)[rows.truth, rows.predicted]


def _production_cost(rows):
    by_class = [rows.mean(_loss(rows), among=rows.truth == c) for c in range(rows.classes)]
    return shares(rows.classes) @ by_class


def _recall_at_fpr(rows):
    rate, recall, _ = roc_curve(rows)
    return recall[rate <= ARGUMENTS["recall_at_fpr"]].max()


def _precision_at_recall(rows):
    precision, recall, _ = _of_scores(metrics.precision_recall_curve)(rows)
    return precision[recall >= ARGUMENTS["precision_at_recall"]][-1]


REFERENCES = {
    "balanced_accuracy": lambda rows: metrics.balanced_accuracy_score(**rows.labels),
    "accuracy": lambda rows: metrics.accuracy_score(**rows.labels),
    "adjusted_balanced_accuracy": lambda rows: metrics.balanced_accuracy_score(
        **rows.labels, adjusted=True
    ),
    "macro_f1": lambda rows: metrics.f1_score(
        **rows.labels, labels=np.unique(rows.truth), average="macro"
    ),
    "weighted_f1": lambda rows: metrics.f1_score(**rows.labels, average="weighted"),
    "micro_f1": lambda rows: metrics.f1_score(**rows.labels, average="micro"),
    "mcc": lambda rows: metrics.matthews_corrcoef(**rows.labels),
    "kappa": lambda rows: metrics.cohen_kappa_score(
        rows.truth, rows.predicted, sample_weight=rows.weight
    ),
    "invalid_share": lambda rows: np.mean(rows.predicted == rows.classes),
    "cost": lambda rows: rows.mean(_loss(rows)),
    "production_cost": _production_cost,
    "roc_auc": _mean_area(metrics.roc_auc_score),
    "average_precision": _mean_area(metrics.average_precision_score),
    "log_loss": _of_scores(metrics.log_loss),
    "brier": _of_scores(metrics.brier_score_loss),
    "top_3": _of_scores(metrics.top_k_accuracy_score, k=3),
    "top_5": _of_scores(metrics.top_k_accuracy_score, k=5),
    "recall_at_fpr": _recall_at_fpr,
    "precision_at_recall": _precision_at_recall,
    "recall": lambda rows: metrics.recall_score(**rows.one_class),
    "precision": lambda rows: metrics.precision_score(**rows.one_class),
    "f1": lambda rows: metrics.f1_score(**rows.one_class),
    "false_alarms": lambda rows: np.sum((rows.predicted == CLASS) & (rows.truth != CLASS)),
    "f_beta": lambda rows: metrics.fbeta_score(**rows.one_class, beta=BETA),
    "false_positive_rate": false_positive_rate,
}
