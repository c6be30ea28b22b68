"""Answering the similarity and ranking tasks with the truth of one word, given others."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
from scipy.stats import rankdata

from grounded_bench import (
    ROLES,
    Backend,
    BackendSettings,
    BenchError,
    Request,
    RequestError,
    Response,
    Truths,
    WordTruth,
)
from grounded_bench.utils import hash_files
from grounded_bench_fds import storage
from grounded_bench_fds.model import Described, Model, Settings
from grounded_bench_fds.world import Array

SCORING_VERSION = 1
METHODS = {"truth": "expected_truth", "rank": "rank_of_expected_truth"}


class Options(Settings):
    pretrained: Path
    score: Literal["truth", "rank"] = "truth"


class _Refusing(Backend):
    """Stands in on a task that the model cannot run, whatever an earlier run has cached."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def identity(self) -> dict[str, Any]:
        return {}

    def refusal(self, request: Request) -> str:
        return self._reason

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        raise BenchError(self._reason)


class FdsBackend(Backend):
    serves = (WordTruth,)

    def __init__(self, settings: BackendSettings) -> None:
        if "pretrained" not in settings.args:
            raise BenchError(
                "The backend fds needs --model_args pretrained=FOLDER. "
                "`grounded-bench train-fds --output_path FOLDER` makes a model with no download."
            )
        self._options = Options.parse_from(settings.args, "--model_args")
        folder = self._options.pretrained.expanduser().resolve()
        parameters = storage.load(folder)
        self._model, self._described = (model := Model(parameters, self._options)), cache(model.described)
        self._scores = cache(self._scores_for)
        self._hash = hash_files([folder / storage.RECORD, folder / storage.ARRAYS], settings.cache_dir)
        self._folder = folder.name
        self.name = f"FDS {folder.name}"
        words, dimensions = parameters.vectors.shape
        self._details = {"vocabulary": str(words), "dimensions": str(dimensions)}

    def identity(self) -> dict[str, Any]:
        chosen = self._options.model_dump(exclude={"pretrained"})
        return {"revision": f"sha256:{self._hash}", "scoring_version": SCORING_VERSION, **chosen}

    def arguments(self) -> dict[str, Any]:
        return self._options.model_dump(exclude_defaults=True) | {"pretrained": self._folder}

    def for_task(self, requests: Sequence[Request]) -> Backend:
        if any(self._covers(request) for request in requests if isinstance(request, WordTruth)):
            return self
        return _Refusing(f"the model's {self._details['vocabulary']} words cover none of the items.")

    def cost_notes(self, requests: Sequence[Request]) -> Sequence[str]:
        covered = [self._covers(request) for request in requests if isinstance(request, WordTruth)]
        return [f"The vocabulary covers {sum(covered):,} of the {len(covered):,} requests."] * bool(covered)

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        for request in requests:
            try:
                yield {request: self._answer(cast(WordTruth, request))}
            except BenchError as error:
                raise RequestError(request, str(error)) from None

    def _covers(self, request: WordTruth) -> bool:
        return any(self._looked_up(request))

    def _looked_up(self, request: WordTruth) -> Iterator[tuple[int, Described] | None]:
        """For each entity, the word to ask and the entity, unless the vocabulary lacks a word of either."""
        for entity in request.entities:
            word, described = self._model.vocabulary.find(request.text, entity.role), self._described(entity)
            yield None if word is None or described is None else (word, described)

    def _scores_for(self, entity: Described) -> Array:
        truths = self._model.truths_of(entity)
        return np.asarray(rankdata(truths) / len(truths)) if self._options.score == "rank" else truths

    def _answer(self, request: WordTruth) -> Truths:
        """The response has the words as the model read them, so that a match by lemma can be seen."""
        found, words = list(self._looked_up(request)), self._model.vocabulary.words

        def readable(entity: Described) -> str:
            return f"the {ROLES[entity.role]} in: " + " ".join(words[word] for _, word in entity.words)

        return Truths(
            next((words[pair[0]] for pair in found if pair), request.text),
            tuple(
                readable(pair[1]) if pair else entity.readable()
                for pair, entity in zip(found, request.entities, strict=True)
            ),
            tuple(float(self._scores(pair[1])[pair[0]]) if pair else 0.0 for pair in found),
            None,
            METHODS[self._options.score],
            self._details,
            unknown=tuple(place for place, pair in enumerate(found) if pair is None),
        )
