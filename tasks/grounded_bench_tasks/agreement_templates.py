"""The two sets of English sentences from templates, in the parts that `agreement.py` describes."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import TypeVar

from grounded_bench import Row, read_text
from grounded_bench.utils import hash_json

_Option = TypeVar("_Option")

OPENINGS = (
    *("I think that", "We heard that", "It seems that", "You know that", "They say that", "She wrote that"),
    *("As usual,", "In this town,", "Apparently,", "Of course,", "For some reason,", "After all,"),
)
OBJECTS = ("the new neighbour", "a young visitor", "this old stranger", "our loyal guest")
PLACES = ("at home", "in town", "on holiday", "at work")
"""These three are model-written. The sources have no words before the subject, or after the verb."""


def prepositional_phrases(path: Path) -> Iterator[Row]:
    """Lakretz et al.'s, as in `The NOUN near the NOUN VERB`."""
    for line_number, line in enumerate(read_text(path).splitlines(), 1):
        _, sentence, number, other_number, wrong = line.split("\t")
        _, noun, preposition, article, other, verb = sentence.split()
        following, _, ending = _drawn(OBJECTS, f"pp-{line_number} ending").partition(" ")
        parts = {"preposition": preposition, "second_noun": f"{article} {other}", "target": verb}
        parts |= {"wrong": wrong, "next": following, "ending": f"{ending}.", "construction": "english_pp"}
        values = _subject(f"pp-{line_number}", noun, number, other, other_number) | parts
        yield Row(values, f"{path}, line {line_number}")


def object_relatives(path: Path) -> Iterator[Row]:
    """CausalGym's, as in `The NOUN that the NOUN VERBED is`. No sentence has one noun twice."""
    suite = json.loads(read_text(path))["agr_sv_num_obj-relc"]
    words, forms = suite["variables"], suite["labels"]
    subjects = [(noun, number) for number, nouns in words["subject"].items() for noun in nouns]
    for count, ((noun, number), other, verb) in enumerate(
        product(subjects, words["object"], words["verbed"]), 1
    ):
        if _lemma(noun) == _lemma(other):
            continue
        name, opposite = f"relative-{count}", "plural" if number == "singular" else "singular"
        right, wrong = _drawn([*zip(forms[number], forms[opposite], strict=True)], f"{name} target")
        other_number = "plural" if other in words["subject"]["plural"] else "singular"
        parts = {"relative": "that", "clause_subject": f"the {other}", "clause_verb": verb}
        parts |= {"target": right, "wrong": wrong, "next": "been" if right in ("has", "have") else "still"}
        parts |= {"ending": f"{_drawn(PLACES, f'{name} ending')}.", "construction": "english_relative"}
        yield Row(_subject(name, noun, number, other, other_number) | parts, f"{path}, sentence {count}")


def matched(rows: Iterable[Row]) -> list[Row]:
    """In sets of four, with one noun and one opening in each number, with and without an attractor.

    Neither the opening nor the choice of noun then says anything of the number. The nouns take turns.
    """
    seen, placed = Counter[tuple[str, str, str]](), []
    for row in rows:
        seen[cell := (row["lemma"], row["number"], row["attractor"])] += 1
        key = f"{row['construction']} {row['lemma']} {seen[cell]}"
        values = {**row.values, "opening": _drawn(OPENINGS, key)}
        placed.append(((seen[cell], hash_json(row["lemma"])), Row(values, row.origin)))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def _subject(name: str, noun: str, number: str, other: str, other_number: str) -> dict[str, str]:
    return {
        "id": name,
        "language": "English",
        "determiner": "the",
        "noun": noun,
        "number": number,
        "attractor": "no" if other_number == number else "yes",
        "lemma": _lemma(noun),
        "other_lemma": _lemma(other),
    }


def _drawn(options: Sequence[_Option], key: str) -> _Option:
    """The same on every platform, and unrelated to the sentence's number."""
    return options[int(hash_json(key), 16) % len(options)]


def _lemma(noun: str) -> str:
    """Right for the nouns of these two files."""
    return re.sub("men$", "man", re.sub("ies$", "y", noun)).removesuffix("s")
