"""A fixed sample of each generalization case, each item with training examples that show its words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from pydantic import PositiveInt

from grounded_bench import Row, Schema, read_text
from grounded_bench.utils import hash_json

STRUCTURAL = ("cp_recursion", "obj_pp_to_subj_pp", "pp_recursion")
FEWEST_SENTENCES = 3
FUNCTION_WORDS = frozenset({"a", "the", "was", "by", "to", "that", "."})


class _Line:
    def __init__(self, text: str, origin: str, number: int) -> None:
        self.sentence, self.form, self.case = text.split("\t")
        self.origin, self.number = origin, number

    @cached_property
    def shows(self) -> frozenset[str]:
        """The lemmas, names and roles of the logical form, the mark of a definite, and function words."""
        symbols = {*re.findall(r"[A-Za-z]{2,}|\*", self.form)} - {"AND", "LAMBDA"}
        return frozenset(symbols | ({*self.sentence.lower().split()} & FUNCTION_WORDS))


class _Parameters(Schema):
    per_case: PositiveInt


def _read(path: Path) -> list[_Line]:
    lines = enumerate(read_text(path).splitlines(), 1)
    return [_Line(text, f"{path}, line {number}", number) for number, text in lines if text]


def load(files: Sequence[Path], *, per_case: str) -> Iterator[Row]:
    count = _Parameters.parse_from({"per_case": per_case}, "--task_args").per_case
    training = _Training(_read(files[1]))
    cases: dict[str, list[_Line]] = {}
    for line in sorted(_read(files[0]), key=lambda line: hash_json(line.number)):
        cases.setdefault(line.case, []).append(line)
    for line in sorted(
        (line for case in cases.values() for line in case[:count]), key=lambda line: line.number
    ):
        values = {
            "id": str(line.number),
            "sentence": line.sentence,
            "form": line.form,
            "case": line.case,
            "generalization": "structural" if line.case in STRUCTURAL else "lexical",
            "examples": [
                {"sentence": example.sentence, "form": example.form} for example in training.covering(line)
            ],
        }
        yield Row(values, line.origin)


class _Training:
    def __init__(self, lines: list[_Line]) -> None:
        self._showing: dict[str, list[_Line]] = {}
        for line in sorted(lines, key=lambda line: (len(line.form), line.number)):
            for symbol in line.shows:
                self._showing.setdefault(symbol, []).append(line)

    def covering(self, item: _Line) -> list[_Line]:
        """For the rarest symbol not yet shown, the shortest line that shows the most of the others.

        The rarest comes last, next to the item. Short sentences fill up a set that is too small to show
        how words are numbered.
        """
        unseen, chosen = {symbol for symbol in item.shows if symbol in self._showing}, []
        while unseen:
            rarest = min(unseen, key=lambda symbol: (len(self._showing[symbol]), symbol))
            chosen.append(max(self._showing[rarest], key=lambda line: len(line.shows & unseen)))
            unseen -= chosen[-1].shows
        spare = (line for line in self._showing["*"] if line not in chosen)
        while sum(line.case != "primitive" for line in chosen) < FEWEST_SENTENCES:
            chosen.append(next(spare))
        return chosen[::-1]
