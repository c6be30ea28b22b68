"""Answering requests: encode them, score their probes, and release each as soon as it is whole."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from grounded_bench.backend import BackendSettings
from grounded_bench.requests import Request, Response
from grounded_bench_hf import loading
from grounded_bench_hf.checkpoint import Checkpoint
from grounded_bench_hf.families import family_of
from grounded_bench_hf.options import Options
from grounded_bench_hf.probes import Probe
from grounded_bench_hf.scorer import Scorer

WINDOW = 4096
"""Requests that are held in tokens at a time, which keeps memory flat."""


class Engine:
    def __init__(self, checkpoint: Checkpoint, options: Options, settings: BackendSettings) -> None:
        self._checkpoint, self._options, self._batch_size = checkpoint, options, settings.batch_size
        self._device = loading.choose_device(settings.device, options)
        config = loading.load("AutoConfig", checkpoint, options)
        self.family = family_of(config)(config, loading.load_tokenizer(checkpoint, options), options)

    @cached_property
    def scorer(self) -> Scorer:
        options = self._options
        model = loading.load_model(self.family.auto_class, self._checkpoint, options, self._device)
        if self.family.name == "causal":
            loading.require_left_to_right(model, self._checkpoint)
        return Scorer(
            model, self.family.name, options.prefix_tree, options.max_batch_tokens, self._batch_size
        )

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        ordered = sorted(
            requests, key=lambda request: request.text.casefold()
        )  # Shared prefixes stay together.
        for start in range(0, len(ordered), WINDOW):
            yield from self._respond(ordered[start : start + WINDOW])

    def _respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        encoded = [self.family.encode(request) for request in requests]
        waiting = [{probe for choice in each.probes for probe in choice} for each in encoded]
        askers: dict[Probe, list[int]] = {}
        for index, each in enumerate(encoded):
            for choice in each.probes:
                for probe in choice:
                    askers.setdefault(probe, []).append(index)
        scores: dict[Probe, float] = {}
        paths: dict[int, set[str]] = {}
        facts = {"family": self.family.name, "device": str(self.scorer.forward.model.device)}
        for path, scored in self.scorer.score(askers):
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
                            details={**facts, **each.details, "path": max(paths[index])},
                            warnings=self.scorer.warnings,
                        )
            if finished:
                yield finished
