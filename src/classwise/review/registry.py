"""Lists functions as they are defined, so that adding one takes no second line elsewhere."""

from typing import TypeVar

Function = TypeVar("Function")


class Registry(list[Function]):
    """A registry holds the functions that `add` decorates, in the order of their source."""

    def add(self, function: Function) -> Function:
        """List a function, and leave it as it is."""
        self.append(function)
        return function
