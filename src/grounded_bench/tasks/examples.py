"""Few-shot examples. Nearly all items get the same ones, so a prefix tree computes them once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from grounded_bench.errors import BenchError
from grounded_bench.hashing import hash_json
from grounded_bench.requests import BLANK, Choice, Cloze, Generate, before_answer
from grounded_bench.tasks.items import Item, dealt
from grounded_bench.tasks.kinds import Question
from grounded_bench.tasks.task import Trial

Ask = Callable[[Item, str, str | None], Question]
"""Takes an item, a prompt and a question."""


class Examples:
    """The first of a seeded, class-balanced order of the whole task, whichever items are run.

    An item is shown none that is itself, has its text or shares its cluster. The next of its class stands in.
    """

    def __init__(self, items: Sequence[Item], count: int, seed: int, ask: Ask) -> None:
        if count >= len(items):
            raise BenchError(f"There are too few other items to give each {count} examples.")
        self._order, self._count, self._seed = dealt(items, f"examples {seed}"), count, seed
        self._ask = cache(lambda place, prompt, question: ask(self._order[place], prompt, question))
        self._text = cache(self._written)

    def before(self, trial: Trial) -> Trial:
        [request] = trial.asked.requests
        first = range(self._count)

        def fair(place: int) -> bool:
            shown = self._ask(place, trial.prompt, trial.question).requests[0].text
            return self._order[place].cluster != trial.item.cluster and shown != request.text

        places = list(filter(fair, first))
        for gone in sorted({*first} - {*places}):
            spare = range(self._count, len(self._order))
            alike = (p for p in spare if self._order[p].label == self._order[gone].label)
            found = (p for pool in (alike, spare) for p in pool if p not in places and fair(p))
            if (place := next(found, None)) is None:
                raise BenchError(f"There are too few other items to give each {self._count} examples.")
            places.append(place)
        text = self._text(tuple(places), trial.prompt, trial.question) + request.text
        return replace(trial, asked=replace(trial.asked, requests=(replace(request, text=text),)))

    def _written(self, places: tuple[int, ...], prompt: str, question: str | None) -> str:
        # Dealt order would alternate the answers, and so give the next one away.
        shuffled = sorted(places, key=lambda place: hash_json([self._seed, place]))
        return "".join(f"{_answered(self._ask(place, prompt, question))}\n\n" for place in shuffled)


def _answered(asked: Question) -> str:
    request, answer = asked.requests[0], str(asked.gold)
    if isinstance(request, Choice | Cloze):
        answer = request.answers[asked.options.index(answer)]
    if isinstance(request, Cloze):
        return request.text.replace(BLANK, answer)
    assert isinstance(request, Choice | Generate)
    return before_answer(request.text, getattr(request, "answers", [answer])) + answer
