"""SugarCrepe's caption pairs: all of them, or the same number from each category."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from grounded_bench import BenchError, Row, read_table, unknown
from grounded_bench.utils import hash_json

CAPTIONS = ("caption", "negative_caption")


def normalised(caption: str) -> str:
    """With single spaces, a capital letter only at the start, and one final period."""
    return " ".join(caption.split()).rstrip(" .").capitalize() + "."


TEXTS: dict[str, Callable[[str], str]] = {"original": str, "normalised": normalised}


def load(files: Sequence[Path], per_category: str, text: str) -> Iterator[Row]:
    """Each file is a category.

    All categories take the pictures in one fixed order, so that a sample needs few of them. A smaller
    sample is part of a larger one.
    """
    if text not in TEXTS:
        raise unknown("text", text, TEXTS)
    if per_category != "all" and not (per_category.isdecimal() and int(per_category)):
        raise BenchError(f"per_category is {per_category!r}. It must be `all`, or a whole number above 0.")
    for path in files:
        rows = list(enumerate(read_table(path, ["filename", *CAPTIONS])))
        rows.sort(key=lambda numbered: hash_json(numbered[1]["filename"]))
        for number, row in rows[: None if per_category == "all" else int(per_category)]:
            values = {"id": f"{path.stem}-{number}", "category": path.stem, "filename": row["filename"]}
            yield Row(values | {name: TEXTS[text](row[name]) for name in CAPTIONS}, row.origin)
