"""Declares the command line's options, most of them from `Options`, and lists them in groups."""

from collections import defaultdict
from typing import Any, Literal, get_args, get_origin

import click

from classwise.options import DEFAULTS, HELP, TYPES, Help, flag


class Option(click.Option):
    """An option that `--help` lists under its group's heading."""

    def __init__(self, declarations: list[str], *, group: str, **settings: Any) -> None:
        super().__init__(declarations, **settings)
        self.group = group


class Command(click.Command):
    """A command whose help has a section for each group of options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the groups in the order in which they first appear."""
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[getattr(parameter, "group", "Options")].append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)


def review_options() -> list[click.Parameter]:
    """Declare each of `Options`. What was not given is None, and leaves the configuration alone."""
    return [_option(name, TYPES[name], about) for name, about in HELP.items()]


def _option(name: str, annotation: Any, about: Help) -> Option:
    default, declaration = getattr(DEFAULTS, name), flag(name)
    if annotation == bool | None:
        declaration += f"/--no-{declaration[2:]}"
    return Option(
        [*filter(None, [about.short_flag]), declaration],
        group=about.group,
        help=about.text + (f" Default: {default}." if default else ""),
        metavar=about.metavar,
        default=None,
        **_parsing(annotation),
    )


def _parsing(annotation: Any) -> dict[str, Any]:
    if get_origin(annotation) is tuple:
        return {"multiple": True}
    if get_origin(annotation) is Literal:
        return {"type": click.Choice(get_args(annotation))}
    kind = next(iter(get_args(annotation)), annotation)
    return {"is_flag": True} if kind is bool else {"type": kind if kind in (int, float) else str}
