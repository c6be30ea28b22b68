"""What a run prints. Text from tasks and models is never read as markup."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from grounded_bench.grading.calibration import FEWEST_ITEMS
from grounded_bench.grading.diagnostics import listed
from grounded_bench.grading.rules import CALIBRATED
from grounded_bench.results.schema import Result
from grounded_bench.run.events import Listener
from grounded_bench.stats.outcomes import Estimate, Precision
from grounded_bench.tasks.spec import PUBLISHED

PLOT_WIDTH = 41
MOST_PLOTTED, ENDS_PLOTTED = 16, 3
"""Of more prompts than the first, only the best and the worst few get a line of their own."""
MOST_DESCRIBED = 4


class Report(Listener):
    def __init__(self, verbose: bool, output_path: Path | None) -> None:
        self._verbose, self.output_path = verbose, output_path
        self._console = Console(markup=False, highlight=False, emoji=False, quiet=not verbose)

    def _say(self, text: str = "", style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)

    def model(self, name: str, backend: str) -> None:
        self._say(f"Model: {name} ({backend})", "bold")

    def notice(self, text: str) -> None:
        if self._verbose:
            self._say(text, "yellow")
        else:
            super().notice(text)

    def counts(self, by_task: Mapping[str, Mapping[str, Any]]) -> None:
        for task, counts in by_task.items():
            requests, tokens, pictures = (
                counts[key] for key in ("requests", "prompt_tokens", "with_picture")
            )
            ending = f", and a picture with {pictures:,} of them." if pictures else "."
            self._say(f"{task}: {requests:,} requests, about {tokens:,} prompt tokens{ending}")
            for note in counts["notes"]:
                self._say(f"  {note}")

    def finished(self, result: Result) -> None:
        if not self._verbose:
            return
        self._say()
        self._say(_verdict(result), "bold")
        sizes = f"{_many(result.n_items, 'item')}, {_many(result.n_prompts, result.variant)}"
        sparse = f" ({result.prompts_per_item} for each item)" * (result.prompts_per_item < result.n_prompts)
        self._say(f"{result.task}: {sizes}{sparse}, read by {result.method}")
        if result.description:
            self._say(f"{result.metric}: {result.description}")
        table = _table(result)
        # A narrow terminal may wrap the lines, but must never cut digits off a figure.
        table.width = self._console.measure(table, options=self._console.options.update_width(400)).maximum
        self._console.print(table, crop=False)
        for line in [*_plot(result), "", *_notes(result)]:
            self._say(line)
        for warning in result.warnings:
            self._say(f"Warning: {warning}", "yellow")
        if self.output_path:
            self._say(f"Saved in {self.output_path / result.folder}")


def _verdict(result: Result) -> str:
    low, high = result.ci95
    score = f"{result.model} scores {result.mean:.3f} on {result.task} (95% interval {low:.3f} to {high:.3f})"
    if result.clears_floor is None:
        return score + ", where lower is better" * (result.higher_is_better is False) + "."
    side = "above" if result.higher_is_better else "below"
    clearly = "clearly" if result.clears_floor else "not clearly"
    return f"{score}, which is {clearly} {side} the floor of {result.floor:.3f}."


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _table(result: Result) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
    table.add_column("")
    for title in ("n", "mean", "95% interval", "SD", "worst", "best", "floor", "human"):
        table.add_column(title, justify="right")

    def add(name: str, figure: Estimate, higher_is_better: bool | None, human: float | None = None) -> None:
        ends = (figure.max, figure.min) if higher_is_better is False else (figure.min, figure.max)
        table.add_row(
            name,
            str(figure.n_items),
            _number(figure.mean),
            f"[{figure.ci95[0]:.3f},{figure.ci95[1]:.3f}]",
            *map(_number, (figure.sd, *ends, figure.floor, human)),
            style="bold" if name == result.metric else None,
        )

    others = [name for name in result.metrics if name not in (result.metric, CALIBRATED, PUBLISHED)]
    for name in sorted(result.metrics, key=others.__contains__):
        if others[:1] == [name]:
            table.add_row("other metrics", style="dim")
        figure = result.metrics[name]
        add(f"  {name}" if name in others else name, figure, figure.higher_is_better, figure.human)
    parts = {"condition": result.conditions} if len(result.conditions) > 1 else {}
    for tag, estimates in (parts | result.slices).items():
        table.add_row(f"by {tag}", style="dim")
        for value, estimate in estimates.items():
            add(f"  {value}", estimate, result.higher_is_better)
    return table


def _plot(result: Result) -> Iterator[str]:
    """A dot per prompt, best first, on an axis that spans the metric's range."""
    if result.min is None or result.max is None:
        return
    low, high = min(math.floor(result.min), 0), max(math.ceil(result.max), 1)
    ranked = sorted(
        result.by_prompt.items(), key=lambda pair: pair[1], reverse=result.higher_is_better is not False
    )
    rows = [(name, [value]) for name, value in ranked]
    if len(rows) > MOST_PLOTTED:
        between = [value for _, value in ranked[ENDS_PLOTTED:-ENDS_PLOTTED]]
        rows[ENDS_PLOTTED:-ENDS_PLOTTED] = [(f"{len(between)} others", between)]
    width = max(len(name) for name, _ in rows)

    def place(value: float) -> int:
        return round(max(value - low, 0) / (high - low) * (PLOT_WIDTH - 1))

    yield f" {'':{width}} {low:<{PLOT_WIDTH - 4}g}{high:>4.3g}  (o {result.variant}, | floor)"
    for name, values in rows:
        axis = ["."] * PLOT_WIDTH
        if result.floor is not None:
            axis[place(result.floor)] = "|"
        for value in values:
            axis[place(value)] = "o"
        ends = dict.fromkeys(f"{value:.3f}" for value in (min(values), max(values)))
        yield f" {name:{width}} {''.join(axis)}  {' to '.join(ends)}"


