"""Sentences with two slots, and the cycle through their four fillings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grounded_bench import Kind, Question, Row, TaskSpec, Variant, View, read_table, render_filled
from grounded_bench.requests import BLANK, Infill

FILLERS = ("x1", "x2", "y1", "y2")


def load(files: Sequence[Path]) -> Iterator[Row]:
    """Each frame comes twice: with its natural fillers, and with the two slots' fillers exchanged."""
    for number, row in enumerate(read_table(files[0], ["frame", *FILLERS]), 1):
        natural = [row[name] for name in FILLERS]
        for fillers, words in (("natural", natural), ("unnatural", natural[2:] + natural[:2])):
            values = {"id": f"{number}-{fillers}", "frame": row["frame"], "fillers": fillers}
            yield Row(values | dict(zip(FILLERS, words, strict=True)), row.origin)


class CoherenceKind(Kind[TaskSpec]):
    columns = frozenset({"frame", *FILLERS})
    variables = frozenset({"sentence"})
    pictures = (0,)

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        x1, x2, y1, y2 = (view.values[name] for name in FILLERS)

        def text(x: str, y: str) -> str:
            sentence = re.sub(r"\b[XY]\b", lambda slot: x if slot[0] == "X" else y, view.values["frame"])
            return render_filled(variant.template(question), {**view.values, "sentence": sentence})

        requests = (
            *(Infill(text(BLANK, y), (x1, x2)) for y in (y1, y2)),
            *(Infill(text(x, BLANK), (y1, y2)) for x in (x1, x2)),
        )
        options = tuple(answer for request in requests for answer in request.answers)
        return [Question(requests, options, None, value=incoherence)]


def incoherence(scores: Sequence[float]) -> float:
    """Under one joint distribution, the log odds ratio of x and y is the same read from either slot."""
    x1_y1, x2_y1, x1_y2, x2_y2, y1_x1, y2_x1, y1_x2, y2_x2 = scores
    return abs((x1_y1 + y1_x2 + x2_y2 + y2_x1) - (y1_x1 + x1_y2 + y2_x2 + x2_y1))
