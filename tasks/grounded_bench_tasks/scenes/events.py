"""The items of `event_scenes`: two pictures of one action, with the roles exchanged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice, product
from pathlib import Path

from PIL.Image import Image

from grounded_bench import Row
from grounded_bench_tasks.scenes.actions import ACTIONS
from grounded_bench_tasks.scenes.canvas import SIZE, Backdrop, Canvas
from grounded_bench_tasks.scenes.figures import CHARACTERS, Character
from grounded_bench_tasks.scenes.stable_random import StableRandom
from grounded_bench_tasks.scenes.store import stored

ITEMS_PER_ACTION = 12


@dataclass(frozen=True, slots=True)
class Event:
    action: str
    agent: Character
    patient: Character
    facing: int
    backdrop: Backdrop
    x: float
    y: float
    scale: float

    @property
    def sentence(self) -> str:
        return f"The {self.agent.name} is {self.action} the {self.patient.name}."

    def paint(self) -> Image:
        canvas = Canvas(self.backdrop)
        canvas.shadow(self.x, self.y + 3, 170 * self.scale)
        ACTIONS[self.action](canvas.pen.at(self.x, self.y, self.scale, self.facing), self.agent, self.patient)
        return canvas.finished()


def items() -> Iterator[tuple[str, Event, Event]]:
    for action in ACTIONS:
        rng = StableRandom(action)
        pairs = rng.shuffled(combinations(CHARACTERS, 2))[:ITEMS_PER_ACTION]
        # Dealt, not tossed: each way to mirror two pictures is equally common, so a side predicts nothing.
        facings = rng.shuffled(islice(cycle(product((-1, 1), repeat=2)), ITEMS_PER_ACTION))
        for number, (pair, (first, second)) in enumerate(zip(pairs, facings, strict=True), 1):
            one, other = rng.shuffled(pair)
            backdrop = Backdrop.random(rng, 170)
            place = SIZE / 2 + rng.between(-10, 10), rng.between(60, 105), rng.between(2.25, 2.45)
            yield (
                f"{action}-{number:02}",
                Event(action, one, other, first, backdrop, *place),
                Event(action, other, one, second, backdrop, *place),
            )


def load(files: Sequence[Path]) -> Iterator[Row]:
    for name, first, second in items():
        values = {
            "id": name,
            "picture_1": stored(f"{name}-1", first.paint),
            "picture_2": stored(f"{name}-2", second.paint),
            "sentence_1": first.sentence,
            "sentence_2": second.sentence,
            "action": first.action,
        }
        yield Row(values, f"drawn item {name}")
