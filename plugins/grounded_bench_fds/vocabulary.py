"""A model's words, and which of them stands for a word that it is asked about."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import simplemma
from numpy.typing import NDArray

from grounded_bench import ROLES

VERB = ROLES.index("verb")


def normalised(word: str) -> str:
    return " ".join(unicodedata.normalize("NFC", word).lower().replace("_", " ").split())


def _lemma(words: str) -> str:
    return " ".join(simplemma.lemmatize(word, "en").lower() for word in words.split())


class Vocabulary:
    def __init__(self, words: Sequence[str], counts: NDArray[np.int64], lemmas: bool) -> None:
        """`counts` has how often each word stood in each role."""
        self.words, self._counts, self._lemmas = words, counts, lemmas
        self._places = {word: place for place, word in enumerate(words)}
        self._found: dict[tuple[str, str], int | None] = {}

    def find(self, word: str, role: str = "") -> int | None:
        """The word's place. Failing that, the place of the commonest form of its lemma that suits `role`."""
        if (word, role) not in self._found:
            self._found[word, role] = self._search(normalised(word), role)
        return self._found[word, role]

    def usual_role(self, place: int) -> str:
        """A noun is a subject, as in the published method."""
        return "verb" if 2 * self._counts[place, VERB] > self._counts[place].sum() else "subject"

    def _search(self, word: str, role: str) -> int | None:
        if word in self._places or not self._lemmas:
            return self._places.get(word)
        roles = [n for n in range(len(ROLES)) if not role or (n == VERB) == (role == "verb")]
        counts = {place: self._counts[place, roles].sum() for place in self._forms.get(_lemma(word), [])}
        return max(filter(counts.__getitem__, counts), key=counts.__getitem__, default=None)

    @cached_property
    def _forms(self) -> dict[str, list[int]]:
        forms: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            forms.setdefault(_lemma(word), []).append(place)
        return forms
