"""ViComTe's test objects, each with its counts of an attribute in Visual Genome."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grounded_bench import Row, read_text

SINGLE, MULTI = 0.85, 0.9
"""The least share of the top class in the group `single`, and of the top three in `multi`."""


def json_lines(path: Path) -> Iterator[tuple[dict[str, Any], str]]:
    lines = enumerate(read_text(path).splitlines(), 1)
    return ((json.loads(line), f"{path}, line {number}") for number, line in lines if line.strip())


def load(files: Sequence[Path]) -> Iterator[Row]:
    objects, distributions = files
    counts = json.loads(read_text(distributions))
    for thing, origin in json_lines(objects):
        own = counts[name := thing["sub"]]
        top = sorted(own, reverse=True)
        group = (
            "single"
            if top[0] / sum(top) >= SINGLE
            else "multi"
            if sum(top[:3]) / sum(top) >= MULTI
            else "any"
        )
        yield Row({"thing": name, "attribute": thing["obj"], "counts": own, "group": group}, origin)
