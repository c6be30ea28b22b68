"""Greedy replies: to generation tasks, and to questions, for comparison with models that give no scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from grounded_bench.requests import Choice, Generate, Request, Response
from grounded_bench.tasks.replies import RETRY_FACTOR, settles
from grounded_bench_local.batching import TREE, Batch
from grounded_bench_local.decoding import Ends, decode
from grounded_bench_local.families.base import Family
from grounded_bench_local.forward import Forward, lay_out
from grounded_bench_local.memory import resume_on_oom
from grounded_bench_local.probes import EncodedRequest, Input, Tokens
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.vocabulary import decoded

ReplyRequest = Choice | Generate
TOKENS_THAT_REPAY_PACKING = 256


def prompt_of(encoded: EncodedRequest) -> Input:
    """The tokens that come before any answer."""
    probe = encoded.probes[0][0]
    return probe.input._replace(tokens=probe.input.tokens[: probe.targets[0][0] + 1])


@dataclass(frozen=True)
class _Pending:
    """A reply that is still to be written."""

    prompt: Input
    token_limit: int
    begun: Tokens = ()
    """What an earlier round wrote of it."""

    @property
    def text(self) -> Input:
        return self.prompt._replace(tokens=self.prompt.tokens + self.begun)


def generate(
    requests: Sequence[ReplyRequest], family: Family, scorer: Scorer, budget: int, details: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """A reply that is cut off before it gives an answer goes on, with more room."""
    encoded = {request: family.encode(request) for request in requests}
    stops = _stop_tokens(scorer.forward.model, family.tokenizer)

    def token_limit(request: ReplyRequest, factor: int) -> int:
        room = max(family.max_length - len(prompt_of(encoded[request]).tokens), 1)
        return min(factor * getattr(request, "max_characters", budget), room)

    def written(request: ReplyRequest, new: Sequence[int]) -> Tokens:
        return (*pending[request].begun, *new)[: pending[request].token_limit]

    def is_enough(request: ReplyRequest, tokens: Tokens) -> bool:
        # A question's reply is read whole: a second answer, however late, makes it invalid.
        return (
            tokens[-1] in stops
            or len(tokens) == pending[request].token_limit
            or (isinstance(request, Generate) and settles(request, decoded(family.tokenizer, tokens)))
        )

    def respond(request: ReplyRequest, tokens: Tokens) -> dict[Request, Response]:
        before, encoding, cut = pending.pop(request), encoded[request], tokens[-1] not in stops
        reply, most = (
            decoded(family.tokenizer, tokens if cut else tokens[:-1]),
            token_limit(request, RETRY_FACTOR),
        )
        if cut and len(tokens) < most and not settles(request, reply):
            # Beside a picture, a reply that held a picture's token could not be read back in.
            pending[request] = _Pending(before.prompt, most, () if request.picture else tokens)
            return {}
        response = Response(
            input=encoding.input,
            choices=getattr(request, "answers", ()),
            scores=None,
            tokens=None,
            method="generation",
            details={**details, **encoding.details},
            warnings=scorer.warnings,
            reply=reply,
            truncated=cut,
            read_as=encoding.read_as,
        )
        return {request: response}

    def remaining() -> Iterator[dict[Request, Response]]:
        while pending:
            yield from one_round()

    def one_round() -> Iterator[dict[Request, Response]]:
        askers: dict[Input, list[ReplyRequest]] = {}
        for request, reply in pending.items():
            askers.setdefault(reply.text, []).append(request)
        token_limits = {
            text: max(pending[request].token_limit - len(pending[request].begun) for request in group)
            for text, group in askers.items()
        }
        found: dict[ReplyRequest, Tokens] = {}

        def ends(text: Input, new: Sequence[int]) -> bool:
            """Each request stops for reasons of its own, so its neighbours do not change its reply."""
            for request in askers[text]:
                if request not in found and is_enough(request, tokens := written(request, new)):
                    found[request] = tokens
            return all(request in found for request in askers[text])

        for texts in _continued(token_limits, ends, scorer, stops):
            finished: dict[Request, Response] = {}
            for request in (request for text in texts for request in askers[text]):
                finished |= respond(request, found.pop(request))
            if finished:
                yield finished

    pending = {request: _Pending(prompt_of(encoded[request]), token_limit(request, 1)) for request in encoded}
    return resume_on_oom(remaining, scorer.shrink_replies)


def _continued(
    token_limits: Mapping[Input, int], ends: Ends, scorer: Scorer, stops: Sequence[int]
) -> Iterator[Sequence[Input]]:
    """The texts whose continuations have ended. It stops early if the fast path turns out to be wrong."""
    batches, checked = list(scorer.for_replies(token_limits)), 0
    trees = [batch for batch in batches if batch.path == TREE]
    with scorer.packed(bool(trees) and sum(token_limits.values()) >= TOKENS_THAT_REPAY_PACKING):
        for ended in decode(trees, token_limits, ends, scorer.forward, scorer.reply_budget):
            longest = max(ended, key=lambda row: len(row.tokens))
            # One token shows whether prompts were read rightly, and a second whether their cache was.
            if min(len(longest.tokens), 2) > checked:
                if not scorer.confirms_reply(longest.probe(), longest.score):
                    return
                checked = len(longest.tokens)
            yield [row.prompt for row in ended]
    for batch in batches:
        if batch.path != TREE:
            _by_transformers(batch, token_limits, ends, scorer.forward, stops)
            yield batch.inputs


@torch.inference_mode()
def _by_transformers(
    batch: Batch, token_limits: Mapping[Input, int], ends: Ends, forward: Forward, stops: Sequence[int]
) -> None:
    """For any model that generates. The batch runs until its last row has ended."""
    model, prompts = forward.model, batch.inputs
    start, ended = max(len(prompt.tokens) for prompt in prompts), [False] * len(prompts)

    def finished(tokens: Tensor, scores: Any, **_: Any) -> Tensor:
        for row, new in enumerate(tokens[:, start:].tolist()):
            ended[row] = ended[row] or ends(prompts[row], new)
        return torch.tensor(ended, device=tokens.device)

    if all(len(prompt.tokens) == start for prompt in prompts):
        arguments = forward.arguments(batch, lay_out(batch))
    else:
        padded = [(-1,) * (start - len(prompt.tokens)) + prompt.tokens for prompt in prompts]
        ids = torch.tensor(padded, device=model.device)
        arguments = {"input_ids": ids.masked_fill(ids < 0, stops[0]), "attention_mask": (ids >= 0).long()}
    # A checkpoint's own settings may sample or penalise, and would fill in whatever is not given here.
    model.generation_config = GenerationConfig(eos_token_id=list(stops), pad_token_id=stops[0])
    model.generate(
        **arguments,
        do_sample=False,
        max_new_tokens=max(token_limits[prompt] for prompt in prompts),
        stopping_criteria=[finished],
        **({"decoder_start_token_id": prompts[0].tokens[0]} if prompts[0].source else {}),
    )


def _stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    named = model.generation_config.eos_token_id
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return list(dict.fromkeys(token for token in stops if token is not None))
