"""Gathers the subcommands into one Click application."""

from typing import Any

import click

from classwise import __version__
from classwise.cli.comment import comment
from classwise.cli.failures import FAILED, explain
from classwise.cli.report import report
from classwise.cli.score import score


class _Application(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Run a subcommand. Explain any failure without a traceback, and exit with 2."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (Exception, KeyboardInterrupt) as error:
            for heading, text in explain(error):
                colour = "red" if heading == "error" else None
                click.echo(click.style(f"{heading}: ", colour, bold=True) + text, err=True)
            ctx.exit(FAILED)


@click.group(
    "classwise",
    cls=_Application,
    commands=[report, score, comment],
    epilog="Start with: classwise report main.csv candidate.csv -o report.html",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="classwise %(version)s", help="Show the version.")
def app() -> None:
    """Is this model better, and at what cost to which class?"""
