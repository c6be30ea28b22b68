"""A task file, checked against its kind."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from grounded_bench import registry
from grounded_bench.errors import BenchError, blamed_on, unknown
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.kind import Kind, Variant
from grounded_bench.tasks.prompts import written_out
from grounded_bench.tasks.spec import (
    CONTROLS,
    DEFAULT_CONDITION,
    PUBLISHED,
    Fault,
    MetricSpec,
    PerQuestion,
    TaskSpec,
)
from grounded_bench.utils.hashing import hash_json

_PROSE = {"description", "groups", "source", "licence", "citation", "redistributable", "image_help", "domain"}
_PROSE |= {"title", "intro"}
_HASHED_APART = {"data", "image_download", "prompts", "parts", "seeds", "metrics", "published_prompts"}
_HASHED_APART |= {"answer_words", "answer_words_by_prompt"}
_TEXT_KEYS = {"prompts", "parts", "fields", "conditions", "image", "filter"}
"""With the kind's own keys, those whose text reaches a model, or decides what does."""


class Task:
    def __init__(self, file: TaskFile, overrides: Mapping[str, Any] | None = None) -> None:
        """`overrides` are keys that the user has laid over the file's."""
        self.file, keys = file, {**file.keys, **(overrides or {})}
        self.kind = _kind_of(file, keys)
        file.check_for_typos(_TEXT_KEYS | _own_keys(self.kind).keys())
        self._refuse(_faults_of_keys(self.kind, keys))
        self.spec = spec = self.kind.spec_type.parse_from(keys, file.at)
        self.name, self.questions = spec.name, self.kind.questions(spec)
        self._refuse(self._faults())
        seeds = {f"seed_{seed}": Variant(f"seed_{seed}", str(seed), seed=seed) for seed in spec.seeds}
        self.variants = seeds or written_out(spec, self.kind, file)
        self._refuse(self._faults_of_the_bank())
        apart = spec.published_prompts if spec.prompts_per_item else []
        self.headline_variants = [name for name in self.variants if name not in apart]
        """Where there is a bank, the published prompts are not among them: they are no fair draw."""
        self.metrics = _with_published(self.kind.metrics(spec), apart)
        """The first is the headline."""

    @property
    def headline(self) -> str:
        return next(iter(self.metrics))

    @property
    def higher_is_better(self) -> bool | None:
        return registry.metric(self.metrics[self.headline].use).higher_is_better

    @property
    def templates(self) -> dict[str, PerQuestion]:
        """Each variant as a result records it."""
        return {name: variant.templates for name, variant in self.variants.items()}

    @property
    def answer_words(self) -> dict[str, list[str]]:
        return {name: list(v.answer_words) for name, v in self.variants.items() if v.answer_words}

    @cached_property
    def sha256(self) -> str:
        """Of all that can change a figure, but for the data and the variants, which have their own hashes."""
        metrics = [
            [name, metric.model_dump(exclude_defaults=True, exclude={"description", "human", "published"})]
            for name, metric in self.metrics.items()
        ]
        return hash_json(
            [self.spec.model_dump(exclude_defaults=True, exclude=_HASHED_APART | _PROSE), metrics]
        )

    def _refuse(self, faults: Iterator[Fault]) -> None:
        if lines := [f"{self.file.at(*keys)}: {message}" for keys, message in faults]:
            raise BenchError("\n".join(lines))

    def _faults_of_the_bank(self) -> Iterator[Fault]:
        spec, published = self.spec, {*self.spec.published_prompts}
        for name in sorted(published - self.variants.keys()):
            yield ("published_prompts",), str(unknown("prompt", name, self.variants))
        if spec.prompts_per_item and not spec.prompts:
            yield ("prompts_per_item",), f"a {spec.kind} task has no prompts."
        elif spec.prompts_per_item and published >= self.variants.keys():
            yield ("prompts_per_item",), "all the prompts are published ones, so there is no bank."

    def _faults(self) -> Iterator[Fault]:
        spec, kind, task = self.spec, self.kind, f"a {self.spec.kind} task"
        yield from kind.faults(spec)
        wanted, unwanted = ("seeds", "prompts") if kind.variant_type == "seed" else ("prompts", "seeds")
        if not getattr(spec, wanted):
            yield (wanted,), f"{task} needs `{wanted}`."
        if getattr(spec, unwanted):
            yield (unwanted,), f"{task} has no use for `{unwanted}`."
        if not (spec.data or spec.loader):
            yield ("name",), "a task needs `data`."
        if spec.dyad and not len(spec.dyad) == len({*spec.dyad}) == 2:
            yield ("dyad",), "`dyad` takes two different columns, as in [first, second]."
        if spec.dyad and spec.cluster:
            yield ("dyad",), "with `dyad`, each pair of objects is a cluster, so leave out `cluster`."
        if spec.parameters and not spec.loader:
            yield ("parameters",), "`parameters` are for a `loader`."
        if kind.pictures is not None and len(spec.image) not in kind.pictures:
            yield ("image",), f"{task} takes {' or '.join(map(str, kind.pictures))} entries in `image`."
        if spec.image_download and len(spec.image) != 1:
            yield ("image_download",), "`image_download` needs exactly one `image`."
        if spec.num_fewshot and (spec.image or type(kind).solved is Kind.solved):
            yield ("num_fewshot",), f"{task}{' with pictures' * bool(spec.image)} takes no examples."
        for name in spec.conditions.keys() & {DEFAULT_CONDITION, *CONTROLS}:
            yield ("conditions", name), f"the condition name {name!r} is reserved."
        for name, prompt in spec.prompts.items():
            if isinstance(prompt, dict) and {*prompt} != {*self.questions}:
                asked = ", ".join(filter(None, self.questions)) or "one, without a name"
                yield ("prompts", name), f"prompt {name!r} must name the same questions as the task: {asked}."


