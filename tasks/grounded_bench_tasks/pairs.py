"""Metrics for items that come in pairs with opposite answers. Both items of a pair get the pair's value."""

from collections.abc import Callable, Sequence

from grounded_bench import BenchError, Grid, Metric, Sample
from grounded_bench.stats import TIE_DECIMALS, Outcomes


def contrast(samples: Sequence[Sample], *, same: str, balance: str | None = None) -> Outcomes | None:
    """How often the change from one item to its partner moves the odds of their answers the right way.

    A liking for either answer is in both items' odds, and so cancels.
    """

    def credit(one: Sample, other: Sample) -> float:
        shift = round(_margin(one, other) + _margin(other, one), TIE_DECIMALS)
        return 0.5 if shift == 0 else float(shift > 0)

    return _by_pair(samples, same, balance, credit, floor=1 / 2)


def both_right(samples: Sequence[Sample], *, same: str, balance: str | None = None) -> Outcomes | None:
    """How often both items of a pair are right. The floor is that of guessing each on its own."""

    def credit(one: Sample, other: Sample) -> float:
        return (one.correct or 0) * (other.correct or 0)

    return _by_pair(samples, same, balance, credit, floor=1 / len(samples[0].answers or "") ** 2)


def _margin(sample: Sample, partner: Sample) -> float:
    """How far its gold leads its partner's.

    Of replies, the answer given leads by 1, and an invalid one is wrong.
    """
    if sample.gold == partner.gold:
        raise BenchError(f"the items {sample.item!r} and {partner.item!r} are a pair, but have one gold.")
    own, rival = (sample.position_of(str(each.gold)) for each in (sample, partner))
    if sample.scores and partner.scores:
        return sample.exclusive_scores[own] - sample.exclusive_scores[rival]
    return float(own in sample.picked) - float(rival in sample.picked) if sample.picked else -1


def _by_pair(
    samples: Sequence[Sample],
    same: str,
    balance: str | None,
    credit: Callable[[Sample, Sample], float],
    floor: float,
) -> Outcomes | None:
    """An item whose partner is not among the samples is left out."""
    groups: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        groups.setdefault((sample.get(same), sample.prompt), []).append(sample)
    for (name, _), group in groups.items():
        if len(group) > 2 or (len(group) == 2 and group[0].item == group[1].item):
            raise BenchError(f"it needs one line for each of two items, which {same} {name!r} has not.")
    values = {key: credit(*group) for key, group in groups.items() if len(group) == 2}
    if not values:
        return None
    grid = Grid([sample for sample in samples if (sample.get(same), sample.prompt) in values])
    table = grid.single(lambda sample: values[sample.get(same), sample.prompt])
    classes = [sample.get(balance) for sample in grid.items] if balance else None
    return grid.outcomes(table, floor=floor, classes=classes)


CONTRAST = Metric(contrast, tag_options=("same", "balance"))
BOTH_RIGHT = Metric(both_right, tag_options=("same", "balance"))
