"""Test sets on which simulated models give probabilities, so that every metric has a value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax
from simulation import SEED, Rows, long_tail, truth_of

from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.counts import Codes, Floats, Totals

FALL = 0.85  # A worse model has this share of the skill.
GROUP_SPREAD = 0.1  # of the variance: how much a model's answers differ between groups
SEED_SPREAD = 0.05  # of the skill: its standard deviation between repeats
INVALID = 0.01  # of the answers of a model with full skill


@dataclass(frozen=True)
class Design:
    """A model sees each class's evidence through normal noise, and `skill` shifts the true one's.

    With two classes, ROC AUC is Φ(skill). The last class is the rarest, and the positive one.
    """

    sizes: tuple[int, ...]
    skill: float
    drawn: bool = False  # Class sizes vary from trial to trial.
    rounded: bool = False  # Probabilities have two decimals, so some tie and some are certain.
    groups: int = 0
    unequal: bool = False
    weighted: bool = False
    heavy_is_hard: bool = False
    repeats: tuple[int, int] = (1, 1)  # of the baseline and of each candidate
    unpaired: bool = False

    @cached_property
    def classes(self) -> list[str]:
        return [str(index) for index in range(len(self.sizes))]

    @cached_property
    def weight(self) -> Floats | None:
        """They are the same in every trial, so the truth is that at the rows' own weights."""
        random = np.random.default_rng(SEED)
        return random.lognormal(0, 1, sum(self.sizes)) if self.weighted else None

    @cached_property
    def group(self) -> Codes | None:
        if not self.groups:
            return None
        random = np.random.default_rng(SEED)
        shares = random.lognormal(0, 1.5 * self.unequal, self.groups)
        chosen = random.choice(self.groups, sum(self.sizes), p=shares / shares.sum())
        return np.unique(chosen, return_inverse=True)[1]

    def draw(self, random: np.random.Generator, *skills: float) -> Sample:
        """Make a test set, with a run for each share of the skill. Run "0" is the baseline."""
        truth = truth_of(self.sizes)
        if self.drawn:
            truth = random.choice(truth, len(truth))
        shared = random.normal(0, Rows.SHARED**0.5, (len(truth), len(self.sizes)))
        runs = {}
        for index, skill in enumerate(skills):
            count = self.repeats[index > 0]
            trained = [self._train(random, truth, shared, skill) for _ in range(count)]
            labels, scores = zip(*trained, strict=True)
            runs[str(index)] = Run({str(i): own for i, own in enumerate(labels)}, scores)
        return Sample(truth, Totals.of(len(truth), weight=self.weight), runs, group=self.group)

    def _train(
        self, random: np.random.Generator, truth: Codes, shared: Floats, share: float
    ) -> tuple[Codes, Scores]:
        spread, classes = GROUP_SPREAD * bool(self.groups), len(self.sizes)
        evidence = shared + random.normal(0, (1 - Rows.SHARED - spread) ** 0.5, shared.shape)
        if self.groups:
            evidence += random.normal(0, spread**0.5, (self.groups, classes))[self.group]
        skill = self.skill * share * random.normal(1, SEED_SPREAD * (max(self.repeats) > 1))
        ease = np.where(self.weight > 3, 0.6, 1) if self.heavy_is_hard else 1
        evidence[np.arange(len(truth)), truth] += skill * ease

        labels = (skill * evidence + np.log(self.sizes) / 2).argmax(axis=1)
        labels[random.random(len(truth)) < INVALID / share**4] = classes
        scores = softmax(skill * evidence + np.log(self.sizes), axis=1)
        kept = slice(1 if classes == 2 else 0, None)
        scores = scores.round(2) if self.rounded else scores
        return labels, Scores(scores[:, kept], tuple(self.classes[kept]))


TWO, SIX = (500, 100), (300, 150, 80, 40, 30, 30)
DESIGNS = {
    "Two classes": {
        "10 positives in 500, AUC 0.80": Design((490, 10), 0.84),
        "10 positives in 500, AUC 0.97": Design((490, 10), 1.88),
        "30 positives in 1,000, AUC 0.80": Design((970, 30), 0.84, drawn=True),
        "30 positives in 1,000, AUC 0.99": Design((970, 30), 2.33, drawn=True),
        "200 positives in 1,000, AUC 0.80": Design((800, 200), 0.84, drawn=True),
        "200 positives in 1,000, AUC 0.97": Design((800, 200), 1.88, drawn=True),
        "probabilities with two decimals": Design((800, 200), 1.88, rounded=True),
    },
    "More classes": {
        "3 classes of 300, 30 and 8 rows": Design((300, 30, 8), 2),
        "6 classes of 300 to 30 rows": Design(SIX, 2.5, drawn=True),
        "10 classes of 100 to 10 rows": Design(tuple(long_tail(10, 100)), 2),
        "20 classes of 3 rows": Design((3,) * 20, 2.5),
    },
    "Groups": {
        "2 classes, 50 groups": Design(TWO, 1.28, groups=50),
        "2 classes, 15 unequal groups": Design(TWO, 1.28, groups=15, unequal=True),
        "6 classes, 20 groups": Design(SIX, 2, groups=20),
    },
    "Weights": {
        "2 classes, weights": Design(TWO, 1.28, weighted=True),
        "2 classes, hard heavy rows": Design(TWO, 1.28, weighted=True, heavy_is_hard=True),
        "6 classes, hard heavy rows": Design(SIX, 2, weighted=True, heavy_is_hard=True),
    },
    "Repeats": {
        "2 classes, 1 and 5 repeats": Design(TWO, 1.28, repeats=(1, 5)),
        "6 classes, 2 and 2 repeats": Design(SIX, 2, repeats=(2, 2)),
        "2 classes, 3 and 3 repeats, groups, weights": Design(
            TWO, 1.28, repeats=(3, 3), groups=50, weighted=True
        ),
    },
    "Unpaired": {"2 classes, unpaired": Design(TWO, 1.28, unpaired=True)},
}
