"""Serving `AttentionKnockout`: the cells that predict an answer may not attend to some earlier tokens.

The token in such a cell is marked with the number of its mask. It then differs from the same token under
another mask, so a prefix tree computes the earlier cells once and branches there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from grounded_bench import BenchError, Cloze, RequestError, Response
from grounded_bench.requests import Span
from grounded_bench_local.architectures import TREE_TYPES, tree_limits
from grounded_bench_local.batching import TREE, Batch
from grounded_bench_local.families.base import NO_OFFSETS, Family
from grounded_bench_local.forward import Forward, Layout
from grounded_bench_local.probes import EncodedRequest, Probe
from grounded_bench_local.requests import AttentionKnockout
from grounded_bench_local.word_states import tokens_of

STRIDE = 2**24
"""More than any vocabulary holds. A marked token is its id, plus this times the number of its mask."""
ATTENTION_LAYERS = {"full_attention", "sliding_attention", "chunked_attention"}
FIRST_TOKEN = (
    "Some masks hide the first token, on which most models rest their spare attention. That disturbs them "
    "whatever the word is, so begin the prompt with other words."
)


def knockout_refusal(family: Family) -> str | None:
    """A mask reaches all of a model just where a prefix tree is exact and every layer is attention."""
    config = family.config
    if family.name != "causal":
        return "hiding words from the position before a blank needs a causal model."
    if others := {*(getattr(config.get_text_config(), "layer_types", None) or ())} - ATTENTION_LAYERS:
        return f"this model has {min(others)} layers, through which a hidden word would still be read."
    if config.model_type not in TREE_TYPES or getattr(config, "alibi", False):
        return (
            f"it is not known that every layer of this {config.model_type!r} model obeys an attention mask."
        )
    return None if family.tokenizer.is_fast else NO_OFFSETS


@dataclass(frozen=True)
class _EncodedKnockout(EncodedRequest):
    warnings: tuple[str, ...] = ()

    def finished(self, response: Response) -> Response:
        return replace(response, warnings=response.warnings + self.warnings)


class KnockoutForward(Forward):
    """It encodes the requests too, since it must know the mask that each number stands for."""

    def __init__(self, model: Any, family: Family) -> None:
        super().__init__(model)
        self._family, self._limits = family, tree_limits(model)
        self._numbers: dict[frozenset[int], int] = {frozenset(): 0}
        self._hidden: list[frozenset[int]] = [frozenset()]

    def encode(self, request: AttentionKnockout) -> EncodedRequest:
        """The tokens are those of the same cloze without a mask."""
        try:
            if reason := knockout_refusal(self._family):
                raise BenchError(reason)
            plain = self._family.encode(Cloze(request.text, request.answers))
            probes = [probe for (probe,) in plain.probes]
            self._require_one_mask(max(len(probe.input.tokens) for probe in probes))
            hidden = self._places(request.hidden, plain.input + plain.choices[0], probes[0])
        except BenchError as error:
            raise RequestError(request, str(error)) from None
        if hidden not in self._numbers:
            self._numbers[hidden] = len(self._hidden)
            self._hidden.append(hidden)
        marked = tuple((_marked(probe, self._numbers[hidden]),) for probe in probes)
        return _EncodedKnockout(
            **vars(replace(plain, probes=marked)), warnings=(FIRST_TOKEN,) * (0 in hidden)
        )

    def _require_one_mask(self, length: int) -> None:
        if self._limits is None:
            raise BenchError(
                "this model may ignore an attention mask. It needs transformers' own code, with "
                "attn_implementation=sdpa or eager."
            )
        if length > self._limits.depth:
            raise BenchError(
                f"the text is {length} tokens long, and some of this model's layers attend only over "
                f"{self._limits.depth}."
            )

    def _places(self, spans: Sequence[Span], text: str, probe: Probe) -> frozenset[int]:
        """Those of the hidden tokens in the probe's input. `text` is the context with the probe's answer."""
        offsets = self._family.locate_with_offsets("", text, "", special=False)[2]
        context, given = offsets[: -len(probe.targets)], probe.targets[0][0] + 1
        places: set[int] = set()
        for start, end in spans:
            if not (found := tokens_of((start - text.endswith(" ", 0, start), end), context)):
                raise BenchError(
                    f"{text[start:end]!r} has no tokens before the answer, so it cannot be hidden."
                )
            places.update(given - len(context) + place for place in found)
        if len(places) == given:
            raise BenchError("every token is hidden, which leaves nothing to attend to.")
        return frozenset(places)

    def visibility(self, batch: Batch, layout: Layout) -> Tensor:
        numbers, masks = (layout.tokens // STRIDE).unique(return_inverse=True)
        hidden = torch.stack(
            [
                torch.isin(layout.positions, torch.tensor([*self._hidden[number]], dtype=torch.long))
                for number in numbers.tolist()
            ]
        )
        visible = super().visibility(batch, layout)
        return visible & ~hidden[masks, torch.arange(len(masks))[:, None]].to(visible.device)

    def arguments(self, batch: Batch, layout: Layout) -> dict[str, Any]:
        arguments = super().arguments(batch, replace(layout, tokens=layout.tokens % STRIDE))
        if batch.path != TREE:
            dtype, visible = self.model.dtype, self.visibility(batch, layout)
            arguments["attention_mask"] = (~visible[:, None]).to(dtype) * torch.finfo(dtype).min
            arguments["position_ids"] = layout.positions.to(
                visible.device
            )  # OPT would count them in the mask.
        return arguments


def _marked(probe: Probe, number: int) -> Probe:
    tokens, first = probe.input.tokens, probe.targets[0][0]
    marked = tokens[:first] + tuple(token + STRIDE * number for token in tokens[first:])
    return probe._replace(input=probe.input._replace(tokens=marked))
