"""Gulordava et al.'s pairs, and a sample of the sentences from templates, as cloze items."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Row, read_table
from grounded_bench_tasks import agreement

SKIPPED_BY_GOLDBERG = {"is", "affirms", "approves", "melts", "spills", "tosses"}
"""He left out `is` and `are`, and the verbs with a form that is not one token of bert-base-uncased."""
COLUMNS = [
    "pattern",
    "constr_id",
    "sent_id",
    "correct_number",
    "form",
    "type",
    "n_attr",
    "len_prefix",
    "sent",
]


def load(files: Sequence[Path], items: str = "160") -> Iterator[Row]:
    """`items` is the number from each template."""
    yield from _from_the_treebank(files[2])
    for row in agreement.load(files, "english", items):
        parts, target = [row[part] for part in agreement.PARTS], agreement.PARTS.index("target")
        before = " ".join(filter(None, parts[:target]))
        values = {key: row[key] for key in ("id", "number", "attractor", "lemma", "other_lemma", "wrong")}
        values |= {"source": row["construction"].removeprefix("english_"), "form": row["target"]}
        values |= {"before": before, "tokens_before": before, "tokens_after": " ".join(parts[target + 1 :])}
        yield Row(values | {"goldberg": "no"}, row.origin)


def _from_the_treebank(path: Path) -> Iterator[Row]:
    """A pair is two rows, the right form first. Nine nonsense sentences share a natural one's structure."""
    rows = list(read_table(path, COLUMNS))
    for right, wrong in zip(rows[::2], rows[1::2], strict=True):
        words, target = right["sent"].removesuffix("<eos>").split(), int(right["len_prefix"])
        structure = f"{right['pattern'][0]}{right['constr_id']}"
        values = {
            "id": f"{structure}-{right['sent_id']}",
            "number": "singular" if right["correct_number"] == "sing" else "plural",
            "attractor": "no" if right["n_attr"] == "0" else "yes",
            "lemma": structure,
            "other_lemma": structure,
            "wrong": wrong["form"],
            "source": "natural" if right["type"] == "original" else "nonsense",
            "form": right["form"],
            "before": _untokenized(words[:target]),
            "tokens_before": " ".join(words[:target]),
            "tokens_after": " ".join(words[target + 1 :]),
            "goldberg": "no" if {right["form"], wrong["form"]} & SKIPPED_BY_GOLDBERG else "yes",
        }
        yield Row(values, right.origin)


def _untokenized(words: Sequence[str]) -> str:
    return re.sub(r" (?=[,.;:?!)]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=\() ", "", " ".join(words))
