"""A model as a source of word vectors for a `Head`, and serving `LabelWords` with it."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Self, TypeVar

import torch
from torch import Tensor, nn

from grounded_bench import HiddenStates, Request, Response
from grounded_bench_local.cpu import use_matrix_kernels
from grounded_bench_local.families.base import Family
from grounded_bench_local.families.causal import Causal
from grounded_bench_local.heads import Head, LabelWords, WordLabels, Words
from grounded_bench_local.memory import retry_on_oom
from grounded_bench_local.probes import Input, Tokens
from grounded_bench_local.representations import body_of
from grounded_bench_local.scorer import Scorer
from grounded_bench_local.word_states import tokens_of

_Module = TypeVar("_Module", bound=nn.Module)
AT_ONCE = 2048
"""Sentences whose tokens' states are held at a time."""


class _Layout(NamedTuple):
    """A sentence in tokens."""

    windows: list[tuple[Input, slice]]
    """Each input, and the part of it that is read. End to end, those parts are the sentence."""
    places: list[list[int]]
    """Those of each word's tokens."""
    unknown: tuple[int, ...]


class WordEncoder:
    """Gives each sentence as words x features: the mean over a word's tokens, and over all layers.

    The option `layer` picks one layer instead. A word without tokens gets zeros.
    """

    def __init__(self, family: Family, scorer: Scorer) -> None:
        self._family, self._scorer = family, scorer
        self.device: torch.device = scorer.forward.model.device
        self.module: nn.Module = body_of(family, scorer)
        """Only that of a `tunable` copy may be trained."""
        self._kept: dict[Words, Tensor] | None = {}
        self._layouts: dict[Words, _Layout] = {}
        if isinstance(family, Causal):
            self._lead, self._tail = family.start_tokens, Tokens()
        else:
            self._lead = family.added_before()
            [plain], [framed] = family.tokenize(["a"]), family.tokenize(["a"], special=True)
            self._tail = framed[len(self._lead) + len(plain) :]

    def __call__(self, sentences: Sequence[Words]) -> list[Tensor]:
        """Without gradients, and computed once for all heads. A `tunable` copy computes them anew."""
        if self._kept is None:
            return self._encode(sentences)
        new = [words for words in dict.fromkeys(sentences) if words not in self._kept]
        with torch.no_grad():
            for start in range(0, len(new), AT_ONCE):
                part = new[start : start + AT_ONCE]
                self._kept |= zip(part, self._encode(part), strict=True)
        return [self._kept[words] for words in sentences]

    def tunable(self) -> Self:
        """A copy in float32, whose `module` is the caller's to train."""
        twin = copy.copy(self)
        twin.module, twin._kept = copy.deepcopy(self.module).float().requires_grad_(), None
        return twin

    def placed(self, head: _Module) -> _Module:
        """The head on the model's device, with the fastest kernels for it."""
        if self.device.type == "cpu":
            use_matrix_kernels(head)
        return head.to(self.device)

    def unknown(self, words: Words) -> tuple[int, ...]:
        return self._layout(words).unknown

    def _encode(self, sentences: Sequence[Words]) -> list[Tensor]:
        layouts = list(map(self._layout, sentences))
        inputs = list({window: None for layout in layouts for window, _ in layout.windows})
        # Padding changes the states of some models, so only training, which is noisy anyway, has any.
        batches = [inputs] if self.module.training else [b.inputs for b in self._scorer.unpadded(inputs, 0)]
        states = {window: row for rows in batches for window, row in zip(rows, self._run(rows), strict=True)}
        return [
            _pooled(torch.cat([states[window][part] for window, part in layout.windows]), layout.places)
            for layout in layouts
        ]

    def _run(self, inputs: Sequence[Input]) -> Tensor:
        ids = nn.utils.rnn.pad_sequence([torch.tensor(row.tokens) for row in inputs], True, -1).to(
            self.device
        )
        real, layer = ids >= 0, self._family.options.layer
        ids = ids.where(real, self._family.tokenizer.pad_token_id or 0)
        states = self.module(
            input_ids=ids, attention_mask=real.long(), output_hidden_states=True
        ).hidden_states
        layers = HiddenStates("", (), () if layer is None else (layer,)).layers_of(len(states) - 1)
        # Some models, such as OPT, project their last layer to another size.
        alike = [states[n].float() for n in layers if states[n].shape == states[layers[0]].shape]
        return torch.stack(alike).mean(0).to(self.device)

    def _layout(self, words: Words) -> _Layout:
        """A special token that is written in the text stays text."""
        if words not in self._layouts:
            tokenizer, asked = self._family.tokenizer, HiddenStates.of_words(words)
            encoded = tokenizer(
                asked.text,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,
                verbose=False,
            )
            tokens = tuple(encoded["input_ids"])
            places = [tokens_of(word, encoded["offset_mapping"]) for word in asked.words]
            unknown = (
                n
                for n, own in enumerate(places)
                if not own or tokenizer.unk_token_id in (tokens[p] for p in own)
            )
            self._layouts[words] = _Layout(list(self._windows(tokens)), places, tuple(unknown))
        return self._layouts[words]

    def _windows(self, tokens: Tokens) -> Iterator[tuple[Input, slice]]:
        """A sentence that is too long is read in overlapping windows, so that each token has context."""
        room = self._family.max_length - len(self._lead) - len(self._tail)
        step = room if len(tokens) <= room else room // 2
        for first in range(0, max(len(tokens), 1), step):
            start = max(min(first - room // 4, len(tokens) - room), 0)
            shift = len(self._lead) - start
            part = slice(first + shift, min(first + step, len(tokens)) + shift)
            yield Input(self._lead + tokens[start : start + room] + self._tail), part


def _pooled(tokens: Tensor, places: Sequence[Sequence[int]]) -> Tensor:
    shares = torch.zeros(len(places), len(tokens))
    for word, own in enumerate(places):
        shares[word, own] = 1 / max(len(own), 1)
    return shares.to(tokens.device) @ tokens


def label_words(
    requests: Sequence[LabelWords], family: Family, scorer: Scorer, details: Mapping[str, str]
) -> Iterator[dict[Request, Response]]:
    """The responses of one head come together, so that a stopped run loses only the head in training."""
    by_head: dict[Head, list[LabelWords]] = {}
    for request in requests:
        by_head.setdefault(request.tuning, []).append(request)
    encoder = WordEncoder(family, scorer)
    for head, own in by_head.items():
        yield retry_on_oom(partial(_labelled, head, own, encoder, details))


@torch.inference_mode(False)  # Which also turns gradients on, whatever the caller has set.
def _labelled(
    head: Head, requests: Sequence[LabelWords], encoder: WordEncoder, details: Mapping[str, str]
) -> dict[Request, Response]:
    with torch.random.fork_rng():
        torch.manual_seed(head.seed)
        trained = head.train(encoder)
        with torch.no_grad():
            found = trained.predict([request.words for request in requests])
    known = {**details, **trained.details}
    return {
        request: WordLabels(
            request.text,
            (),
            None,
            None,
            "trained_head",
            known,
            labels=labels,
            unknown=encoder.unknown(request.words),
        )
        for request, labels in zip(requests, found, strict=True)
    }
