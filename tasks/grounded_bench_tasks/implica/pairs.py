"""The 600 pairs and their classes, from the ExpliCa release."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Row, read_table

RELATIONS = {"causality": "causal", "temporal": "temporal", "no_rel": "unrelated"}
PAIR = ("pair_id", "sentence_a", "sentence_b")


def load(files: Sequence[Path]) -> Iterator[Row]:
    """The classes are published only in a model's result file, which repeats each pair eight times."""
    classes, ratings = files
    preferred = {
        tuple(row[column] for column in PAIR): row["human_preferred_connective"]
        for row in read_table(ratings, [*PAIR, "human_preferred_connective"])
    }
    seen = set()
    for row in read_table(classes, [*PAIR, "relation", "order", "additional_dimension"]):
        if row["order"] == "A follows B" or row["pair_id"] in seen:
            continue
        seen.add(row["pair_id"])
        relation = RELATIONS[row["relation"]]
        backwards = preferred[tuple(row[column] for column in PAIR)] in ("because", "after")
        values = {
            "id": row["pair_id"],
            "sentence_a": row["sentence_a"],
            "sentence_b": row["sentence_b"],
            "relation": relation,
            "disputed": "yes" if backwards and relation != "unrelated" else "no",
            "socially_challenging": "yes" if row["additional_dimension"] == "socially_challenging" else "no",
        }
        yield Row(values, row.origin)
