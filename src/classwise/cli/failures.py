"""Defines the exit codes, and words each failure for the user."""

import os

from classwise.errors import ClasswiseError
from classwise.text import printable

DONE, GATE_FAILED, FAILED = 0, 1, 2


class GateFailed(SystemExit):
    """This is the only exit with code 1. Its type tells it from a library's `sys.exit(1)`."""

    def __init__(self) -> None:
        super().__init__(GATE_FAILED)


def explain(error: BaseException) -> list[tuple[str, str]]:
    """Return the lines that tell of a failure, each as a heading and a printable text."""
    hint = None
    match error:
        case ClasswiseError():
            message, hint = error.message, error.hint
        case BrokenPipeError():  # Whoever reads, such as `head`, has all that it wants.
            return []
        case KeyboardInterrupt():
            message = "interrupted"
        case MemoryError():
            message = "out of memory"
            hint = "count the rows first, and give the counts with --count-column"
        case OSError():
            message = str(error)
        case ImportError():
            # NumPy puts a page of advice before the cause.
            cause = str(error).strip().rpartition("\n")[2]
            message = f"cannot load a library: {cause}"
            hint = "if memory is capped, raise the cap; otherwise install classwise again"
        case _:
            if os.environ.get("CLASSWISE_DEBUG"):
                import traceback

                traceback.print_exception(error)
            message = f"classwise itself failed ({type(error).__name__}: {error})"
            hint = "please report this; CLASSWISE_DEBUG=1 shows where"
    return [("error", printable(message)), *([("hint", printable(hint))] if hint else [])]
