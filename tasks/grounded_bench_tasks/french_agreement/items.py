"""The three files as cloze items, each with the number of surface cues that point the right way."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Row, read_table
from grounded_bench_tasks.french_agreement.forms import other_participle, other_verb

FILES = ("subject", "participle", "participle_ud")
CUES = ("fst_noun_num", "cls_noun_num", "cls_token_num", "que_n_num", "com_num")
"""The first noun, the closest noun, the closest token, the noun before the closest `que`, the majority."""


def load(files: Sequence[Path]) -> Iterator[Row]:
    for name, path in zip(FILES, files, strict=True):
        for row in read_table(path, ["constr_id", "form", "correct_number", "len_prefix", "sent"], CUES):
            form, number = row["form"], row["correct_number"]
            if not (other := (other_verb if name == "subject" else other_participle)(form, number)):
                continue
            words, cues = row["sent"].split(), [row[cue] for cue in CUES if cue in row.values]
            before = untokenized(words[: int(row["len_prefix"])])
            values = {
                "id": f"{name}-{row['constr_id']}",
                "file": name,
                "before": before,
                "form": form,
                "singular": form if number == "sing" else other,
                "plural": other if number == "sing" else form,
                "number": "singular" if number == "sing" else "plural",
                "agreement": "subject-verb" if name == "subject" else "object-participle",
                "cues": f"{cues.count(number)} of {len(cues)}",
            }
            yield Row(values, row.origin)


def untokenized(words: Sequence[str]) -> str:
    """Without the spaces that tokenizing put after an apostrophe and before a comma, a stop or `-il`."""
    return re.sub(r"(?<=\w') | (?=[,.)]|-\w)|(?<=\() ", "", " ".join(words)).removeprefix('" ')
