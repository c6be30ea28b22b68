"""Outlined flat-colour shapes, drawn in a frame that can be moved, scaled, mirrored and turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from PIL import Image, ImageDraw

from grounded_bench_tasks.scenes.stable_random import StableRandom

Point = tuple[float, float]

SIZE = 512
OVERSAMPLING = 3
OUTLINE = 2.4
"""In pixels of the finished picture, at any scale, so that large and small shapes share a style."""

INK = "#2b2733"
WHITE = "#ffffff"
RED = "#e0403a"
ORANGE = "#f39433"
YELLOW = "#fbd03c"
GREEN = "#48a94f"
BLUE = "#3f82dd"
PURPLE = "#9459c9"
PINK = "#f7a3b8"
BROWN = "#94602f"
TAN = "#dcae72"
GREY = "#a5adb8"
SLATE = "#565e6c"
GLASS = "#cdeefb"

SKIES = ("#d6ecfb", "#c6e3f7", "#dff3f2", "#e3e6fa", "#fbeedd")
GROUNDS = ("#b9dfa0", "#cde5a8", "#ecdfbb", "#d8d9d2", "#addab6")


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> list[Point]:
    """Points along an ellipse, with angles in degrees anticlockwise from the right."""
    steps = max(8, round(abs(end - start) / 10))
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(x + rx * math.cos(angle), y + ry * math.sin(angle)) for angle in angles]


def curve(*points: Point) -> list[Point]:
    """A smooth path between the end points that bends towards the others (Chaikin's corner cutting)."""
    path = list(points)
    for _ in range(3):
        cuts = [
            (ax + (bx - ax) * share, ay + (by - ay) * share)
            for (ax, ay), (bx, by) in pairwise(path)
            for share in (0.25, 0.75)
        ]
        path = [path[0], *cuts[1:-1], path[-1]]
    return path


@dataclass(frozen=True, slots=True)
class Pen:
    """A frame on a picture. A point is a complex number inside, which makes turning a multiplication."""

    surface: ImageDraw.ImageDraw
    origin: complex
    right: complex
    up: complex

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1, turn: float = 0) -> Self:
        """The frame at (x, y), turned anticlockwise by `turn` degrees and mirrored if `facing` is -1."""
        cos, sin = scale * math.cos(math.radians(turn)), scale * math.sin(math.radians(turn))
        return replace(
            self,
            origin=self.origin + x * self.right + y * self.up,
            right=facing * (cos * self.right + sin * self.up),
            up=cos * self.up - sin * self.right,
        )

    def _pixels(self, points: Sequence[Point]) -> list[Point]:
        places = (self.origin + x * self.right + y * self.up for x, y in points)
        return [(place.real, place.imag) for place in places]

    def _stroke(self, pixels: Sequence[Point], colour: str, width: float) -> None:
        self.surface.line(pixels, colour, round(width))
        # Pillow leaves the ends of a line square and its joints cracked.
        for pixel in pixels:
            self.surface.circle(pixel, max(width / 2 - 0.5, 0.5), colour)

    def shape(self, points: Sequence[Point], colour: str, outlined: bool = True) -> None:
        pixels = self._pixels(points)
        self.surface.polygon(pixels, colour)
        if outlined:
            self._stroke([*pixels, pixels[0]], INK, OUTLINE * OVERSAMPLING)

    def oval(self, x: float, y: float, rx: float, ry: float, colour: str, outlined: bool = True) -> None:
        self.shape(arc(x, y, rx, ry), colour, outlined)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self.oval(x, y, radius, radius, colour)

    def dot(self, x: float, y: float, radius: float, colour: str = INK) -> None:
        self.oval(x, y, radius, radius, colour, outlined=False)

    def box(self, left: float, bottom: float, right: float, top: float, colour: str) -> None:
        self.shape([(left, bottom), (right, bottom), (right, top), (left, top)], colour)

    def line(self, points: Sequence[Point], colour: str = INK) -> None:
        self._stroke(self._pixels(points), colour, OUTLINE * OVERSAMPLING)

    def tube(self, points: Sequence[Point], width: float, colour: str) -> None:
        """A thick outlined line with round ends."""
        pixels, inner = self._pixels(points), width * abs(self.up)
        self._stroke(pixels, INK, inner + 2 * OUTLINE * OVERSAMPLING)
        self._stroke(pixels, colour, inner)

    def puff(self, discs: Sequence[tuple[float, float, float]], colour: str) -> None:
        """Overlapping discs (x, y, radius) inside one outline."""
        for x, y, radius in discs:
            self.dot(x, y, radius + OUTLINE * OVERSAMPLING / abs(self.up))
        for x, y, radius in discs:
            self.dot(x, y, radius, colour)


@dataclass(frozen=True, slots=True)
class Backdrop:
    sky: str
    ground: str
    horizon: float

    @classmethod
    def random(cls, rng: StableRandom, horizon: float) -> Self:
        return cls(rng.pick(SKIES), rng.pick(GROUNDS), horizon * rng.between(1, 1.15))


class Canvas:
    """One picture. Its pen counts pixels of the finished picture from the bottom left corner."""

    def __init__(self, backdrop: Backdrop) -> None:
        side = SIZE * OVERSAMPLING
        self._image = Image.new("RGB", (side, side), backdrop.sky)
        self._image.paste(backdrop.ground, (0, side - round(backdrop.horizon * OVERSAMPLING), side, side))
        self._shade = "#" + bytes(round(0.84 * level) for level in bytes.fromhex(backdrop.ground[1:])).hex()
        self.pen = Pen(ImageDraw.Draw(self._image), side * 1j, OVERSAMPLING, -OVERSAMPLING * 1j)

    def shadow(self, x: float, y: float, width: float) -> None:
        """Tells a thing that stands further back from one that floats."""
        self.pen.oval(x, y, width / 2, 5 + width / 36, self._shade, outlined=False)

    def finished(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLING)
