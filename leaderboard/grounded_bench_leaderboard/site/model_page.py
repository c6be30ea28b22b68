"""What a model's page shows: its figures on each task, by the metric that the reader chooses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grounded_bench.results import GAIN_FROM_SEEING, PICTURES, Result
from grounded_bench_leaderboard.boards import Board, Entry
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.selection import HEADLINE
from grounded_bench_leaderboard.site.charts import Axis
from grounded_bench_leaderboard.site.task_page import View

SWITCHED = {HEADLINE: "Headline", "calibrated": "Calibrated", "published": "Published prompts"}
"""The figures that many tasks have."""


class Standing(NamedTuple):
    view: View
    board: Board
    entry: Entry

    @property
    def is_bounded(self) -> bool:
        return self.entry.run.headline.scale != "real"

    @property
    def has_references(self) -> bool:
        return self.view.human is not None or bool(self.view.published)


class Profile(NamedTuple):
    """One model's standings, in the order of the front page's tasks."""

    standings: Sequence[Standing]

    def under(self, key: str) -> list[Standing]:
        return [standing for standing in self.standings if standing.view.key == key]

    @property
    def gains(self) -> list[Standing]:
        return [
            standing
            for standing in self.standings
            if standing.entry.run.is_gain and standing.entry.result.description == GAIN_FROM_SEEING
        ]

    @property
    def uncontrolled(self) -> list[str]:
        """The tasks on which it saw pictures, and has no gain."""
        controlled = {standing.board.task for standing in self.gains}
        return [
            board.task
            for _, board, entry in self.under(HEADLINE)
            if PICTURES in entry.result.provenance.data_sha256 and not board.reading.blind
            if board.task not in controlled
        ]

    @property
    def with_references(self) -> list[Standing]:
        return [each for each in self.standings if each.has_references]


def profiles(models: Sequence[Model], views: Mapping[str, Sequence[View]]) -> dict[Model, Profile]:
    found: dict[Model, list[Standing]] = {model: [] for model in models}
    for view in (view for own in views.values() for view in own):
        for board in view.boards:
            for model, entry in board.by_model.items():
                found[model].append(Standing(view, board, entry))
    return {model: Profile(standings) for model, standings in found.items()}


def shared_axis(standings: Iterable[Standing], *ends: float) -> Axis:
    """An unbounded figure has its own unit, so it is not drawn beside the others."""
    return Axis([*ends, *(end for each in standings if each.is_bounded for end in each.entry.result.ci95)])


def provenance(result: Result) -> Iterator[tuple[str, object]]:
    made = result.provenance
    yield "run on", f"{made.created[:16].replace('T', ' ')} UTC"
    for key, value in (*made.model.items(), *made.scoring.items(), ("other libraries", made.libraries)):
        if value:
            yield key, ", ".join(f"{k} {v}" for k, v in value.items()) if isinstance(value, dict) else value
    yield "task version", made.task_version
    for key, value in (
        ("task", made.task_sha256),
        ("prompts", made.prompts_sha256),
        *made.data_sha256.items(),
    ):
        yield f"SHA-256 of {key}", value
