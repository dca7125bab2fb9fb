"""Shows the verdict, the leaderboard and the findings on a terminal."""

import math
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from classwise import text
from classwise.metrics.catalogue import ALWAYS_SHOWN, DEFAULT, METRICS, RATE, Unit
from classwise.metrics.estimate import Estimate
from classwise.render.excerpt import Excerpt, excerpt
from classwise.render.selection import Limits
from classwise.render.suite_excerpt import SuiteExcerpt
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Gate
from classwise.review.results.overall import Overall
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import Model
from classwise.review.results.sweep import Sweep
from classwise.review.wording.sweep import write_setting
from classwise.review.wording.verdict import asides

Columns = dict[str, Callable[[Any], str]]  # Each writes its cell for a run.

LONGEST_HEADING = 18  # A longer one would crowd out the names, and the verdict has just given it.
LIMITS = Limits(leaderboard=30, sets=60, failures=20)
MOST_SETTINGS = 5
STYLES = {
    "model": "bold",
    "label": "italic",
    "code": "cyan",
    "better": "blue",
    "worse": "dark_orange3",
}


def review_view(review: Review | Suite) -> RenderableType:
    """Return a review's summary, for Rich to print."""
    view: Excerpt | SuiteExcerpt
    if isinstance(review, Suite):
        view = SuiteExcerpt.of(review, LIMITS)
        board, references = _suite_tables(view), _suite_references(view)
    else:
        view = excerpt(review, LIMITS)
        board, references = _Leaderboard(view, *_columns(view)), _references(view)

    def say(sentence: str, style: str = "") -> Text:
        return styled(view.names.shortened(sentence), style)

    parts: list[RenderableType] = [say(review.verdict.headline + ".")]
    parts += [
        *map(say, review.verdict.details),
        *map(say, asides(review)),
        "",
        board,
        say(_legend(view) + references),
        say(review.reading.summary, "dim"),
    ]
    if view.findings:
        parts += ["", _findings(view)]
    if review.gate:
        parts += ["", *map(say, _gate(review.gate, view.limits.failures))]
    return Group(*parts)


def calculator_view(evaluation: Evaluation, aliases: dict[str, str]) -> RenderableType:
    """Return the table of `classwise score`. `aliases` renames some classes' recall."""
    run, test_set = evaluation.best, evaluation.test_set
    table = _table("", "Value", f"{text.level(evaluation.levels.rate)} interval")
    other_names = {name: alias.capitalize() for alias, name in aliases.items()}
    rows = [(METRICS[name].title, run.metrics[name]) for name in ALWAYS_SHOWN]
    rows += [
        (other_names.get(name, f"Recall of {text.label(name)}"), run.recall.at(index))
        for index, name in enumerate(evaluation.classes)
    ]
    for title, estimate in rows:
        is_defined = not math.isnan(estimate.value)
        reason = "undefined: one class" if estimate is run.metrics[ALWAYS_SHOWN[-1]] else "no rows"
        table.add_row(
            styled(title), text.percent(estimate.value), _range(estimate) if is_defined else reason
        )
    table.add_row("Majority baseline", text.percent(test_set.majority_baseline))
    table.add_row("Chance", text.percent(test_set.chance))
    return table


def styled(sentence: str, style: str = "") -> Text:
    """Style a sentence by its pieces. It becomes `Text`, so that [red] in a name is not markup."""
    return Text.assemble(
        *((piece, STYLES.get(kind, "")) for kind, piece in text.pieces(sentence)), style=style
    )


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for index, heading in enumerate(headings):
        table.add_column(
            styled(heading),
            justify="right" if index else "left",
            no_wrap=bool(index),
            overflow="fold",
        )
    return table


def _range(estimate: Estimate[float], unit: Unit = RATE) -> str:
    return f"{'roughly ' * estimate.rough}{unit.bare(estimate.low)} to {unit.bare(estimate.high)}"


class _Leaderboard(Struct, frozen=True):
    """The leaderboard is one table, or several where one would have to cut names or numbers."""

    view: Excerpt | SuiteExcerpt
    headline: Columns
    beside: Columns

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        def fits(columns: Columns) -> bool:
            room = options.update_width(10_000)
            return console.measure(self._table(columns), options=room).maximum <= options.max_width

        settings = [{title: write} for title, write in _settings(self.view.review.sweep).items()]
        tables = [self.headline]
        for columns in filter(None, [self.beside, *settings]):
            tables[-1:] = (
                [tables[-1] | columns] if fits(tables[-1] | columns) else [tables[-1], columns]
            )
        for place, columns in enumerate(tables):
            yield from [""] * bool(place)
            yield self._table(columns)

    def _table(self, columns: Columns) -> Table:
        table = _table("Model", *columns)
        tied = _tied(self.view.review)
        for run in self.view.leaderboard:
            name = text.model(self.view.names.runs[run.name]) + " =" * (run.name in tied)
            table.add_row(styled(name), *(styled(write(run)) for write in columns.values()))
        return table


def _tied(review: Review | Suite) -> list[str]:
    tied = [name for name, run in review.evaluation.models.items() if run.tied_with_best]
    return tied if len(tied) > 1 else []


