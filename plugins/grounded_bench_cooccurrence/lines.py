"""The lines of a corpus that state an item's answer. docs/baseline.md gives the rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from simplemma import lemmatize

from grounded_bench import Item, Task, first_texts
from grounded_bench_cooccurrence.counts import words_of

SHARED_BY = 0.05
"""A word that more than this share of a task's items have, such as the prompt's, points to none of them."""
_PLURALS = {"f": "ves", "y": "ies"}


class Fact(NamedTuple):
    """A word that points to an item, and the words of that item's answer."""

    word: str
    answer: tuple[str, ...]


def facts_of(task: Task, items: Sequence[Item]) -> set[Fact]:
    words = [set(_lemmas(" ".join(first_texts(task, item)))) for item in items]
    having = Counter(word for own in words for word in own)
    return {
        Fact(word, tuple(_lemmas(gold)))
        for item, own in zip(items, words, strict=True)
        for word in own
        if having[word] <= max(1, SHARED_BY * len(items))
        for gold in task.kind.golds(task.spec, item.values)
    }


def stating(facts: Iterable[Fact], lines: Iterable[str]) -> Iterator[str]:
    needed: dict[str, list[Counter[str]]] = {}
    for fact in facts:
        if fact.answer:  # Counted, so that a line must say "orange" twice to give the colour of an orange.
            needed.setdefault(fact.word, []).append(Counter([fact.word, *fact.answer]))
    # Without context, the lemmatiser takes "leaves" and "skies" for verbs.
    singulars = {word[:-1] + _PLURALS[word[-1]]: word for word in needed if word[-1] in _PLURALS}
    for line in lines:
        words = [singulars.get(word) or _lemma(word) for word in words_of(line)]
        if any(wanted <= Counter(words) for word in needed.keys() & words for wanted in needed[word]):
            yield line


def _lemmas(text: str) -> list[str]:
    return list(map(_lemma, words_of(text)))


@lru_cache(maxsize=1 << 18)
def _lemma(word: str) -> str:
    return lemmatize(word, lang="en").casefold()
