"""Running calls concurrently, and handing over each result as soon as it arrives."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from grounded_bench.requests import Request, RequestError, Response

GRACE_SECONDS = 5
"""How long an interrupted run waits for replies. Schedulers allow at least 10 seconds after SIGTERM."""
GIVE_UP_AFTER = 8
"""Postponed requests in a row, after which the fault is taken to be the server's."""

Batch = Mapping[Request, Response]
Work = Callable[[], Iterable[Batch]]


class Postponed(RequestError):
    """A request that got no usable reply. The others go on, and the run fails only at their end."""


class Pool:
    """Its threads are daemons: after the grace period, Ctrl-C must not wait for a slow server."""

    def __init__(self, work: Sequence[Work], limit: int, stopped: threading.Event) -> None:
        self._stopped = stopped
        self._waiting: queue.SimpleQueue[Work] = queue.SimpleQueue()
        for call in work:
            self._waiting.put(call)
        self._threads = [
            threading.Thread(target=self._work, daemon=True) for _ in range(min(limit, len(work)))
        ]
        self._arrived: list[Batch] = []
        """Nothing is taken out, so an interruption at any moment loses nothing."""
        self._news: queue.SimpleQueue[bool] = queue.SimpleQueue()
        """Gets an entry whenever there is news: True from a thread that ends, False with a batch."""
        self._failures: list[Exception] = []
        self._postponed: list[Postponed] = []
        self._in_a_row = 0

    def run(self) -> Iterator[Batch]:
        """After a failure no new request starts, but those under way are paid for, so they are awaited."""
        running, handed = len(self._threads), 0
        try:
            for thread in self._threads:
                thread.start()
            while running:
                running -= self._news.get()
                if news := self._arrived[handed:]:
                    handed += len(news)
                    yield _joined(news)
        finally:
            if running:
                self._stopped.set()
        for failure in (*self._failures, *self._postponed):
            raise failure

    def interrupt(self) -> Iterator[Batch]:
        """All that has arrived, and then what arrives within the grace period."""
        self._stopped.set()
        deadline, handed, waiting = time.monotonic() + GRACE_SECONDS, 0, True
        while waiting:
            waiting = time.monotonic() < deadline and any(thread.is_alive() for thread in self._threads)
            if news := self._arrived[handed:]:
                handed += len(news)
                yield _joined(news)
            time.sleep(0.01)

    def _work(self) -> None:
        try:
            with suppress(queue.Empty):
                while not self._stopped.is_set():
                    self._do(self._waiting.get_nowait())
        except Exception as error:
            self._failures.append(error)
            self._stopped.set()
        finally:
            self._news.put(True)

    def _do(self, work: Work) -> None:
        try:
            for batch in work():
                self._arrived.append(batch)
                self._in_a_row = 0
                self._news.put(False)
                if self._stopped.is_set():
                    return
        except Postponed as error:
            self._postponed.append(error)
            self._in_a_row += 1
            if self._in_a_row >= GIVE_UP_AFTER:
                raise


def _joined(batches: Iterable[Batch]) -> Batch:
    return {request: response for batch in batches for request, response in batch.items()}
