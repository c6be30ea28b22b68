"""What a task asks of a model, and what comes back. Tasks and backends share nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grounded_bench.errors import BenchError

# Unicode reserves these two code points for a program's internal use, so no item's text contains them.
BLANK = "\ufdd0"
SEPARATOR = "\ufdd1"


@dataclass(frozen=True, slots=True)
class Choice:
    """Score each answer as the reply to `text`."""

    text: str
    answers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Cloze:
    """Score each answer in place of the one BLANK in `text`.

    SEPARATOR stands for the model's separator token, and is dropped for a model that has none.
    """

    text: str
    answers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sentence:
    """Score the whole of `text`."""

    text: str


Request = Choice | Cloze | Sentence


@dataclass(frozen=True, slots=True)
class Response:
    """One summed natural-log probability, and the number of tokens in it, per string scored."""

    input: str
    """The exact text given to the tokenizer. Empty for a sentence."""
    choices: tuple[str, ...]
    """The exact strings scored."""
    scores: tuple[float, ...]
    tokens: tuple[int, ...]
    method: str
    """How the scores were read, such as `log_likelihood`."""
    details: Mapping[str, str] = field(default_factory=dict)
    """Facts for the result's provenance, such as the start token."""
    warnings: tuple[str, ...] = ()


class RequestError(BenchError):
    """A request that cannot be answered. The run adds the name of the item that it came from."""

    def __init__(self, request: Request, reason: str) -> None:
        super().__init__(reason)
        self.request = request
