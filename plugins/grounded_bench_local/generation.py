"""Greedy replies: to generation tasks, and to questions, for comparison with models that give no scores."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from grounded_bench.requests import Choice, Generate, Request, Response
from grounded_bench.tasks.replies import RETRY_FACTOR, settles
from grounded_bench_local.batching import Batch
from grounded_bench_local.families.base import Family
from grounded_bench_local.forward import lay_out
from grounded_bench_local.memory import resume_on_oom
from grounded_bench_local.probes import EncodedRequest, Input
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.vocabulary import decoded

ReplyRequest = Choice | Generate


def prompt_of(encoded: EncodedRequest) -> Input:
    """The tokens that come before any answer."""
    probe = encoded.probes[0][0]
    return probe.input._replace(tokens=probe.input.tokens[: probe.targets[0][0] + 1])


def generate(
    requests: Sequence[ReplyRequest], family: Family, scorer: Scorer, budget: int, details: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """A reply that is cut off before it gives an answer is generated again, with more room."""
    encoded = {request: family.encode(request) for request in requests}
    waiting: dict[Input, list[ReplyRequest]] = {}
    for request, encoding in encoded.items():
        waiting.setdefault(prompt_of(encoding), []).append(request)

    def remaining(factor: int, token_limits: dict[Input, int]) -> Iterator[dict[Request, Response]]:
        for batch in scorer.for_replies(dict(token_limits)):
            finished: dict[Request, Response] = {}
            replies = _replies(batch, family, scorer, token_limits, waiting)
            for prompt, (reply, cut) in zip(batch.inputs, replies, strict=True):
                del token_limits[prompt]
                for request in waiting.pop(prompt):
                    if cut and factor == 1 and not settles(request, reply):
                        waiting.setdefault(prompt, []).append(request)
                        continue
                    encoding = encoded[request]
                    finished[request] = Response(
                        input=encoding.input,
                        choices=getattr(request, "answers", ()),
                        scores=None,
                        tokens=None,
                        method="generation",
                        details={**details, **encoding.details},
                        reply=reply,
                        truncated=cut,
                        read_as=encoding.read_as,
                    )
            yield finished

    for factor in (1, RETRY_FACTOR):
        token_limits = {
            prompt: min(
                factor * max(getattr(request, "max_characters", budget) for request in group),
                max(family.max_length - len(prompt.tokens), 1),
            )
            for prompt, group in waiting.items()
        }
        yield from resume_on_oom(partial(remaining, factor, token_limits), scorer.shrink_replies)


@torch.inference_mode()
def _replies(
    batch: Batch,
    family: Family,
    scorer: Scorer,
    token_limits: Mapping[Input, int],
    requests_for: Mapping[Input, Sequence[ReplyRequest]],
) -> list[tuple[str, bool]]:
    """Each row stops for reasons of its own, so its neighbours do not change its reply."""
    model, prompts = scorer.forward.model, batch.inputs
    start, stops = max(len(prompt.tokens) for prompt in prompts), _stop_tokens(model, family.tokenizer)
    replies: dict[int, tuple[str, bool]] = {}

    def finished(tokens: Tensor, scores: Any, **_: Any) -> Tensor:
        for row, (prompt, new) in enumerate(zip(prompts, tokens[:, start:].tolist(), strict=True)):
            if row not in replies:
                ended = new[-1] in stops
                text = decoded(family.tokenizer, new[: len(new) - ended])
                enough = all(
                    isinstance(request, Generate) and settles(request, text)
                    for request in requests_for[prompt]
                )
                if ended or enough or len(new) >= token_limits[prompt]:
                    replies[row] = text, not ended
        return torch.tensor([row in replies for row in range(len(prompts))], device=tokens.device)

    if all(len(prompt.tokens) == start for prompt in prompts):
        arguments = scorer.forward.arguments(batch, lay_out(batch))
    else:
        padded = [(-1,) * (start - len(prompt.tokens)) + prompt.tokens for prompt in prompts]
        ids = torch.tensor(padded, device=model.device)
        arguments = {"input_ids": ids.masked_fill(ids < 0, stops[0]), "attention_mask": (ids >= 0).long()}
    # A checkpoint's own settings may sample or penalise, and would fill in whatever is not given here.
    model.generation_config = GenerationConfig(eos_token_id=stops, pad_token_id=stops[0])
    model.generate(
        **arguments,
        do_sample=False,
        max_new_tokens=max(token_limits[prompt] for prompt in prompts),
        stopping_criteria=[finished],
        **({"decoder_start_token_id": prompts[0].tokens[0]} if prompts[0].source else {}),
    )
    return [replies[row] for row in range(len(prompts))]


def _stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    named = model.generation_config.eos_token_id
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return list(dict.fromkeys(token for token in stops if token is not None))
