"""Writes the verdict, the leaderboard and the findings for a terminal, in ANSI styles."""

import math
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from classwise import text
from classwise.metrics.catalogue import ALWAYS_SHOWN, DEFAULT, METRICS
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Metric
from classwise.render.estimates import interval
from classwise.render.excerpts.leaderboard import Leaderboard, leaderboard
from classwise.render.excerpts.one_set import Excerpt
from classwise.render.excerpts.selection import FindingGroup, Limits
from classwise.render.excerpts.suite import SuiteExcerpt, View, view_of
from classwise.render.terminal.layout import labelled, paragraph, table, tables
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Gate
from classwise.review.results.review import Review, Suite
from classwise.review.wording.sweep import write_setting
from classwise.review.wording.verdict import asides

LONGEST_HEADING = 18  # A longer one would crowd out the names, and the verdict has just given it.
LONGEST_RUN_HEADING = 24
LIMITS = Limits(leaderboard=30, sets=60, failures=20)
MOST_SETTINGS = 5


class RichSummary(Struct, frozen=True):
    """A rich summary lets Rich print a review, at the width of its own console."""

    review: Review | Suite

    def __rich_console__(self, console: Any, options: Any) -> Iterator[Any]:
        from rich.text import Text

        yield Text.from_ansi(review_summary(self.review, options.max_width))


def review_summary(review: Review | Suite, width: int) -> str:
    """Write a review's summary for a terminal of this width."""
    view = view_of(review, LIMITS)
    board = leaderboard(view, view.leaderboard, MOST_SETTINGS)

    def say(*sentences: str, dim: bool = False) -> list[str]:
        short = map(view.names.shortened, sentences)
        return [line for sentence in short for line in paragraph(sentence, width, dim=dim)]

    blocks = [say(review.verdict.headline + ".", *review.verdict.details, *asides(review))]
    blocks += _leaderboard_tables(view, board, width)
    if isinstance(view, SuiteExcerpt):
        blocks += _set_tables(view, width)
    blocks[-1] += say(" ".join([*_legend(view, board), _references(view)]))
    blocks[-1] += say(review.reading.summary, dim=True)
    if view.findings:
        blocks.append(labelled([_finding(view, group) for group in view.findings], width))
    if review.gate:
        blocks.append(say(*_gate(review.gate, view.limits.failures)))
    return "\n\n".join("\n".join(lines) for lines in blocks)


def calculator_summary(evaluation: Evaluation, aliases: dict[str, str], width: int) -> str:
    """Write the table of `classwise score`. `aliases` renames some classes' recall."""
    run, test_set = evaluation.best, evaluation.test_set
    other_names = {name: alias.capitalize() for alias, name in aliases.items()}

    def row(title: str, estimate: Estimate[float], if_undefined: str) -> tuple[str, str, str]:
        note = if_undefined if math.isnan(estimate.value) else interval(estimate)
        return title, text.percent(estimate.value), note

    rows = [("", "Value", f"{text.level(evaluation.levels.rate)} interval")]
    for name in ALWAYS_SHOWN:
        rows.append(row(METRICS[name].title, run.metrics[name], "undefined: one class"))
    for index, name in enumerate(evaluation.classes):
        title = other_names.get(name, f"Recall of {text.label(name)}")
        rows.append(row(title, run.recall.at(index), "no rows"))
    rows.append(("Majority baseline", text.percent(test_set.majority_baseline), ""))
    rows.append(("Chance", text.percent(test_set.chance), ""))
    return "\n".join(table(list(zip(*rows, strict=True)), width))


def _leaderboard_tables(view: View, board: Leaderboard, width: int) -> list[list[str]]:
    evaluation, metric, standings = view.evaluation, view.evaluation.metric, board.standings
    names = ["Model"]
    for own in standings:
        name = text.model(view.names.runs[own.run.name])
        names.append(f"{name} =" if own.is_tied else name)

    headline = [
        [_short_heading(metric), *(own.score for own in standings)],
        [f"{text.level(evaluation.levels.rate)} interval", *(own.interval for own in standings)],
    ]
    if evaluation.comparisons:
        changes = [_change(own.change, own.outcome, metric) for own in standings]
        headline.append(["Change", *changes])
    beside = [
        [heading, *(own.beside[name] for own in standings)]
        for name, heading in board.beside.items()
    ]
    groups = [headline, beside]
    trade_off = view.review.sweep and view.review.sweep.trade_off
    for name in board.settings:
        values = [write_setting(own.settings[name], LONGEST_HEADING) for own in standings]
        is_traded = trade_off and name == trade_off.name  # It belongs next to the headline.
        groups.insert(1 if is_traded else len(groups), [[text.code(name), *values]])
    return tables(names, groups, width)


