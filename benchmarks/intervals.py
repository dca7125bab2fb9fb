"""How often each metric's 95% intervals hold the truth, name a false winner, and find a fall."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from designs import DESIGNS, FALL, Design
from simulation import ALPHA, SEED, covers, print_heading, print_row

from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.catalogue import METRICS
from classwise.metrics.counts import Totals
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Given
from classwise.metrics.run_rows import RunRows
from classwise.review.counted_sample import CountedSample
from classwise.review.measures import Measure

TRIALS, RETRIALS = 400, 1500
POOLED = 400  # test sets, on which a metric is taken to have its true value
LEAST_COVERAGE, MOST_FALSE = 0.925, 0.07  # Beyond these, a pair is measured again.
ARGUMENTS = {"recall_at_fpr": 0.05, "precision_at_recall": 0.8}
MACRO = ("macro_f1", "roc_auc", "average_precision")
NAMES = [name for name in METRICS if "balanced" not in name]  # coverage.py has those two.


@dataclass(frozen=True)
class Result:
    """Shares of the trials, for one metric on one design."""

    covers: float
    false_winner: float
    change_covers: float
    found: float
    known_noise: float
    rough: float

    @property
    def falls_short(self) -> bool:
        lowest = min(self.covers, self.change_covers)
        return lowest < LEAST_COVERAGE or self.false_winner > MOST_FALSE


def measure_of(name: str, design: Design) -> Measure:
    """A miss costs more the rarer its class, and production is even more skewed than the test."""
    sizes, metric = np.array(design.sizes, float), METRICS[name]
    rarest = len(sizes) - 1
    given = Given(
        costs=(sizes[0] / sizes)[:, None] * (1 - np.eye(len(sizes), len(sizes) + 1)),
        prevalence=sizes**1.5 / (sizes**1.5).sum(),
        beta=2,
        argument=ARGUMENTS.get(name),
        classes=[rarest],
    )
    return Measure(metric, metric.method(given), rarest * metric.per_class)


def runs_of(sample: Sample, design: Design) -> list[RunRows]:
    counted = CountedSample(sample, design.classes, {})
    return [counted.run(name).rows for name in sample.runs]


@cache
def true_values(design: Design) -> dict[str, tuple[float, float]]:
    """Each available metric's value for the baseline, and its change for the worse model."""
    random = np.random.default_rng(SEED + 1)
    samples = [design.draw(random, 1, FALL) for _ in range(POOLED)]

    def pooled(runs: list[Run]) -> Run:
        scores = np.concatenate([run.scores[0].values for run in runs])
        labels = np.concatenate([run.repeats["0"] for run in runs])
        return Run({"": labels}, (Scores(scores, runs[0].scores[0].labels),))

    truth = np.concatenate([sample.truth for sample in samples])
    weight = np.tile(design.weight, POOLED) if design.weighted else None
    runs = {name: pooled([sample.runs[name] for sample in samples]) for name in "01"}
    both = runs_of(Sample(truth, Totals.of(len(truth), weight=weight), runs), design)
    values = {}
    for name in NAMES:
        if (own := measure_of(name, design)).method.is_available(both[0]):
            scale = POOLED if name == "false_alarms" else 1  # It is a count.
            old, new = (own.method.by_repeat(run)[0, own.index] / scale for run in both)
            values[name] = old, new - old
    return values


def simulate(
    random: np.random.Generator, design: Design, names: Iterable[str], trials: int
) -> dict[str, Result]:
    measures = {name: measure_of(name, design) for name in names}
    found = {name: [] for name in measures}
    for _ in range(trials):
        old, same, worse = runs_of(design.draw(random, 1, 1, FALL), design)
        if design.unpaired:
            [old] = runs_of(design.draw(random, 1), design)
        for name, own in measures.items():
            changes = (own.change(old, new, ALPHA) for new in (same, worse))
            found[name].append([e.at(own.index) for e in (own.estimate(same, ALPHA), *changes)])
    return {
        name: summarise(found[name], measures[name], *true_values(design)[name]) for name in found
    }


def summarise(trials: list[list[Estimate]], own: Measure, value: float, change: float) -> Result:
    """A trial in which a metric is undefined has no interval, and is left out."""
    ends = np.array([[(e.value, e.low, e.high) for e in trial] for trial in trials])
    defined = ends[np.isfinite(ends[:, :, 0]).all(axis=1)]
    one, equal, fall = (Estimate(*columns) for columns in defined.transpose(1, 2, 0))
    noise = np.quantile(abs(equal.value), 1 - ALPHA)
    return Result(
        covers=covers(one, value),
        false_winner=1 - covers(equal, 0),
        change_covers=covers(fall, change),
        found=own.metric.fell(fall).mean(),
        known_noise=np.mean(-own.metric.sign * fall.value > noise),
        rough=np.mean([trial[0].rough for trial in trials]),
    )


def print_means(title: str, subject: str, results: dict[str, list[Result]]) -> None:
    columns = ("One run covers", "False winner", "Change covers", "Fall found", "With known noise")
    print_heading(title, subject, "Cases", *columns)
    for name, own in results.items():
        *means, _ = np.mean([list(vars(result).values()) for result in own], axis=0)
        print_row([name, len(own), *means])


def main() -> None:
    random = np.random.default_rng(SEED)
    designs = {name: design for kind in DESIGNS.values() for name, design in kind.items()}
    results = {
        name: simulate(random, design, true_values(design), TRIALS)
        for name, design in designs.items()
    }
    by_metric = {f"`{m}`": [own[m] for own in results.values() if m in own] for m in NAMES}
    by_kind = {k: [r for name in own for r in results[name].values()] for k, own in DESIGNS.items()}
    by_kind["All"] = [result for own in by_kind.values() for result in own]
    print_means(f"Means over the designs, of {TRIALS} trials each", "Metric", by_metric)
    print_means("Means over the metrics and designs", "Designs", by_kind)

    # The worst of hundreds of noisy figures is mostly noise, so fresh trials decide.
    suspects = {d: [m for m, r in own.items() if r.falls_short] for d, own in results.items()}
    print_heading(
        f"Those of {sum(map(len, suspects.values()))} suspects that fall short in {RETRIALS} more",
        *("Design", "Metric", "One run covers", "Marked rough", "False winner", "Change covers"),
    )
    for name, metrics in suspects.items():
        again = simulate(random, designs[name], metrics, RETRIALS) if metrics else {}
        for metric, r in again.items():
            if r.falls_short:
                print_row([name, f"`{metric}`", r.covers, r.rough, r.false_winner, r.change_covers])


def many_small_classes() -> None:
    """A mean over many classes has little noise, which exposes any bias that they share."""
    random = np.random.default_rng(SEED)
    columns = ("One run covers", "Marked rough", "False winner", "Change covers")
    print_heading(f"Many small classes, in {TRIALS} trials", "Design", "Metric", *columns)
    for classes, rows in ((30, 3), (30, 30)):
        design = Design((rows,) * classes, 1.5)
        for metric, r in simulate(random, design, MACRO, TRIALS).items():
            name = f"{classes} classes of {rows} rows"
            print_row([name, f"`{metric}`", r.covers, r.rough, r.false_winner, r.change_covers])


if __name__ == "__main__":
    main()
    many_small_classes()
