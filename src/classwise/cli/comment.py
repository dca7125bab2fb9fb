"""`classwise comment`, which puts a report on the current pull request."""

import os
from pathlib import Path
from typing import Literal

import click

from classwise.errors import InputError

FROM_CI = "By default the CI system says."


@click.command(short_help="Put a report on the current pull request.")
@click.argument("report", type=Path, metavar="REPORT.md")
@click.option(
    "--pr",
    "pull_request",
    type=click.IntRange(1),
    metavar="N",
    help=f"The pull or merge request. {FROM_CI}",
)
@click.option("--repo", "repository", metavar="OWNER/NAME", help=f"Its repository. {FROM_CI}")
@click.option(
    "--key", default="", metavar="TEXT", help="Keeps several reports apart: one comment each."
)
@click.option("--report-url", metavar="URL", help="Add a link to the full report.")
@click.option(
    "--service",
    type=click.Choice(["github", "gitlab"]),
    help="Where to comment, if the environment has variables for both.",
)
def comment(
    report: Path,
    pull_request: int | None,
    repository: str | None,
    key: str,
    report_url: str | None,
    service: Literal["github", "gitlab"] | None,
) -> None:
    """Create or update one comment on the current pull or merge request.

    REPORT.md is the Markdown that classwise report wrote.

    Reads GITHUB_TOKEN (or GH_TOKEN) and GITHUB_API_URL; on GitLab, GITLAB_TOKEN and CI_API_V4_URL.
    """
    from classwise.publish import find_thread, publish  # Loading httpx would slow down --help.

    markdown = _read(report)
    thread = find_thread(os.environ, service=service, repository=repository, number=pull_request)
    published = publish(markdown, thread, key=key, report_url=report_url)
    click.echo(f"{'Created' if published.created else 'Updated'} comment {published.location}")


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
