"""The `classwise` command parses options, calls the library and chooses the exit code.

This module is its entry point. It imports no other library at the top, because Python answers a
failed import with exit code 1, which here means that the gate failed.
"""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from classwise.cli.failures import DONE, FAILED, GATE_FAILED, GateFailed, explain

# Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
LIBRARY_SETTINGS = {
    # NumPy's threads would spin on the cores that parse the files, and our matrices are small.
    "OPENBLAS_NUM_THREADS": "1",
    # Arrow's own allocator parses a tenth slower, and holds on to as much again as it hands out.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def main() -> NoReturn:
    """Run the command, and exit with 0 if it is done, 1 if the gate failed, and otherwise 2."""
    code = FAILED
    # This runs after the libraries' own handlers, and spares Python the freeing of every module.
    atexit.register(lambda: os._exit(code))
    try:
        _fail_if_a_library_exits()
        code = _run()
    except BaseException as error:
        for heading, text in explain(error):
            print(f"{heading}: {text}", file=sys.stderr, flush=True)
    finally:
        if code == FAILED:
            # This also drops an error in printing the error, and does not wait for a thread that
            # is still reading a file or pipe.
            os._exit(FAILED)
    sys.exit(code)


def _with_room_for_calls(function: Callable[[], int]) -> Callable[[], int]:
    """Give a function a frame so large that all which it calls fits into the same block of memory.

    CPython keeps frames in blocks of 16 KB, and a loop that calls across the end of one allocates
    and frees the next every time. Depending on luck, that took from 30 to 100 ms of the imports.
    """
    function.__code__ = function.__code__.replace(co_stacksize=17_000)  # Its block is 256 KB.
    return function


@_with_room_for_calls
def _run() -> int:
    """Run the command, and return its exit code once all its output is written."""
    gc.set_threshold(200_000)  # Imports make many objects and no garbage.
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    _prepare_streams()
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # `nohup` must keep working.
            signal.signal(number, _interrupt)

    from classwise.cli.commands import app

    code = DONE
    try:
        # Patterns are ours to expand, and the * of `recall[*]` is none.
        app(windows_expand_args=False)
    except GateFailed:
        code = GATE_FAILED
    except SystemExit as leaving:
        # Click exits with 1 on a broken pipe or an abort.
        code = FAILED if leaving.code else DONE
    sys.stdout.flush()
    sys.stderr.flush()
    return code


def _fail_if_a_library_exits() -> None:
    """Make the process end with 2, whatever is passed to C's `exit`.

    OpenBLAS, which NumPy loads, calls `exit(1)` when it is short of memory, and Python cannot
    catch that.
    """
    if os.name == "posix":
        with suppress(ImportError, AttributeError):  # Some builds of Python have no way into C.
            import ctypes

            libc = ctypes.CDLL(None)
            libc.__cxa_atexit(libc._exit, ctypes.c_void_p(FAILED), None)


def _prepare_streams() -> None:
    """Make both streams UTF-8, and refuse a closed one, whose output Python drops in silence."""
    if sys.stderr is None:
        os._exit(FAILED)
    if sys.stdout is None:
        raise OSError("standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _interrupt(*_: object) -> NoReturn:
    """Stop as Ctrl-C does, so that a half-written output is removed."""
    # `timeout` and shells signal twice, and the second must not interrupt that removal.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
