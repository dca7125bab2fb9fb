"""`classwise report`, a thin layer over `compare()`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

from classwise.cli.config import read_config
from classwise.cli.failures import GateFailed
from classwise.cli.parameters import Command, Option, review_options
from classwise.cli.progress import showing_progress
from classwise.errors import InputError
from classwise.inputs.readers.digests import hash_ahead
from classwise.inputs.side_files.configuration import PYPROJECT, Configuration
from classwise.options import FILES, OUTPUT, Options
from classwise.text import printable, quoted, suggestion

MOST_HASHED_AHEAD = 3  # Later files are as well hashed while they are read.
FORMATS = ("terminal", "markdown", "json")

# Click does not wrap a paragraph that starts with \b.
EXAMPLES = """\b
Examples:
  classwise report main.csv candidate.csv -o report.html -o report.pdf
  classwise report submissions/ --truth solution.csv
  classwise report main=old.csv new.csv --fail-on-regression -o comment.md

Exit codes: 0 done, 1 the gate failed, 2 anything else."""


@click.command(cls=Command, params=review_options(), epilog=EXAMPLES)
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--format",
    cls=Option,
    group=OUTPUT,
    type=click.Choice(FORMATS),
    metavar="FORMAT",
    help="What to print: terminal (the default), markdown or json.",
)
@click.option(
    "--config",
    cls=Option,
    group=FILES,
    type=Path,
    metavar="FILE",
    help="These options in TOML. By default [tool.classwise] in ./pyproject.toml. Flags win.",
)
def report(runs: tuple[str, ...], config: Path | None, **flags: Any) -> None:
    """Compare models' predictions, and write the review.

    Each RUN is a file, folder or pipe of predictions: PATH or NAME=PATH.
    """
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    options = read_config(config) | given
    shown = options.pop("format", "terminal")
    if shown not in FORMATS:
        raise InputError(f"--format cannot be {quoted(shown)}", suggestion(str(shown), FORMATS))

    configuration = Configuration(path=config or PYPROJECT, flags=frozenset(given))
    outputs = Options.of(options).output
    hash_ahead(Path(run.rpartition("=")[2]) for run in runs[:MOST_HASHED_AHEAD])
    with _preparing(outputs), showing_progress():
        from classwise.api import review  # With NumPy, it would slow down --help.

        result = review(list(runs), options, configuration)
    if shown == "terminal":
        from classwise.render.terminal.layout import show

        show(result._to_terminal)
    else:
        click.echo(result.to_json() if shown == "json" else result.to_markdown(), nl=False)

    written = dict.fromkeys(outputs)
    for path in written:
        click.echo(f"Wrote {printable(str(path))}", err=shown != "terminal")
    if not written and shown == "terminal":
        click.echo("For the full report, add -o report.html or -o report.pdf.")
    if result._search_may_help and shown == "terminal":
        click.echo("To search the unused columns for where it fell, add --find-slices.")
    if not result.passed:
        raise GateFailed


def _preparing(outputs: Iterable[Path]) -> AbstractContextManager[None]:
    """Load WeasyPrint on another core while the review is computed, if a PDF is asked for."""
    if not any(path.suffix.lower() == ".pdf" for path in outputs):
        return nullcontext()
    from classwise.render.page.printer import printing_ahead

    return printing_ahead()
