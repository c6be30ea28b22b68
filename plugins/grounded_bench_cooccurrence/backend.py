"""Answering from pointwise mutual information. docs/baseline.md gives the rules."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_softmax

from grounded_bench import Backend, BackendSettings, Schema
from grounded_bench.requests import Choice, Cloze, Request, Response, Similarity
from grounded_bench.utils import corpus_files, hash_files
from grounded_bench_cooccurrence.counts import Counts, words_of

SCORING_VERSION = 1
BATCH = 1000


class Options(Schema):
    corpus: Path


class CooccurrenceBackend(Backend):
    serves = (Choice, Cloze, Similarity)

    def __init__(self, settings: BackendSettings) -> None:
        self._corpus = Options.parse_from(settings.args, "--model_args").corpus.expanduser().resolve()
        self._files = corpus_files(self._corpus)
        self._hash = hash_files(self._files, settings.cache_dir)
        self.name = f"co-occurrence in {self._corpus.name}"
        self._words: set[str] = set()
        self._counts: Counts | None = None

    def identity(self) -> dict[str, Any]:
        return {"revision": f"sha256:{self._hash}", "scoring_version": SCORING_VERSION}

    def arguments(self) -> dict[str, Any]:
        return {"corpus": self._corpus.name}

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Cloze) and len(request.answers) == 1:
            return "word statistics only weigh options against each other, and give no probability of a text."
        return None

    def for_task(self, requests: Sequence[Request]) -> Backend:
        """Every task's words are known before the first response, so one pass serves the whole run."""
        texts = {text for request in requests for text in (_context(request), *_options(request))}
        if new := {word for text in texts for word in words_of(text)} - self._words:
            self._words, self._counts = self._words | new, None
        return self

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        self.for_task(requests)
        self._counts = counts = self._counts or Counts(self._files, self._words)
        for start in range(0, len(requests), BATCH):
            yield {request: _answer(request, counts) for request in requests[start : start + BATCH]}


def _context(request: Request) -> str:
    return request.phrase if isinstance(request, Similarity) else request.readable().replace("[SEP]", "")


def _options(request: Request) -> tuple[str, ...]:
    return request.others if isinstance(request, Similarity) else getattr(request, "answers", ())


def _answer(request: Request, counts: Counts) -> Response:
    options, is_similarity = (
        [words_of(option) for option in _options(request)],
        isinstance(request, Similarity),
    )
    offered = {
        word: place for place, word in enumerate({word: None for option in options for word in option})
    }
    # An answer that the prompt lists would otherwise be evidence for itself.
    context = sorted({word for word in words_of(_context(request)) if is_similarity or word not in offered})
    evidence = counts.pmi(context, list(offered)).sum(axis=0) / (max(len(context), 1) if is_similarity else 1)
    scores = np.array(
        [evidence[[offered[word] for word in option]].sum() / max(len(option), 1) for option in options]
    )
    scores = scores.round(9) if is_similarity else log_softmax(scores.round(9))
    details = {"family": "baseline", "sentences": str(counts.sentences)}
    return Response(_context(request), _options(request), tuple(scores.tolist()), None, "pmi", details)
