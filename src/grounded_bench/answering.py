"""Getting a job's responses: from the cache where they are, and from the backend where not."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from grounded_bench.backend import Backend
from grounded_bench.cache import ResponseCache
from grounded_bench.errors import BenchError
from grounded_bench.job import Job
from grounded_bench.progress import progress_bar
from grounded_bench.requests import Request, RequestError, Response

GATHER_SECONDS = 0.05


class Answering:
    def __init__(self, job: Job, backend: Backend, backend_name: str, cache: ResponseCache) -> None:
        self.job, self._cache = job, cache
        self._responses: dict[Request, Response] = {}
        self._unserved = {type(each) for each in job.requests()} - {*backend.serves}
        if self._unserved:
            return
        if backend.needs_questions(job.requests(job.main)[0]):
            job.ask_as_questions()
        self._backend = backend.for_task(job.requests())
        self.identity: dict[str, Any] = {"backend": backend_name, "model": self._backend.identity()}

    def refusal(self, condition: str) -> str | None:
        """Why the model cannot run a condition. It is not asked about responses that are cached."""
        for kind in self._unserved:
            return f"this backend serves no {kind.__name__} requests."
        one_of_each = {type(request): request for request in self._missing(self.job.requests(condition))}
        return next(filter(None, map(self._backend.refusal, one_of_each.values())), None)

    def complete(self, verbose: bool) -> Mapping[Request, Response]:
        """Every response, with each batch cached as it arrives."""
        requests = self.job.requests()
        try:
            if missing := self._missing(requests):
                with progress_bar(
                    self.job.name, "requests", len(requests), len(self._responses), verbose
                ) as bar:
                    for batch in _gathered(self._backend.respond(missing)):
                        self._keep(batch)
                        bar.update(len(batch))
            for request in missing:
                if request not in self._responses:
                    raise RequestError(request, "the backend gave no response.")
        except RequestError as error:
            raise BenchError(f"{self.job.origin_of(error.request)}: {error}") from None
        return self._responses

    def _missing(self, requests: Sequence[Request]) -> list[Request]:
        self._responses |= self._cache.get(self.identity, (r for r in requests if r not in self._responses))
        return [request for request in requests if request not in self._responses]

    def _keep(self, batch: Mapping[Request, Response]) -> None:
        sound = {
            request: each for request, each in batch.items() if all(map(math.isfinite, each.scores or ()))
        }
        self._cache.put(self.identity, sound)
        self._responses |= sound
        for request in batch.keys() - sound.keys():
            raise RequestError(request, f"the model gave the scores {batch[request].scores}.")


def _gathered(batches: Iterable[Mapping[Request, Response]]) -> Iterator[Mapping[Request, Response]]:
    """Join batches that take less time to compute than to store. One that was paid for never waits."""
    waiting: dict[Request, Response] = {}
    since = time.monotonic()
    try:
        for batch in batches:
            waiting |= batch
            if time.monotonic() - since > GATHER_SECONDS or any(each.usage for each in batch.values()):
                ready, waiting = waiting, {}
                yield ready
                since = time.monotonic()
    except (Exception, KeyboardInterrupt):
        yield waiting
        raise
    yield waiting
