"""Two characters posed in an action that moves to the right, over a ground line through the origin."""

from collections.abc import Callable

from grounded_bench_tasks.scenes.canvas import GLASS, GREEN, SLATE, TAN, YELLOW, Pen, curve
from grounded_bench_tasks.scenes.figures import HAND, Character, Figure, Pose
from grounded_bench_tasks.scenes.objects import wheel

Action = Callable[[Pen, Character, Character], None]
"""Takes the agent and then the patient."""

_RUNNING = (((-12, 25), (-28, 29)), ((17, 32), (17, 12)))
_WALKING = (((-7, 20), (-16, 5)), ((10, 21), (12, 4)))


def _speed_lines(pen: Pen, x: float, y: float) -> None:
    for lift, length in ((0, 13), (9, 18), (18, 13)):
        pen.line([(x - length, y + lift), (x, y + lift)], SLATE)


def _chasing(pen: Pen, agent: Character, patient: Character) -> None:
    grasping = Pose((0, 40), 22, (((25, 66), (41, 69)), ((24, 55), (40, 56))), _RUNNING, "fierce", nod=8)
    fleeing = Pose((0, 40), 14, (((22, 58), (33, 70)), ((-11, 58), (-19, 46))), _RUNNING, "alarmed")
    behind, ahead = pen.at(-54, 0), pen.at(50, 0)
    _speed_lines(behind, -16, 46)
    _speed_lines(ahead, -27, 40)
    Figure(behind, agent, grasping).whole()
    Figure(ahead, patient, fleeing).whole()
    for x, y in ((-17, 84), (-22, 73)):
        ahead.at(x, y, turn=-80).shape(curve((0, 5), (-4, -2), (0, -5), (4, -2), (0, 5)), GLASS)


def _carrying(pen: Pen, agent: Character, patient: Character) -> None:
    # In the arms, because a piggyback would also show riding.
    cradling = Pose((0, 37), -6, (((14, 46), (27, 43)), ((-17, 46), (-8, 42))), _WALKING, "glad", nod=-4)
    lying = Pose(
        (0, 0),
        -66,
        (((-13, 13), (-4, 12)), ((-12, 6), (-1, 9))),
        (((22, 12), (39, 2)), ((22, 6), (35, -9))),
        "glad",
        nod=-32,
    )
    pen = pen.at(-12, 0, scale=1.25)
    Figure(pen, agent, cradling).whole()
    Figure(pen.at(10, 47, scale=0.85, facing=-1), patient, lying).whole()
    for _, hand in cradling.arms:
        pen.disc(*hand, HAND, agent.hands)


def _riding(pen: Pen, agent: Character, patient: Character) -> None:
    crawling = Pose(
        (-24, 28),
        84,
        (((10, 18), (17, 4)), ((1, 17), (2, 4))),
        (((-17, 5), (-36, 6)), ((-30, 5), (-49, 7))),
        "glad",
        nod=12,
    )
    astride = Pose(
        (-16, 44),
        -6,
        (((-2, 60), (8, 52)), ((-35, 73), (-43, 89))),
        (((-2, 38), (-5, 22)), ((-6, 35), (-13, 19))),
        "glad",
        nod=-8,
    )
    pen = pen.at(10, 0, scale=1.4)
    rider = Figure(pen.at(-5, 9, scale=0.8), agent, astride)
    rider.far_limbs()
    Figure(pen, patient, crawling).whole()
    rider.body()
    rider.near_arm()


def _pushing(pen: Pen, agent: Character, patient: Character) -> None:
    shoving = Pose(
        (-42, 33),
        38,
        (((-4, 57), (19, 59)), ((-7, 47), (15, 48))),
        (((-57, 20), (-73, 6)), ((-27, 22), (-33, 4))),
        "fierce",
        nod=12,
    )
    toppling = Pose(
        (25, 36),
        24,
        (((52, 60), (66, 70)), ((50, 48), (66, 48))),
        (((17, 20), (9, 5)), ((38, 22), (36, 8))),
        "alarmed",
        nod=22,
    )
    pen = pen.at(2, 0, scale=1.1)
    _speed_lines(pen, -58, 44)
    Figure(pen, patient, toppling).whole()
    Figure(pen, agent, shoving).whole()


def _pulling(pen: Pen, agent: Character, patient: Character) -> None:
    seated = Pose(
        (-66, 33),
        -6,
        (((-52, 50), (-42, 60)), ((-66, 42), (-54, 36))),
        (((-50, 39), (-36, 35)), ((-50, 35), (-36, 31))),
        "glad",
    )
    hauling = Pose(
        (48, 34),
        30,
        (((46, 52), (30, 45)), ((45, 46), (27, 43))),
        (((36, 19), (22, 6)), ((64, 23), (61, 4))),
        "fierce",
        nod=14,
    )
    passenger, hauler = Figure(pen, patient, seated), Figure(pen, agent, hauling)
    passenger.far_limbs()
    passenger.body()
    pen.box(-86, 13, -24, 32, GREEN)
    passenger.near_arm()
    for x in (-73, -37):
        wheel(pen, x, 9.5)
    pen.tube([(-23, 24), (28, 43)], 2, TAN)
    pen.disc(-23, 24, 2.5, YELLOW)
    hauler.whole()


ACTIONS: dict[str, Action] = {
    "chasing": _chasing,
    "carrying": _carrying,
    "riding": _riding,
    "pushing": _pushing,
    "pulling": _pulling,
}
