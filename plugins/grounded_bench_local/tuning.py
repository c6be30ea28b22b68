"""Teaching new words to a copy of a masked model, by the method of Wilson, Petty & Frank (2023)."""

import copy
import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from tokenizers import AddedToken
from torch import Tensor, nn

from grounded_bench import BenchError
from grounded_bench_local.batching import by_size
from grounded_bench_local.cpu import packed_weights
from grounded_bench_local.families.base import Family
from grounded_bench_local.new_words import NewWords
from grounded_bench_local.probes import Tokens
from grounded_bench_local.requests import FineTuning

ANCHOR_TOKENS = 768
"""The most tokens of anchor sentences in one pass."""


@torch.inference_mode(False)  # Which also turns gradients on, whatever the caller has set.
def fine_tuned(original: Any, family: Family, tuning: FineTuning) -> tuple[Any, Family]:
    """The tuned copy and its tokenizer. The original, and torch's random state, are left as they were."""
    tokenizer = copy.deepcopy(family.tokenizer)
    if known := [word for word in tuning.new_words if len(tokenizer.tokenize(f" {word}")) == 1]:
        raise BenchError(f"{known[0]!r} is not new to this model.")
    tokenizer.add_tokens([AddedToken(word, single_word=True, lstrip=True) for word in tuning.new_words])
    learner = type(family)(family.config, tokenizer, family.options)
    model = copy.deepcopy(original).float().requires_grad_(tuning.all_weights)
    with torch.random.fork_rng():
        torch.manual_seed(tuning.seed)
        new = NewWords(model, [ids[0] for ids in learner.tokenize(tuning.new_words)])
        weights = [*new.parameters(), *(model.parameters() if tuning.all_weights else ())]
        optimizer = torch.optim.AdamW(weights, tuning.rate, weight_decay=0, fused=True)
        inputs, targets = _masked(learner, tuning)
        anchor = [
            family.require_fit(tokens) for tokens in family.tokenize(tuning.anchor or [""], special=True)
        ]
        deep = _learns_below_head(tuning, inputs, new.first)
        model.train()
        with nullcontext() if deep else packed_weights(model):
            for _ in range(tuning.steps):
                optimizer.zero_grad()
                with torch.set_grad_enabled(deep):
                    states, logits = _at_head(model, inputs)
                (-new.log_likelihood(states, logits, *targets.to(logits.device).T).mean()).backward()
                drawn = [
                    anchor[n] for n in torch.randperm(len(tuning.anchor))[: tuning.anchor_batch].tolist()
                ]
                for part in by_size(drawn, len, ANCHOR_TOKENS):
                    (
                        _divergence(original, model, part, new.first) * tuning.anchor_weight / len(drawn)
                    ).backward()
                optimizer.step()
    model.get_output_embeddings().register_forward_hook(new.requires_grad_(False).predict)
    return model.requires_grad_(False).eval(), learner


def _learns_below_head(tuning: FineTuning, inputs: Sequence[Tokens], first_new: int) -> bool:
    """New words that are always masked occur only in the vocabulary head, so their gradients end there."""
    return tuning.all_weights or max(map(max, inputs)) >= first_new


def _masked(family: Family, tuning: FineTuning) -> tuple[list[Tokens], Tensor]:
    """The distinct masked sentences, and the cell and true token of every token of every sentence."""
    hidden = re.compile(rf"\b(?:{'|'.join(map(re.escape, tuning.masked_words))})\b")
    encoded = family.tokenizer(list(tuning.sentences), return_offsets_mapping=True)
    starts: dict[Tokens, int] = {}
    targets, used = [], 0
    for text, ids, spans in zip(
        tuning.sentences, encoded["input_ids"], encoded["offset_mapping"], strict=True
    ):
        words = [found.span() for found in hidden.finditer(text)]
        covered = [any(last > start and first < end for start, end in words) for first, last in spans]
        masked = family.require_fit(
            family.tokenizer.mask_token_id if c else t for t, c in zip(ids, covered, strict=True)
        )
        if masked not in starts:
            starts[masked], used = used, used + len(masked)
        targets += [(starts[masked] + place, token) for place, token in enumerate(ids)]
    return list(starts), torch.tensor(targets)


def _at_head(model: Any, sentences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
    """The states that the vocabulary head is given and its logits, with the sentences end to end."""
    ids = nn.utils.rnn.pad_sequence([torch.tensor(tokens) for tokens in sentences], True, -1).to(model.device)
    real, states = ids >= 0, []

    def unpadded(_: Any, args: tuple[Tensor, ...]) -> Tensor:
        states.append(args[0][real])
        return states[0]

    with model.get_output_embeddings().register_forward_pre_hook(unpadded):
        logits = model(input_ids=ids.clamp(min=0), attention_mask=real.long()).logits
    return states[0], logits.float()


def _divergence(original: Any, model: Any, sentences: Sequence[Tokens], words: int) -> Tensor:
    """KL(original || model) over the old vocabulary, summed over the tokens of unmasked sentences."""
    with torch.no_grad():
        before = _at_head(original, sentences)[1][:, :words].softmax(-1)
    # The original's entropy is left out: it has no gradient.
    return -(before * _at_head(model, sentences)[1][:, :words].log_softmax(-1)).sum()
