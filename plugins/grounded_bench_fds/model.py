"""A trained model, which says whether words are true of the entities of a situation."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from grounded_bench import ROLES, BenchError, Entity, Schema, unknown
from grounded_bench_fds import storage
from grounded_bench_fds.inference import Lexicon, Pixies, Posterior
from grounded_bench_fds.vocabulary import Vocabulary, normalised
from grounded_bench_fds.world import Array

ONE_PIXIE, SEVERAL_PIXIES = (0.07, 0.0), (0.1, 0.05)
"""The published `beta` and `weight_decay`."""
MOST_LISTED = 60


class Settings(Schema):
    beta: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    weight_decay: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    lemmas: bool = True


class Described(NamedTuple):
    """An entity in the model's own words."""

    role: int
    words: tuple[tuple[int, int], ...]
    """The role and the place of each word of its situation."""


class Model:
    def __init__(self, parameters: storage.Parameters, settings: Settings) -> None:
        self.vocabulary = Vocabulary(parameters.words, parameters.counts, settings.lemmas)
        self._world, self._lexicon, self._settings = parameters.world, Lexicon(parameters.vectors), settings
        self._posterior, self._pixies = cache(self._new_posterior), cache(self._infer)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], **settings: Any) -> Model:
        """`settings` are the backend's `beta`, `weight_decay` and `lemmas`."""
        return cls(storage.load(Path(folder).expanduser()), Settings.parse_from(settings, "settings"))

    def truth(self, word: str, *, about: str, subject: str = "", verb: str = "", object: str = "") -> float:
        """The probability that `word` is true of the situation's subject, verb or object, as `about` says."""
        return self.truths([word], about=about, subject=subject, verb=verb, object=object)[word]

    def truths(
        self,
        words: Iterable[str] | None = None,
        *,
        about: str,
        subject: str = "",
        verb: str = "",
        object: str = "",
    ) -> dict[str, float]:
        """The same for several words, which by default are all that the model knows."""
        entity = Entity.within(about, subject, verb, object)
        said = tuple((n, self._known(word, ROLES[n])) for n, word in enumerate(entity.words) if word)
        asked = self.vocabulary.words if words is None else [words] if isinstance(words, str) else words
        places = {word: self._known(word, about) for word in asked}
        values = self.truths_of(Described(ROLES.index(about), said))
        return {word: float(values[place]) for word, place in places.items()}

    def described(self, entity: Entity) -> Described | None:
        """None if the vocabulary lacks one of its words."""
        if not entity.role:
            if (place := self.vocabulary.find(entity.words[0])) is None:
                return None
            entity = Entity.named(self.vocabulary.words[place], self.vocabulary.usual_role(place))
        found = {n: self.vocabulary.find(word, ROLES[n]) for n, word in enumerate(entity.words) if word}
        said = tuple((role, place) for role, place in found.items() if place is not None)
        return Described(ROLES.index(entity.role), said) if len(said) == len(found) else None

    def truths_of(self, entity: Described) -> Array:
        """For each word of the vocabulary."""
        return self._lexicon.truths(*self.pixie(entity))

    def pixie(self, entity: Described) -> tuple[Array, Array]:
        """Its mean and its variances. A role that is neither named nor asked about is marginalised out."""
        roles = tuple(sorted({entity.role, *dict(entity.words)}))
        (means, variances), own = self._pixies(roles, entity.words), roles.index(entity.role)
        return means[own], variances[own]

    def _infer(self, roles: tuple[int, ...], words: tuple[tuple[int, int], ...]) -> Pixies:
        return self._posterior(roles).given({roles.index(role): word for role, word in words})

    def _new_posterior(self, roles: tuple[int, ...]) -> Posterior:
        beta, decay = ONE_PIXIE if len(roles) == 1 else SEVERAL_PIXIES
        if self._settings.weight_decay is not None:
            decay = self._settings.weight_decay
        return Posterior(self._world.of_roles(roles), self._lexicon, self._settings.beta or beta, decay)

    def _known(self, word: str, role: str) -> int:
        if (place := self.vocabulary.find(word, role)) is not None:
            return place
        words = self.vocabulary.words
        error = unknown("word", normalised(word), words)
        if len(words) > MOST_LISTED and "Known: " in str(error):
            error = BenchError(f"Unknown word {word!r}. {storage.RECORD} lists the model's {len(words):,}.")
        raise error
