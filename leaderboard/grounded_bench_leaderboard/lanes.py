"""Where the dots of a model's prompts stand within its row, in a figure or on a page."""

from collections.abc import Sequence

FEW = 16
"""Up to so many prompts each get a dot of full size, and a column of figures. More are a bank."""


def dot_lanes(values: Sequence[float]) -> list[float]:
    """A height from -1 to 1 for each dot. Many dots take five lanes in turn, so that neighbours part."""
    return in_turns(values, (0, -1, 0.5, -0.5, 1) if len(values) > FEW else (0,))


def in_turns(values: Sequence[float], lanes: Sequence[float]) -> list[float]:
    heights = [0.0] * len(values)
    for turn, place in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        heights[place] = lanes[turn % len(lanes)]
    return heights
