"""The row in which copies of a model learn new words. No peer does that, so it is set beside our own code."""

from dataclasses import dataclass, replace
from typing import cast
from unittest.mock import patch

from contenders import Work, ours, scores_of
from grounded_bench.requests import BLANK, HIDDEN, Request
from grounded_bench_local import TunedInfill
from measuring import Timing, apart
from races import Outcome, Rows, largest_gap

DISTILBERT = "distilbert/distilbert-base-uncased"


@dataclass(frozen=True)
class Lessons(Work):
    """The two lessons of one verb under every seed, with one share of their steps and of their sentences."""

    share: float = 1

    def requests(self) -> list[Request]:
        asked = [r for r in cast(list[TunedInfill], super().requests()) if "spray" in r.tuning.sentences[0]]
        # A sentence's two questions are read from one pass, so they stay together.
        kept = set(
            sorted({request.text.replace(BLANK, HIDDEN) for request in asked})[:: round(1 / self.share)]
        )
        shorter = {
            tuning: replace(tuning, steps=max(round(tuning.steps * self.share), 1))
            for tuning in {request.tuning for request in asked}
        }
        return [
            replace(request, tuning=shorter[request.tuning])
            for request in asked
            if request.text.replace(BLANK, HIDDEN) in kept
        ]


def without_shortcuts(work: Work) -> Timing:
    """Every gradient goes down to the input, and every copy reads every sentence."""
    from grounded_bench_local import Forward

    with (
        patch("grounded_bench_local.tuning._learns_below_head", return_value=True),
        patch("grounded_bench_local.language_model.SharingForward", lambda model, *_: Forward(model)),
    ):
        return ours(work)


def novel_nouns(title: str, scale: float) -> str:
    work = Lessons("novel_nouns", DISTILBERT, share=min(scale / 5, 1))
    own, whole = apart(ours, work), apart(without_shortcuts, work)
    gap = largest_gap(own.found, scores_of(whole.found))
    return Outcome(own, "ours without its shortcuts", whole, whole, gap).line(title)


ROWS: Rows = {"novel_nouns, DistilBERT": novel_nouns}
