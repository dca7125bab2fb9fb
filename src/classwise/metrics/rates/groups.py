"""Discounts rows that come in groups, such as many from one patient.

They tend to be right or wrong together, so they hold less evidence than independent rows do.
"""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Floats, Totals, distinct, look_up, narrow, ratio, sums
from classwise.metrics.intervals.quantiles import normal_quantile, student_quantile


class Clusters(Struct, frozen=True, kw_only=True):
    """A cluster is the rows of one group within one cell of a partition.

    Attributes:
        of_row: This is each row's cluster.
        cell: This is each cluster's cell.
        group: This is each cluster's group.
        groups: This is the number of groups.
        totals: These are each cluster's rows and weights.
    """

    of_row: Codes
    cell: Codes
    group: Codes
    groups: int
    totals: Totals

    @classmethod
    def of(cls, cell: Codes, cells: int, group: Codes, totals: Totals) -> "Clusters":
        """Find the clusters, given each row's cell, group and totals."""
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
        """Add up a value of each row within each cluster."""
        return sums(self.of_row, by_row, len(self.cell))


class GroupEffect(Struct, frozen=True, kw_only=True):
    """A group effect says how the groups divide each of a set of averages among them.

    A member is one group within one average. The symbols are those of docs/statistics.md.

    Attributes:
        weight: This is each cluster's weight.
        stratum: This is each cluster's stratum.
        member: This is each cluster's member.
        average: This is each member's average.
        unit_share: This is the share of its average that a unit of each stratum's weight has.
        concentration: This is each average's ΣV², the sum of its groups' squared shares.
        effective: This is each average's E, its effective number of groups.
        visible: This is each average's R_groups ÷ R_rows, the share of its spread between groups
            that its residuals show.
    """

    weight: Floats
    stratum: Codes
    member: Codes
    average: Codes
    unit_share: Floats
    concentration: Floats
    effective: Floats
    visible: Floats

    @classmethod
    def of(
        cls, clusters: Clusters, stratum: Codes, average: Codes, averages: int, unit_share: Floats
    ) -> "GroupEffect":
        """Work out the effect, given each cell's stratum and each stratum's average."""
        stratum = look_up(narrow(stratum, len(average)), clusters.cell)
        weight = clusters.totals.weight
        member, (_, member_average) = distinct(
            [clusters.group, look_up(narrow(average, averages), stratum)],
            [clusters.groups, averages],
        )
        squared = sums(member, weight * look_up(unit_share, stratum), len(member_average)) ** 2
        concentration = sums(member_average, squared, averages)
        effective = ratio(concentration**2, sums(member_average, squared**2, averages))
        total = sums(stratum, weight, len(unit_share))

        def left_by_means(squares: Floats) -> Floats:
            """Return the share of the variance that is left without each stratum's mean."""
            square = sums(stratum, squares, len(unit_share))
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
        """Return the factor by which each average's rows count for less.

        `net` is each cluster's weighted sum of scores, and `mean` each stratum's mean score.
        `row_spread` and `row_square` are each average's Σu² and Σv² over single rows.
        """
        residual = net - self.weight * look_up(mean, self.stratum)
        residual *= look_up(self.unit_share, self.stratum)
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
