"""Everyday objects. Each stands on the origin, centred, and faces right if it has a front."""

from collections.abc import Callable
from dataclasses import dataclass

from grounded_bench_tasks.scenes.canvas import (
    BLUE,
    BROWN,
    GLASS,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    SLATE,
    TAN,
    WHITE,
    YELLOW,
    Pen,
    arc,
    curve,
)

Painter = Callable[[Pen, str], None]

BRIGHT = (RED, BLUE, ORANGE, PURPLE, GREEN)
WOODEN = (BROWN, TAN, "#bd7c45")
HOLLOW = "#5e4126"


@dataclass(frozen=True, slots=True)
class Thing:
    name: str
    draw: Painter
    width: float
    height: float
    colours: tuple[str, ...]
    ledge: float = 0
    """The height of the seat or top of furniture, or of the near rim of a container."""
    room: float = 0
    """The width between the legs of furniture, or of the mouth of a container."""
    edge: float = 0
    """How far from the centre another object stands to be partly hidden, but not past naming."""
    near_wall: Painter | None = None
    """The part of a container that is painted over its contents."""


def _eye(pen: Pen, x: float, y: float, radius: float) -> None:
    pen.dot(x, y, radius, WHITE)
    pen.dot(x + radius / 5, y, radius * 0.65)


def _cat(pen: Pen, colour: str) -> None:
    pen.tube(curve((-12, 8), (-42, 6), (-34, 36), (-42, 52)), 8, colour)
    pen.shape(curve((-14, 1), (-28, 8), (-18, 44), (8, 72), (34, 44), (32, 1)), colour)
    pen.oval(13, 38, 10, 16, WHITE, outlined=False)
    for side in (-1, 1):
        pen.line([(13 + side * 13, 26), (13 + side * 13, 6)])
        pen.oval(13 + side * 8, 5, 8, 5, WHITE)
    pen.line([(13, 24), (13, 6)])
    halves = [pen.at(11, 72, facing=side) for side in (-1, 1)]
    for half in halves:
        half.shape([(4, 18), (23, 35), (24, 6)], colour)
        half.shape([(11, 17), (20, 27), (21, 12)], PINK, outlined=False)
    pen.oval(11, 72, 26, 21, colour)
    for half in halves:
        half.oval(10, 4, 5.5, 5, "#d9ee7a", outlined=False)
        half.oval(10, 4, 2.2, 4.8, "#000000", outlined=False)
        half.line(curve((0, -6), (3, -13), (8, -9)))
        for lift in (-1, -11):
            half.line([(15, -6 + lift / 4), (36, lift)])
    pen.shape([(7, 70), (15, 70), (11, 65)], "#e8607f", outlined=False)


def _dog(pen: Pen, colour: str) -> None:
    pen.tube(curve((-44, 52), (-60, 58), (-60, 78)), 7, colour)
    for x in (-27, 6, -41, 20):
        pen.tube([(x, 42), (x - 1, 6), (x + 4, 5)], 10, colour)
    pen.tube([(-33, 46), (12, 46), (24, 66)], 31, colour)
    pen.oval(-22, 51, 12, 8, HOLLOW, outlined=False)
    pen.tube([(8, 63), (34, 52)], 5, RED)
    pen.oval(50, 60, 5, 8, PINK)
    head = curve((12, 66), (6, 96), (42, 100), (46, 84), (68, 82), (62, 63), (34, 62), (20, 58), (12, 66))
    pen.shape(head, colour)
    pen.shape(curve((22, 94), (6, 94), (0, 58), (20, 62), (24, 82), (22, 94)), HOLLOW)
    pen.dot(62, 78, 5)
    pen.line(curve((40, 72), (47, 67), (58, 69)))
    _eye(pen, 35, 84, 5)


def _duck(pen: Pen, colour: str) -> None:
    for x in (-12, 6):
        pen.tube([(x, 18), (x, 3), (x + 10, 2)], 3.5, ORANGE)
    pen.shape(curve((-47, 56), (-44, 12), (20, 8), (36, 38), (14, 54), (-22, 42), (-47, 56)), colour)
    pen.shape(curve((30, 74), (40, 69), (53, 72), (46, 60), (28, 61)), ORANGE)
    pen.disc(16, 68, 19, colour)
    pen.shape(curve((-27, 38), (-16, 18), (14, 24), (6, 42), (-27, 38)), colour)
    pen.dot(23, 73, 3.2)


