"""The items of `spatial_scenes`: two captions by two pictures for each scene."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from pathlib import Path

from grounded_bench import Row
from grounded_bench_tasks.scenes import layouts
from grounded_bench_tasks.scenes.canvas import Backdrop
from grounded_bench_tasks.scenes.layouts import Layouts, Placed
from grounded_bench_tasks.scenes.objects import (
    AIRPLANE,
    APPLE,
    BALL,
    BALLOON,
    BASKET,
    BENCH,
    BIRD,
    BOX,
    BUCKET,
    BUTTERFLY,
    CAR,
    CAT,
    CHAIR,
    CLOUD,
    CUP,
    DOG,
    DUCK,
    ELEPHANT,
    FENCE,
    HOUSE,
    KITE,
    TABLE,
    TREE,
    Thing,
)
from grounded_bench_tasks.scenes.stable_random import StableRandom
from grounded_bench_tasks.scenes.store import stored

SCENES_PER_AXIS = 12

Pairs = tuple[tuple[Thing, Thing], ...]


@dataclass(frozen=True, slots=True)
class Axis:
    name: str
    relations: tuple[str, str]
    arrange: Callable[[StableRandom, Placed, Placed], Layouts]
    pairs: Pairs
    """The subjects and landmarks that suit the relations."""
    horizon: float = 215


@dataclass(frozen=True, slots=True)
class Scene:
    id: str
    axis: Axis
    subject: Thing
    landmark: Thing
    backdrop: Backdrop
    layouts: Layouts
    """One for each relation of the axis, in the same order."""

    def caption(self, relation: str) -> str:
        return f"The {self.subject.name} is {relation} the {self.landmark.name}."


def _all_pairs(subjects: Iterable[Thing], landmarks: Iterable[Thing]) -> Pairs:
    return tuple(product(subjects, landmarks))


def _among(*things: Thing) -> Pairs:
    """Each pair once, in alternating order, so that no object is always the subject."""
    return tuple((b, a) if index % 2 else (a, b) for index, (a, b) in enumerate(combinations(things, 2)))


_SMALL = (CAT, DOG, DUCK, APPLE, BALL)
_STANDING = _among(*_SMALL, CUP, CAR, TREE, HOUSE, CHAIR)
# Both objects are drawn to one size, and distance is hard to judge between an apple and a house that match.
_ALIKE_IN_SIZE = _among(*_SMALL, CUP) + _among(CAR, TREE, HOUSE, ELEPHANT)

AXES = (
    Axis("left/right", ("to the left of", "to the right of"), layouts.left_right, _STANDING),
    Axis(
        "above/below",
        ("above", "below"),
        layouts.above_below,
        _among(BIRD, BALLOON, CLOUD, AIRPLANE, KITE, BUTTERFLY),
        horizon=30,
    ),
    Axis(
        "on/under",
        ("on top of", "under"),
        layouts.on_under,
        _all_pairs((*_SMALL, CUP), (TABLE, CHAIR, BENCH)),
    ),
    Axis(
        "inside/outside",
        ("inside", "outside"),
        layouts.inside_outside,
        _all_pairs(_SMALL, (BOX, BASKET, BUCKET)),
    ),
    # No landmark here has a nose, which would give "in front of" a second reading.
    Axis(
        "front/behind",
        ("in front of", "behind"),
        layouts.front_behind,
        _all_pairs((CAT, DOG, DUCK, BALL, CAR, ELEPHANT), (TREE, HOUSE, FENCE)),
        horizon=270,
    ),
    Axis("close/far", ("close to", "far from"), layouts.close_far, _ALIKE_IN_SIZE),
    # Only animals drawn in profile: the cat looks at the viewer.
    Axis(
        "facing/away",
        ("facing", "facing away from"),
        layouts.facing_away,
        _all_pairs((DOG, DUCK, ELEPHANT), (TREE, HOUSE, BALL, APPLE, CHAIR, CAR)),
    ),
)


def scenes() -> Iterator[Scene]:
    for axis in AXES:
        rng = StableRandom(axis.name)
        for number, pair in enumerate(rng.shuffled(axis.pairs)[:SCENES_PER_AXIS], 1):
            subject, landmark = (Placed(thing, rng.pick(thing.colours), rng.sign()) for thing in pair)
            yield Scene(
                f"{axis.name.replace('/', '-')}-{number:02}",
                axis,
                *pair,
                Backdrop.random(rng, axis.horizon),
                axis.arrange(rng, subject, landmark),
            )


def load(files: Sequence[Path]) -> Iterator[Row]:
    for scene in scenes():
        relations = scene.axis.relations
        for shown, layout in enumerate(scene.layouts):
            name = f"{scene.id}-{'ab'[shown]}"
            picture = stored(name, partial(layouts.paint, scene.backdrop, layout))
            for said, relation in enumerate(relations):
                values = {
                    "id": f"{name}{said + 1}",
                    "picture": picture,
                    "caption": scene.caption(relation),
                    "opposite": scene.caption(relations[1 - said]),
                    "answer": "Yes" if said == shown else "No",
                    "relation": relation,
                    "axis": scene.axis.name,
                    "scene": scene.id,
                }
                yield Row(values, f"drawn scene {scene.id}")
