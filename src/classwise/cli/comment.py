"""`classwise comment`, which puts a report on the current pull request."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from classwise.cli.parameters import argument
from classwise.errors import InputError

FROM_CI = "from the CI system"


def comment(
    report: Annotated[Path, argument("REPORT.md")],
    pull_request: Annotated[
        int | None,
        typer.Option(
            "--pr", metavar="N", min=1, help="The pull or merge request.", show_default=FROM_CI
        ),
    ] = None,
    repository: Annotated[
        str | None,
        typer.Option("--repo", metavar="OWNER/NAME", help="Its repository.", show_default=FROM_CI),
    ] = None,
    key: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help="Keeps several reports apart: one comment each.",
            show_default=False,
        ),
    ] = "",
    report_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Add a link to the full report.")
    ] = None,
    service: Annotated[
        Literal["github", "gitlab"] | None,
        typer.Option(
            metavar="github|gitlab",
            help="Where to comment, if the environment has variables for both.",
        ),
    ] = None,
) -> None:
    """Create or update one comment on the current pull or merge request.

    REPORT.md is the Markdown that classwise report wrote.

    Reads GITHUB_TOKEN (or GH_TOKEN) and GITHUB_API_URL; on GitLab, GITLAB_TOKEN and CI_API_V4_URL.
    """
    from classwise.publish import find_thread, publish  # Loading httpx would slow down --help.

    markdown = _read(report)
    thread = find_thread(os.environ, service=service, repository=repository, number=pull_request)
    published = publish(markdown, thread, key=key, report_url=report_url)
    typer.echo(f"{'Created' if published.created else 'Updated'} comment {published.location}")


def _read(report: Path) -> str:
    hint = "write one with classwise report -o report.md"
    if report.suffix.lower() in (".html", ".pdf", ".json"):
        raise InputError(f"{report} is not a Markdown report", hint)
    try:
        return report.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {report}: {error.strerror}", hint) from None
    except UnicodeDecodeError:
        raise InputError(f"{report} is not UTF-8 text", hint) from None
