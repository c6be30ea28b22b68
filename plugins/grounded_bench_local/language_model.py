"""Answering requests: encode them, score their probes, and release each as soon as it is whole."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from grounded_bench import HiddenStates
from grounded_bench.requests import Choice, Generate, OpenCloze, Passage, Request, Response, Similarity
from grounded_bench.vectors import Embedded, cosines
from grounded_bench_local.engine import Engine, model_details
from grounded_bench_local.families import family_of
from grounded_bench_local.families.base import Family
from grounded_bench_local.families.masked import NO_TEXT
from grounded_bench_local.forward import Forward
from grounded_bench_local.generation import ReplyRequest, generate
from grounded_bench_local.heads import LabelWords
from grounded_bench_local.knockout import KnockoutForward, knockout_refusal
from grounded_bench_local.loading import ModelLoader, require_left_to_right
from grounded_bench_local.memory import retry_on_oom
from grounded_bench_local.new_words import HeadInputs, SharingForward
from grounded_bench_local.probes import EncodedRequest, Probe
from grounded_bench_local.ranking import rank_golds
from grounded_bench_local.representations import embed
from grounded_bench_local.requests import AttentionKnockout, FineTuning
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.token_scores import PassageEncoder
from grounded_bench_local.tuning import fine_tuned
from grounded_bench_local.vocabulary import mark_unknown_tokens, unwritable
from grounded_bench_local.word_encoder import label_words
from grounded_bench_local.word_states import states_refusal, word_states

WINDOW = 4096
"""Requests that are held in tokens at a time, which keeps memory flat."""


class LanguageModelEngine(Engine):
    """Scores, generates and embeds with a language model. Subclasses override the `load_` methods."""

    def __init__(self, loader: ModelLoader) -> None:
        super().__init__()
        self.loader, self.options, self.batch_size = loader, loader.options, loader.settings.batch_size
        self.device = loader.device  # A wrong one is refused before any task starts.
        self.family = self.load_family(loader.load("AutoConfig"))

    def load_family(self, config: Any) -> Family:
        """What turns requests into probes. It loads no weights."""
        return family_of(config)(config, self.loader.load_tokenizer(), self.options)

    def load_model(self) -> Any:
        """A module whose forward pass gives `logits`."""
        model = self.own(self.loader.load_model(self.family.auto_class))
        if self.family.name == "causal":
            require_left_to_right(model, self.loader.checkpoint)
        return model

    def load_scorer(self) -> Scorer:
        """What batches the probes, and runs the model on them."""
        return Scorer(Forward(self.load_model()), self.family.name, self.options, self.batch_size)

    @cached_property
    def scorer(self) -> Scorer:
        return self.load_scorer()

    @cached_property
    def details(self) -> dict[str, str]:
        """Those that every response has."""
        return model_details(self.scorer.forward.model, self.family.name, self.batch_size)

    def unwritable(self, texts: Sequence[str]) -> list[str]:
        return unwritable(self.family.tokenizer, texts)

    def refusal(self, request: Request) -> str | None:
        if self.options.method == "generate":
            if self.family.name == "masked":
                return NO_TEXT
            if not isinstance(request, Choice | Generate):
                return "with method=generate, a model only answers questions."
        if isinstance(request, LabelWords):
            request = HiddenStates.of_words(request.words)
        if isinstance(request, HiddenStates):
            return states_refusal(request, self.family)
        if isinstance(request, AttentionKnockout):
            return knockout_refusal(self.family)
        return self.family.refusal(
            request.offering(request.gold) if isinstance(request, OpenCloze) else request
        )

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        for batch in cosines(requests, self._embed, "hidden_state_cosine"):
            yield mark_unknown_tokens(self.family.tokenizer, batch)
        replied: list[ReplyRequest] = []
        ranked: list[OpenCloze] = []
        read: list[HiddenStates] = []
        masked: list[AttentionKnockout] = []
        labelled: list[LabelWords] = []
        by_tuning: dict[FineTuning | None, list[Request]] = {}
        for request in sorted(
            requests, key=lambda request: request.text.casefold()
        ):  # Keeps prefixes together.
            if isinstance(request, Generate) or (
                isinstance(request, Choice) and self.options.method == "generate"
            ):
                replied.append(request)
            elif isinstance(request, OpenCloze):
                ranked.append(request)
            elif isinstance(request, LabelWords):
                labelled.append(request)
            elif isinstance(request, HiddenStates):
                read.append(request)
            elif isinstance(request, AttentionKnockout):
                masked.append(request)
            elif not isinstance(request, Similarity):
                by_tuning.setdefault(getattr(request, "tuning", None), []).append(request)
        for start in range(0, len(replied), WINDOW):
            window = replied[start : start + WINDOW]
            yield from generate(window, self.family, self.scorer, self.options.max_new_tokens, self.details)
        for start in range(0, len(ranked), WINDOW):
            yield from rank_golds(ranked[start : start + WINDOW], self.family, self.scorer, self.details)
        for start in range(0, len(read), WINDOW):
            yield from word_states(read[start : start + WINDOW], self.family, self.scorer, self.details)
        for start in range(0, len(masked), WINDOW):
            yield from self._knock_out(masked[start : start + WINDOW])
        if labelled:
            yield from label_words(labelled, self.family, self.scorer, self.details)
        head_inputs: HeadInputs = {}
        for tuning, group in by_tuning.items():
            family, scorer = self._after(tuning, head_inputs) if tuning else (self.family, self.scorer)
            for start in range(0, len(group), WINDOW):
                yield from self._score(group[start : start + WINDOW], family, scorer)

    def _embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        work = partial(embed, self.family, self.scorer, self.details, carrier, phrases)
        return retry_on_oom(work, self.scorer.shrink)

    def _after(self, tuning: FineTuning, head_inputs: HeadInputs) -> tuple[Family, Scorer]:
        model, family = retry_on_oom(partial(fine_tuned, self.scorer.forward.model, self.family, tuning))
        self.own(model)
        old_words = len(self.family.tokenizer)
        forward = Forward(model) if tuning.all_weights else SharingForward(model, old_words, head_inputs)
        return family, Scorer(forward, family.name, self.options, self.batch_size)

    def _score(
        self, requests: Sequence[Request], family: Family, scorer: Scorer
    ) -> Iterator[dict[Request, Response]]:
        passages = PassageEncoder(family)
        encoded = [passages.encode(r) if isinstance(r, Passage) else family.encode(r) for r in requests]
        return self._answered(requests, encoded, scorer)

    def _knock_out(self, requests: Sequence[AttentionKnockout]) -> Iterator[dict[Request, Response]]:
        forward = KnockoutForward(self.scorer.forward.model, self.family)
        scorer = Scorer(forward, self.family.name, self.options, self.batch_size)
        return self._answered(requests, list(map(forward.encode, requests)), scorer)

    def _answered(
        self, requests: Sequence[Request], encoded: Sequence[EncodedRequest], scorer: Scorer
    ) -> Iterator[dict[Request, Response]]:
        waiting = [{probe for choice in encoding.probes for probe in choice} for encoding in encoded]
        requests_for: dict[Probe, list[int]] = {}
        for index, encoding in enumerate(encoded):
            for choice in encoding.probes:
                for probe in choice:
                    requests_for.setdefault(probe, []).append(index)
        scores: dict[Probe, float] = {}
        paths: dict[int, set[str]] = {}
        for path, scored in scorer.score(requests_for):
            scores.update(scored)
            finished = {}
            for probe in scored:
                for index in requests_for[probe]:
                    paths.setdefault(index, set()).add(path)
                    waiting[index].discard(probe)
                    if not waiting[index]:
                        encoding = encoded[index]
                        response = Response(
                            input=encoding.input,
                            choices=encoding.choices,
                            scores=tuple(sum(scores[part] for part in choice) for choice in encoding.probes),
                            tokens=tuple(
                                sum(len(part.targets) for part in choice) for choice in encoding.probes
                            ),
                            method=encoding.method,
                            details={**self.details, **encoding.details, "path": max(paths[index])},
                            warnings=scorer.warnings,
                            prefixes=encoding.prefixes,
                            read_as=encoding.read_as,
                        )
                        finished[requests[index]] = encoding.finished(response)
            if finished:
                yield finished
