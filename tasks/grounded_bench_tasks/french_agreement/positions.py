"""The authors' two probing sets, in the parts that `agreement.py` describes."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from grounded_bench import Row, read_table
from grounded_bench_tasks.french_agreement.forms import other_participle, other_verb
from grounded_bench_tasks.french_agreement.items import untokenized

COLUMNS = ["constr_id", "form", "correct_number", "len_prefix", "sent", "pos"]
CONTEXT = ("noun", "preposition", "second_noun", "relative", "clause_subject", "clause_verb")
"""The six words before the target, in every row."""
MODIFIERS = ("DET", "ADJ", "NUM")


def sentences(path: Path, name: str) -> Iterator[Row]:
    """`name` is `subject` or `participle`. As in `french_agreement`, an item needs a wrong form."""
    for row in read_table(path, COLUMNS, ["attr", "cls_noun_num"]):
        form, number = row["form"], row["correct_number"]
        if not (wrong := (other_verb if name == "subject" else other_participle)(form, number)):
            continue
        words, target = row["sent"].removesuffix("<eos>").split(), int(row["len_prefix"])
        noun = target - len(CONTEXT)
        start = noun - len([*takewhile(MODIFIERS.__contains__, reversed(row["pos"].split()[:noun]))])
        attractor = row["attr"] == "True" if name == "subject" else row["cls_noun_num"] != number
        opening = untokenized(words[:start])
        values = {
            "id": f"{name}-{row['constr_id']}",
            "language": "French",
            "construction": f"french_{name}",
            "opening": "" if opening == '"' else opening,
            "determiner": untokenized(words[start:noun]),
            **dict(zip(CONTEXT, words[noun:target], strict=True)),
            "target": form,
            "wrong": wrong,
            "next": untokenized(words[target + 1 : target + 2]),
            "ending": untokenized(words[target + 2 : target + 4]),
            "number": "singular" if number == "sing" else "plural",
            "attractor": "yes" if attractor else "no",
            "lemma": _lemma(words[noun]),
            "other_lemma": _lemma(words[noun + 2]),
        }
        yield Row(values, row.origin)


def _lemma(noun: str) -> str:
    """One spelling for both numbers of a regular noun."""
    return re.sub("[sx]$", "", re.sub("(?<!e)aux$", "al", noun.lower()))