def _precision(precision: Precision, variant: str) -> str:
    if precision.with_twice_the_prompts is None:
        return f"With one {variant}, the interval covers the choice of items alone."
    return (
        f"Precision is limited by the {'items' if precision.limited_by == 'items' else variant + 's'}: "
        f"+/-{precision.half_width:.3f} would become {precision.with_twice_the_items:.3f} with twice the "
        f"items, and {precision.with_twice_the_prompts:.3f} with twice the {variant}s."
    )


def _notes(result: Result) -> Iterator[str]:
    if result.partial:
        yield f"Partial run ({', '.join(result.partial)}): not comparable with figures for the whole task."
    if result.custom:
        yield f"Custom run ({'; '.join(result.custom)}): not comparable with figures for the task as defined."
    if result.is_blind:
        yield "Blind: this model takes no pictures, so it answered without them."
    described: dict[str, list[str]] = {}
    for name, figure in result.metrics.items():  # With no better or worse, a name alone says too little.
        if figure.higher_is_better is None and figure.description and name != result.metric:
            described.setdefault(figure.description, []).append(name)
    for description, names in described.items():
        more = f" and {len(names) - 1} more" * (len(names) > MOST_DESCRIBED)
        yield f"{names[0] + more if more else ', '.join(names)}: {description}"
    for name, gains in result.gains.items():
        for control, gain in gains.items():
            yield (
                f"{gain.description.capitalize()} ({name}, against {gain.control_mean:.3f} {control}): "
                f"{gain.mean:+.3f} [{gain.ci95[0]:+.3f},{gain.ci95[1]:+.3f}]"
            )
    if precision := result.precision:
        yield _precision(precision, result.variant)
    if result.n_prompts > 1 and not result.by_prompt:
        yield "Each prompt met too few items to tell it from the others. Try --prompts_per_item all."
    # Among the many prompts of a bank, one nearly always dissents.
    if result.prompt_agreement is not None and result.prompts_per_item >= result.n_prompts:
        yield f"All {result.variant}s agree on {result.prompt_agreement:.0%} of the items."
    if mass := result.answer_mass:
        yield f"Probability on the offered answers: {min(mass.values()):.1%} to {max(mass.values()):.1%}."
    if result.invalid_rate == 0:
        yield "No reply is invalid."
    if result.undefined:
        why = f" Calibration needs {FEWEST_ITEMS} items for each prompt." * (CALIBRATED in result.undefined)
        yield f"Undefined on these samples: {', '.join(result.undefined)}.{why}"
    if result.usage:
        served = result.provenance.scoring.get("served_model")
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in result.usage.items())
        yield f"Usage, cached responses included: {counts}" + (f"; served by {served}." if served else ".")
    if result.merged_prompts:
        pairs = listed([f"{a} = {b}" for a, b in result.merged_prompts.items()], len(result.prompts))
        yield f"Counted once, being the same text for this model: {pairs}."
    for name, figure in result.metrics.items():
        for source, figures in figure.published.items():
            values = ", ".join(f"{model} {value:g}" for model, value in figures.items())
            yield f"Published figures for the row {name!r} ({source}): {values}"
