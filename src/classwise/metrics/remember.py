"""Lets an object work a thing out once, however many metrics and comparisons ask for it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """Keep a method's result for each set of positional arguments, as long as its object lives.

    `functools.cache` would keep the object alive, and these are as large as the rows. For the same
    reason, a result must not refer to its object: only the garbage collector could free that.
    """

    @wraps(method)
    def remembering(self: Any, *arguments: Any) -> Any:
        known = self.__dict__.setdefault(f"_results_of_{method.__name__}", {})
        if arguments not in known:
            known[arguments] = method(self, *arguments)
        return known[arguments]

    return cast(Method, remembering)
