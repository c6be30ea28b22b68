"""Characters: one jointed body, told apart by heads and clothes. All face right."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from grounded_bench_tasks.scenes.canvas import (
    BLUE,
    BROWN,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    SLATE,
    TAN,
    WHITE,
    YELLOW,
    Pen,
    Point,
    arc,
    curve,
)

Mood = Literal["glad", "fierce", "alarmed"]
Limb = tuple[Point, Point]
"""The elbow and hand, or the knee and foot."""

SKIN = "#f6cba4"
FUR = "#eee9e4"
HAND = 4.4
TORSO = 30
"""From the hip to the neck."""


@dataclass(frozen=True, slots=True)
class Character:
    name: str
    head: Callable[[Pen, Mood], None]
    """Draws around the centre of the face."""
    trim: Callable[[Pen], None]
    """Draws over the torso, upwards from the hip."""
    top: str
    legs: str
    hands: str
    feet: str


@dataclass(frozen=True, slots=True)
class Pose:
    """Limbs are far and then near. Joints are points in the scene, so that two figures can touch."""

    hip: Point
    lean: float
    """Degrees forwards from upright."""
    arms: tuple[Limb, Limb]
    legs: tuple[Limb, Limb]
    mood: Mood
    nod: float = 0
    """Degrees forwards from upright of the head."""

    @property
    def shoulder(self) -> Point:
        lean, reach = math.radians(self.lean), TORSO - 7
        return self.hip[0] + reach * math.sin(lean), self.hip[1] + reach * math.cos(lean)


@dataclass(frozen=True, slots=True)
class Figure:
    """Draws in three layers, so that a second figure can go between them."""

    pen: Pen
    character: Character
    pose: Pose

    @property
    def _torso(self) -> Pen:
        return self.pen.at(*self.pose.hip, turn=-self.pose.lean)

    def _arm(self, side: int) -> None:
        elbow, hand = self.pose.arms[side]
        self.pen.tube([self.pose.shoulder, elbow, hand], 6.5, self.character.top)
        self.pen.disc(*hand, HAND, self.character.hands)

    def _leg(self, side: int) -> None:
        knee, foot = self.pose.legs[side]
        self.pen.tube([self.pose.hip, knee, foot], 8, self.character.legs)
        shin = math.degrees(math.atan2(foot[0] - knee[0], knee[1] - foot[1]))
        self.pen.at(*foot, turn=shin).oval(3, -1, 8, 4.2, self.character.feet)

    def far_limbs(self) -> None:
        self._arm(0)
        self._leg(0)

    def body(self) -> None:
        self._leg(1)
        outline = curve(
            (0, -4), (-14, -4), (-13, 16), (-11, TORSO + 1), (11, TORSO + 1), (13, 16), (14, -4), (0, -4)
        )
        self._torso.shape(outline, self.character.top)
        self.character.trim(self._torso)
        head = self._torso.at(0, TORSO + 13, turn=self.pose.lean - self.pose.nod)
        self.character.head(head, self.pose.mood)

    def near_arm(self) -> None:
        self._arm(1)

    def whole(self) -> None:
        self.far_limbs()
        self.body()
        self.near_arm()


def _face(pen: Pen, mood: Mood) -> None:
    for x, inwards in ((-1, 1), (9, -1)):
        if mood == "alarmed":
            pen.disc(x, 3, 3.6, WHITE)
        pen.dot(x, 3, 1.8)
        if mood == "fierce":
            pen.line([(x - 3 * inwards, 8), (x + 3 * inwards, 5.5)])
    if mood == "alarmed":
        pen.oval(4.5, -8.5, 2.6, 3.2, INK)
    else:
        pen.line(arc(4.5, -6, 5, 3.5, 200, 340) if mood == "glad" else [(0.5, -8.5), (8.5, -8.5)])


def _robot(pen: Pen, mood: Mood) -> None:
    pen.line([(0, 14), (0, 23)])
    pen.disc(0, 24, 3.2, RED)
    pen.box(-19, -5, 19, 5, RED)
    pen.box(-15, -14, 16, 14, GREY)
    for x in (-4, 8):
        pen.disc(x, 4, 4.6, YELLOW)
        pen.dot(x + 1, 4, 1.8)
    pen.box(-7, -11 if mood == "alarmed" else -9.5, 11, -4.5, WHITE)
    for gap in (-2.5, 2, 6.5):
        pen.line([(gap, -9.5), (gap, -4.5)])


def _clown(pen: Pen, mood: Mood) -> None:
    pen.puff([(-16, 1, 7), (-15, 10, 7), (-7, 15, 6), (16, 4, 6), (13, 12, 6.5)], ORANGE)
    pen.disc(0, 0, 15, WHITE)
    pen.shape([(-8, 13), (1, 35), (9, 13)], GREEN)
    pen.disc(1, 35, 3.2, RED)
    pen.oval(4, -8.5, 8, 4.6, "#f2706a", outlined=False)
    _face(pen, mood)
    pen.disc(5, -1.8, 3.8, RED)


def _king(pen: Pen, mood: Mood) -> None:
    pen.disc(0, 0, 15, SKIN)
    pen.shape([*curve((-15, 2), (-15, -16), (4, -26), (16, -12), (15, -1)), (5, -3.5), (-7, -3)], WHITE)
    _face(pen, mood)
    pen.shape([(-14, 10), (-18, 28), (-8, 19), (0, 31), (8, 19), (18, 28), (14, 10)], YELLOW)
    for x, jewel in ((-8, BLUE), (0, RED), (8, BLUE)):
        pen.dot(x, 14.5, 2.2, jewel)


def _chef(pen: Pen, mood: Mood) -> None:
    pen.disc(0, 0, 15, SKIN)
    pen.puff([(-11, 27, 8), (0, 31, 9), (11, 27, 8), (0, 24, 6)], WHITE)
    pen.box(-12, 10, 12, 21, WHITE)
    _face(pen, mood)
    for side in (-1, 1):
        pen.at(4.5, -3, facing=side).shape(
            curve((0, 0), (3, 2), (6, -1), (10, 1), (6, -4), (0, -1)), INK, False
        )


def _pirate(pen: Pen, mood: Mood) -> None:
    pen.disc(0, 0, 15, SKIN)
    pen.shape([*arc(0, 0, 15, 15, 190, 350), (5, -3.5), (-7, -4)], "#b5763c")
    _face(pen, mood)
    pen.line([(-14, 0), (10, 10)])
    pen.dot(-1.5, 3, 4.4)
    pen.shape(curve((-25, 9), (-24, 20), (-13, 17), (-9, 31), (9, 31), (13, 17), (24, 20), (25, 9)), INK)
    for slope in (-1, 1):
        pen.line([(-6, 15 - 3 * slope), (6, 15 + 3 * slope)], WHITE)
    pen.dot(0, 22.5, 4.2, WHITE)
    for x in (-1.7, 1.7):
        pen.dot(x, 22.7, 1.1)


def _bear(pen: Pen, mood: Mood) -> None:
    for x in (-12, 11):
        pen.disc(x, 13, 6.2, BROWN)
        pen.dot(x, 13.5, 3.2, TAN)
    pen.oval(0, 0, 17, 15.5, BROWN)
    pen.oval(4.5, -6.5, 9, 7, TAN, outlined=False)
    _face(pen, mood)
    pen.oval(4.5, -2.5, 3, 1.8, INK)


def _rabbit(pen: Pen, mood: Mood) -> None:
    for x, turn in ((-6, 12), (6, -6)):
        ear = pen.at(x, 10, turn=turn)
        ear.oval(0, 14, 5.2, 16, FUR)
        ear.oval(0, 15, 2.3, 11, PINK, outlined=False)
    pen.oval(0, 0, 16, 14.5, FUR)
    _face(pen, mood)
    pen.oval(4.5, -2.5, 2.8, 2, "#e8607f", outlined=False)
    for tip in (-1, -7):
        pen.line([(12, -4), (22, tip)])
        pen.line([(-5, -4), (-20, tip)])


def _panel(pen: Pen) -> None:
    pen.box(-8, 3, 9, 15, SLATE)
    for x, light in ((-4, RED), (0.5, YELLOW), (5, GREEN)):
        pen.dot(x, 9, 1.9, light)


def _spots(pen: Pen) -> None:
    for x, y, colour in ((-6, 3, RED), (6, 5, BLUE), (-1, 11, GREEN), (7, 16, RED), (-7, 17, BLUE)):
        pen.dot(x, y, 3, colour)
    pen.puff([(x, TORSO - 2, 4) for x in (-11, -5, 1, 7, 12)], RED)


def _ermine(pen: Pen) -> None:
    pen.box(1, -3, 8, TORSO - 2, WHITE)
    pen.box(-12.5, 3, 12.5, 8, YELLOW)


def _buttons(pen: Pen) -> None:
    for x in (1, 7):
        for y in (4, 10, 16):
            pen.dot(x, y, 1.3)
    pen.shape([(-10, TORSO), (11, TORSO), (4, TORSO - 10)], RED)


def _stripes(pen: Pen) -> None:
    for y in (9, 16, 23):
        pen.shape([(-11, y), (11, y), (11, y + 3.5), (-11, y + 3.5)], WHITE, outlined=False)
    pen.box(-12.5, 1, 12.5, 5.5, INK)


def _belly(pen: Pen) -> None:
    pen.oval(3, 11, 7.5, 11, TAN, outlined=False)


def _bobtail(pen: Pen) -> None:
    pen.oval(3, 11, 7, 10, "#fbd9e0", outlined=False)
    pen.disc(-14, 2, 5, WHITE)


CHARACTERS = (
    Character("robot", _robot, _panel, top=GREY, legs=GREY, hands=SLATE, feet=SLATE),
    Character("clown", _clown, _spots, top=YELLOW, legs=BLUE, hands=WHITE, feet=RED),
    Character("king", _king, _ermine, top=PURPLE, legs=PURPLE, hands=SKIN, feet=YELLOW),
    Character("chef", _chef, _buttons, top=WHITE, legs=SLATE, hands=SKIN, feet=INK),
    Character("pirate", _pirate, _stripes, top=RED, legs="#2f4573", hands=SKIN, feet=INK),
    Character("bear", _bear, _belly, top=BROWN, legs=BROWN, hands=BROWN, feet=BROWN),
    Character("rabbit", _rabbit, _bobtail, top=FUR, legs=FUR, hands=FUR, feet=FUR),
)
