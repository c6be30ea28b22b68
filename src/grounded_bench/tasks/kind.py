"""What a kind of task must provide: its keys, the requests for an item, and how they are graded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from grounded_bench.requests import Request, Response
from grounded_bench.tasks.spec import Fault, MetricSpec, PerQuestion, TaskSpec, for_question

if TYPE_CHECKING:
    from random import Random

    from grounded_bench.data.pictures.picture import Picture
    from grounded_bench.grading.samples import Sample
    from grounded_bench.tasks.items import Item
    from grounded_bench.tasks.task import Task
    from grounded_bench.tasks.trials import Trial

Values = Mapping[str, Any]
VariantType = Literal["prompt", "seed"]
Spec = TypeVar("Spec", bound=TaskSpec)


@dataclass(frozen=True, slots=True)
class Variant:
    """What varies across the columns of a task's table: a prompt, or a seed."""

    name: str
    templates: PerQuestion = ""
    answer_words: tuple[str, ...] = ()
    """The words that this prompt offers in place of the task's options."""
    seed: int = 0

    def template(self, question: str | None) -> str:
        return for_question(self.templates, question)


@dataclass(frozen=True, slots=True)
class View:
    """An item as one condition presents it."""

    values: Values
    pictures: tuple[Picture, ...] = ()

    def picture(self, index: int = 0) -> Picture | None:
        return self.pictures[index] if self.pictures else None


@dataclass(frozen=True, slots=True)
class Question:
    """Requests whose scores, taken in order, give one score for each option."""

    requests: tuple[Request, ...]
    options: tuple[str, ...]
    gold: str | None
    """None where no option is the right one."""
    order: int | None = None
    """Set where one question is asked in several orders, whose outcomes are averaged."""
    value: Callable[[Sequence[float]], float] | None = None
    """Turns the scores into the sample's `value`."""
    identical: bool = False
    """Whether two of the item's sentences are the same text, and so tie."""
    lettered: bool = False
    """Whether the model answers with a letter. `options` are then the texts, in the order shown."""
    part: int | None = None
    """Where several items share a request, as the words of a sentence may: which part is this item's."""
    distribution: tuple[float, ...] = ()
    """The gold share of each option, where the task gives them."""
    synonyms: tuple[int, ...] = ()
    """Where its one request has further answers after those of the options: the option that each adds to."""


@dataclass(frozen=True, slots=True)
class Grade:
    """A kind's own reading of the responses to a question. Its fields become the sample's."""

    correct: float | None = None
    picked: tuple[int, ...] = ()
    prediction: str | None = None
    value: float | None = None
    truncated: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More JSON values, for the kind's own metrics."""


class Kind(ABC, Generic[Spec]):
    spec_type: type[TaskSpec] = TaskSpec
    """The schema of its task files."""
    variant_type: VariantType = "prompt"
    """Whether its task files have `prompts` or `seeds`."""
    columns: frozenset[str] = frozenset()
    """Columns that it reads from each item by itself, without a template."""
    variables: frozenset[str] = frozenset()
    """Those that it gives to prompts, beside the data's columns."""
    pictures: tuple[int, ...] | None = (0, 1)
    """How many an item may have. None allows any number, which `View.picture()` then gives as one."""
    rule: str = "sum"
    """How the options' scores are ranked, unless a metric names another rule: `sum`, `per_token` or
    `per_character`."""
    named_options: bool = False
    """Whether the options are the task's own answers, which a model could give without reading the item."""
    low_mass: float | None = None
    """Less probability than this on the options earns a warning. None if they share no distribution."""
    question_form: Kind[Spec] | None = None
    """The kind that asks the same of a model which only answers questions."""
    form_name: str | None = None
    """Set on such a form. It becomes part of the result's method."""
    forms: Mapping[type[Request], Kind[Spec]] = MappingProxyType({})
    """Kinds that ask the same with another type of request, for a backend that serves only that type."""
    reads_prompts: bool = True
    """False for a form whose requests hold no prompt. The task's prompts then count as one."""
    tables: tuple[str, ...] = ()
    """Keys of `Grade.extra` that hold lists of flat records. Each becomes NAME.csv in the result's folder."""

    @abstractmethod
    def ask(self, spec: Spec, variant: Variant, question: str | None, view: View) -> list[Question]: ...

    def for_keys(self, keys: Mapping[str, Any]) -> Kind[Any]:
        """The kind that reads a task file with these keys, where one name stands for several."""
        return self

    def questions(self, spec: Spec) -> Sequence[str | None]:
        """The names of the questions that it asks about each item."""
        return [None]

    def orders(self, spec: Spec, values: Values) -> int:
        """In how many orders it asks each question about an item, for the limit on samples."""
        return 1

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade | None:
        """None leaves it to the core, which ranks scores by `rule`, and finds an option in a reply."""
        return None

    def grade_together(
        self, spec: Spec, trials: Sequence[Trial], responses: Mapping[Request, Response]
    ) -> Sequence[Grade] | None:
        """A grade for each trial, for a kind that fits something to the whole run, such as a probe.

        None leaves each trial to `grade`.
        """
        return None

    def left_out(self, spec: Spec, responses: Sequence[Response]) -> str | None:
        """Why the responses to a question leave its item without a measure, as a clause. None keeps it."""
        return None

    def golds(self, spec: Spec, values: Values) -> tuple[str, ...]:
        """The item's named answers, which are its class where the task names no column for that."""
        return ()

    def metrics(self, spec: Spec) -> dict[str, MetricSpec]:
        """The first is the headline."""
        return spec.metrics or {"accuracy": MetricSpec()}

    def metrics_on(self, task: Task, items: Sequence[Item]) -> Mapping[str, MetricSpec]:
        """The task's `metrics`, and after them any that depend on its data. `items` are all the task's.

        It raises `BenchError` if the items do not fit together.
        """
        return task.metrics

    def samples_clusters(self, spec: Spec) -> bool:
        """Whether `--limit` counts whole clusters, for a kind whose metrics compare a cluster's items."""
        return False

    def variants(self, spec: Spec, prompt: Variant) -> Iterable[Variant]:
        """What one prompt of the task file stands for, once its parts are filled in."""
        return [prompt]

    def solved(self, question: Question) -> str | None:
        """The question with its answer, as a few-shot example. A kind that overrides this takes examples."""
        return None

    def baseline(self, spec: Spec, question: Question) -> Request | None:
        """The same options after a context without the item.

        A kind that overrides this has the rule `pmi`.
        """
        return None

    def faults(self, spec: Spec) -> Iterable[Fault]:
        """What is wrong with a task file that fits the schema: the keys at fault, and a sentence."""
        return ()

    def warnings(self, spec: Spec, items: Sequence[Values]) -> Iterable[Fault]:
        """Likewise, signs that a task which can run will give a figure that means little."""
        return ()

    def run_warnings(self, samples: Sequence[Sample]) -> Iterable[str]:
        """Sentences for the result's `warnings`. They are published, so they quote no text of the data."""
        return ()

    def made_up(self, question: Question, chance: Random) -> Response | None:
        """For a kind with its own type of response: one on which metrics can be tried before a run."""
        return None
