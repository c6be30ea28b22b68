"""Which models are checkpoints of one training run, and where each lies along it."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grounded_bench import BenchError
from grounded_bench.results import Result
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.words import NUMBERED, shortest_ending

_UNITS = {"ckpt": "checkpoint", "iter": "iteration", "v": "version", "global_step": "step"}


class Stage(NamedTuple):
    """A model's place in a series of checkpoints."""

    series: str
    label: str
    position: int
    variant: str = ""
    """Without a config, what else must agree within a series, such as the number format."""

    @property
    def numbering(self) -> tuple[str, int] | None:
        """The unit and the number in its label, as in `step1000`."""
        if not (found := NUMBERED.match(PurePosixPath(self.label).name)):
            return None
        unit = found[1].lower().replace("-", "_")
        return _UNITS.get(unit, unit), int(found[2])


def stage_of(result: Result) -> Stage | None:
    """What the config said, or else what a revision such as `step1000` or a folder `checkpoint-500` says."""
    if given := result.checkpoint:
        return Stage(given.series, given.label, given.position)
    made = result.provenance
    source = made.arguments.get("peft") or made.model.get("pretrained") or result.model
    folder = PurePosixPath(str(source).replace("\\", "/"))
    variant = hash_json([made.backend, made.model.get("dtype"), made.model.get("options")])
    for series, label in ((result.model, made.asked_revision or ""), (str(folder.parent), folder.name)):
        if found := NUMBERED.match(label):
            return Stage("checkpoints" if series == "." else series, label, int(found[2]), variant)
    return None


def series_names(stages: Sequence[Stage]) -> dict[tuple[str, str], str]:
    """A short name for each series and variant. One that a config gave stays as it is."""
    keys = list(dict.fromkeys((stage.series, stage.variant) for stage in stages))
    every = [series for series, _ in keys]
    return {
        (series, variant): (shortest_ending(series, every) if variant else series)
        + (f" ({every[: place + 1].count(series)})" if every.count(series) > 1 else "")
        for place, (series, variant) in enumerate(keys)
    }


class Timeline(NamedTuple):
    """A horizontal axis for some series."""

    unit: str
    places: Mapping[Stage, int]
    ticks: Sequence[str]
    """The labels of evenly spaced checkpoints. Empty where the places are the checkpoints' own numbers."""


def timeline(stages: Sequence[Stage]) -> Timeline:
    """By their numbers if all count in one unit, and else evenly, with one place for each label."""
    counts = {stage: count for stage in stages if (count := stage.numbering)}
    units = {unit for unit, _ in counts.values()}
    numbers = {(stage.series, stage.variant, number) for stage, (_, number) in counts.items()}
    if len(numbers) == len(stages) and len(units) == 1:
        return Timeline(units.pop(), {stage: number for stage, (_, number) in counts.items()}, ())
    labels: list[str] = []
    for key in dict.fromkeys((stage.series, stage.variant) for stage in stages):
        own = sorted((s for s in stages if (s.series, s.variant) == key), key=lambda stage: stage.position)
        is_guessed = bool(key[1]) and len({counts[stage][0] for stage in own}) > 1
        if is_guessed or min(len({s.position for s in own}), len({s.label for s in own})) < len(own):
            raise BenchError(
                f"The order of the checkpoints of {key[0]} is not clear: "
                f"{', '.join(stage.label for stage in own)}. List them in a --config file, and run that."
            )
        for place, stage in enumerate(own):
            if stage.label not in labels:
                later = (labels.index(other.label) for other in own[place:] if other.label in labels)
                labels.insert(min(later, default=len(labels)), stage.label)
    return Timeline("checkpoint", {stage: labels.index(stage.label) for stage in stages}, labels)
