"""`classwise score`, which works out balanced accuracy from a few counts."""

from typing import Annotated, Any, Literal

import typer

from classwise.cli.parameters import argument
from classwise.errors import InputError
from classwise.options import Options

EXAMPLES = """Examples:

classwise score cat=27/30 dog=40/50 fox=10/20

classwise score --tp 45 --fn 5 --fp 150 --tn 800"""


def _cell(name: str, meaning: str) -> Any:
    return typer.Option(
        name, min=0, metavar="N", help=meaning, rich_help_panel="Or, for two classes"
    )


def score(
    tallies: Annotated[list[str] | None, argument("CORRECT/TOTAL")] = None,
    true_positives: Annotated[int | None, _cell("--tp", "True positives.")] = None,
    false_negatives: Annotated[int | None, _cell("--fn", "False negatives.")] = None,
    false_positives: Annotated[int | None, _cell("--fp", "False positives.")] = None,
    true_negatives: Annotated[int | None, _cell("--tn", "True negatives.")] = None,
    confidence: Annotated[
        float, typer.Option(metavar="LEVEL", help="The level of the intervals.")
    ] = Options.confidence,
    format: Annotated[
        Literal["terminal", "json"], typer.Option(metavar="terminal|json", help="What to print.")
    ] = "terminal",
) -> None:
    """Work out balanced accuracy and its interval from a few counts.

    Give CORRECT/TOTAL for each class: 27/30, or cat=27/30.
    """
    from rich.console import Console

    from classwise.inputs.tallies import (
        NEGATIVE,
        POSITIVE,
        four_cells,
        parse_tallies,
        tallied_predictions,
    )
    from classwise.render.json_data import calculator_data, to_json
    from classwise.render.terminal import calculator_view
    from classwise.review.evaluate import evaluate

    cells = [
        n
        for n in (true_positives, false_negatives, false_positives, true_negatives)
        if n is not None
    ]
    if len(cells) != (0 if tallies else 4):
        raise InputError(
            "give either correct/total for each class, or all of --tp, --fn, --fp and --tn",
            "as in: classwise score 27/30 40/50",
        )
    counts = parse_tallies(tallies) if tallies else four_cells(*cells)
    aliases = {} if tallies else {"sensitivity": POSITIVE, "specificity": NEGATIVE}
    evaluation = evaluate(tallied_predictions(counts), Options(confidence=confidence))
    if format == "json":
        typer.echo(to_json(calculator_data(evaluation, aliases)), nl=False)
    else:
        Console(highlight=False).print(calculator_view(evaluation, aliases))
