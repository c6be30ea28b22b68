"""Placing two objects so that a relation holds, and again so that its opposite does.

Each function returns both layouts. They share every random choice that the relation does not force.
"""

from dataclasses import dataclass, replace

from PIL.Image import Image

from grounded_bench_tasks.scenes.canvas import SIZE, Backdrop, Canvas, Pen
from grounded_bench_tasks.scenes.objects import Thing
from grounded_bench_tasks.scenes.stable_random import StableRandom

MIDDLE = SIZE / 2
MARGIN = 14
LARGEST_SCALE = 1.55
"""Keeps an apple smaller than a house."""


@dataclass(frozen=True, slots=True)
class Placed:
    thing: Thing
    colour: str
    facing: int
    scale: float = 1
    x: float = MIDDLE
    y: float = 0
    grounded: bool = True

    @property
    def width(self) -> float:
        return self.thing.width * self.scale

    @property
    def height(self) -> float:
        return self.thing.height * self.scale

    def fitted(self, width: float, height: float) -> "Placed":
        return replace(self, scale=min(width / self.thing.width, height / self.thing.height, LARGEST_SCALE))

    def frame(self, canvas: Canvas) -> Pen:
        return canvas.pen.at(self.x, self.y, self.scale, self.facing)


Layout = tuple[Placed, ...]
"""From back to front."""
Layouts = tuple[Layout, Layout]


def paint(backdrop: Backdrop, layout: Layout) -> Image:
    canvas = Canvas(backdrop)
    for placed in layout:
        if placed.grounded:
            canvas.shadow(placed.x, placed.y, placed.width * 0.9)
    for placed in layout:
        placed.thing.draw(placed.frame(canvas), placed.colour)
    for placed in layout:
        if placed.thing.near_wall:
            placed.thing.near_wall(placed.frame(canvas), placed.colour)
    return canvas.finished()


def _standing(rng: StableRandom, width: float, height: float, *pair: Placed) -> list[Placed]:
    """Objects on one ground line, each within a box of about the given size."""
    y, zoom = rng.between(70, 150), rng.between(0.88, 1)
    return [replace(placed.fitted(width * zoom, height * zoom), y=y) for placed in pair]


def _columns(rng: StableRandom) -> tuple[float, float]:
    return rng.between(120, 142), SIZE - rng.between(120, 142)


def _at_edge(placed: Placed, side: int, inset: float = 0) -> Placed:
    return replace(placed, x=MIDDLE + side * (MIDDLE - MARGIN - inset - placed.width / 2))


def left_right(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    subject, landmark = _standing(rng, 200, 290, subject, landmark)
    left, right = _columns(rng)
    return (
        (replace(landmark, x=right), replace(subject, x=left)),
        (replace(landmark, x=left), replace(subject, x=right)),
    )


def above_below(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    x, high, low = rng.between(150, 362), rng.between(385, 405), rng.between(160, 185)
    size = rng.between(150, 175)

    def flying(placed: Placed, centre: float) -> Placed:
        placed = placed.fitted(size * 1.4, size)
        return replace(placed, x=x, y=centre - placed.height / 2, grounded=False)

    return (flying(landmark, low), flying(subject, high)), (flying(landmark, high), flying(subject, low))


def on_under(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    scale = rng.between(1.3, 1.5)
    landmark = replace(landmark, scale=scale, y=rng.between(45, 90))
    x = MIDDLE + rng.between(-0.6, 0.6) * (MIDDLE - MARGIN - landmark.width / 2)
    landmark, ledge = replace(landmark, x=x), landmark.thing.ledge * scale
    subject = replace(subject.fitted(landmark.thing.room * scale * 0.96, ledge - 38 * scale), x=x)
    return (
        (landmark, replace(subject, y=landmark.y + ledge - 3, grounded=False)),
        (landmark, replace(subject, y=landmark.y + 8)),
    )


def inside_outside(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    (landmark,) = _standing(rng, 275, 290, landmark)
    side, scale = rng.sign(), landmark.scale
    landmark = _at_edge(landmark, side, rng.between(0, 14))
    subject = subject.fitted(landmark.thing.room * scale, 110 * scale)
    sunk = landmark.y + landmark.thing.ledge * scale - 0.3 * subject.height
    return (
        (landmark, replace(subject, x=landmark.x, y=sunk, grounded=False)),
        (landmark, replace(_at_edge(subject, -side, rng.between(0, 14)), y=landmark.y)),
    )


def front_behind(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    side = subject.facing
    landmark = replace(landmark.fitted(270, 340), x=MIDDLE - side * rng.between(35, 75))
    landmark = replace(landmark, y=rng.between(105, 135))
    subject = subject.fitted(230, 135)
    # The subject stands on the side that it faces, so that the landmark hides its back and not its head.
    x = landmark.x + side * landmark.thing.edge * landmark.scale
    return (
        (landmark, replace(subject, x=x, y=landmark.y - 55)),
        (replace(subject, x=x, y=landmark.y + 34), landmark),
    )


def close_far(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    subject, landmark = _standing(rng, 112, 150, subject, landmark)
    side = rng.sign()
    landmark = _at_edge(landmark, side)
    beside = landmark.x - side * ((landmark.width + subject.width) / 2 + rng.between(5, 10))
    return (landmark, replace(subject, x=beside)), (landmark, _at_edge(subject, -side))


def facing_away(rng: StableRandom, subject: Placed, landmark: Placed) -> Layouts:
    subject, landmark = _standing(rng, 200, 290, subject, landmark)
    towards = subject.facing
    here, there = _columns(rng)[::towards]
    subject, landmark = replace(subject, x=here), replace(landmark, x=there)
    return (landmark, subject), (landmark, replace(subject, facing=-towards))