def _elephant(pen: Pen, colour: str) -> None:
    pen.tube(curve((-76, 82), (-90, 70), (-88, 44)), 3, colour)
    for x in (-44, -2, -68, 16):
        pen.box(x - 2, 0, x + 21, 60, colour)
        for toe in (4, 11, 17):
            pen.dot(x + toe, 4.5, 2.6, WHITE)
    pen.oval(-18, 76, 62, 44, colour)
    pen.tube(curve((60, 96), (82, 80), (72, 36), (88, 28)), 14, colour)
    pen.disc(46, 96, 30, colour)
    pen.shape(curve((58, 80), (70, 68), (92, 72), (72, 56), (52, 73)), WHITE)
    pen.shape(curve((38, 116), (6, 136), (-8, 90), (22, 54), (42, 84), (38, 116)), colour)
    _eye(pen, 58, 102, 5.5)


def _apple(pen: Pen, colour: str) -> None:
    pen.tube(curve((0, 48), (-1, 60), (-5, 67)), 3, BROWN)
    half = curve((0, 50), (18, 62), (36, 42), (28, 8), (12, -2), (0, 4))
    pen.shape([*half, *((-x, y) for x, y in reversed(half))], colour)
    pen.shape([*curve((1, 58), (6, 73), (22, 69)), *curve((22, 69), (16, 56), (1, 58))], GREEN)
    pen.oval(-18, 38, 3.5, 7, WHITE, outlined=False)


def _cup(pen: Pen, colour: str) -> None:
    pen.tube(arc(16, 31, 17, 15, -100, 100), 6, colour)
    pen.shape(curve((-37, 56), (-36, 14), (-30, 0), (10, 0), (16, 14), (17, 56)), colour)
    pen.oval(-10, 56, 27, 8, WHITE)
    pen.oval(-10, 55, 21, 4.5, HOLLOW, outlined=False)


def _ball(pen: Pen, colour: str) -> None:
    pen = pen.at(0, 36, turn=-25)
    pen.disc(0, 0, 36, colour)
    for half_width, stripe in ((25, WHITE), (10, YELLOW)):
        pen.oval(0, 0, half_width, 36, stripe)
    pen.oval(0, 31, 7, 4, colour)


def wheel(pen: Pen, x: float, radius: float) -> None:
    pen.disc(x, radius, radius, SLATE)
    pen.disc(x, radius, radius / 2.2, WHITE)


def _car(pen: Pen, colour: str) -> None:
    pen.shape(curve((-72, 52), (-54, 90), (-40, 92), (20, 92), (32, 88), (56, 52)), colour)
    pen.shape(
        curve((-90, 18), (-98, 20), (-96, 58), (-60, 58), (60, 58), (98, 50), (97, 18), (90, 18)), colour
    )
    pen.shape([(-57, 59), (-45, 83), (-14, 83), (-14, 59)], GLASS)
    pen.shape([(-6, 59), (-6, 83), (24, 83), (40, 59)], GLASS)
    pen.oval(88, 42, 6, 5, YELLOW)
    pen.line([(-4, 49), (7, 49)])
    for x in (-54, 54):
        wheel(pen, x, 20)


def _tree(pen: Pen, colour: str) -> None:
    pen.shape([*curve((-28, 0), (-15, 14), (-15, 140)), *curve((15, 140), (15, 14), (28, 0))], BROWN)
    pen.puff(
        [(-48, 158, 36), (48, 158, 36), (0, 156, 40), (-30, 198, 34), (30, 198, 34), (0, 212, 30)], colour
    )


def _house(pen: Pen, colour: str) -> None:
    pen.box(42, 140, 62, 192, GREY)
    pen.box(-82, 0, 82, 122, colour)
    pen.shape([(-96, 120), (0, 200), (96, 120)], "#b8453a")
    pen.box(-19, 0, 19, 72, BROWN)
    pen.dot(11, 35, 3, YELLOW)
    for x in (-51, 51):
        pen.box(x - 18, 58, x + 18, 98, GLASS)
        pen.line([(x, 58), (x, 98)])
        pen.line([(x - 18, 78), (x + 18, 78)])


def _fence(pen: Pen, colour: str) -> None:
    for y in (16, 54):
        pen.box(-110, y, 110, y + 11, colour)
    for x in range(-95, 96, 38):
        pen.shape([(x - 8, 0), (x + 8, 0), (x + 8, 78), (x, 90), (x - 8, 78)], colour)


def _legs(pen: Pen, colour: str, x: float, top: float) -> None:
    """The far pair ends higher up the picture, so that the floor between the four reads as underneath."""
    for side in (-1, 1):
        half = pen.at(0, 0, facing=side)
        half.box(x - 19, 20, x - 9, top, colour)
        half.box(x - 6, 0, x + 7, top, colour)


