"""Sentences about a person and a thing, paired so that two differ only in the verb."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Row, read_table

POSITIONS = {"0": "inside", "1": "on", "2": "under", "3": "beside"}


def load(files: Sequence[Path]) -> Iterator[Row]:
    """Each thing has two actions. One is done beside it, and the other inside, on or under it."""
    rows = read_table(files[0], ["text", "label", "obj_a", "obj_b"], ending=".jsonl")
    verbs: dict[str, dict[str, str]] = {}
    for row in rows:
        if _tense(row) == "simple":
            verbs.setdefault(row["obj_b"], {})[POSITIONS[row["label"]]] = row["text"].split()[2]
    for number, row in enumerate(rows, 1):
        person, thing = row["obj_a"], row["obj_b"]
        [rival] = verbs[thing].keys() - {"beside"}
        values = {
            "id": str(number),
            "sentence": row["text"].strip(),
            "person": person,
            "thing": thing,
            "position": POSITIONS[row["label"]],
            "tense": _tense(row),
            "beside_or": rival,
            "pair": f"{person} / {thing} / {_tense(row)}",
            "verbs": f"{verbs[thing]['beside']} / {verbs[thing][rival]}",
        }
        yield Row(values, row.origin)


def _tense(row: Row) -> str:
    return "progressive" if row["text"].split()[2] == "is" else "simple"
