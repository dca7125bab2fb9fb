"""Decides which failures are worth another try, and how long to wait for it."""

from collections.abc import Callable
from time import sleep, time
from typing import TypeVar

import httpx

from classwise.errors import ClasswiseError

Result = TypeVar("Result")

PAUSES = (2, 4, 8)  # Retries wait these seconds, unless the service asks for longer.
RATE_LIMIT_PAUSE = 60  # GitHub advises this where it names no time.
LONGEST_PAUSE = 120


class TemporaryError(ClasswiseError):
    """This error may pass, after `pause` seconds if the service named a time."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message, "run the job again later")
        self.pause = pause


class UnansweredError(TemporaryError):
    """This error means that a request got no answer, so the service may still be working on it."""


def retrying(attempt: Callable[[], Result]) -> Result:
    """Return an attempt's result, and try again a few times after a temporary error."""
    for pause in PAUSES:
        try:
            return attempt()
        except TemporaryError as error:
            if error.pause > LONGEST_PAUSE:
                raise ClasswiseError(
                    error.message, f"run the job again in {error.pause / 60:.0f} minutes"
                ) from None
            sleep(max(pause, error.pause))
    return attempt()


def requested_pause(response: httpx.Response) -> float | None:
    """Return the seconds that a refusal asks us to wait, or None if it is no rate limit."""
    retry_after = response.headers.get("retry-after", "")
    reset = response.headers.get("x-ratelimit-reset", "")
    if retry_after.isdecimal():
        return int(retry_after)
    # Every answer from GitHub names the next reset, which matters only once nothing remains.
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return int(reset) - time() + 1
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS or "rate limit" in response.text:
        return RATE_LIMIT_PAUSE
    return None
