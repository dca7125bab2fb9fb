"""Rows that come in groups (many a patient) hold less evidence than as many independent rows."""

from dataclasses import dataclass

import numpy as np

from classwise.metrics.counts import Codes, Floats, Totals, distinct, ratio, sums
from classwise.metrics.intervals import normal_quantile
from classwise.metrics.student import student_quantile


@dataclass(frozen=True, kw_only=True)
class Clusters:
    """The rows of one group in one cell."""

    of_row: Codes
    cell: Codes
    group: Codes
    groups: int
    totals: Totals

    @classmethod
    def of(cls, cell: Codes, cells: int, group: Codes, totals: Totals) -> "Clusters":
        groups = int(group.max()) + 1
        of_row, (group_of, cell_of) = distinct([group, cell], [groups, cells])
        return cls(
            of_row=of_row,
            cell=cell_of,
            group=group_of,
            groups=groups,
            totals=totals.total(of_row, len(cell_of)),
        )

    def total(self, by_row: Floats) -> Floats:
        return sums(self.of_row, by_row, len(self.cell))


@dataclass(frozen=True, kw_only=True)
class GroupEffect:
    """How the groups share a set of questions. A member is one group within one question.

    In docs/statistics.md, `concentration` is ΣV², `effective` E and `visible` R_groups ÷ R_rows.
    """

    weight: Floats  # of each cluster
    stratum: Codes  # of each cluster
    member: Codes  # of each cluster
    average: Codes  # of each member
    unit_share: Floats  # the share of its question's answer that a unit of a stratum's weight has
    concentration: Floats  # Σ(a group's share)², for each question
    effective: Floats  # the effective number of groups, for each question
    visible: Floats  # the share of its spread between groups that a question's residuals show

    @classmethod
    def of(
        cls, clusters: Clusters, stratum: Codes, average: Codes, averages: int, unit_share: Floats
    ) -> "GroupEffect":
        stratum, weight = stratum[clusters.cell], clusters.totals.weight
        member, (_, member_average) = distinct(
            [clusters.group, average[stratum]], [clusters.groups, averages]
        )
        squared = sums(member, weight * unit_share[stratum], len(member_average)) ** 2
        concentration = sums(member_average, squared, averages)
        effective = ratio(concentration**2, sums(member_average, squared**2, averages))

        def left_by_means(squares: Floats) -> Floats:
            """The share of the variance that is left once each stratum's mean is taken off."""
            square, total = (sums(stratum, values, len(unit_share)) for values in (squares, weight))
            variance = square * unit_share**2
            left = variance * np.fmax(1 - ratio(square, total**2), 0).round(12)
            return ratio(sums(average, left, averages), sums(average, variance, averages))

        # A class that lies in few groups hides their spread in its own mean. The score interval
        # already allows for what the mean hides of the spread between rows.
        visible = np.fmin(ratio(left_by_means(weight**2), left_by_means(clusters.totals.square)), 1)
        return cls(
            weight=weight,
            stratum=stratum,
            member=member,
            average=member_average,
            unit_share=unit_share,
            concentration=concentration,
            effective=effective,
            visible=visible,
        )

    def shrinkage(
        self, net: Floats, mean: Floats, row_spread: Floats, row_square: Floats, alpha: float
    ) -> Floats:
        """The factor by which each question's rows count for less.

        `net` is each cluster's weighted sum of scores and `mean` each stratum's mean score.
        `row_spread` and `row_square` are each question's Σu² and Σv² over single rows.
        """
        residual = (net - self.weight * mean[self.stratum]) * self.unit_share[self.stratum]
        by_member = sums(self.member, residual, len(self.average))
        group_spread = sums(self.average, by_member**2, len(self.effective))
        # Where no spread can be seen, assume the worst: that a group's rows are one.
        design_effect = np.where(
            (row_spread > 1e-20 * row_square) & (self.visible > 0) & (self.effective > 1 + 1e-9),
            ratio(group_spread, row_spread),
            ratio(self.concentration, row_square),
        )
        # The means of up to two classes cost one degree of freedom, and each further one another.
        hidden = self.effective * (1 - self.visible)
        freedom = np.fmax(self.effective - np.fmax(hidden - 1, 1), 1)
        few_groups = (normal_quantile(alpha) / student_quantile(freedom, alpha)) ** 2
        return few_groups / np.fmax(1, design_effect * self.effective / freedom)