def _with_published(metrics: dict[str, MetricSpec], prompts: list[str]) -> dict[str, MetricSpec]:
    """The headline on the published prompts alone. A metric of that name lends it only its prose."""
    if not prompts:
        return metrics
    (name, headline), *others = {key: spec for key, spec in metrics.items() if key != PUBLISHED}.items() or [
        ("accuracy", MetricSpec())
    ]
    declared = metrics.get(PUBLISHED, MetricSpec())
    own = {
        "description": declared.description or f"{name} on the published prompts alone",
        "human": declared.human,
        "published": declared.published,
        "where": headline.where | {"prompt": prompts},
    }
    return {name: headline, PUBLISHED: headline.model_copy(update=own), **dict(others)}


def _kind_of(file: TaskFile, keys: Mapping[str, Any]) -> Kind[Any]:
    with blamed_on(lambda: file.at("kind")):
        if not isinstance(name := keys.get("kind"), str):
            raise BenchError(f"a task needs a `kind`: one of {', '.join(registry.kind_names())}.")
        return registry.kind(name.lower()).for_keys(keys)


def _own_keys(kind: Kind[Any]) -> dict[str, bool]:
    """The keys that a kind adds, and whether each is required."""
    fields = kind.spec_type.model_fields
    return {key: field.is_required() for key, field in fields.items() if key not in TaskSpec.model_fields}


def _faults_of_keys(kind: Kind[Any], keys: Mapping[str, Any]) -> Iterator[Fault]:
    """A key of another kind is no typo. Where there are typos too, the schema reports them first."""
    task, strange = f"a {keys['kind']} task", keys.keys() - kind.spec_type.model_fields.keys()
    foreign: set[str] = set()
    for name in registry.kind_names() if strange else ():
        with suppress(BenchError):
            foreign |= strange & _own_keys(registry.kind(name)).keys()
    if strange == foreign:
        yield from (((key,), f"{task} has no use for `{key}`.") for key in sorted(foreign))
        for key, required in _own_keys(kind).items():
            if required and not keys.get(key):
                yield ("kind",), f"{task} needs `{key}`."
