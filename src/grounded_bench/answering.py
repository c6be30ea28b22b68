"""Getting a job's responses: from the cache where they are, and from the backend where not."""

import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from grounded_bench import launcher
from grounded_bench.backend import Backend
from grounded_bench.cache import ResponseCache
from grounded_bench.errors import BenchError, Terminated
from grounded_bench.job import Job
from grounded_bench.progress import progress_bar
from grounded_bench.replies import well_formed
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
        self._responses = cache.get(self.identity, job.requests())
        if self._responses:
            self._backend.check_cached(self._responses)

    def refusal(self, condition: str) -> str | None:
        """Why the model cannot run a condition. It is not asked about responses that are cached."""
        for kind in self._unserved:
            return f"this backend serves no {kind.__name__} requests."
        missing = (request for request in self.job.requests(condition) if request not in self._responses)
        one_of_each = {type(request): request for request in missing}
        return next(filter(None, map(self._backend.refusal, one_of_each.values())), None)

    def complete(self, verbose: bool) -> Mapping[Request, Response]:
        """Every response, with each batch cached as it arrives."""
        requests = self.job.requests()
        try:
            if missing := self._missing(requests):
                with (
                    _sigterm_raising(),
                    self._keeping_what_is_under_way(),
                    progress_bar(
                        self.job.name, "requests", len(requests), len(self._responses), verbose
                    ) as bar,
                ):
                    for batch in _gathered(self._backend.respond(missing)):
                        self._keep(batch)
                        bar.update(len(batch))
            for request in missing:
                if request not in self._responses:
                    raise RequestError(request, "the backend gave no response.")
        except RequestError as error:
            raise BenchError(f"{self.job.origin_of(error.request)}: {error}") from None
        return self._responses

    @contextmanager
    def _keeping_what_is_under_way(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            for batch in self._backend.interrupt():
                self._keep({request: batch[request] for request in batch if request not in self._responses})
            raise

    def _missing(self, requests: Sequence[Request]) -> list[Request]:
        self._responses |= self._cache.get(self.identity, (r for r in requests if r not in self._responses))
        return [request for request in requests if request not in self._responses]

    def _keep(self, batch: Mapping[Request, Response]) -> None:
        sound = {
            request: replace(response, reply=well_formed(response.reply)) if response.reply else response
            for request, response in batch.items()
            if all(map(math.isfinite, response.scores or ()))
        }
        self._cache.put(self.identity, sound)
        self._responses |= sound
        for request in batch.keys() - sound.keys():
            raise RequestError(request, f"the model gave the scores {batch[request].scores}.")


@contextmanager
def _sigterm_raising() -> Iterator[None]:
    """Turns SIGTERM into an exception, so that what is at hand gets stored before the process ends.

    A program's own handler is left alone. So is a launcher's process, which may be blocked in a
    collective, where no Python handler runs.
    """

    def terminate(number: int, frame: object) -> NoReturn:
        raise Terminated(128 + number)

    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        or launcher.processes() > 1
    ):
        yield
        return
    signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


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
    except (Exception, KeyboardInterrupt, SystemExit):
        yield waiting
        raise
    yield waiting
