"""Declares Typer's parameters, most of them from the fields of `Options`."""

from dataclasses import Field, fields
from inspect import Parameter
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from classwise.options import Options, flag

NO_METAVAR = " "  # Given none at all, Typer prints a flag's Python type in the help.


def argument(metavar: str) -> Any:
    """Declare a positional argument, which the command's docstring must describe.

    Typer's own list of arguments is hidden, because it prints types such as `<list[str]>`.
    """
    return typer.Argument(metavar=metavar, hidden=True)


def option_parameters() -> list[Parameter]:
    """Return a parameter for each option.

    Each defaults to None, so that what was not given leaves the configuration alone.
    """
    return [
        Parameter(field.name, Parameter.KEYWORD_ONLY, default=None, annotation=_annotation(field))
        for field in fields(Options)
    ]


def _annotation(field: Field[Any]) -> Any:
    about = field.metadata
    option = typer.Option(
        *(about["flags"] or [flag(field.name)]),
        metavar=about["metavar"] or NO_METAVAR,
        # Typer reads help as Rich markup, in which a bracket opens a tag.
        help=about["help"].replace("[", r"\[")
        + (f" Default: {field.default}." if field.default else ""),
        rich_help_panel=about["group"],
        show_default=False,
    )
    return Annotated[_command_line_type(field.type) | None, option]


def _command_line_type(annotation: Any) -> Any:
    if get_origin(annotation) is tuple:
        return list[str]
    if get_origin(annotation) is Literal:
        return annotation
    kind = next(iter(get_args(annotation)), annotation)
    return kind if kind in (bool, int, float) else str
