"""Serving `HiddenStates`: a pass through the model's body, and each word's tokens pooled."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from grounded_bench import BenchError, HiddenStates, Request, RequestError, Response, WordStates
from grounded_bench.requests import Span
from grounded_bench_local.families.base import NO_OFFSETS, Family
from grounded_bench_local.families.causal import Causal
from grounded_bench_local.memory import resume_on_oom
from grounded_bench_local.probes import Input
from grounded_bench_local.representations import hidden_states
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.vocabulary import read_as

SUBWORDS = {"first": slice(1), "last": slice(-1, None), "mean": slice(None)}


def states_refusal(request: HiddenStates, family: Family) -> str | None:
    causal = (
        isinstance(family, Causal) and family.config.model_type != "paligemma"
    )  # It reads a prompt both ways.
    if request.causal_only and not causal:
        return "this task needs a causal model, whose state of a word depends only on the words up to it."
    return None if family.tokenizer.is_fast else NO_OFFSETS


def word_states(
    requests: Sequence[HiddenStates], family: Family, scorer: Scorer, details: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    wanted: dict[Input, list[tuple[HiddenStates, list[list[int]]]]] = {}
    for request in requests:
        sequence, places = _located(request, family)
        wanted.setdefault(sequence, []).append((request, places))
    if isinstance(family, Causal):
        details = {**details, "start_token": family.spell(family.start_tokens)}

    def remaining() -> Iterator[dict[Request, Response]]:
        for batch in scorer.unpadded(list(wanted), 0):
            states = hidden_states(family, scorer, batch)
            done: dict[Request, Response] = {
                request: _pooled(request, [layer[row] for layer in states], places, family, details)
                for row, sequence in enumerate(batch.inputs)
                for request, places in wanted[sequence]
            }
            for sequence in batch.inputs:
                del wanted[sequence]
            yield done

    return resume_on_oom(remaining, scorer.shrink)


def tokens_of(word: Span, spans: Sequence[Span]) -> list[int]:
    """The places of the tokens that end in a word, or if none does, of the one that runs through it.

    A token such as `'il` in `qu'il` thus goes with the second word, and shows the first nothing of it.
    """
    ending = [place for place, (_, end) in enumerate(spans) if word[0] < end <= word[1]]
    return ending or [place for place, (start, end) in enumerate(spans) if start < word[1] < end]


def _located(request: HiddenStates, family: Family) -> tuple[Input, list[list[int]]]:
    """The text in tokens, as a sentence is scored, and the places of each word's."""
    try:
        family.require_plain(request.text)
        lead = family.start_tokens if isinstance(family, Causal) else ()
        tokens, _, spans = family.locate_with_offsets("", request.text, "", special=not lead)
        places = [[len(lead) + place for place in tokens_of(word, spans)] for word in request.words]
        for (start, end), found in zip(request.words, places, strict=True):
            if not found:
                raise BenchError(f"the word {request.text[start:end]!r} has no tokens for this model.")
        return Input(family.require_fit(lead + tokens)), places
    except BenchError as error:
        raise RequestError(request, str(error)) from None


def _pooled(
    request: HiddenStates,
    states: Sequence[Tensor],
    places: Sequence[list[int]],
    family: Family,
    details: Mapping[str, str],
) -> WordStates:
    """`states` are the tokens x features of each layer."""
    try:
        layers = request.layers_of(len(states) - 1)
        chosen = [states[layer].float().cpu() for layer in layers]
        if len({layer.shape for layer in chosen}) > 1 or len(chosen[0]) != len(states[0]):
            raise BenchError("this model's layers differ in size, so their states cannot be read together.")
        stacked = torch.stack(chosen)
        if request.mean_of_layers:
            stacked = stacked.mean(0, keepdim=True)
        words = [stacked[:, found[SUBWORDS[request.subwords]]].mean(1) for found in places]
        vectors = torch.stack(words, dim=1) if words else stacked[:, :0]
        unknown = read_as(family.tokenizer, request.text, ())
        return WordStates.of(vectors.numpy(), layers, request.text, details=details, read_as=unknown)
    except BenchError as error:
        raise RequestError(request, str(error)) from None
