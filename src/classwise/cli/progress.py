"""Shows the library's steps as a spinner on a terminal, and its warnings anywhere."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from classwise.text import printable

PATIENCE = 1.0  # The spinner shows only after this many seconds of work.


class _Progress(logging.Handler):
    step = "Starting"

    def emit(self, record: logging.LogRecord) -> None:
        """Print a warning at once, and keep any other message as the current step."""
        if record.levelno >= logging.WARNING:
            click.echo(f"warning: {printable(record.getMessage())}", err=True)
        else:
            self.step = printable(record.getMessage())

    def spin(self, until_done: ExitStack) -> None:
        """Show a spinner beside the current step, until the stack closes."""
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Any:
            spinner.text = Text(self.step)
            return spinner

        console = Console(stderr=True)
        live = Live(console=console, transient=True, get_renderable=current, refresh_per_second=10)
        until_done.enter_context(live)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what the library logs while the block runs."""
    log, progress = logging.getLogger("classwise"), _Progress()
    log.setLevel(logging.INFO)
    log.addHandler(progress)
    with ExitStack() as until_done:
        until_done.callback(log.removeHandler, progress)
        timer = threading.Timer(PATIENCE, progress.spin, [until_done])
        if sys.stderr.isatty():
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
