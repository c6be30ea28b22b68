"""The front page's chart of one group, and the sections under which tasks are listed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from grounded_bench import Task
from grounded_bench.stats import Interval
from grounded_bench_leaderboard.boards import Board, Standings
from grounded_bench_leaderboard.models import Model
from grounded_bench_leaderboard.overall import GroupRanking, Score, group_tasks, has_scale, pooled_scores
from grounded_bench_leaderboard.site.charts import Axis
from grounded_bench_leaderboard.words import capitalised, in_words

EVERYTHING = "all"
PICTURES, OTHER = "With pictures", "Other tasks"
MOST_COLUMNS = 6


class Unfinished(NamedTuple):
    """A model that has whole domains of a group, but not the whole group."""

    model: Model
    by_domain: Mapping[str, Score]
    tasks: int


class Chart(NamedTuple):
    group: str
    domains: Mapping[str, Sequence[str]]
    ranking: GroupRanking | None
    unfinished: Sequence[Unfinished]
    people: Mapping[str, Interval]
    """By domain, the lowest and the highest of people's known levels."""

    @property
    def has_floor_marks(self) -> bool:
        rows = [row.by_domain for row in self.unfinished]
        rows += [entry.by_domain for entry in self.ranking.ranked] if self.ranking else []
        return any(score.at_floor for row in rows for score in row.values())


def chart_of(standings: Standings, ranking: GroupRanking) -> Chart:
    return Chart(ranking.group, ranking.domains, ranking, [], _people(standings, ranking.domains))


def leading_chart(standings: Standings, rankings: Sequence[GroupRanking]) -> Chart | None:
    """Of the group with scores in the most named domains. Among equals, one with overall scores leads."""
    named = {task.spec.domain for task in standings.tasks.values()}

    def breadth(chart: Chart) -> tuple[int, bool]:
        scored = (
            chart.domains if chart.ranking else {name for row in chart.unfinished for name in row.by_domain}
        )
        return len(named.intersection(scored)), chart.ranking is not None

    return max(_charts(standings, rankings), key=breadth, default=None)


def _charts(standings: Standings, rankings: Sequence[GroupRanking]) -> Iterator[Chart]:
    """A group that no model has finished is charted only if each of its tasks names a domain."""
    for group in dict.fromkeys([*(ranking.group for ranking in rankings), *standings.groups_of_domains]):
        own = [ranking for ranking in rankings if ranking.group == group]
        domains = own[0].domains if own else standings.groups_of_domains[group]
        finished = {entry.model for ranking in own for entry in ranking.ranked}
        unfinished = _unfinished(standings, group, domains, finished)
        if own or unfinished:
            yield Chart(group, domains, next(iter(own), None), unfinished, _people(standings, domains))


def _unfinished(
    standings: Standings, group: str, domains: Mapping[str, Sequence[str]], finished: set[Model]
) -> list[Unfinished]:
    boards = {board.task: board for board in standings.boards if not any(board.reading)}
    scores: dict[Model, dict[str, Score]] = {model: {} for model in standings.models if model not in finished}
    for domain, names in domains.items():
        own = [boards[name] for name in names if name in boards]
        models = [model for model in scores if len(own) == len(names) and all(model in b.rows for b in own)]
        counted = [board for board in own if models and all(has_scale(board.by_model[m].run) for m in models)]
        if counted:
            for model, score in zip(
                models, pooled_scores(group_tasks(standings, counted, models)), strict=True
            ):
                scores[model][domain] = score
    of_group = [boards[name] for name in standings.groups[group] if name in boards]
    rows = [
        Unfinished(model, own, sum(model in board.rows for board in of_group))
        for model, own in scores.items()
        if own
    ]
    return sorted(rows, key=lambda row: (-len(row.by_domain), -row.tasks))


def _people(standings: Standings, domains: Mapping[str, Sequence[str]]) -> dict[str, Interval]:
    """People were seldom measured on a headline, so any metric of the same kind counts, from its own
    floor."""
    levels: dict[str, list[float]] = {}
    domain_of = {name: domain for domain, names in domains.items() for name in names}
    for board in (*standings.boards, *standings.other_figures):
        if (
            board.task in domain_of
            and board.human is not None
            and board.floor is not None
            and board.floor < 1
        ):
            task = standings.tasks[board.task]
            if (
                board.metric in task.metrics
                and task.metrics[board.metric].use == task.metrics[task.headline].use
            ):
                levels.setdefault(domain_of[board.task], []).append(
                    (board.human - board.floor) / (1 - board.floor)
                )
    return {domain: (min(own), max(own)) for domain, own in levels.items()}


def leaders(standings: Standings, rankings: Sequence[GroupRanking]) -> list[Model]:
    """The two models with which a comparison starts: the best overall, or else those with the most
    results."""
    results = Counter(entry.model for entry in standings.entries if entry.rank)
    fullest = sorted(standings.models, key=lambda model: -results[model])
    best = [entry.model for ranking in rankings[:1] for entry in ranking.ranked]
    return list(dict.fromkeys([*best, *fullest]))[:2]


def strip(board: Board) -> Markup:
    """Every ranked model as a dot on one line, which runs from 0 to 1 where the metric does."""
    means, bounds = (
        [entry.result.mean for entry in board.ranked],
        (0, 1) * (board.first.headline.scale != "real"),
    )
    return Axis([*bounds, board.floor, board.human, *means]).strip(means, board.floor, board.human)


class Section(NamedTuple):
    title: str
    is_domain: bool
    tasks: Mapping[str, Sequence[Board]]

    def tables(self) -> Iterator[tuple[list[Board], list[Model]]]:
        """Few enough columns to fit a screen, each set with the models that have any of them."""
        boards = sorted((board for own in self.tasks.values() for board in own), key=lambda b: -len(b.ranked))
        for start in range(0, len(boards), MOST_COLUMNS):
            own = boards[start : start + MOST_COLUMNS]
            yield own, list({model: None for board in own for model in board.cells})


def sections(standings: Standings, boards: Mapping[str, Sequence[Board]]) -> list[Section]:
    """A task goes under its domain, with the picture tasks, or under its first group if others do too."""
    keys = {name: _section_of(standings.tasks.get(name)) for name in boards}
    sizes, grouped = Counter(keys.values()), dict[tuple[bool, str], dict[str, Sequence[Board]]]()
    for name in sorted(boards, key=lambda name: not boards[name]):
        is_domain, title = keys[name]
        is_kept = is_domain or title == PICTURES or sizes[keys[name]] > 1
        grouped.setdefault((is_domain, title if is_kept else OTHER), {})[name] = boards[name]
    found = [Section(title, is_domain, tasks) for (is_domain, title), tasks in grouped.items()]
    return sorted(found, key=lambda s: (not s.is_domain, s.title != PICTURES, s.title == OTHER, s.title))


def _section_of(task: Task | None) -> tuple[bool, str]:
    if task is None:
        return False, OTHER
    group = next((name for name in task.spec.groups if name != EVERYTHING), OTHER)
    return bool(task.spec.domain), capitalised(
        in_words(task.spec.domain or (PICTURES if task.spec.image else group))
    )
