"""Loaders for the tasks that compare two objects: `size_height` and `vec`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grounded_bench import Row, read_table, unknown


class Property(NamedTuple):
    name: str
    noun: str
    """What the prompts call it."""
    more: str
    less: str


SIZE_AND_HEIGHT = (
    Property("size", "size", "larger", "smaller"),
    Property("height", "height", "taller", "shorter"),
)
EMBODIED = (
    Property("mass", "weight", "heavier", "lighter"),
    Property("temperature", "temperature", "hotter", "colder"),
    Property("hardness", "hardness", "harder", "softer"),
)


def indefinite(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def load_size_height(files: Sequence[Path]) -> Iterator[Row]:
    return _rows(files, SIZE_AND_HEIGHT, ("obj_a", "obj_b"), indefinite)


def load_vec(files: Sequence[Path]) -> Iterator[Row]:
    """Its names mix things and substances, and `the` suits both."""
    return _rows(files, EMBODIED, ("obj1", "obj2"), "the {}".format)


def _rows(
    files: Sequence[Path],
    properties: Sequence[Property],
    columns: tuple[str, str],
    with_article: Callable[[str], str],
) -> Iterator[Row]:
    for path, asked in zip(files, properties, strict=True):
        answers = {"1": asked.more, "0": asked.less}
        for number, row in enumerate(read_table(path, [*columns, "label"], ending=".jsonl"), 1):
            if row["label"] not in answers:
                raise unknown("label", row["label"], answers)
            first, second = (row[column].strip() for column in columns)
            values = {
                "id": f"{asked.name}-{number}",
                "property": asked.name,
                "pair": f"{asked.name}: {min(first, second)} / {max(first, second)}",
                "obj_a": first,
                "obj_b": second,
                "a": with_article(first),
                "b": with_article(second),
                "quality": asked.noun,
                "more": asked.more,
                "less": asked.less,
                "answer": answers[row["label"]],
            }
            yield Row(values, row.origin)
