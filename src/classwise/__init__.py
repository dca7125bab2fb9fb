"""classwise turns several models' predictions into one review report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from classwise.errors import ClasswiseError, InputError

if TYPE_CHECKING:
    from classwise.api import compare
    from classwise.report import Report
    from classwise.scoring import ConfusionMatrix, balanced_accuracy

__all__ = [
    "ClasswiseError",
    "ConfusionMatrix",
    "InputError",
    "Report",
    "balanced_accuracy",
    "compare",
]
__version__ = "0.2.0"

# These are loaded on first use, so that importing the package, and `--help`, need no NumPy.
_HOMES = {
    "Report": "report",
    "compare": "api",
    "ConfusionMatrix": "scoring",
    "balanced_accuracy": "scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'classwise' has no attribute {name!r}")
    return getattr(import_module(f"classwise.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
