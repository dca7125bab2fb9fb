"""How often `--find-slices` invents a slice, and how often it finds one that was planted.

Each trial is a whole review of two runs, so it has three searches: the comparison and each run.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from simulation import SEED, print_heading, print_row

import classwise
from classwise.metrics.counts import Flags

RANDOM = np.random.default_rng(SEED)
FALSE_TRIALS, PLANTED_TRIALS = 200, 100
OPERATORS = {
    "=": lambda cells, value: cells.astype(str) == value,
    "<=": operator.le,
    ">": operator.gt,
}
Planted = Callable[[pd.DataFrame], Flags]


@dataclass(frozen=True)
class Design:
    rows: int = 2000
    errors: float = 0.15
    classes: int = 5
    groups: int | None = None
    weights: bool = False
    churn: bool = False  # In one slice both runs guess afresh, so many rows change both ways.

    def draw(self, planted: Planted | None = None, fall: float = 0) -> pd.DataFrame:
        """Classes differ in difficulty, and 50 columns do not matter beyond the class."""
        truth = RANDOM.choice(self.classes, self.rows, p=self._shares())
        group = (
            RANDOM.integers(self.groups, size=self.rows) if self.groups else np.arange(self.rows)
        )
        frame = pd.DataFrame({"y_true": truth, **self._columns(truth, group)})
        chance = self.errors * np.linspace(0.5, 1.5, self.classes)[truth]
        is_fresh = RANDOM.random(self.rows) < (0.02 + (frame.flag == 0) if self.churn else 0.4)
        shared, hardness = RANDOM.random(self.rows), self._luck(group)
        for run in ("main", "new"):
            draw = np.where(is_fresh, RANDOM.random(self.rows), shared)
            extra = fall * planted(frame) if planted and run == "new" else 0
            is_wrong = draw < chance * hardness * self._luck(group) + extra
            frame[f"pred_{run}"] = (truth + is_wrong) % self.classes
        if self.groups:
            frame["patient_id"] = group
        return (
            frame.assign(sample_weight=RANDOM.lognormal(size=self.rows)) if self.weights else frame
        )

    def _shares(self) -> np.ndarray:
        shares = 1 / np.arange(1, self.classes + 1)
        return shares / shares.sum()

    def _luck(self, group: np.ndarray) -> np.ndarray | float:
        return RANDOM.gamma(2, 0.5, self.groups)[group] if self.groups else 1.0

    def _columns(self, truth: np.ndarray, group: np.ndarray) -> dict[str, np.ndarray]:
        """Some belong to the group, some are tied to the class, and some are near copies."""
        columns = {"flag": RANDOM.integers(6, size=self.rows)}
        columns |= {"kind": RANDOM.choice(12, self.rows, p=[0.03, *[0.97 / 11] * 11])}
        columns |= {
            "size": RANDOM.normal(size=self.rows),
            "shop": RANDOM.integers(6, size=self.rows),
        }
        for number in range(23):
            rows = group if number % 2 else slice(None)
            size = (
                RANDOM.normal(size=self.rows)[rows] + truth / self.classes * (number % 3 == 0) * 3
            )
            columns[f"size_{number}"] = size
            columns[f"kind_{number}"] = (
                np.floor(size + RANDOM.normal(0, 0.2, self.rows)).astype(int)
                if number % 4 == 0
                else RANDOM.integers(2 + number, size=self.rows)[rows]
            )
        return columns


def found_in(frame: pd.DataFrame) -> list[dict]:
    return classwise.compare(frame, find_slices=True).to_dict()["found_slices"]


def overlap(frame: pd.DataFrame, found: dict, planted: Flags) -> float:
    """Jaccard's: the rows in both, of those in either."""
    meets = [OPERATORS[c["operator"]](frame[c["column"]], c["value"]) for c in found["conditions"]]
    inside = np.all(meets, axis=0)
    return (inside & planted).sum() / (inside | planted).sum()


def false_slices() -> None:
    designs = {
        "2,000 rows, 15% errors": Design(),
        "2% errors": Design(errors=0.02),
        "100 classes": Design(classes=100),
        "200 groups": Design(groups=200),
        "200 groups of 100 rows": Design(rows=20_000, groups=200),
        "Weights": Design(weights=True),
        "A slice where rows change both ways": Design(churn=True),
        "20,000 rows": Design(rows=20_000),
    }
    print_heading(f"No slice matters, in {FALSE_TRIALS} trials", "Design", "Any slice is found")
    for name, design in designs.items():
        print_row([name, np.mean([bool(found_in(design.draw())) for _ in range(FALSE_TRIALS)])])


def planted_slices() -> None:
    shapes: dict[str, Planted] = {
        "A value": lambda frame: frame.kind == 0,
        "A pair of values": lambda frame: (frame.flag == 1) & (frame.shop == 2),
        "A number's tail": lambda frame: frame["size"] > 1.88,
    }
    large = Design(rows=20_000)
    cases = [(shape, large, 0.2) for shape in shapes]
    cases += [("A value", replace(large, groups=200), 0.2)]
    cases += [("A pair of values", large, 0.1), ("A value", Design(), 0.2)]
    title = f"3% of the rows get worse, in {PLANTED_TRIALS} trials"
    print_heading(title, "The slice", "Rows", "Groups", "Points", "Found", "A second one too")
    for shape, design, fall in cases:
        results = []
        for _ in range(PLANTED_TRIALS):
            frame = design.draw(shapes[shape], fall)
            falls = [own for own in found_in(frame) if own["against"]]
            is_found = any(overlap(frame, own, shapes[shape](frame)) >= 0.5 for own in falls)
            results.append([is_found, len(falls) > 1])
        shares = np.mean(results, axis=0).tolist()
        print_row([shape, f"{design.rows:,}", design.groups or "none", round(100 * fall), *shares])


if __name__ == "__main__":
    planted_slices()
    false_slices()
