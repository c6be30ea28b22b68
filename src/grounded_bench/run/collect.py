"""Getting a task's responses: from the cache where they are, and from the backend where not."""

import math
import signal
import threading
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn

from grounded_bench.errors import BenchError, Terminated
from grounded_bench.requests import Request, RequestError, Response
from grounded_bench.run.assign import Assignment
from grounded_bench.run.cache import ResponseCache
from grounded_bench.tasks.replies import well_formed
from grounded_bench.utils import launcher
from grounded_bench.utils.progress import progress_bar

GATHER_SECONDS = 0.05


def collect(
    assignment: Assignment, cache: ResponseCache, earlier: Container[Request], verbose: bool
) -> dict[Request, Response]:
    """Every response, with each batch cached as it arrives. `earlier` tasks of the run asked those."""
    task_run, backend, identity = assignment.task_run, assignment.backend, assignment.identity
    responses = {r: assignment.cached[r] for r in task_run.requests if r in assignment.cached}
    responses |= cache.get(identity, (r for r in task_run.requests if r in earlier and r not in responses))
    if not (missing := [request for request in task_run.requests if request not in responses]):
        return responses

    def keep(batch: Mapping[Request, Response]) -> None:
        sound = {
            request: replace(response, reply=well_formed(response.reply)) if response.reply else response
            for request, response in batch.items()
            if all(map(math.isfinite, response.scores or ()))
        }
        cache.put(identity, sound)
        responses.update(sound)
        for request in batch.keys() - sound.keys():
            raise RequestError(request, f"the model gave the scores {batch[request].scores}.")

    progress = progress_bar(task_run.name, "requests", len(task_run.requests), len(responses), verbose)
    try:
        with _sigterm_raising(), progress:
            try:
                for batch in _gathered(backend.respond(missing)):
                    keep(batch)
                    progress.update(len(batch))
            except (KeyboardInterrupt, SystemExit):
                for batch in backend.interrupt():
                    keep({request: batch[request] for request in batch if request not in responses})
                raise
        for request in missing:
            if request not in responses:
                raise RequestError(request, "the backend gave no response.")
    except RequestError as error:
        raise BenchError(f"{task_run.origin_of(error.request)}: {error}") from None
    return responses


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
            if time.monotonic() - since > GATHER_SECONDS or any(
                response.usage for response in batch.values()
            ):
                ready, waiting = waiting, {}
                yield ready
                since = time.monotonic()
    except (Exception, KeyboardInterrupt, SystemExit):
        yield waiting
        raise
    yield waiting
