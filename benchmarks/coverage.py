"""How often a 95% interval of balanced accuracy holds the true value."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from simulation import (
    ALPHA,
    SEED,
    Rows,
    covers,
    long_tail,
    partition_of,
    print_heading,
    print_row,
    run_of,
    truth_of,
)

from classwise.metrics.counts import Codes, Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.quantiles import normal_quantile
from classwise.metrics.rates.hits import RunPair
from classwise.metrics.rates.partition import balanced

TRIALS = {2: 4000, 3: 4000, 10: 4000, 100: 1000, 1000: 400}  # by the number of classes
RECALLS = ((0.6, 0.6), (0.9, 0.9), (0.98, 0.98), (0.99, 0.5))  # of the first and the last class
FALL = 0.05
RESAMPLES, RESAMPLED_TRIALS = 200, 200
HEAVY_SHARE, HEAVY_WEIGHT = 0.1, 10


def class_sizes(classes: int) -> dict[str, Codes]:
    return {
        "3 rows each": np.full(classes, 3),
        "20 rows each": np.full(classes, 20),
        "300 rows, then 8 each": np.append(300, np.full(classes - 1, 8)),
        "a long tail from 200 rows": long_tail(classes, 200),
    }


def wald(recalls: Floats, sizes: Codes) -> Estimate[Floats]:
    value = recalls.mean(axis=1)
    error = np.sqrt((recalls * (1 - recalls) / sizes).sum(axis=1)) / len(sizes)
    margin = normal_quantile(ALPHA) * error
    return Estimate(value, value - margin, value + margin)


def bootstrap(random: np.random.Generator, recalls: Floats, sizes: Codes) -> Estimate[Floats]:
    """The percentile interval. Resampling a class's rows is a binomial draw at its recall."""
    resampled = [(random.binomial(sizes, recalls) / sizes).mean(axis=1) for _ in range(RESAMPLES)]
    low, high = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return Estimate(recalls.mean(axis=1), low, high)


def measure(
    random: np.random.Generator, sizes: Codes, recall: Floats
) -> Iterator[tuple[str, float]]:
    """The coverage of each kind of interval on one design."""
    truth, trials, true = truth_of(sizes), TRIALS[len(sizes)], recall.mean()
    rows, partition = Rows(random, trials, len(truth)), partition_of(truth, trials)
    hits = rows.hits(recall[truth])
    run = run_of(partition, hits)
    yield "One run", covers(run.rate(balanced, ALPHA), true)

    by_class = partial(np.add.reduceat, indices=sizes.cumsum() - sizes, axis=1, dtype=float)
    observed = by_class(hits) / sizes
    yield "One run, Wald", covers(wald(observed, sizes), true)
    yield "One run, bootstrap", covers(bootstrap(random, observed[:RESAMPLED_TRIALS], sizes), true)

    for name, fall in (("Paired, no difference", 0), ("Paired, a fall", FALL)):
        pair = RunPair(run, run_of(partition, rows.hits(recall[truth] - fall)))
        yield name, covers(pair.difference(balanced, ALPHA), -fall)

    if len(sizes) > 100:  # the rest would double the time
        return
    other_hits = Rows(random, trials, len(truth)).hits(recall[truth] - FALL)
    pair = RunPair(run, run_of(partition_of(truth, trials), other_hits))
    yield "Unpaired, a fall", covers(pair.difference(balanced, ALPHA), -FALL)

    heavy = random.random(hits.shape) < HEAVY_SHARE
    weight = np.where(heavy, HEAVY_WEIGHT, 1.0)
    weighted = partition_of(truth, trials, weight)
    yield "Weighted at random", covers(run_of(weighted, hits).rate(balanced, ALPHA), true)

    chance = 1 - (1 - recall[truth]) * (1 + heavy)
    harder = run_of(weighted, rows.hits(chance))
    true = (by_class(weight * chance) / by_class(weight)).mean(axis=1)  # at the rows' own weights
    yield "Weighted, heavy rows err twice as often", covers(harder.rate(balanced, ALPHA), true)


def main() -> None:
    random = np.random.default_rng(SEED)
    results = defaultdict(dict)
    for classes, (first, last) in product(TRIALS, RECALLS):
        for shape, sizes in class_sizes(classes).items():
            design = classes, f"{shape}, recall {first} to {last}"
            for interval, coverage in measure(random, sizes, np.linspace(first, last, classes)):
                results[interval][design] = coverage

    columns = ("Designs", "Mean", "Under 93%", "Lowest", "Its classes", "Its design")
    print_heading("Coverage of a 95% interval", "Interval", *columns)
    for interval, by_design in results.items():
        values, worst = np.array(list(by_design.values())), min(by_design, key=by_design.get)
        print_row(
            [interval, len(values), values.mean(), (values < 0.93).sum(), values.min(), *worst]
        )


if __name__ == "__main__":
    main()
