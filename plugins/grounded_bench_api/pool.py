"""Running calls concurrently, and handing over each result as soon as it arrives."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence

from grounded_bench.requests import Request, Response


def concurrently(
    answer: Callable[[Request], Response], requests: Sequence[Request], limit: int, stopped: threading.Event
) -> Iterator[dict[Request, Response]]:
    """After a failure no new call starts, but those under way are paid for, so they are awaited first.

    The threads are daemons: Ctrl-C must not wait for a slow server.
    """
    waiting: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
    arrived: queue.SimpleQueue[tuple[Request, Response] | Exception | None] = queue.SimpleQueue()
    running = min(limit, len(requests))
    for request in [*requests, *[None] * running]:
        waiting.put(request)

    def work() -> None:
        try:
            while not stopped.is_set() and (request := waiting.get()) is not None:
                arrived.put((request, answer(request)))
        except Exception as error:
            arrived.put(error)
            stopped.set()
        finally:
            arrived.put(None)

    for _ in range(running):
        threading.Thread(target=work, daemon=True).start()
    failures = []
    try:
        while running:
            news = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
            running -= news.count(None)
            failures += [each for each in news if isinstance(each, Exception)]
            if batch := dict(each for each in news if isinstance(each, tuple)):
                yield batch
    finally:
        if running:
            stopped.set()
    if failures:
        raise failures[0]
