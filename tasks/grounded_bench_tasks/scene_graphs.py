"""The drawn scenes as Visual Genome records them: a picture, and its boxed subject, relation and object.

A box is measured from the strokes that draw its thing, so it includes any part that is hidden.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PIL.ImageDraw import ImageDraw

from grounded_bench import Row
from grounded_bench_tasks.scenes import events, layouts, spatial
from grounded_bench_tasks.scenes.actions import ACTIONS
from grounded_bench_tasks.scenes.canvas import OUTLINE, OVERSAMPLING, SIZE, Pen, Point
from grounded_bench_tasks.scenes.figures import Character
from grounded_bench_tasks.scenes.layouts import Placed
from grounded_bench_tasks.scenes.store import stored

_OUTLINE = OUTLINE * OVERSAMPLING


class _Extents:
    """Stands in for a picture, and notes how far each owner's strokes reach."""

    def __init__(self, owner: str = "", reached: dict[str, list[Point]] | None = None) -> None:
        """Without an `owner`, a stroke belongs to the one whom its colour names, outline included."""
        self._owner, self._reached = owner, {} if reached is None else reached

    def pen(self) -> Pen:
        return Pen(cast(ImageDraw, self), SIZE * OVERSAMPLING * 1j, OVERSAMPLING, -OVERSAMPLING * 1j)

    def owned(self, owner: str, draw: Callable[..., None]) -> Callable[..., None]:
        surface = cast(ImageDraw, _Extents(owner, self._reached))
        return lambda pen, *more: draw(replace(pen, surface=surface), *more)

    def polygon(self, points: Sequence[Point], colour: str) -> None:
        self._note(points, colour, 0 if self._owner else _OUTLINE / 2)

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self._note(points, colour, width / 2 + (0 if self._owner else _OUTLINE))

    def circle(self, point: Point, radius: float, colour: str) -> None:
        """It only rounds a joint of a line."""

    def _note(self, points: Sequence[Point], colour: str, margin: float) -> None:
        corners = ((x + shift, y + shift) for x, y in points for shift in (-margin, margin))
        self._reached.setdefault(self._owner or colour, []).extend(corners)

    def boxed(self, owner: str) -> dict[str, Any]:
        xs, ys = (
            [value / OVERSAMPLING for value in axis] for axis in zip(*self._reached[owner], strict=True)
        )
        x, y = (max(math.floor(min(axis)), 0) for axis in (xs, ys))
        right, bottom = (min(math.ceil(max(axis)), SIZE) for axis in (xs, ys))
        return {"name": owner, "x": x, "y": y, "w": right - x, "h": bottom - y}


def _boxed_thing(placed: Placed) -> dict[str, Any]:
    extents = _Extents(placed.thing.name)
    for draw in filter(None, [placed.thing.draw, placed.thing.near_wall]):
        draw(extents.pen().at(placed.x, placed.y, placed.scale, placed.facing), placed.colour)
    return extents.boxed(placed.thing.name)


def _boxed_characters(event: events.Event) -> list[dict[str, Any]]:
    extents = _Extents()

    def marked(who: Character) -> Character:
        head, trim = (extents.owned(who.name, draw) for draw in (who.head, who.trim))
        return Character(who.name, head, trim, top=who.name, legs=who.name, hands=who.name, feet=who.name)

    pen = extents.pen().at(event.x, event.y, event.scale, event.facing)
    ACTIONS[event.action](pen, marked(event.agent), marked(event.patient))
    return [extents.boxed(who.name) for who in (event.agent, event.patient)]


def _row(name: str, scene: str, picture: str, predicate: str, boxes: Sequence[dict[str, Any]]) -> Row:
    relationship = {"subject": boxes[0], "predicate": predicate, "object": boxes[1]}
    values = {"image_id": name, "scene": scene, "picture": picture, "relationships": [relationship]}
    return Row(values, f"drawn scene {scene}")


def load(files: Sequence[Path]) -> Iterator[Row]:
    """The two pictures of a `scene` have the same things and backdrop, so they are not independent."""
    for scene in spatial.scenes():
        for letter, relation, layout in zip("ab", scene.axis.relations, scene.layouts, strict=True):
            name, boxes = f"{scene.id}-{letter}", {placed.thing: _boxed_thing(placed) for placed in layout}
            picture = stored(name, partial(layouts.paint, scene.backdrop, layout))
            yield _row(name, scene.id, picture, relation, [boxes[scene.subject], boxes[scene.landmark]])
    for item, *pair in events.items():
        for number, event in enumerate(pair, 1):
            name = f"{item}-{number}"
            yield _row(name, item, stored(name, event.paint), event.action, _boxed_characters(event))
