"""Rows that come in groups (many a patient) hold less evidence than as many independent rows."""

from dataclasses import dataclass

import numpy as np

from classwise.metrics.counts import Codes, Floats, Mass, distinct, ratio, sums
from classwise.metrics.intervals import normal_quantile
from classwise.metrics.student import student_quantile


@dataclass(frozen=True)
class Clusters:
    """The rows of one group in one cell."""

    of_row: Codes
    cell: Codes
    group: Codes
    groups: int
    weight: Floats

    @classmethod
    def of(cls, cell: Codes, cells: int, group: Codes, mass: Mass) -> "Clusters":
        groups = int(group.max()) + 1
        of_row, (group_of, cell_of) = distinct([group, cell], [groups, cells])
        return cls(of_row, cell_of, group_of, groups, mass.total(of_row, len(cell_of)).weight)

    def total(self, by_row: Floats) -> Floats:
        return sums(self.of_row, by_row, len(self.cell))


@dataclass(frozen=True)
class Grouping:
    """How the groups share a set of questions. A member is one group within one question."""

    weight: Floats  # of each cluster
    stratum: Codes  # of each cluster
    member: Codes  # of each cluster
    question: Codes  # of each member
    part: Floats  # the share of its question's answer that a unit of a stratum's weight has
    concentration: Floats  # Σ(a group's share)², for each question
    effective: Floats  # the effective number of groups, for each question

    @classmethod
    def of(
        cls, clusters: Clusters, stratum: Codes, question: Codes, questions: int, part: Floats
    ) -> "Grouping":
        stratum = stratum[clusters.cell]
        member, (_, asked) = distinct(
            [clusters.group, question[stratum]], [clusters.groups, questions]
        )
        squared = sums(member, clusters.weight * part[stratum], len(asked)) ** 2
        concentration = sums(asked, squared, questions)
        effective = ratio(concentration**2, sums(asked, squared**2, questions))
        return cls(clusters.weight, stratum, member, asked, part, concentration, effective)

    def shrinkage(
        self, net: Floats, mean: Floats, row_spread: Floats, row_square: Floats, alpha: float
    ) -> Floats:
        """The factor by which each question's rows count for less.

        `net` is each cluster's weighted sum of scores and `mean` each stratum's mean score.
        `row_spread` and `row_square` are each question's Σu² and Σv² over single rows.
        """
        residual = (net - self.weight * mean[self.stratum]) * self.part[self.stratum]
        by_member = sums(self.member, residual, len(self.question))
        group_spread = sums(self.question, by_member**2, len(self.effective))
        # Where no row differs from its stratum, assume the worst: that a group's rows are one.
        design_effect = np.where(
            row_spread > 1e-20 * row_square,
            ratio(group_spread, row_spread),
            ratio(self.concentration, row_square),
        )
        freedom = np.fmax(self.effective - 1, 1)
        few_groups = (normal_quantile(alpha) / student_quantile(freedom, alpha)) ** 2
        return few_groups / np.fmax(1, design_effect * self.effective / freedom)
