"""What a model backend must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grounded_bench.requests import Choice, Cloze, Request, Response, Sentence


@dataclass(frozen=True)
class BackendSettings:
    """The user's settings for a backend. None leaves the choice to the backend."""

    args: Mapping[str, Any] = field(default_factory=dict)
    device: str | None = None
    batch_size: int | None = None
    cache_dir: Path | None = None
    """Where the backend may keep files of its own. None under `--no_cache`."""
    distributed: bool = False
    """Whether this process shares the run with others of a launcher. If not, it must ignore any launcher."""
    model: object = None
    """A model in memory. Only a backend that `register_model_objects` names is given one."""
    tokenizer: object = None
    """What the caller gave with `model`."""


class Backend(ABC):
    """A model. Creating one is cheap: weights load on the first call of `respond`."""

    name: str
    """The model's name, as the user would know it."""
    sees: bool = False
    """Whether it takes pictures. One that does not is never sent any."""
    sees_several: bool = False
    """Whether it reads `Request.pictures`. One that does not is never sent more than one in a request."""
    serves: tuple[type[Request], ...] = (Choice, Cloze, Sentence)
    """The types of request that it knows. It is never sent another."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Everything that can change a response, as JSON values.

        It keys the cache and goes into the result, so it must hold no secret. A run that is wholly
        cached calls neither `refusal` nor `respond`.
        """

    def check_cached(self, cached: Mapping[Request, Response]) -> None:  # noqa: B027
        """Receives a task's cached responses before any task is answered, also in a wholly cached run.

        A backend whose model can change while its `identity` stays the same raises `BenchError` if they
        are no longer this model's. By default they are trusted. It is not called when there are none.
        """

    def refusal(self, request: Request) -> str | None:
        """Why this model cannot serve requests like this one, or None if it can. Loads no weights."""
        return None

    @abstractmethod
    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        """Answer every request, in any order, a batch at a time. Each batch is cached as it arrives."""

    def unwritable(self, texts: Sequence[str]) -> Sequence[str]:
        """Those of `texts` that no reply of this model could equal. Loads no weights."""
        return ()

    def interrupt(self) -> Iterator[Mapping[Request, Response]]:
        """Called when Ctrl-C or SIGTERM stops `respond`: the responses that are under way, to be cached.

        It starts no new request and waits only briefly. It may repeat responses that `respond` yielded.
        """
        return iter(())

    def arguments(self) -> dict[str, Any]:
        """The `--model_args` that would give this very model again. They are published: no secrets."""
        return {}

    def built_on(self) -> list[str]:
        """The names of the models that this one declares it was built on."""
        return []

    def needs_questions(self, request: Request) -> bool:
        """Whether requests like this one must be reworded as questions with listed answers."""
        return False

    def for_task(self, requests: Sequence[Request]) -> "Backend":
        """The backend that will answer one task's requests, for one whose method depends on them."""
        return self

    def cost_notes(self, requests: Sequence[Request]) -> Sequence[str]:
        """For `--dry_run`: sentences on what a task's requests would cost, beyond the core's counts."""
        return ()

    def assist(self) -> None:  # noqa: B027
        """Under a launcher, every process but the first runs only this. By default, they stay idle."""

    def close(self, failed: bool) -> None:  # noqa: B027
        """The first process calls this when the run ends, however it ends."""


BackendFactory = Callable[[BackendSettings], Backend]
