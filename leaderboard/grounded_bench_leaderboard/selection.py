"""`--metric` and `--slice`: a run with another of its figures in the place of its headline.

Ranks, verdicts and floors read only a run's headline, so they then follow for any figure.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from grounded_bench import BLIND, BenchError, unknown
from grounded_bench.results import CONTROLS, GAIN_FROM_SEEING, Figure, Result, StoredRun
from grounded_bench.stats import Estimate, Outcomes
from grounded_bench_leaderboard.words import in_words, metric_in_words

GAIN, HEADLINE, CONDITION = "gain", "headline", "condition"
_FLOOR_NOT_STORED = (
    "only the headline on one slice has a stored floor, so this figure is not checked against one"
)
_ONE_ANSWER = (
    "the slice's items share one answer, so it has no floor, and a mere liking for that answer scores well"
)


class Selection(NamedTuple):
    metric: str | None = None
    """None for the headline, which then comes with the gain from seeing."""
    slices: tuple[tuple[str, str], ...] = ()
    """Tags, and the value that an item must have of each."""

    @property
    def slice_text(self) -> str:
        return ", ".join(f"{tag}={value}" for tag, value in self.slices)

    def gain(self, control: str) -> "Selection":
        return self._replace(metric=f"{GAIN}:{control}")


STORED_HEADLINE = Selection()


def selections_from(metrics: Sequence[str], slices: Sequence[str]) -> list[Selection]:
    """From the flags as they were typed. Each metric is on the items that lie in all the slices."""
    values: dict[str, str] = {}
    for text in slices:
        tag, equals, value = map(str.strip, text.partition("="))
        if not (tag and equals):
            raise BenchError(f"--slice takes TAG=VALUE, as in voice=passive, and not {text!r}.")
        if values.setdefault(tag, value) != value:
            raise BenchError(f"--slice names two values of {tag!r}, and no item has both.")
    names: list[str | None] = [*dict.fromkeys(metrics)]
    return [Selection(name, tuple(values.items())) for name in names or [None]]


@dataclass(frozen=True, eq=False)
class SelectedRun(StoredRun):
    """The selected figure stands at the top level of `result`, and its table is `headline`."""

    stored: StoredRun
    selection: Selection
    words: str
    """The figure's name for readers."""
    is_gain: bool = False
    floor_note: str = ""
    """Why it has no floor on this slice, where the metric has one on the whole task."""

    @property
    def is_headline(self) -> bool:
        return self.result is self.stored.result

    def gains(self) -> dict[str, "SelectedRun"]:
        """By control, the gains from seeing that go with it. A metric that was asked for by name has none."""
        found: dict[str, SelectedRun] = {}
        for control in CONTROLS if self.selection.metric is None and self.stored.result.gains else ():
            with suppress(BenchError):
                found[control] = select(self.stored, self.selection.gain(control))
        return found


class NoSuchFigureError(BenchError):
    """The message helps with a mistyped name. `brief` is enough where other results have the figure."""

    def __init__(self, what: str, name: str, known: Iterable[str], advice: str = "") -> None:
        super().__init__(f"{unknown(what, name, known)} {advice}".strip())
        self.brief = f"no {what} {name!r}."


def select_all(
    runs: Iterable[StoredRun], selection: Selection
) -> tuple[list[SelectedRun], dict[StoredRun, BenchError]]:
    """The runs that have the figure, and why each of the others has not."""
    found, lacking = [], {}
    for run in runs:
        try:
            found.append(select(run, selection))
        except BenchError as error:
            lacking[run] = error
    return found, lacking


def select(run: StoredRun, selection: Selection) -> SelectedRun:
    result = run.result
    metric, control = _metric_and_control(result, selection.metric)
    figure = result.metrics[metric]
    name, words, table = metric, metric_in_words(metric), run.outcomes["metrics", metric]
    if control:
        label = result.gains[metric][control].description
        subject = label + f" in {words}" * (metric != result.metric)
        name, words = f"{GAIN}:{metric}:{control}", f"{subject} (against {in_words(control)})"
        # Only a gain from seeing is known to be good. A task may label any change, and expect either sign.
        direction = figure.higher_is_better if label == GAIN_FROM_SEEING else None
        figure = figure.model_copy(
            update={"description": label, "higher_is_better": direction, "human": None, "published": {}}
        )
        table = replace(run.outcomes["gains", metric, control], of_pseudo_values=not table.separable)
    whole = table
    if selection.slices:
        table = _sliced(run, name, table, selection.slices)
        figure = figure.model_copy(update={"human": None, "published": {}})
        words += "".join(f", {in_words(tag)}: {in_words(value)}" for tag, value in selection.slices)
    elif name == result.metric:
        return SelectedRun(run.folder, result, run.outcomes, run, selection, words)
    floor_note = ""
    if control:
        table = replace(table, floor=0.0)
    elif whole.floor is not None and table.floor is None:
        floor_note = _ONE_ANSWER if table in run.outcomes.values() else _FLOOR_NOT_STORED
    return SelectedRun(
        run.folder,
        _with_headline(result, name, figure, table.estimate() if control or selection.slices else None),
        {("metrics", name): table},
        run,
        selection,
        words,
        is_gain=bool(control),
        floor_note=floor_note,
    )


