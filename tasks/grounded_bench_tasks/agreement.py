"""Sentences in which a word agrees with a distant noun, cut into the same parts in English and French.

The parts are `PARTS`, in that order, and a construction leaves some of them empty.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from grounded_bench import BenchError, Row, unknown
from grounded_bench.utils import hash_json
from grounded_bench_tasks.agreement_templates import matched, object_relatives, prepositional_phrases

PARTS = (
    *("opening", "determiner", "noun", "preposition", "second_noun"),
    *("relative", "clause_subject", "clause_verb", "target", "next", "ending"),
)
LANGUAGES = ("both", "english", "french")
CELLS = 4
"""Singular and plural, each with and without an attractor."""


def load(
    files: Sequence[Path], language: str = "both", items: str = "all", **for_the_kind: str
) -> Iterator[Row]:
    """`items` is the most that each construction gives. Other parameters are settings of the probes."""
    if (language := language.lower()) not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)
    constructions = []
    if language != "french":
        english = (prepositional_phrases(files[0]), object_relatives(files[1]))
        constructions += [matched(_shuffled(rows)) for rows in english]
    if language != "english":
        from grounded_bench_tasks.french_agreement.positions import sentences  # It loads a dictionary.

        constructions += [
            _shuffled(sentences(files[2], "subject")),
            _shuffled(sentences(files[3], "participle")),
        ]
    for rows in constructions:
        for row in _balanced(rows, items):
            group = f"{row['construction']} {row['number']}"
            yield Row({**dict.fromkeys(PARTS, ""), **row.values, "group": group}, row.origin)


def _shuffled(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: hash_json(row["id"]))


def _balanced(rows: Iterable[Row], items: str) -> list[Row]:
    """Equally many of the first in each cell, so that a second noun says nothing of the first's number."""
    if items == "all":
        return list(rows)
    if not (items.isdecimal() and int(items) >= CELLS):
        raise BenchError(f"`items` is {items!r}, and must be `all` or a number of at least {CELLS}.")
    cells: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        cells.setdefault((row["number"], row["attractor"]), []).append(row)
    return [row for turn in [*zip(*cells.values(), strict=False)][: int(items) // CELLS] for row in turn]