def _slab(pen: Pen, colour: str, half_width: float, y: float) -> None:
    far = half_width - 18
    pen.shape([(-half_width, y - 10), (half_width, y - 10), (far, y + 12), (-far, y + 12)], colour)
    pen.box(-half_width, y - 21, half_width, y - 10, colour)


def _table(pen: Pen, colour: str) -> None:
    _legs(pen, colour, 104, 135)
    _slab(pen, colour, 128, 150)


def _chair(pen: Pen, colour: str) -> None:
    _legs(pen, colour, 66, 110)
    for x in (-26, 0, 26):
        pen.box(x - 4, 130, x + 4, 240, colour)
    for x in (-52, 52):
        pen.box(x - 6, 130, x + 6, 266, colour)
    pen.box(-46, 232, 46, 258, colour)
    _slab(pen, colour, 76, 122)


def _bench(pen: Pen, colour: str) -> None:
    _legs(pen, SLATE, 122, 105)
    for x in (-108, 108):
        pen.box(x - 5, 120, x + 5, 205, SLATE)
    for y in (142, 166, 190):
        pen.box(-128, y, 128, y + 18, colour)
    _slab(pen, colour, 144, 118)


def _box(pen: Pen, colour: str) -> None:
    pen.shape([(-56, 108), (56, 108), (62, 136), (-62, 136)], colour)
    pen.shape([(-70, 76), (70, 76), (56, 108), (-56, 108)], HOLLOW)
    for side in (-1, 1):
        pen.at(0, 0, facing=side).shape([(70, 76), (56, 108), (80, 124), (98, 94)], colour)


def _box_wall(pen: Pen, colour: str) -> None:
    pen.box(-70, 0, 70, 76, colour)
    pen.shape([(-70, 76), (70, 76), (78, 50), (-78, 50)], colour)


def _basket(pen: Pen, colour: str) -> None:
    pen.tube(arc(0, 80, 76, 100, 0, 180), 7, colour)
    pen.oval(0, 80, 78, 20, HOLLOW)
    pen.tube(arc(0, 80, 78, 20, 0, 180), 7, colour)


def _basket_wall(pen: Pen, colour: str) -> None:
    rim = arc(0, 80, 78, 20, 180, 360)
    pen.shape([*rim, *arc(0, 10, 58, 10, 360, 180)], colour)
    for y, rx in ((56, 71), (33, 64)):
        pen.line(arc(0, y, rx, 14, 180, 360), HOLLOW)
    for top, foot in zip(rim[4:-4:2], arc(0, 10, 58, 10, 180, 360)[4:-4:2], strict=True):
        pen.line([top, foot], HOLLOW)
    pen.tube(rim, 7, colour)


def _bucket(pen: Pen, colour: str) -> None:
    pen.oval(0, 116, 68, 21, SLATE)
    pen.tube(arc(0, 116, 68, 21, 0, 180), 4, colour)


def _bucket_wall(pen: Pen, colour: str) -> None:
    rim = arc(0, 116, 68, 21, 180, 360)
    pen.shape([*rim, *arc(0, 12, 48, 12, 360, 180)], colour)
    pen.tube(rim, 4, colour)
    pen.tube(arc(0, 98, 68, 56, 180, 360), 2.5, WHITE)
    pen.tube([(-14, 42), (14, 42)], 8, BROWN)
    for x in (-66, 66):
        pen.disc(x, 98, 5, GREY)


def _bird(pen: Pen, colour: str) -> None:
    pen.shape([(-26, 30), (-62, 40), (-54, 26), (-62, 12), (-24, 16)], colour)
    pen.shape(curve((4, 34), (-4, 64), (14, 88), (26, 60), (20, 34)), colour)
    pen.shape([(48, 43), (64, 35), (48, 29)], YELLOW)
    pen.oval(0, 21, 36, 20, colour)
    pen.disc(35, 37, 16, colour)
    feathers = [(-44, 82), (-42, 66), (-34, 65), (-36, 52), (-27, 51), (-28, 39), (-14, 24)]
    pen.shape([*curve((12, 26), (10, 66), (-44, 82)), *feathers], colour)
    _eye(pen, 39, 41, 5)


def _balloon(pen: Pen, colour: str) -> None:
    pen.line(curve((0, 50), (-9, 34), (9, 18), (-2, 0)))
    pen.shape([(0, 58), (-6, 46), (6, 46)], colour)
    pen.shape(
        [*arc(0, 102, 35, 36, -20, 200), *curve((-33, 90), (-22, 64), (0, 50), (22, 64), (33, 90))], colour
    )
    pen.oval(-16, 114, 5, 9, WHITE, outlined=False)


