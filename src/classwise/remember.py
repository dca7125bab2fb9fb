"""Lets an object work a thing out once, however often it is asked for."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])
Value = TypeVar("Value")


class lazy(Generic[Value]):  # noqa: N801
    """An attribute that is computed on first use. Threads that ask at once get the same object.

    `cached_property` before Python 3.12 locks all instances at once, so threads would queue.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = instance.__dict__.setdefault(self.compute.__name__, self.compute(instance))
        return value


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