def _settings(sweep: Sweep | None) -> Columns:
    """Return a column for each of the first settings that vary."""
    if sweep is None:
        return {}

    def setting(name: str) -> Callable[[Any], str]:
        return lambda run: write_setting(sweep.info.get(run.name, {}).get(name), LONGEST_HEADING)

    return {text.code(name): setting(name) for name in sweep.varying[:MOST_SETTINGS]}


def _headline_columns(evaluation: Evaluation | Overall) -> Columns:
    metric, is_balanced = evaluation.metric, evaluation.metric.name == DEFAULT.name
    title = metric.heading if len(text.plain(metric.heading)) <= LONGEST_HEADING else "Headline"
    interval = f"{text.level(evaluation.levels.rate)} interval"
    headline: Columns = {
        "Balanced" if is_balanced else title: lambda run: metric.unit.write(run.headline.value),
        interval: lambda run: _range(run.headline, metric.unit),
    }
    if evaluation.comparisons:
        headline["Change"] = lambda run: _change(evaluation, run.name)
    return headline


def _columns(view: Excerpt) -> tuple[Columns, Columns]:
    """Return the columns of the headline, and those of the numbers that stand beside it."""

    def rate(name: str) -> Callable[[Model], str]:
        return lambda run: text.percent(run.metrics[name].value)

    names = {title: name for name, title in view.evaluation.kind.beside.items()}
    if any(run.metrics["invalid_share"].value for run in view.leaderboard):
        names["Invalid"] = "invalid_share"
    beside = {
        title: rate(name) for title, name in names.items() if name != view.evaluation.metric.name
    }
    return _headline_columns(view.evaluation), beside


def _change(evaluation: Evaluation | Overall, run: str) -> str:
    if (comparison := evaluation.comparisons.get(run)) is None:
        return "baseline"
    words = f"{evaluation.metric.unit.signed(comparison.headline.value)} {comparison.outcome}"
    return {"better": text.better, "worse": text.worse}.get(comparison.outcome, str)(words)


def _suite_tables(view: SuiteExcerpt) -> RenderableType:
    """Return the overall leaderboard, and a table of the leading runs on each test set."""
    overall, short = view.review.evaluation, view.names.runs
    table = _table(
        "Test set", "Rows", *(text.model(text.shorten(short[run.name], 24)) for run in view.runs)
    )
    for name, review in view.sets.items():
        own, cells = review.evaluation, []
        for run in view.runs:
            change = f" {_change(own, run.name)}" if run.name in own.comparisons else ""
            score = overall.metric.unit.write(own.models[run.name].headline.value)
            cells.append(score + change.replace("inconclusive", "unclear"))
        table.add_row(*map(styled, (text.cell(name), text.amount(own.test_set.rows), *cells)))
    return Group(_Leaderboard(view, _headline_columns(overall), {}), "", table)


def _suite_references(view: SuiteExcerpt) -> str:
    overall, sets = view.review.evaluation, len(view.review.reviews)
    shown = f", of which {len(view.sets)} are shown" if len(view.sets) < sets else ""
    return (
        f"{text.counted(overall.baseline.rows, 'row')} in {text.counted(sets, 'test set')}{shown}."
    )


def _legend(view: Excerpt | SuiteExcerpt) -> str:
    evaluation, sweep = view.review.evaluation, view.review.sweep
    hidden = len(evaluation.models) - len(view.leaderboard)
    unshown = len(sweep.varying[MOST_SETTINGS:]) if sweep else 0
    return (
        (f"… and {text.counted(hidden, 'more run')}. " if hidden else "")
        + f"Lower is better for {evaluation.metric.in_a_sentence}. "
        * evaluation.metric.lower_is_better
        + "= marks a tie for best. " * bool(_tied(view.review))
        + f"Long names are {text.code('…'.join(view.names.frame))}. " * any(view.names.frame)
        + f"The runs differ in {text.counted(unshown, 'more setting')}. " * bool(unshown)
    )


def _references(view: Excerpt) -> str:
    kind = view.evaluation.kind
    test_set = view.evaluation.test_set
    groups = f" in {test_set.groups:,} groups" if test_set.groups else ""
    return (
        f"{text.counted(test_set.rows, 'weighted row' if test_set.weighted else 'row')}{groups}, "
        f"{text.counted(test_set.class_count, kind.noun, kind.plural)}. Chance is "
        f"{text.percent(test_set.chance)}, and the majority baseline "
        f"{text.percent(test_set.majority_baseline)}."
    )


def _findings(view: Excerpt | SuiteExcerpt) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for group in view.findings:
        first, more = group.first, [f"And {len(group.rest)} more like this."] * bool(group.rest)
        words = " ".join([first.title, *(found.full_message for found in group.shown), *more])
        style = STYLES["worse"] if first.severity == "warning" else "dim"
        severity = Text("new " * first.is_new + first.severity, style)
        table.add_row(severity, styled(view.names.shortened(words)))
    return table


def _gate(gate: Gate, most: int) -> list[str]:
    state = text.better("Gate passed.") if gate.passed else text.worse("Gate failed.")
    state = state if gate.checks else "Gate skipped."
    failures = [f"  {text.code(check.rule)}: {check.message}" for check in gate.failures]
    more = [f"  And {len(failures) - most} more."] if failures[most:] else []
    return [f"{state} {gate.summary}", *failures[:most], *more]