def _cloud(pen: Pen, colour: str) -> None:
    pen.puff([(-54, 27, 23), (-22, 26, 26), (16, 26, 26), (52, 28, 25), (-22, 54, 28), (20, 52, 24)], colour)


def _airplane(pen: Pen, colour: str) -> None:
    pen.shape([(-8, 56), (-26, 92), (-10, 92), (30, 56)], colour)
    pen.shape([(-84, 52), (-96, 94), (-80, 94), (-52, 56)], colour)
    pen.shape(curve((-90, 60), (-40, 62), (70, 66), (104, 38), (70, 28), (-56, 28), (-90, 52)), WHITE)
    pen.shape([(-14, 40), (-42, 0), (-22, 0), (30, 40)], colour)
    pen.shape([(66, 58), (78, 56), (87, 48), (66, 48)], GLASS)
    for x in range(-48, 56, 16):
        pen.dot(x, 51, 4, BLUE)


def _kite(pen: Pen, colour: str) -> None:
    pen.line(curve((4, 50), (4, 28), (-26, 26), (-40, 2)))
    for x, y in ((-1, 35), (-18, 24), (-34, 10)):
        pen.at(x, y, turn=-45).shape([(-9, -5), (9, 5), (9, -5), (-9, 5)], colour)
    sail = pen.at(10, 106, turn=-6)
    for side, upper, lower in ((-1, colour, YELLOW), (1, YELLOW, colour)):
        sail.shape([(0, 0), (side * 34, 0), (0, 32)], upper)
        sail.shape([(0, 0), (side * 34, 0), (0, -58)], lower)


def _butterfly(pen: Pen, colour: str) -> None:
    for side in (-1, 1):
        half = pen.at(0, 0, facing=side)
        half.shape(curve((2, 40), (44, 42), (42, 0), (12, -2), (2, 30)), colour)
        half.shape(curve((2, 46), (24, 90), (62, 82), (48, 38), (2, 38)), colour)
        half.disc(33, 62, 9, YELLOW)
        half.disc(24, 20, 6, WHITE)
        half.line(curve((1, 62), (3, 80), (11, 87)))
        half.dot(11, 87, 2.5)
    pen.tube([(0, 18), (0, 56)], 7, SLATE)
    pen.disc(0, 62, 6, SLATE)


CAT = Thing("cat", _cat, 94, 107, (ORANGE, GREY, TAN))
DOG = Thing("dog", _dog, 132, 98, (TAN, "#bd7c45", WHITE))
DUCK = Thing("duck", _duck, 100, 87, (YELLOW, WHITE))
ELEPHANT = Thing("elephant", _elephant, 188, 126, (GREY, "#9fb2d0"))
APPLE = Thing("apple", _apple, 66, 71, (RED, "#9fd044"))
CUP = Thing("cup", _cup, 75, 64, BRIGHT)
BALL = Thing("ball", _ball, 72, 72, (RED, BLUE, GREEN))
CAR = Thing("car", _car, 194, 92, BRIGHT)
TREE = Thing("tree", _tree, 170, 243, (GREEN, "#2f8a4c", "#6fb83f"), edge=18)
HOUSE = Thing("house", _house, 192, 200, ("#c9b6ea", PINK, "#fff4dc"), edge=90)
FENCE = Thing("fence", _fence, 220, 90, (BROWN, "#b8453a"), edge=45)
TABLE = Thing("table", _table, 256, 162, WOODEN, ledge=150, room=170)
CHAIR = Thing("chair", _chair, 152, 266, (BROWN, "#7d3b34"), ledge=122, room=86)
BENCH = Thing("bench", _bench, 288, 208, (BROWN, "#2f8a4c"), ledge=118, room=206)
BOX = Thing("box", _box, 196, 136, ("#d2a066", "#c4925a"), ledge=76, room=122, near_wall=_box_wall)
BASKET = Thing("basket", _basket, 166, 185, (TAN, "#c98f4a"), ledge=62, room=132, near_wall=_basket_wall)
BUCKET = Thing("bucket", _bucket, 144, 140, (GREY, BLUE, PURPLE), ledge=97, room=118, near_wall=_bucket_wall)
BIRD = Thing("bird", _bird, 126, 82, (RED, BLUE, ORANGE))
BALLOON = Thing("balloon", _balloon, 70, 138, BRIGHT)
CLOUD = Thing("cloud", _cloud, 156, 83, (WHITE,))
AIRPLANE = Thing("airplane", _airplane, 192, 94, (RED, BLUE, ORANGE))
KITE = Thing("kite", _kite, 88, 138, (RED, BLUE, PURPLE))
BUTTERFLY = Thing("butterfly", _butterfly, 112, 89, (ORANGE, BLUE, PURPLE))