def _short_heading(metric: Metric) -> str:
    if metric.name == DEFAULT.name:
        return "Balanced"
    return metric.heading if len(text.plain(metric.heading)) <= LONGEST_HEADING else "Headline"


def _change(change: Estimate[float] | None, outcome: str, metric: Metric) -> str:
    if change is None:
        return outcome
    colour = {"better": text.better, "worse": text.worse}.get(outcome, str)
    return colour(f"{metric.unit.signed(change.value)} {outcome}")


def _set_tables(view: SuiteExcerpt, width: int) -> list[list[str]]:
    """Return the table of the leading runs on each test set."""
    metric, sets = view.evaluation.metric, [own.evaluation for own in view.sets.values()]

    def cell(evaluation: Evaluation, run: str) -> str:
        score = metric.unit.write(evaluation.models[run].headline.value)
        if (comparison := evaluation.comparisons.get(run)) is None:
            return score
        outcome = "unclear" if comparison.outcome == "inconclusive" else comparison.outcome
        return f"{score} {_change(comparison.headline, outcome, metric)}"

    columns = [["Rows", *(text.amount(own.test_set.rows) for own in sets)]]
    for run in view.runs:
        heading = text.model(text.shorten(view.names.runs[run.name], LONGEST_RUN_HEADING))
        columns.append([heading, *(cell(own, run.name) for own in sets)])
    return tables(["Test set", *map(text.cell, view.sets)], [columns], width)


def _legend(view: View, board: Leaderboard) -> Iterator[str]:
    metric = view.evaluation.metric
    if hidden := len(view.models) - len(board.standings):
        yield f"… and {text.counted(hidden, 'more run')}."
    if metric.lower_is_better:
        yield f"Lower is better for {metric.in_a_sentence}."
    if view.has_ties:
        yield "= marks a tie for best."
    if any(view.names.frame):
        yield f"Long names are {text.code('…'.join(view.names.frame))}."
    if board.more_settings:
        yield f"The runs differ in {text.counted(board.more_settings, 'more setting')}."


def _references(view: View) -> str:
    if not isinstance(view, Excerpt):
        return f"{view.extent}."
    test_set, accuracy = view.evaluation.test_set, view.evaluation.kind.metrics["accuracy"]
    return (
        f"{view.extent}. Chance is {text.percent(test_set.chance)} in balanced accuracy, and the "
        f"majority baseline {text.percent(test_set.majority_baseline)} in {accuracy.in_a_sentence}."
    )


def _finding(view: View, group: FindingGroup) -> tuple[str, str]:
    """Return a finding's label and its words."""
    first = group.first
    label = f"new {first.severity}" if first.is_new else first.severity
    runs = list(dict.fromkeys(group.runs))
    if not first.is_new and len(runs) == len(group.shown + group.rest) > 1:
        # What the runs have in common is told once.
        words = [first.title, first.full_message, f"Also for {text.listed(runs[1:], text.model)}."]
    else:
        words = [first.title, *(found.full_message for found in group.shown)]
        if group.rest:
            words.append(f"And {len(group.rest)} more like this.")
    colour = text.worse if first.severity == "warning" else str
    return colour(label), view.names.shortened(" ".join(words))


def _gate(gate: Gate, most: int) -> list[str]:
    if not gate.checks:
        state = "Gate skipped."
    else:
        state = text.better("Gate passed.") if gate.passed else text.worse("Gate failed.")
    lines = [f"{state} {gate.summary}"]
    lines += [f"  {text.code(check.rule)}: {check.message}" for check in gate.failures[:most]]
    if rest := gate.failures[most:]:
        lines.append(f"  And {len(rest)} more.")
    return lines
