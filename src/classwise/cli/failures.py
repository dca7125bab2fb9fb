"""Exit code 1 means that the gate failed, so every other failure must give 2, a crash too."""

import functools
import os
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

import typer

from classwise.errors import ClasswiseError
from classwise.text import printable

GATE_FAILED, FAILED = 1, 2


def exiting_with_2(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except typer.Exit:
            raise
        except ClasswiseError as error:
            _fail(error.message, error.hint)
        except KeyboardInterrupt:
            _fail("interrupted")
        except MemoryError:
            _fail("out of memory", "count the rows first, and give the counts with --count-column")
        except OSError as error:
            _fail(str(error))
        except Exception as error:
            if os.environ.get("CLASSWISE_DEBUG"):
                traceback.print_exc()
            _fail(
                f"classwise itself failed ({type(error).__name__}: {error})",
                "please report this; CLASSWISE_DEBUG=1 shows where",
            )

    return guarded


def _fail(message: str, hint: str | None = None) -> NoReturn:
    typer.echo(typer.style("error: ", "red", bold=True) + printable(message), err=True)
    if hint:
        typer.echo(typer.style("hint: ", bold=True) + printable(hint), err=True)
    raise typer.Exit(FAILED)
