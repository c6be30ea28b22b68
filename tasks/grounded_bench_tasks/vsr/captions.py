"""VSR's captions, each with its relation's category and with a caption that says the opposite."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Row, read_table

_BOTH_WAYS = {
    "left of": "right of",
    "at the left side of": "at the right side of",
    "above": "below",
    "over": "under",
    "on top of": "beneath",
    "in front of": "behind",
    "ahead of": "at the back of",
    "inside": "outside",
    "into": "out of",
    "on": "off",
    "up": "down",
    "near": "far from",
    "close to": "far away from",
    "toward": "away from",
    "facing": "facing away from",
    "parallel to": "perpendicular to",
    "attached to": "detached from",
    "in the middle of": "at the edge of",
}
OPPOSITES = {
    **_BOTH_WAYS,
    **{second: first for first, second in _BOTH_WAYS.items()},
    "in": "outside",
    "within": "outside",
    "connected to": "detached from",
    "contains": "does not contain",
    "consists of": "does not consist of",
    "has as a part": "does not have as a part",
}
"""Any other relation is negated with `not`."""


def load(files: Sequence[Path]) -> Iterator[Row]:
    captions, categories = files
    category: dict[str, str] = {}
    for line in categories.read_text(encoding="utf-8").splitlines():
        name, _, relations = line.partition(":")
        for relation in relations.split(","):
            category.setdefault(relation.strip(), name.lower())  # `among` is listed twice.
    for row in read_table(captions, ["image", "image_link", "caption", "label", "relation"]):
        relation = row["relation"]
        added = {
            "answer": {"1": "Yes", "0": "No"}[row["label"]],
            "category": category[relation],
            "opposite": row["caption"].replace(
                f" {relation} ", f" {OPPOSITES.get(relation, f'not {relation}')} "
            ),
        }
        yield Row({**row.values, **added}, row.origin)
