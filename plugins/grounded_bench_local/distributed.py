"""Sharing a run among the processes of `torchrun` or `accelerate launch`.

The first process sends each of the others its share of every round, pictures included, and gathers the
responses. So the others need no data, no cache and no disk in common with it.
"""

import atexit
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cache
from typing import Any

import torch.distributed as dist

from grounded_bench import BenchError, first_line
from grounded_bench.requests import Request, Response, by_picture
from grounded_bench.utils import launcher

SHARE = 256
"""Requests per process and round. A round's responses are cached together."""
PICTURE_WEIGHT = 32
"""A picture counts as this many requests."""
PATIENCE = timedelta(hours=12)
"""The others wait while the first downloads data. A process that dies is noticed at once regardless."""
ARRIVAL = timedelta(minutes=5)
"""The others connect as soon as they start, so the first does not wait long for one that never did."""

Respond = Callable[[Sequence[Request]], Iterator[Mapping[Request, Response]]]
Identify = Callable[[], dict[str, Any]]


@cache
def _group() -> Any:
    if not dist.is_initialized():
        dist.init_process_group("gloo", timeout=ARRIVAL if launcher.leads() else PATIENCE)
        atexit.register(dist.destroy_process_group)
    return dist.new_group(backend="gloo", timeout=PATIENCE)


@contextmanager
def _connected() -> Iterator[Any]:
    try:
        yield _group()
    except RuntimeError as error:
        raise BenchError(
            f"Lost contact with another process of this run ({first_line(error)[-100:]}). "
            "Finished rounds are cached: run the same command to resume."
        ) from None


def _scatter(orders: list[Any] | None) -> Any:
    mine: list[Any] = [None]
    with _connected() as group:
        dist.scatter_object_list(mine, orders, src=0, group=group)
    return mine[0]


def _gather(outcome: Any) -> list[Any]:
    outcomes: list[Any] = [None] * launcher.processes()
    with _connected() as group:
        dist.gather_object(outcome, outcomes if launcher.leads() else None, dst=0, group=group)
    return outcomes


def lead(
    requests: Sequence[Request], respond: Respond, identify: Identify
) -> Iterator[Mapping[Request, Response]]:
    count, units = launcher.processes(), _units(requests)
    rounds = -(-sum(weight for weight, _ in units) // (SHARE * count))
    shares = _divided(units, rounds * count)
    for start in range(0, len(shares), count):
        turn = shares[start : start + count]
        expected, mine = _scatter([(identify(), _portable(share)) for share in turn])
        own = _work(expected, mine, respond, identify)
        outcomes = [own, *_gather(None)[1:]]  # The others wait here, so no error may come before it.
        yield {
            share[i]: response
            for share, (done, _) in zip(turn, outcomes, strict=True)
            for i, response in done.items()
        }
        for _, error in outcomes:
            if error:
                raise error


def assist(respond: Respond, identify: Identify) -> None:
    while not isinstance(order := _scatter(None), bool):
        done, error = _work(order[0], order[1], respond, identify)
        if error and not isinstance(error, BenchError):  # It may not survive pickling.
            traceback.print_exception(error)
            error = BenchError(
                f"Process {dist.get_rank()} failed: {type(error).__name__}: {first_line(error)}"
            )
        _gather((done, error))
    if order:
        raise BenchError("The run failed; the first process gives the cause.")


def dismiss(failed: bool) -> None:
    try:
        _scatter([failed] * launcher.processes())
    except BenchError:
        if not failed:  # Otherwise the error on its way up is the one to show.
            raise


def _work(
    expected: dict[str, Any], share: Sequence[Request], respond: Respond, identify: Identify
) -> tuple[dict[int, Response], BaseException | None]:
    """The responses by their place in the share, and the error that stopped it, if one did."""
    places = {request: index for index, request in enumerate(share)}
    done: dict[int, Response] = {}
    try:
        if differing := [key for key, value in identify().items() if expected.get(key) != value]:
            raise BenchError(
                f"Process {dist.get_rank()} has another model than the first: its {differing[0]} differs."
            )
        for batch in respond(share):
            done |= {places[request]: response for request, response in batch.items()}
    except BaseException as error:
        return done, error
    return done, None


def _units(requests: Sequence[Request]) -> list[tuple[int, list[Request]]]:
    """What may not be split, with its weight: all requests about a picture, or after one fine-tuning.

    Texts are in prefix order.
    """
    groups: dict[object, list[Request]] = {}
    for request in requests:
        groups.setdefault(request.picture or getattr(request, "tuning", None), []).append(request)
    texts = sorted(groups.pop(None, []), key=lambda request: request.text.casefold())
    return [
        (PICTURE_WEIGHT * max(len(group[0].pictures), 1) + len(group), group) for group in groups.values()
    ] + [(1, [text]) for text in texts]


def _divided(units: Sequence[tuple[int, list[Request]]], count: int) -> list[list[Request]]:
    """`count` consecutive runs of about equal weight."""
    shares: list[list[Request]] = [[] for _ in range(count)]
    total, used = sum(weight for weight, _ in units), 0
    for weight, group in units:
        shares[used * count // total] += group
        used += weight
    return shares


def _portable(share: Sequence[Request]) -> list[Request]:
    """The same requests, with each picture's bytes in place of a way to read its file."""
    loaded = {picture: picture.in_memory() for picture in by_picture(share) if picture}
    requests: Sequence[Any] = share  # Each is a dataclass.
    return [replace(r, picture=loaded[r.picture]) if r.picture else r for r in requests]