def other_figures_of(result: Result) -> Iterator[str]:
    """What `--metric` calls each metric beside the headline, and each gain."""
    yield from (name for name in result.metrics if name != result.metric)
    yield from (f"{GAIN}:{metric}:{control}" for metric, gains in result.gains.items() for control in gains)


def _with_headline(result: Result, name: str, figure: Figure, estimate: Estimate | None) -> Result:
    figure = figure.model_copy(update=dict(estimate)) if estimate else figure
    others = {"metrics": {name: figure}, "slices": {}, "gains": {}, "precision": None}
    return result.model_copy(update={**dict(figure), "metric": name, **others})


def _metric_and_control(result: Result, name: str | None) -> tuple[str, str | None]:
    """A task's own metric goes before the words `headline` and `gain`."""
    if name in result.metrics:
        return name, None
    if name is None or name == HEADLINE:
        return result.metric, None
    if name in result.undefined:
        raise BenchError(f"{name!r} is undefined on these samples.")
    gains = dict(_gains(result))
    if name in gains:
        return gains[name]
    advice = "A gain needs a run with pictures and a control." * (name.startswith(GAIN) and not gains)
    raise NoSuchFigureError("metric", name, [*result.metrics, *gains], advice)


def _gains(result: Result) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each name that `--metric` takes for a gain, with its metric and its control."""
    for metric, gains in result.gains.items():
        for control in gains:
            if metric == _metric_of_gain(result, control):
                yield from [(GAIN, (metric, control))] * (control == BLIND)
                yield f"{GAIN}:{control}", (metric, control)
            yield f"{GAIN}:{metric}:{control}", (metric, control)


def _metric_of_gain(result: Result, control: str) -> str | None:
    """The metric on which the task measures the gain from seeing."""
    labels = {
        metric: gains[control].description for metric, gains in result.gains.items() if control in gains
    }
    return next((metric for metric, label in labels.items() if label == GAIN_FROM_SEEING), None)


def _sliced(run: StoredRun, name: str, table: Outcomes, slices: Sequence[tuple[str, str]]) -> Outcomes:
    """The stored table if there is one, and else the rows of `table` whose items lie in the slices."""
    stored = [_slices_of(run, tag, value) for tag, value in slices]
    if name == run.result.metric and len(slices) == 1:
        return stored[0][slices[0][1]]
    refusal = f"{name!r} on this slice is not stored, and cannot be derived: {{}}."
    refusal += " Give the task a metric with `where`, and run it again."
    if not table.separable:
        raise BenchError(
            refusal.format("it ranks items against each other, so a part of its table is no use")
        )
    wanted = set(table.items)
    for (tag, value), parts in zip(slices, stored, strict=True):
        # The headline's slices tell an item's tag only if they part the items, with each item in one.
        counts = Counter(item for part in parts.values() for item in part.items)
        if len(parts) < 2 or any(counts[item] != 1 for item in table.items):
            raise BenchError(refusal.format(f"the result does not tell the {tag} of each of its items"))
        wanted.intersection_update(parts[value].items)
    if not wanted:
        raise BenchError(f"{name!r} has no item in this slice.")
    rows = [row for row, item in enumerate(table.items) if item in wanted]
    return table if len(rows) == len(table.items) else table.among(rows)


def _slices_of(run: StoredRun, tag: str, value: str) -> dict[str, Outcomes]:
    """The headline's table for each value of a tag, among which `value` must be."""
    result = run.result
    if tag in result.slices:
        tables = {name: run.outcomes["slices", tag, name] for name in result.slices[tag]}
    elif tag == CONDITION:
        tables = {name: run.outcomes["conditions", name] for name in result.conditions}
    else:
        raise NoSuchFigureError("slice", tag, [*result.slices, *[CONDITION] * (len(result.conditions) > 1)])
    if value not in tables:
        raise NoSuchFigureError(tag, value, tables)
    return tables


def explained(lacking: Iterable[tuple[str, BenchError]], briefly: bool) -> list[str]:
    """A line for each reason why a figure is missing, with the tasks or runs that it holds for."""
    subjects: dict[str, set[str]] = {}
    for subject, error in lacking:
        reason = error.brief if briefly and isinstance(error, NoSuchFigureError) else str(error)
        subjects.setdefault(reason, set()).add(subject)
    return sorted(f"{', '.join(sorted(names))}: {reason}" for reason, names in subjects.items())
