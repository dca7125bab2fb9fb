"""Gathers the subcommands into one Typer application."""

import functools
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from classwise import __version__
from classwise.cli import comment, report, score
from classwise.cli.failures import FAILED, explain
from classwise.cli.parameters import NO_METAVAR


class _PlainHelpOption:
    """This mixin keeps Typer from printing `<bool>` beside `--help`."""

    def get_help_option(self, ctx: Any) -> Any:
        option = super().get_help_option(ctx)  # type: ignore[misc]
        option.metavar = NO_METAVAR
        return option


class _Group(_PlainHelpOption, TyperGroup):
    pass


class _Command(_PlainHelpOption, TyperCommand):
    pass


def _explaining_failures(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a subcommand, so that it explains any failure without a traceback and exits with 2."""

    @functools.wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except (Exception, KeyboardInterrupt) as error:
            for heading, text in explain(error):
                colour = "red" if heading == "error" else None
                typer.echo(typer.style(f"{heading}: ", colour, bold=True) + text, err=True)
            raise typer.Exit(FAILED) from None

    return guarded


app = typer.Typer(
    cls=_Group,
    help="Is this model better, and at what cost to which class?",
    epilog="Start with: classwise report main.csv candidate.csv -o report.html",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=_Command, epilog=report.EXAMPLES)(_explaining_failures(report.report))
app.command(cls=_Command, epilog=score.EXAMPLES)(_explaining_failures(score.score))
app.command(cls=_Command)(_explaining_failures(comment.comment))


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"classwise {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            metavar=NO_METAVAR,
            callback=_print_version,
            is_eager=True,
            help="Show the version.",
        ),
    ] = False,
) -> None:
    pass
