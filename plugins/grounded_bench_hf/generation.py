"""Greedy replies: to generation tasks, and to questions, for comparison with models that give no scores."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from grounded_bench.requests import Choice, Generate, Request, Response
from grounded_bench.tasks.replies import RETRY_FACTOR, settles
from grounded_bench_hf.batching import Batch
from grounded_bench_hf.families.base import Family
from grounded_bench_hf.forward import lay_out
from grounded_bench_hf.memory import shrinking
from grounded_bench_hf.probes import Encoded, Input
from grounded_bench_hf.scorer import Scorer
from grounded_bench_hf.vocabulary import decoded

Asked = Choice | Generate


def prompt_of(encoded: Encoded) -> Input:
    """The tokens that come before any answer."""
    probe = encoded.probes[0][0]
    return probe.input._replace(tokens=probe.input.tokens[: probe.targets[0][0] + 1])


def generate(
    requests: Sequence[Asked], family: Family, scorer: Scorer, budget: int, facts: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """A reply that is cut off before it gives an answer is generated again, with more room."""
    encoded = {request: family.encode(request) for request in requests}
    waiting: dict[Input, list[Asked]] = {}
    for request, each in encoded.items():
        waiting.setdefault(prompt_of(each), []).append(request)

    def rest(factor: int, rooms: dict[Input, int]) -> Iterator[dict[Request, Response]]:
        for batch in scorer.for_replies(dict(rooms)):
            finished: dict[Request, Response] = {}
            replies = _replies(batch, family, scorer, rooms, waiting)
            for prompt, (reply, cut) in zip(batch.inputs, replies, strict=True):
                del rooms[prompt]
                for request in waiting.pop(prompt):
                    if cut and factor == 1 and not settles(request, reply):
                        waiting.setdefault(prompt, []).append(request)
                        continue
                    each = encoded[request]
                    finished[request] = Response(
                        input=each.input,
                        choices=getattr(request, "answers", ()),
                        scores=None,
                        tokens=None,
                        method="generation",
                        details={**facts, **each.details},
                        reply=reply,
                        truncated=cut,
                        read_as=each.read_as,
                    )
            yield finished

    for factor in (1, RETRY_FACTOR):
        rooms = {
            prompt: min(
                factor * max(getattr(each, "max_characters", budget) for each in askers),
                max(family.max_length - len(prompt.tokens), 1),
            )
            for prompt, askers in waiting.items()
        }
        yield from shrinking(partial(rest, factor, rooms), scorer.shrink_replies)


@torch.inference_mode()
def _replies(
    batch: Batch,
    family: Family,
    scorer: Scorer,
    rooms: Mapping[Input, int],
    askers: Mapping[Input, Sequence[Asked]],
) -> list[tuple[str, bool]]:
    """Each row stops for reasons of its own, so its neighbours do not change its reply."""
    model, prompts = scorer.forward.model, batch.inputs
    start, stops = max(len(each.tokens) for each in prompts), _stop_tokens(model, family.tokenizer)
    replies: dict[int, tuple[str, bool]] = {}

    def finished(tokens: Tensor, scores: Any, **_: Any) -> Tensor:
        for row, (prompt, new) in enumerate(zip(prompts, tokens[:, start:].tolist(), strict=True)):
            if row not in replies:
                ended = new[-1] in stops
                text = decoded(family.tokenizer, new[: len(new) - ended])
                enough = all(isinstance(each, Generate) and settles(each, text) for each in askers[prompt])
                if ended or enough or len(new) >= rooms[prompt]:
                    replies[row] = text, not ended
        return torch.tensor([row in replies for row in range(len(prompts))], device=tokens.device)

    if all(len(each.tokens) == start for each in prompts):
        arguments = scorer.forward.arguments(batch, lay_out(batch))
    else:
        padded = [(-1,) * (start - len(each.tokens)) + each.tokens for each in prompts]
        ids = torch.tensor(padded, device=model.device)
        arguments = {"input_ids": ids.masked_fill(ids < 0, stops[0]), "attention_mask": (ids >= 0).long()}
    # A checkpoint's own settings may sample or penalise, and would fill in whatever is not given here.
    model.generation_config = GenerationConfig(eos_token_id=stops, pad_token_id=stops[0])
    model.generate(
        **arguments,
        do_sample=False,
        max_new_tokens=max(rooms[each] for each in prompts),
        stopping_criteria=[finished],
        **({"decoder_start_token_id": prompts[0].tokens[0]} if prompts[0].source else {}),
    )
    return [replies[row] for row in range(len(prompts))]


def _stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    named = model.generation_config.eos_token_id
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return list(dict.fromkeys(token for token in stops if token is not None))
