"""Write COCO's panoptic boxes as relations in Visual Genome's format, for `grounded-bench train-fds`.

    python benchmarks/fds_coco.py panoptic_val2017.json relationships.json

A picture's eight largest segments are paired off by size, and the smaller of a pair is the subject. The
relation is named from the two boxes alone.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MOST_SEGMENTS, LEAST_SIDE, INSIDE = 8, 32, 0.9
Box = dict[str, Any]


def relation(subject: Box, landmark: Box) -> str:
    covered, offsets = 1.0, []
    for start, length in ("xw", "yh"):
        ends = [box[start] + box[length] for box in (subject, landmark)]
        covered *= max(0, min(ends) - max(subject[start], landmark[start])) / subject[length]
        offsets.append(subject[start] + ends[0] - landmark[start] - ends[1])
    right, down = offsets
    if covered >= INSIDE:
        return "inside"
    if abs(right) > abs(down):
        return "to the right of" if right > 0 else "to the left of"
    return "below" if down > 0 else "above"


def entries(panoptic: dict[str, Any]) -> Iterator[dict[str, Any]]:
    names = {each["id"]: noun(each["name"]) for each in panoptic["categories"]}
    for picture in panoptic["annotations"]:
        boxes = [
            dict(zip("xywh", segment["bbox"], strict=True), name=names[segment["category_id"]])
            for segment in sorted(picture["segments_info"], key=lambda segment: -segment["area"])
            if not segment["iscrowd"] and min(segment["bbox"][2:]) >= LEAST_SIDE
        ][:MOST_SEGMENTS]
        triples = [
            {"subject": smaller, "predicate": relation(smaller, larger), "object": larger}
            for larger, smaller in zip(boxes[::2], boxes[1::2], strict=False)
        ]
        yield {"image_id": Path(picture["file_name"]).stem, "relationships": triples}


def noun(category: str) -> str:
    """`sky-other-merged` is sky, and `wall-brick` is wall."""
    return category.partition("-")[0]


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.write_text(json.dumps(list(entries(json.loads(source.read_bytes())))))
