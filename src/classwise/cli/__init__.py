"""The `classwise` command: parse options, call the library, choose the exit code."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from classwise import __version__
from classwise.cli import comment, report, score
from classwise.cli.failures import FAILED, exiting_with_2

app = typer.Typer(
    help="Is this model better, and at what cost to which class?",
    epilog="Start with: classwise report main.csv candidate.csv -o report.html",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(epilog=report.EXAMPLES)(exiting_with_2(report.report))
app.command(epilog=score.EXAMPLES)(exiting_with_2(score.score))
app.command()(exiting_with_2(comment.comment))


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"classwise {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except SystemExit as leaving:
        if leaving.code == FAILED:  # do not wait for a thread that is still reading a file or pipe
            sys.stderr.flush()
            os._exit(FAILED)
        raise
