"""The kind `dependency_parsing`. An item is a word, and a cluster is a sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic import Field, NonNegativeInt, field_validator

from grounded_bench import (
    Grade,
    Item,
    Kind,
    MetricSpec,
    Question,
    Response,
    Sample,
    Task,
    TaskSpec,
    Variant,
    View,
)
from grounded_bench_local import LabelWords, WordLabels, Words
from grounded_bench_parsing.head import Parser
from grounded_bench_parsing.items import OTHER, SPLITS
from grounded_bench_parsing.recipe import Settings

DESCRIPTIONS = {
    "las": "the share of words with the right head and relation",
    "uas": "the share of words with the right head",
    "upos": "the share of words with the right part of speech",
}


class ParsingSpec(TaskSpec):
    loader: str | None = "conllu"
    parameters: dict[str, str] = Field(default_factory=dict, validate_default=True)
    cluster: str | None = "sentence"
    slices: list[str] = Field(default_factory=lambda: ["text", "order"])
    seeds: list[NonNegativeInt] = Field(default_factory=lambda: [1, 2, 3, 4])

    @field_validator("parameters")
    @classmethod
    def _with_defaults(cls, given: dict[str, str]) -> dict[str, str]:
        """So that `--task_args` can change any of them, in any task of this kind."""
        return dict.fromkeys(SPLITS, "") | {key: str(value).lower() for key, value in Settings()} | given


@dataclass(frozen=True, slots=True)
class WordQuestion(Question):
    gold_upos: str = ""


@lru_cache(maxsize=16)
def _seeded(parser: Parser, seed: int) -> Parser:
    return replace(parser, seed=seed)


@lru_cache(maxsize=16)
def _request(words: Words, parser: Parser, seed: int) -> LabelWords:
    """A sentence's words share one object, so that memory does not grow with the square of its length."""
    return LabelWords(words, _seeded(parser, seed))


class ParsingKind(Kind[ParsingSpec]):
    spec_type = ParsingSpec
    columns = frozenset({"tree", "place", "parser"})
    variant_type = "seed"
    pictures = (0,)

    def ask(self, spec: ParsingSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        tree, n = view.values["tree"], int(view.values["place"]) - 1
        request = _request(tree.words, view.values["parser"], variant.seed)
        gold = f"{tree.heads[n]}:{tree.relations[n]}"
        return [WordQuestion((request,), (), gold, part=n, gold_upos=tree.tags[n])]

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        [request], [response], n = question.requests, responses, question.part or 0
        assert isinstance(question, WordQuestion)
        assert isinstance(request, LabelWords)
        assert isinstance(response, WordLabels)
        tag, head, relation = response.labels[n]
        extra = {"word": request.words[n], "place": n + 1, "upos": tag, "gold_upos": question.gold_upos}
        return Grade(
            correct=float(f"{head}:{relation}" == question.gold),
            prediction=f"{head}:{relation}",
            extra=extra | {"unknown": True} if n in response.unknown else extra,
        )

    def metrics(self, spec: ParsingSpec) -> dict[str, MetricSpec]:
        return spec.metrics or {name: MetricSpec(use=name, description=d) for name, d in DESCRIPTIONS.items()}

    def metrics_on(self, task: Task, items: Sequence[Item]) -> Mapping[str, MetricSpec]:
        return task.metrics | dict(_sliced(task, items))

    def samples_clusters(self, spec: ParsingSpec) -> bool:
        return True

    def run_warnings(self, samples: Sequence[Sample]) -> Iterable[str]:
        unknown = {sample.item for sample in samples if sample.extra and "unknown" in sample.extra}
        if unknown:
            words = len({sample.item for sample in samples})
            yield f"The model's vocabulary cannot spell {len(unknown):,} of the {words:,} test words."


def _sliced(task: Task, items: Sequence[Item]) -> Iterator[tuple[str, MetricSpec]]:
    """The core slices the headline. These are the other metrics on the same slices."""
    for name, metric in list(task.metrics.items())[1:]:
        for column in task.spec.slices:
            values = {item.tags[column] for item in items}
            for value in sorted(values - {OTHER}) if len(values) > 1 and column not in metric.where else ():
                where = metric.where | {column: [value]}
                changes = {
                    "where": where,
                    "description": f"{name} where {column} is {value}",
                    "published": {},
                }
                yield f"{name}_{value}", metric.model_copy(update=changes)
