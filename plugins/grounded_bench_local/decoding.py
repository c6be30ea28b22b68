"""Greedy decoding, in which prompts are read as a prefix tree and a finished row gives up its place."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

from grounded_bench_local.batching import Batch, Budget
from grounded_bench_local.forward import Forward, lay_out
from grounded_bench_local.probes import Input, Probe
from grounded_bench_local.reply_cache import ReadPrompts, joined, keep_rows

Ends = Callable[[Input, Sequence[int]], bool]
"""Whether these new tokens are all that a prompt needs."""


@dataclass
class Continuation:
    prompt: Input
    tokens: list[int] = field(default_factory=list)
    score: float = 0
    """The tokens' log-probability."""

    @property
    def cached(self) -> int:
        """How many tokens the model has read: all but the newest."""
        return len(self.prompt.tokens) + len(self.tokens) - 1

    def probe(self) -> Probe:
        """What the scorer would find `score` with."""
        text = self.prompt._replace(tokens=(*self.prompt.tokens, *self.tokens[:-1]))
        return Probe(text, tuple(enumerate(self.tokens, len(self.prompt.tokens) - 1)))


@torch.inference_mode()
def decode(
    trees: Iterable[Batch], token_limits: Mapping[Input, int], ends: Ends, forward: Forward, budget: Budget
) -> Iterator[list[Continuation]]:
    """The continuations that end at each step. Once half the rows have, more prompts take their places."""
    waiting, rows, refill_at = deque(trees), list[Continuation](), 0
    cache = Cache(layers=[])

    def fit(prompts: Sequence[Input]) -> bool:
        width = max(prompt.size + token_limits[prompt] for prompt in prompts)
        return len(prompts) <= budget.inputs and len(prompts) * width <= budget.tokens

    while waiting or rows:
        prompts, taken = [row.prompt for row in rows], list[Batch]()
        while waiting and len(rows) <= refill_at and (not prompts or fit([*prompts, *waiting[0].inputs])):
            taken.append(waiting.popleft())
            prompts += taken[-1].inputs
        if taken:
            logits, read = zip(*(_read(batch, forward) for batch in taken), strict=True)
            cache, active = joined(cache if rows else None, read), [*map(Continuation, prompts[len(rows) :])]
            _extend(active, torch.cat(logits))
            rows, refill_at = rows + active, len(prompts) // 2
        else:
            _extend(active := rows, _step(rows, cache, forward.model))
        ended = {
            place: row
            for place, row in enumerate(active, len(rows) - len(active))
            if ends(row.prompt, row.tokens)
        }
        if taken or ended:
            count = len(rows) - len(ended)
            last = (place for place in range(count, len(rows)) if place not in ended)
            order = [next(last) if place in ended else place for place in range(count)]
            if rows := [rows[place] for place in order]:
                keep_rows(cache, order, max(row.cached for row in rows))
            else:
                cache = Cache(layers=[])
        if ended:
            yield list(ended.values())


def _read(batch: Batch, forward: Forward) -> tuple[Tensor, ReadPrompts]:
    """The logits of each reply's first token, and what the later ones need."""
    layout, depth = lay_out(batch), forward.model.config.get_text_config().num_hidden_layers
    paths, cache = list(layout.cells.values()), Cache(layers=[DynamicLayer() for _ in range(depth)])
    logits = forward.logits(batch, layout, torch.tensor([path[-1] for path in paths]), cache)
    return logits, ReadPrompts(cache, paths)


def _step(rows: Sequence[Continuation], cache: Cache, model: Any) -> Tensor:
    positions = torch.tensor([[row.cached] for row in rows], device=model.device)
    back = torch.arange(max(row.cached for row in rows), -1, -1, device=model.device)
    logits: Tensor = model(
        input_ids=torch.tensor([row.tokens[-1:] for row in rows], device=model.device),
        position_ids=positions,
        attention_mask=(back <= positions).long(),
        cache=cache,
        use_cache=True,
    ).logits
    return logits[:, -1]


def _extend(rows: Sequence[Continuation], logits: Tensor) -> None:
    best, tokens = logits.max(-1)
    scores = best - logits.float().logsumexp(-1)
    for row, token, score in zip(rows, tokens.tolist(), scores.tolist(), strict=True):
        row.tokens.append(token)
        row.score += score
