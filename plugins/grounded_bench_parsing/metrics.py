"""UPOS, UAS and LAS. Each word counts once, as in the CoNLL 2018 shared task."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from grounded_bench import Grid, Metric, Sample
from grounded_bench.stats import Outcomes

Reading = Callable[[Sample], Any]


def _extra(sample: Sample, key: str) -> Any:
    return (sample.extra or {})[key]


def _head(arc: str | None) -> int:
    return int(str(arc).partition(":")[0])


def _side(sample: Sample) -> int | None:
    """1 if the true head is the next word, and -1 if it is the one before."""
    step = (head := _head(sample.gold)) - _extra(sample, "place")
    return step if head and abs(step) == 1 else None


def _side_and_relation(sample: Sample) -> tuple[int, str] | None:
    return (side, str(sample.gold).partition(":")[2]) if (side := _side(sample)) else None


def _commonest(answers: Iterable[object]) -> int:
    return max(Counter(filter(None, answers)).values(), default=0)


def _accuracy(is_right: Reading, fixed_answer: Reading, samples: Sequence[Sample]) -> Outcomes:
    """`fixed_answer` gives the answer for all words that would get this one right, if there is one."""
    grid = Grid(samples)
    floor = _commonest(map(fixed_answer, grid.items)) / len(grid.items)
    return grid.outcomes(grid.single(is_right), floor=floor)


def _metric(is_right: Reading, fixed_answer: Reading) -> Metric:
    return Metric(partial(_accuracy, is_right, fixed_answer))


UPOS = _metric(lambda s: _extra(s, "upos") == _extra(s, "gold_upos"), lambda s: _extra(s, "gold_upos"))
UAS = _metric(lambda s: _head(s.prediction) == _head(s.gold), _side)
LAS = _metric(lambda s: s.prediction == s.gold, _side_and_relation)
