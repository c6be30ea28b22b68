"""Dozat & Manning's biaffine scorer, with a tagger beside it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from grounded_bench_parsing.recipe import Settings


class Scores(NamedTuple):
    """Each is sentences x words x something. The candidates for a head are the root and then the words."""

    tags: Tensor
    arcs: Tensor
    as_dependent: Tensor
    as_head: Tensor
    """Of each candidate. These two give the relation, once the heads are known."""


class Biaffine(nn.Module):
    def __init__(self, sample: Tensor, tags: int, relations: int, settings: Settings) -> None:
        """`sample` holds word vectors. Each feature is standardised by it, since a few are often huge."""
        super().__init__()
        arc, label, width = settings.arc_size, settings.label_size, sample.shape[1]
        self.centre = nn.Buffer(sample.mean(0))
        self.spread = nn.Buffer(sample.std(0, correction=0).clamp(min=1e-6))
        self.root = nn.Parameter(torch.randn(1, width))
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = None
        if layers := settings.lstm_layers:
            between = settings.dropout * (layers > 1)
            self.lstm = nn.LSTM(width, settings.lstm_size, layers, dropout=between, bidirectional=True)
            width = 2 * settings.lstm_size
        self.sizes = [arc, arc, label, label, label]
        self.perceptrons = nn.Linear(width, sum(self.sizes))
        """Five of one layer each, side by side: two for arcs, two for relations, and one for tags."""
        self.tagger = nn.Linear(label, tags)
        # The matrix and its bias give [d; 1]' U h. What does not involve h is the same for all heads.
        self.arc = nn.Linear(arc, arc)
        self.relation = nn.Linear(label, relations * (label + 1))
        for weights in (*self.arc.parameters(), *self.relation.parameters()):
            nn.init.zeros_(weights)

    def forward(self, sentences: Sequence[Tensor]) -> Scores:
        rows = [torch.cat([self.root, (words - self.centre) / self.spread]) for words in sentences]
        lengths = torch.tensor(list(map(len, rows)))
        states = self.dropout(rnn.pad_sequence(rows, batch_first=True))
        if self.lstm:
            packed = rnn.pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)
            states = self.dropout(rnn.pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])
        parts = self.dropout(self.perceptrons(states).relu()).split(self.sizes, dim=-1)
        arc_head, label_head = parts[0], parts[2]
        arc_dependent, label_dependent, for_tags = (parts[n][:, 1:].contiguous() for n in (1, 3, 4))
        places = torch.arange(states.shape[1])
        barred = (places >= lengths[:, None, None]) | (places == places[1:, None])
        arcs = (self.arc(arc_dependent) @ arc_head.mT).masked_fill(barred.to(states.device), -torch.inf)
        return Scores(self.tagger(for_tags), arcs, label_dependent, label_head)

    def relations(self, scores: Scores, heads: Tensor) -> Tensor:
        """[d; 1]' U [h; 1] with each relation's U, for each word under the given head."""
        head = nn.functional.pad(scores.as_head.take_along_dim(heads[..., None], dim=1), (0, 1), value=1)
        halves: Tensor = self.relation(scores.as_dependent).unflatten(-1, (-1, head.shape[-1]))
        return (halves * head[..., None, :]).sum(-1)
