"""Wilson, Petty & Frank's two experiments. Each item carries the fine-tuning that it tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat

from grounded_bench import (
    BenchError,
    Kind,
    Question,
    Row,
    Schema,
    TaskSpec,
    Variant,
    View,
    read_table,
    read_text,
    read_yaml,
    unknown,
)
from grounded_bench.requests import BLANK, HIDDEN
from grounded_bench_local import FineTuning, TunedInfill

NOUNS, VERB = ("thax", "gorx"), "blorked"
SUBJECT, OBJECT = "[subj]", "[obj]"
OTHER_FRAMES = re.compile(r"embedded clause|-P ")
"""Structures in which the verb takes a clause or a preposition, which no tuning sentence shows."""


class _Training(Schema):
    steps: NonNegativeInt
    rate: PositiveFloat
    kl_weight: NonNegativeFloat = 0
    kl_sentences: NonNegativeInt = 0


def _lowered(text: str) -> str:
    return re.sub("THAX|GORX|BLORKED", lambda word: word[0].lower(), text)


def _tests(sentences: Path, columns: Path) -> Iterator[tuple[str, str, str, str]]:
    """Each test sentence's id, structure, text and origin."""
    structures = read_yaml(columns)["sentence_types"]
    for number, line in enumerate(read_text(sentences).splitlines(), 1):
        for place, (structure, text) in enumerate(zip(structures, line.split(" , "), strict=True), 1):
            yield f"{number}.{place}", structure, _lowered(text.strip()), f"{sentences}, line {number}"


def _voice(structure: str) -> str:
    return "passive" if "passive" in structure else "active"


def _precedes(first: str, second: str, text: str) -> bool:
    return text.index(first) < text.index(second)


def load_nouns(files: Sequence[Path], **parameters: str) -> Iterator[Row]:
    """Each verb has four files: its test sentences, their structures, and two sets of tuning sentences."""
    training = _Training.parse_from(parameters, "--task_args")
    for sentences, columns, *tunings in (files[:4], files[4:]):
        for tuning in map(read_yaml, tunings):
            taught = tuning["reference_sentence_type"]
            setup = FineTuning(
                NOUNS, tuple(map(_lowered, tuning["data"])), NOUNS, training.steps, training.rate
            )
            for number, structure, text, origin in _tests(sentences, columns):
                values = {
                    "id": f"{taught.removesuffix(' active').replace(' ', '-')}-{number}",
                    "sentence": text,
                    "tuning_setup": setup,
                    "tuning": taught.removesuffix(" active"),
                    "structure": re.sub("^(spray|load) ", "", structure),
                    "tested": "taught" if structure == taught else "other",
                    "voice": _voice(structure),
                    "order": "same" if _precedes(*NOUNS, text) == ("theme" in taught) else "reversed",
                }
                yield Row(values, origin)


def load_verb(files: Sequence[Path], *, corpus: str, nouns: str, **parameters: str) -> Iterator[Row]:
    training, tuning = _Training.parse_from(parameters, "--task_args"), read_yaml(files[2])
    sets = {name: words for name, words in tuning.items() if isinstance(words, dict)}
    if nouns not in sets:
        raise unknown("set of nouns", nouns, sets)
    subjects, objects = sets[nouns][SUBJECT], sets[nouns][OBJECT]
    setup = FineTuning(
        new_words=(VERB,),
        sentences=tuple(
            _lowered(frame).replace(SUBJECT, first).replace(OBJECT, second)
            for first, second, frame in product(subjects, objects, tuning["data"])
        ),
        masked_words=(VERB, *subjects, *objects),
        steps=training.steps,
        rate=training.rate,
        all_weights=True,
        anchor=_anchor(corpus),
        anchor_weight=training.kl_weight,
        anchor_batch=training.kl_sentences,
    )
    for number, structure, text, origin in _tests(files[0], files[1]):
        if VERB in text and not OTHER_FRAMES.search(structure):
            order = "SO" if _precedes(SUBJECT, OBJECT, text) else "OS"
            for role, noun in [*product([SUBJECT], subjects), *product([OBJECT], objects)]:
                values = {
                    "id": f"{number}-{role.strip('[]')}{sets[nouns][role].index(noun) + 1}",
                    "sentence": text,
                    "tuning_setup": setup,
                    "noun": noun,
                    "role": role,
                    "verb": "masked",
                    "structure": structure,
                    "tested": "taught" if structure == tuning["reference_sentence_type"] else "other",
                    "voice": _voice(structure),
                    "order": "same" if order == "SO" else "reversed",
                    "pattern": f"{_voice(structure)} {order}",
                }
                yield Row(values, origin)


def _anchor(corpus: str) -> tuple[str, ...]:
    """The starter tasks' true sentences, or the lines of the user's file."""
    if corpus == "starter":
        here, columns = (
            Path(__file__).parent,
            {"implica": ["sentence_a", "sentence_b"], "events": ["plausible"]},
        )
        rows = (
            row
            for name, used in columns.items()
            for row in read_table(here / f"{name}_fresh/items.csv", used)
        )
        return tuple(sorted({text for row in rows for text in row.values.values()}))
    if not Path(corpus).is_file():
        raise BenchError(f"--task_args: the corpus {corpus} is not a file.")
    if not (lines := tuple(filter(None, map(str.strip, read_text(Path(corpus)).splitlines())))):
        raise BenchError(f"--task_args: the corpus {corpus} is empty.")
    return lines


@cache
def _seeded(setup: FineTuning, seed: int) -> FineTuning:
    return replace(setup, seed=seed)


class NovelNounsKind(Kind[TaskSpec]):
    """With both nouns masked, does the expected one beat the other in each slot?"""

    columns = frozenset({"sentence", "tuning_setup"})
    variant_type = "seed"
    pictures = (0,)

    def questions(self, spec: TaskSpec) -> Sequence[str]:
        return NOUNS

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        text = re.sub(
            "|".join(NOUNS), lambda noun: BLANK if noun[0] == question else HIDDEN, view.values["sentence"]
        )
        return [
            Question(
                (TunedInfill(text, NOUNS, _seeded(view.values["tuning_setup"], variant.seed)),),
                NOUNS,
                question,
            )
        ]


class NovelVerbKind(Kind[TaskSpec]):
    """With both slots masked, is a noun likelier in its own than in the other?"""

    columns = frozenset({"sentence", "tuning_setup", "noun", "role", "verb"})
    variant_type = "seed"
    pictures = (0,)

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        values, slots = view.values, (SUBJECT, OBJECT)
        text = values["sentence"] if values["verb"] == "shown" else values["sentence"].replace(VERB, HIDDEN)
        requests = tuple(
            TunedInfill(
                text.replace(slot, BLANK).replace(other, HIDDEN),
                (values["noun"],),
                _seeded(values["tuning_setup"], variant.seed),
            )
            for slot, other in (slots, slots[::-1])
        )
        return [Question(requests, slots, values["role"])]
