"""Few-shot examples. Nearly all items get the same ones, so a prefix tree computes them once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.tasks.allowance import charge
from grounded_bench.tasks.items import Item, dealt
from grounded_bench.tasks.kind import Kind, Question, View
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.trials import Trial, ask
from grounded_bench.utils.hashing import hash_json


class FewShotExamples:
    """The first of a seeded, class-balanced order of the whole task, whichever items are run.

    An item is shown none that is itself, has its text or shares its cluster. The next of its class stands in.
    """

    def __init__(self, task: Task, kind: Kind[Any], items: Sequence[Item], seed: int) -> None:
        self._task, self._kind, self._count, self._seed = task, kind, task.spec.num_fewshot, seed
        if self._count >= len(items):
            raise self._too_few()
        self._order = dealt(items, f"examples {seed}")
        self._asked, self._text = cache(self._ask), cache(self._written)

    def before(self, trial: Trial) -> Trial:
        request: Any = trial.asked.requests[0]
        first = range(self._count)

        def is_fair(place: int) -> bool:
            shown = (asked.requests[0].text for asked in self._asked(place, trial.variant, trial.question))
            return self._order[place].cluster != trial.item.cluster and request.text not in shown

        places = list(filter(is_fair, first))
        for gone in sorted({*first} - {*places}):
            spare = range(self._count, len(self._order))
            alike = (p for p in spare if self._order[p].label == self._order[gone].label)
            found = (p for pool in (alike, spare) for p in pool if p not in places and is_fair(p))
            if (place := next(found, None)) is None:
                raise self._too_few()
            places.append(place)
        text = self._text(tuple(places), trial.variant, trial.question) + request.text
        charge(text, steps=0)
        return replace(trial, asked=replace(trial.asked, requests=(replace(request, text=text),)))

    def _ask(self, place: int, variant: str, question: str | None) -> list[Question]:
        """The example in each of its orders."""
        item = self._order[place]
        return ask(self._task, self._kind, item, View(item.values), self._task.variants[variant], question)

    def _written(self, places: tuple[int, ...], variant: str, question: str | None) -> str:
        # Dealt order would alternate the answers, and so give the next one away.
        shuffled = sorted(places, key=lambda place: hash_json([self._seed, place]))
        turns = sorted(places, key=lambda place: hash_json([self._seed, "letters", place]))
        orders = [self._asked(place, variant, question) for place in turns]
        examples = dict(zip(turns, _with_even_letters(orders, self._seed), strict=True))
        return "".join(f"{self._kind.solved(examples[place])}\n\n" for place in shuffled)

    def _too_few(self) -> BenchError:
        return BenchError(f"There are too few other items to give each {self._count} examples.")


def _with_even_letters(examples: Iterable[Sequence[Question]], seed: int) -> Iterator[Question]:
    """Each example in the order whose right letter has been used least.

    Otherwise, data that lists the gold first would teach the model to answer A.
    """
    uses: Counter[int] = Counter()
    for orders in examples:
        if len(orders) == 1:
            yield orders[0]
            continue
        by_letter = {asked.options.index(str(asked.gold)): asked for asked in orders}
        letter = min(by_letter, key=lambda place: (uses[place], hash_json([seed, "letter", place])))
        uses[letter] += 1
        yield by_letter[letter]
