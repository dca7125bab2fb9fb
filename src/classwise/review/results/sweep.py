"""Defines what is known of the runs besides their predictions: settings and measurements."""

from msgspec import Struct

from classwise.inputs.run_info import RunInfo, Setting
from classwise.metrics.estimate import Estimate


class TradePoint(Struct, frozen=True, kw_only=True):
    """A trade point sets one run's headline against its cost.

    Attributes:
        on_frontier: It is true if no other run is cheaper and as good, or as cheap and better.
    """

    run: str
    cost: float
    headline: Estimate[float]
    tied_with_best: bool
    on_frontier: bool


class TradeOff(Struct, frozen=True, kw_only=True):
    """A trade-off sets the headline against a number of which less is better.

    Attributes:
        name: This is that number's name.
        points: They come cheapest first. A run that lacks the number or the headline has none.
        cheapest: This is the cheapest run that ties with the best, which `sentence` names.
    """

    name: str
    points: tuple[TradePoint, ...]
    cheapest: str | None
    sentence: str


class Sweep(Struct, frozen=True, kw_only=True):
    """A sweep holds the runs' settings.

    Attributes:
        info: These are each run's settings by name. A run, or a setting, may be absent.
        varying: These settings differ between the runs. The trade-off's comes first.
        constant: These are the settings that every run is known to share.
    """

    info: RunInfo
    varying: tuple[str, ...]
    constant: dict[str, Setting]
    trade_off: TradeOff | None
