"""Greedy replies, for setting a local model beside one that gives no probabilities."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from transformers import GenerationConfig

from grounded_bench.replies import RETRY_FACTOR, parse
from grounded_bench.requests import Choice, Request, Response
from grounded_bench_hf.batching import Batch
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.forward import lay_out
from grounded_bench_hf.probes import Encoded, Input
from grounded_bench_hf.scorer import Scorer


def prompt_of(encoded: Encoded) -> Input:
    """The tokens that come before any answer."""
    probe = encoded.probes[0][0]
    return probe.input._replace(tokens=probe.input.tokens[: probe.targets[0][0] + 1])


def generate(
    requests: Sequence[Choice], family: Family, scorer: Scorer, budget: int, facts: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """A reply that is cut off before it gives an answer is generated again, with more room."""
    encoded = {request: family.encode(request) for request in requests}
    waiting: dict[Input, list[Choice]] = {}
    for request, each in encoded.items():
        waiting.setdefault(prompt_of(each), []).append(request)
    for room in (budget, budget * RETRY_FACTOR):
        for batch in scorer.unpadded(list(waiting), room):
            finished: dict[Request, Response] = {}
            for prompt, (reply, cut) in zip(batch.inputs, _replies(batch, family, scorer, room), strict=True):
                for request in waiting.pop(prompt):
                    if cut and room == budget and parse(reply, request.answers, cut) is None:
                        waiting.setdefault(prompt, []).append(request)
                        continue
                    each = encoded[request]
                    details = {**facts, **each.details}
                    finished[request] = Response(
                        each.input,
                        request.answers,
                        None,
                        None,
                        "generation",
                        details,
                        reply=reply,
                        truncated=cut,
                    )
            yield finished


@torch.inference_mode()
def _replies(batch: Batch, family: Family, scorer: Scorer, room: int) -> list[tuple[str, bool]]:
    model, start = scorer.forward.model, len(batch.inputs[0].tokens)
    stops = _stop_tokens(model, family.tokenizer)
    # A checkpoint's own settings may sample or penalise, and would fill in whatever is not given here.
    model.generation_config = GenerationConfig(eos_token_id=stops, pad_token_id=stops[0])
    output = model.generate(
        **scorer.forward.arguments(batch, lay_out(batch)),
        do_sample=False,
        max_new_tokens=max(min(room, family.max_length - start), 1),
        **({"decoder_start_token_id": batch.inputs[0].tokens[0]} if batch.inputs[0].source else {}),
    )
    replies = []
    for tokens in output[:, start:].tolist():
        end = next((index for index, token in enumerate(tokens) if token in stops), None)
        # Special tokens stay: some of them mark a thinking block.
        replies.append((family.tokenizer.decode(tokens[:end]), end is None))
    return replies


def _stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    named = model.generation_config.eos_token_id
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return list(dict.fromkeys(token for token in stops if token is not None))
