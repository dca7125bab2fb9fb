"""Words the runs' settings, and which of the best runs is the cheapest."""

from collections.abc import Mapping

from classwise.inputs.run_info import Setting
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Verdict
from classwise.review.results.overall import Overall
from classwise.review.results.sweep import TradeOff
from classwise.text import UNDEFINED, cell, code, folded, model, shorten


def write_setting(value: Setting | None, width: int = 60) -> str:
    """Write a setting for a sentence or a table. Text becomes a piece, as it is a user's."""
    if value is None:
        return UNDEFINED
    if isinstance(value, str):
        return cell(shorten(value, width))
    if isinstance(value, int) or 1e4 <= abs(value) < 1e15:
        return f"{round(value):,}"
    return f"{value:.4g}".replace("e-0", "e-")


def word_trade_off(
    evaluation: Evaluation | Overall, name: str, costs: Mapping[str, float], cheapest: str | None
) -> str:
    """Name the cheapest run that this test cannot tell from the best."""
    best, metric = evaluation.best, evaluation.metric
    tied = [run for run, own in evaluation.models.items() if own.tied_with_best]
    lacking = [run for run in tied if run not in costs]
    unknown = f" {code(name)} is not known for {folded(lacking, model)}." if lacking else ""
    if cheapest is None:
        return f"No run that ties for best can be weighed by {code(name)}.{unknown}"
    cost = write_setting(costs[cheapest])
    if len(tied) == 1:
        return f"No run ties with {model(best.name)}, whose {code(name)} is {cost}."
    start = (
        f"Of the {len(tied)} runs that tie for best, {model(cheapest)} has the lowest {code(name)}"
    )
    if cheapest == best.name:
        return f"{start}, {cost}, and also scores best.{unknown}"
    against = f", whose own is {write_setting(costs[best.name])}" if best.name in costs else ""
    gap = evaluation.models[cheapest].headline.value - best.headline.value
    standing = f"{metric.unit.amount(gap)} behind" if round(gap, 12) else "level with"
    return f"{start}: {cost}. It is {standing} {model(best.name)}{against}.{unknown}"


def lead_with_cheapest(verdict: Verdict, trade_off: TradeOff) -> Verdict:
    """Put the trade-off's answer above the verdict, if there are tied runs to choose from."""
    if trade_off.cheapest is None or sum(point.tied_with_best for point in trade_off.points) < 2:
        return verdict
    first, *others = verdict.details or ("",)
    return Verdict(
        headline=f"{model(trade_off.cheapest)} ties for best, at the lowest {code(trade_off.name)}",
        details=(f"{verdict.headline}. {first}".strip(), *others),
    )
