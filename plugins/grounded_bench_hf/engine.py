"""Answering requests: encode them, score their probes, and release each as soon as it is whole."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from grounded_bench import BackendSettings
from grounded_bench.requests import Choice, Generate, Request, Response, Similarity
from grounded_bench.vectors import Embedded, cosines
from grounded_bench_hf import loading
from grounded_bench_hf.checkpoint import Checkpoint
from grounded_bench_hf.families import family_of
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.families.masked import NO_TEXT
from grounded_bench_hf.forward import Forward
from grounded_bench_hf.generation import Asked, generate
from grounded_bench_hf.memory import fitted
from grounded_bench_hf.options import Options
from grounded_bench_hf.probes import Probe
from grounded_bench_hf.representations import embed
from grounded_bench_hf.requests import FineTuning
from grounded_bench_hf.scorer import Scorer
from grounded_bench_hf.tuning import fine_tuned
from grounded_bench_hf.vocabulary import noting_unknown_carriers

WINDOW = 4096
"""Requests that are held in tokens at a time, which keeps memory flat."""


def facts_of(model: Any, family: str, batch_size: int | None) -> dict[str, str]:
    """How scores were really made. A cached score keeps them, whatever a later run asks for."""
    parameters = sum(each.numel() for each in model.parameters())
    return {
        "family": family,
        "device": str(model.device),
        "batch_size": str(batch_size or "auto"),
        "parameters": str(parameters),
    }


class Engine:
    def __init__(self, checkpoint: Checkpoint, options: Options, settings: BackendSettings) -> None:
        self.checkpoint, self.options, self.batch_size = checkpoint, options, settings.batch_size
        self.device = loading.choose_device(settings, options)
        self.family = self.load_family(loading.load("AutoConfig", checkpoint, options))

    def load_family(self, config: Any) -> Family:
        return family_of(config)(config, loading.load_tokenizer(self.checkpoint, self.options), self.options)

    def load_scorer(self) -> Scorer:
        return Scorer(Forward(self.load_model()), self.family.name, self.options, self.batch_size)

    def load_model(self) -> Any:
        model = loading.load_model(self.family.auto_class, self.checkpoint, self.options, self.device)
        if self.family.name == "causal":
            loading.require_left_to_right(model, self.checkpoint)
        return model

    @cached_property
    def scorer(self) -> Scorer:
        return self.load_scorer()

    @cached_property
    def facts(self) -> dict[str, str]:
        return facts_of(self.scorer.forward.model, self.family.name, self.batch_size)

    def refusal(self, request: Request) -> str | None:
        if self.options.method == "generate":
            if self.family.name == "masked":
                return NO_TEXT
            if not isinstance(request, Choice | Generate):
                return "with method=generate, a model only answers questions."
        return self.family.refusal(request)

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for batch in cosines(requests, self._embed, "hidden_state_cosine"):
            yield noting_unknown_carriers(self.family.tokenizer, batch)
        replied: list[Asked] = []
        by_tuning: dict[FineTuning | None, list[Request]] = {}
        for each in sorted(requests, key=lambda request: request.text.casefold()):  # Keeps prefixes together.
            if isinstance(each, Generate) or (isinstance(each, Choice) and self.options.method == "generate"):
                replied.append(each)
            elif not isinstance(each, Similarity):
                by_tuning.setdefault(getattr(each, "tuning", None), []).append(each)
        for start in range(0, len(replied), WINDOW):
            window = replied[start : start + WINDOW]
            yield from generate(window, self.family, self.scorer, self.options.max_new_tokens, self.facts)
        for tuning, group in by_tuning.items():
            family, scorer = self._after(tuning) if tuning else (self.family, self.scorer)
            for start in range(0, len(group), WINDOW):
                yield from self._score(group[start : start + WINDOW], family, scorer)

    def _embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        work = partial(embed, self.family, self.scorer, self.facts, carrier, phrases)
        return fitted(work, self.scorer.shrink)

    def _after(self, tuning: FineTuning) -> tuple[Family, Scorer]:
        model, family = fitted(partial(fine_tuned, self.scorer.forward.model, self.family, tuning))
        return family, Scorer(Forward(model), family.name, self.options, self.batch_size)

    def _score(
        self, requests: Sequence[Request], family: Family, scorer: Scorer
    ) -> Iterator[dict[Request, Response]]:
        encoded = [family.encode(request) for request in requests]
        waiting = [{probe for choice in each.probes for probe in choice} for each in encoded]
        askers: dict[Probe, list[int]] = {}
        for index, each in enumerate(encoded):
            for choice in each.probes:
                for probe in choice:
                    askers.setdefault(probe, []).append(index)
        scores: dict[Probe, float] = {}
        paths: dict[int, set[str]] = {}
        for path, scored in scorer.score(askers):
            scores.update(scored)
            finished = {}
            for probe in scored:
                for index in askers[probe]:
                    paths.setdefault(index, set()).add(path)
                    waiting[index].discard(probe)
                    if not waiting[index]:
                        each = encoded[index]
                        finished[requests[index]] = Response(
                            input=each.input,
                            choices=each.choices,
                            scores=tuple(sum(scores[part] for part in choice) for choice in each.probes),
                            tokens=tuple(sum(len(part.targets) for part in choice) for choice in each.probes),
                            method=each.method,
                            details={**self.facts, **each.details, "path": max(paths[index])},
                            warnings=scorer.warnings,
                            prefixes=each.prefixes,
                            read_as=each.read_as,
                        )
            if finished:
                yield finished
