"""`classwise report`, a thin layer over `compare()`."""

import inspect
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

import classwise
from classwise.cli.config import read_config
from classwise.cli.failures import GateFailed
from classwise.cli.parameters import argument, option_parameters
from classwise.cli.progress import showing_progress
from classwise.errors import InputError
from classwise.inputs.readers.configuration import PYPROJECT, Configuration
from classwise.options import FILES, OUTPUT, Options, suggestion
from classwise.text import printable, quoted

Format = Literal["terminal", "markdown", "json"]

EXAMPLES = """Examples:

classwise report main.csv candidate.csv -o report.html -o report.pdf

classwise report submissions/ --truth solution.csv

classwise report main=old.csv new.csv --fail-on-regression -o comment.md

Exit codes: 0 done, 1 the gate failed, 2 anything else.

Flags win over the file: --no-fail-on-regression switches a configured gate off."""


def report(
    runs: Annotated[list[str], argument("RUN")],
    format: Annotated[
        Format | None,
        typer.Option(
            metavar="FORMAT",
            help="What to print: terminal (the default), markdown or json.",
            rich_help_panel=OUTPUT,
            show_default=False,
        ),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=r"These options in TOML. By default \[tool.classwise] in ./pyproject.toml.",
            rich_help_panel=FILES,
        ),
    ] = None,
    **flags: Any,
) -> None:
    """Compare models' predictions, and write the review.

    Each RUN is a file, folder or pipe of predictions: PATH or NAME=PATH.
    """
    given = {
        name: value
        for name, value in (flags | {"format": format}).items()
        if value not in (None, [])
    }
    options = read_config(config) | given
    shown = options.pop("format", "terminal")
    if shown not in get_args(Format):
        raise InputError(
            f"--format cannot be {quoted(shown)}", suggestion(str(shown), get_args(Format))
        )

    configuration = Configuration(path=config or PYPROJECT, flags=frozenset(given))
    with showing_progress():
        result = classwise.compare(runs, _configuration=configuration, **options)
    if shown == "terminal":
        from rich.console import Console

        Console(highlight=False).print(result, "")
    else:
        typer.echo(result.to_json() if shown == "json" else result.to_markdown(), nl=False)

    written = dict.fromkeys(Options.of(options).output)
    for path in written:
        typer.echo(f"Wrote {printable(str(path))}", err=shown != "terminal")
    if not written and shown == "terminal":
        typer.echo("For the full report, add -o report.html or -o report.pdf.")
    if result._search_may_help and shown == "terminal":
        typer.echo("To search the unused columns for where it fell, add --find-slices.")
    if not result.passed:
        raise GateFailed


# Typer reads a command's parameters from its signature, so put the options in place of **flags.
_runs, _format, _config, _ = inspect.signature(report).parameters.values()
_format, _config = (own.replace(kind=own.KEYWORD_ONLY) for own in (_format, _config))
_output, *_others = option_parameters()
report.__signature__ = inspect.Signature([_runs, _output, _format, *_others, _config])  # type: ignore[attr-defined]
