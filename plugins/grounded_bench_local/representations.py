"""A phrase's vector: the mean of one layer's hidden states over its tokens, inside a carrier sentence."""

from collections.abc import Mapping, Sequence

import torch

from grounded_bench import BenchError
from grounded_bench.requests import BLANK
from grounded_bench.vectors import Embedded, PhraseError
from grounded_bench_local.batching import Batch
from grounded_bench_local.families.base import Family
from grounded_bench_local.probes import Input
from grounded_bench_local.scorer import Scorer


def body_of(family: Family, scorer: Scorer) -> torch.nn.Module:
    """The part of the model that reads a text, without what predicts tokens."""
    model = scorer.forward.model
    body: torch.nn.Module = model.get_encoder() if family.name == "encoder-decoder" else model.base_model
    return body


@torch.inference_mode()
def hidden_states(family: Family, scorer: Scorer, batch: Batch) -> Sequence[torch.Tensor]:
    """Each layer's, as rows x tokens x features, for inputs of one length. The first are the embeddings."""
    model, body = scorer.forward.model, body_of(family, scorer)
    ids = torch.tensor([sequence.tokens for sequence in batch.inputs], device=model.device)
    output = body(input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
    return tuple(output.hidden_states)


def embed(
    family: Family, scorer: Scorer, details: Mapping[str, str], carrier: str, phrases: Sequence[str]
) -> Embedded:
    """The default layer is the middle one, since the last is given over to predicting tokens."""
    before, after = carrier.split(BLANK)
    wanted: dict[Input, list[tuple[int, list[int]]]] = {}
    for index, phrase in enumerate(phrases):
        try:
            family.require_plain(before + phrase + after)
            tokens, slots = family.locate(before, phrase, after)
            if not slots or family.tokenizer.unk_token_id in (tokens[slot] for slot in slots):
                raise BenchError(f"this model's vocabulary cannot spell {phrase!r}.")
        except BenchError as error:
            raise PhraseError(phrase, str(error)) from None
        wanted.setdefault(Input(tokens), []).append((index, slots))
    vectors: dict[int, torch.Tensor] = {}
    for batch in scorer.unpadded(list(wanted), 0):
        states = hidden_states(family, scorer, batch)
        layer = (len(states) - 1) // 2 if family.options.layer is None else family.options.layer
        if not -len(states) <= layer < len(states):
            raise BenchError(
                f"--model_args: this model's layers are 0 to {len(states) - 1}, and not {layer}."
            )
        for sequence, row in zip(batch.inputs, states[layer].float().cpu(), strict=True):
            vectors |= {index: row[slots].mean(0) for index, slots in wanted[sequence]}
    stacked = torch.stack([vectors[index] for index in range(len(phrases))])
    return Embedded(stacked.numpy(), {**details, "layer": f"{layer % len(states)} of {len(states) - 1}"})
