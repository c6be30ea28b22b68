"""Which runs are of one model, and what to call it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grounded_bench.results import StoredRun
from grounded_bench.utils import hash_json
from grounded_bench_leaderboard.checkpoints import Stage, stage_of
from grounded_bench_leaderboard.words import in_words, natural_order, shortest_ending


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    """The name, and whatever sets it apart from others of that name."""
    short: str
    """The label without an owner or folders, as far as the other models allow."""
    source: str
    """Its name on the Hub, whatever a config calls it."""
    stage: Stage | None
    slug: str
    family: str
    parameters: int | None
    sees: bool
    built_on: tuple[str, ...]


def slug_of(name: str, key: object = None) -> str:
    """A file name that is safe anywhere. A hash keeps apart the names that it would merge."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower())[-60:].strip("-")
    return plain if plain == name and key is None else f"{plain}-{hash_json([name, key])[:8]}".lstrip("-")


def models_of(runs: Sequence[StoredRun]) -> dict[StoredRun, Model]:
    """Runs are of one model if they agree in its name, backend, weights and options."""
    namesakes: dict[str, dict[str, list[StoredRun]]] = {}
    for run in runs:
        namesakes.setdefault(run.result.model, {}).setdefault(hash_json(_settings(run)), []).append(run)
    found: dict[StoredRun, Model] = {}
    for name, variants in namesakes.items():
        settings = [_settings(group[0]) for group in variants.values()]
        asked = [
            revision
            for group in variants.values()
            for revision in {run.result.provenance.asked_revision for run in group}
        ]
        for (key, group), own in zip(variants.items(), settings, strict=True):
            apart = {k: v for k, v in own.items() if any(other.get(k) != v for other in settings)}
            newest = max((run.result for run in group), key=lambda result: result.provenance.created)
            made = newest.provenance
            is_path = name in (own.get("pretrained"), own.get("model"))
            short = shortest_ending(name, namesakes) if is_path else name
            suffix = ", ".join(f"{k}={_shortened(v)}" for k, v in apart.items())
            if apart.keys() == {"revision"} and asked.count(made.asked_revision) == 1 and made.asked_revision:
                short += f" ({_shortened(made.asked_revision)})"
            elif apart:
                short += f" ({', '.join(f'{in_words(k)} {_shortened(v)}' for k, v in apart.items())})"
            scoring = {k: v for run in group for k, v in run.result.provenance.scoring.items()}
            sees = "family" in scoring and group[0].result.sees  # For an API, it is only assumed.
            size = scoring.get("parameters", "")
            model = Model(
                name=name,
                label=f"{name} ({suffix})" if apart else name,
                short=short,
                # With an adapter, `pretrained` names the model under it, which this one is not.
                source=name if "adapter" in made.model else str(made.model.get("pretrained") or name),
                stage=stage_of(newest),
                slug=slug_of(name, key),
                family="vision-language" if sees else scoring.get("family", own["backend"]),
                parameters=int(size) if re.fullmatch("[0-9]{1,15}", size) else None,
                sees=group[0].result.sees,
                built_on=tuple(sorted({base for run in group for base in run.result.built_on})),
            )
            found |= dict.fromkeys(group, model)
    return found


def in_reading_order(models: Iterable[Model]) -> list[Model]:
    """By short name, with the checkpoints of a series together and in their order."""

    def key(model: Model) -> tuple[object, ...]:
        if (stage := model.stage) and not stage.variant:
            return natural_order(stage.series), stage.position, model.slug
        return natural_order(model.short), -1, model.slug

    return sorted(set(models), key=key)


def _shortened(value: str) -> str:
    return re.sub("([0-9a-f]{10})[0-9a-f]{30,}", r"\1", value)


def _settings(run: StoredRun) -> dict[str, str]:
    """Where a backend names its arguments, they stand for options that may be for speed, or for one task."""
    made = run.result.provenance
    ignored = {"libraries", "scoring_version", *(("options", "method") if made.arguments else ())}
    settings = {
        "backend": made.backend,
        **{key: value for key, value in made.model.items() if key not in ignored},
        **made.arguments,
        "served_model": made.scoring.get("served_model"),
    }
    return {
        key: value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for key, value in sorted(settings.items())
        if value is not None
    }
