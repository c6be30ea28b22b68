"""Seeded choices that are the same on every platform and Python release."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class StableRandom:
    """Built on `random()` alone: Python promises a stable sequence for it, but not for `shuffle`."""

    def __init__(self, seed: str) -> None:
        self._next = random.Random(seed).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._next() * len(options))]

    def sign(self) -> int:
        return self.pick((-1, 1))

    def shuffled(self, options: Iterable[T]) -> list[T]:
        return sorted(options, key=lambda _: self._next())
