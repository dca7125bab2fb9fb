"""`classwise score`, which works out balanced accuracy from a few counts."""

from collections.abc import Callable

import click

from classwise.cli.parameters import Command, Option
from classwise.errors import InputError
from classwise.options import DEFAULTS, Options

EXAMPLES = """\b
Examples:
  classwise score cat=27/30 dog=40/50 fox=10/20
  classwise score --tp 45 --fn 5 --fp 150 --tn 800"""


def _cell(flag: str, meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    group = "Or, for two classes"
    return click.option(
        flag, cls=Option, group=group, type=click.IntRange(0), metavar="N", help=meaning
    )


@click.command(cls=Command, epilog=EXAMPLES)
@click.argument("tallies", metavar="[CORRECT/TOTAL]...", nargs=-1)
@click.option(
    "--confidence", default=DEFAULTS.confidence, metavar="LEVEL", help="The level of the intervals."
)
@click.option(
    "--format", type=click.Choice(["terminal", "json"]), default="terminal", help="What to print."
)
@_cell("--tp", "True positives.")
@_cell("--fn", "False negatives.")
@_cell("--fp", "False positives.")
@_cell("--tn", "True negatives.")
def score(tallies: tuple[str, ...], confidence: float, format: str, **given: int | None) -> None:
    """Work out balanced accuracy and its interval from a few counts.

    Give CORRECT/TOTAL for each class: 27/30, or cat=27/30.
    """
    from classwise.inputs.calculator.tallies import (
        NEGATIVE,
        POSITIVE,
        four_cells,
        parse_tallies,
        tallied_predictions,
    )
    from classwise.render.data.encoding import to_json
    from classwise.render.data.review import calculator_data
    from classwise.render.terminal.layout import show
    from classwise.render.terminal.summary import calculator_summary
    from classwise.review.evaluate import evaluate

    cells = [n for n in map(given.get, ("tp", "fn", "fp", "tn")) if n is not None]
    if len(cells) != (0 if tallies else 4):
        raise InputError(
            "give either correct/total for each class, or all of --tp, --fn, --fp and --tn",
            "as in: classwise score 27/30 40/50",
        )
    counts = parse_tallies(tallies) if tallies else four_cells(*cells)
    aliases = {} if tallies else {"sensitivity": POSITIVE, "specificity": NEGATIVE}
    evaluation = evaluate(tallied_predictions(counts), Options(confidence=confidence))
    if format == "json":
        click.echo(to_json(calculator_data(evaluation, aliases)), nl=False)
    else:
        show(lambda width: calculator_summary(evaluation, aliases, width))
