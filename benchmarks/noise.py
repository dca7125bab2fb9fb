"""How often grouped rows and retraining produce a false winner, and a true gain is found."""

import warnings
from itertools import product

import numpy as np
from simulation import (
    ALPHA,
    SEED,
    Rows,
    covers,
    partition_of,
    print_heading,
    print_row,
    run_of,
    truth_of,
)
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

from classwise.metrics.counts import Codes, Flags, Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.rates.hits import RunPair
from classwise.metrics.rates.partition import Partition, balanced

TRIALS = 1000
RECALL, GAIN = 0.8, 0.05
GROUPED_ROWS = 3000
ONE_CLASS_A_GROUP = ((20, 5), (20, 10), (20, 20), (100, 50), (500, 100))  # groups, classes
GROUP_SPREAD = 0.1  # of the variance: how much a model's skill differs between groups
SEED_SPREADS = (0.005, 0.05)  # and between its trainings, class by class
REPEATS = ((2, 2), (3, 3), (2, 5), (1, 5))  # of the baseline and of the candidate
NETWORKS = 30  # trained for each recipe
EPOCHS = (15, 100)
REPEAT_COLUMNS = ("Repeats", "False winner", "Without the spread", "Gain found", "With known noise")


def winners(change: Estimate[Floats]) -> float:
    return 1 - covers(change, 0)


def gains_found(equal: Estimate[Floats], gain: Estimate[Floats]) -> tuple[float, float]:
    """By classwise, and by a test that is told how far equally good models differ."""
    noise = np.quantile(abs(equal.value), 1 - ALPHA)
    return float(np.mean(gain.low > 0)), float(np.mean(gain.value > noise))


def grouped_test_set(
    random: np.random.Generator, groups: int, unequal: bool, concentrated: bool
) -> tuple[Codes, Codes]:
    """Labels and groups. The rare class is a tenth of all rows, or a tenth of the groups."""
    shares = random.lognormal(0, 1.5 * unequal, groups)
    group = truth_of(np.maximum(GROUPED_ROWS * shares / shares.sum(), 1).round().astype(int))
    rare = (group if concentrated else np.arange(len(group))) % 10 == 0
    return rare.astype(np.int8), group


def measure_groups(random: np.random.Generator, truth: Codes, group: Codes) -> list[float]:
    rows = Rows(random, TRIALS, len(truth))

    def model(recall: float) -> Flags:
        luck = random.standard_normal((TRIALS, group.max() + 1), np.float32)
        return rows.hits(recall, luck[:, group], GROUP_SPREAD)

    hits = model(RECALL), model(RECALL), model(RECALL + GAIN)
    grouped, independent = partition_of(truth, TRIALS, group=group), partition_of(truth, TRIALS)
    baseline, *candidates = (run_of(grouped, right) for right in hits)
    equal, gain = (RunPair(baseline, run).difference(balanced, ALPHA) for run in candidates)
    unadjusted = RunPair(run_of(independent, hits[0]), run_of(independent, hits[1]))
    return [
        winners(equal),
        winners(unadjusted.difference(balanced, ALPHA)),
        *gains_found(equal, gain),
        covers(baseline.rate(balanced, ALPHA), RECALL),
    ]


def print_repeats(
    name: str, partition: Partition, baseline: list[Flags], same: list[Flags], better: list[Flags]
) -> None:
    """Compare the first few trainings of the baseline's recipe with those of two candidates."""
    for old, new in REPEATS:
        run = run_of(partition, *baseline[:old])
        equal, gain = (RunPair(run, run_of(partition, *hits[:new])) for hits in (same, better))
        change = equal.difference(balanced, ALPHA)
        unadjusted = winners(equal.difference_from_counts(balanced, ALPHA))
        found = gains_found(change, gain.difference(balanced, ALPHA))
        print_row([name, f"{old} and {new}", winners(change), unadjusted, *found])


def simulated_repeats(random: np.random.Generator, spread: float) -> None:
    truth = truth_of([1500, 500])
    rows = Rows(random, TRIALS, len(truth))

    def training(recall: float) -> Flags:
        return rows.hits(recall, random.standard_normal((TRIALS, 2), np.float32)[:, truth], spread)

    runs = ([training(recall) for _ in range(5)] for recall in (RECALL, RECALL, RECALL + GAIN))
    print_repeats(f"Simulated, spread {spread}", partition_of(truth, TRIALS), *runs)


def retrained_networks(random: np.random.Generator, epochs: int) -> None:
    """Each trial draws different networks for its two sides, from one recipe's trainings."""
    images, digits = load_digits(return_X_y=True)
    train, test, known, truth = train_test_split(
        images / 16, digits, train_size=600, stratify=digits, random_state=SEED
    )

    def trainings(width: int) -> Flags:
        networks = (
            MLPClassifier([width], batch_size=50, max_iter=epochs, random_state=seed)
            for seed in range(NETWORKS)
        )
        return np.array([network.fit(train, known).predict(test) == truth for network in networks])

    narrow, wide = trainings(16), trainings(64)
    draws = random.random((NETWORKS, TRIALS)).argsort(axis=0)
    old, new = (
        run_of(partition_of(truth, 1), *hits).by_repeat(balanced).mean() for hits in (narrow, wide)
    )
    print_repeats(
        f"Networks, {epochs} epochs, {old:.1%} and {new:.1%}",
        partition_of(truth, TRIALS),
        list(narrow[draws[:5]]),
        list(narrow[draws[5:10]]),
        list(wide[draws[10:15]]),
    )


def main() -> None:
    random = np.random.default_rng(SEED)
    print_heading(
        f"Grouped rows, in {TRIALS} trials",
        *("Groups", "Sizes", "Classes", "False winner", "Without groups"),
        *("Gain found", "With known noise", "One run's coverage"),
    )
    for concentrated, unequal, groups in product((False, True), (False, True), (20, 100, 500)):
        rates = measure_groups(random, *grouped_test_set(random, groups, unequal, concentrated))
        classes = f"2, the rare one in {groups // 10} groups" if concentrated else "2"
        print_row([groups, "unequal" if unequal else "equal", classes, *rates])
    for groups, classes in ONE_CLASS_A_GROUP:
        group = truth_of([GROUPED_ROWS // groups] * groups)
        rates = measure_groups(random, group % classes, group)
        print_row([groups, "equal", f"{classes}, one a group", *rates])

    print_heading(f"Repeats, in {TRIALS} trials", "Models", *REPEAT_COLUMNS)
    for spread in SEED_SPREADS:
        simulated_repeats(random, spread)
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is part of the recipe
    for epochs in EPOCHS:
        retrained_networks(random, epochs)


if __name__ == "__main__":
    main()
