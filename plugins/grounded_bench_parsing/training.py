"""Training the parser, and parsing with it."""

import copy
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn

from grounded_bench import BenchError
from grounded_bench_local import Labels, WordEncoder, Words, by_size
from grounded_bench_parsing.decoding import best_tree
from grounded_bench_parsing.network import Biaffine
from grounded_bench_parsing.recipe import Lessons, Settings
from grounded_bench_parsing.schedule import rate_share
from grounded_bench_parsing.treebank import Tree

PADDING = -1
SAMPLED = 2000
"""About so many training sentences give the mean and SD of each feature."""
LONGEST_GRADIENT = 5


class Trainer:
    def __init__(self, lessons: Lessons, settings: Settings, encoder: WordEncoder) -> None:
        self.lessons, self.settings, trees = lessons, settings, lessons.training
        self.tags = sorted({tag for tree in trees for tag in tree.tags})
        self.relations = sorted({relation for tree in trees for relation in tree.relations})
        sample = torch.cat(encoder([tree.words for tree in trees[:: max(len(trees) // SAMPLED, 1)]]))
        self.network = encoder.placed(Biaffine(sample, len(self.tags), len(self.relations), settings))
        self.trained = nn.ModuleList([self.network])
        self.encoder = encoder.tunable() if settings.tune else encoder
        if settings.tune:
            self.trained.append(self.encoder.module)
        else:  # All at once, which fills the encoder's batches.
            encoder([tree.words for tree in (*trees, *lessons.held_out)])

    def fit(self) -> tuple[int, float]:
        """Keep the weights of the epoch with the best held-out LAS, and return both."""
        trees, settings = self.lessons.training, self.settings
        rates = [settings.rate, settings.encoder_rate][: len(self.trained)]
        groups = [{"params": list(part.parameters())} for part in self.trained]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.9), fused=True)
        best: tuple[int, float, dict[str, Tensor]] = (0, -1.0, {})
        for epoch in range(settings.epochs):
            self.trained.train()
            batches = list(self._batches([tree.words for tree in trees], torch.randperm(len(trees)).tolist()))
            for step, place in enumerate(torch.randperm(len(batches)).tolist()):
                share = rate_share((epoch + (step + 0.5) / len(batches)) / settings.epochs)
                for group, rate in zip(optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * share
                self._loss([trees[n] for n in batches[place]]).backward()
                if not nn.utils.clip_grad_norm_(self.trained.parameters(), LONGEST_GRADIENT).isfinite():
                    raise BenchError("The parser's training diverged. Try a lower rate in --task_args.")
                optimizer.step()
                optimizer.zero_grad()
            if (score := self._held_out_las()) >= best[1]:
                best = (epoch + 1, score, copy.deepcopy(self.trained.state_dict()))
        self.trained.load_state_dict(best[2])
        return best[:2]

    @torch.no_grad()
    def parse(self, sentences: Sequence[Words], as_trees: bool = True) -> list[Labels]:
        """Without `as_trees` each word takes its best head, which is quicker."""
        self.trained.eval()
        vectors, parses = self.encoder(sentences), {}
        for batch in self._batches(sentences, range(len(sentences))):
            scores = self.network([vectors[n] for n in batch])
            heads, sizes = scores.arcs.argmax(-1), [len(sentences[n]) for n in batch]
            for row, size in enumerate(sizes if as_trees else ()):
                heads[row, :size] = torch.tensor(best_tree(scores.arcs[row, :size, : size + 1].cpu().numpy()))
            chosen = (scores.tags.argmax(-1), heads, self.network.relations(scores, heads).argmax(-1))
            for n, size, words in zip(batch, sizes, torch.stack(chosen, dim=-1).tolist(), strict=True):
                parses[n] = tuple((self.tags[t], str(h), self.relations[r]) for t, h, r in words[:size])
        return [parses[n] for n in range(len(sentences))]

    def _batches(self, sentences: Sequence[Words], order: Iterable[int]) -> Iterator[list[int]]:
        """Of sentences of like length. `order` decides among those of the same."""
        return by_size(order, lambda n: len(sentences[n]), self.settings.batch_words)

    def _loss(self, trees: Sequence[Tree]) -> Tensor:
        """The sum of three cross-entropies: of the tag, the head, and the relation to the true head."""
        scores = self.network(self.encoder([tree.words for tree in trees]))
        tags = self._padded(map(self.tags.index, tree.tags) for tree in trees)
        heads = self._padded(tree.heads for tree in trees)
        relations = self._padded(map(self.relations.index, tree.relations) for tree in trees)
        by_relation, real = self.network.relations(scores, heads.clamp(min=0)), heads != PADDING
        pairs = ((scores.tags, tags), (scores.arcs, heads), (by_relation, relations))
        losses = [
            nn.functional.cross_entropy(got[real], wanted[real], reduction="sum") for got, wanted in pairs
        ]
        return torch.stack(losses).sum() / self.settings.batch_words

    def _padded(self, rows: Iterable[Iterable[int]]) -> Tensor:
        tensors = [torch.tensor(list(row)) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, True, PADDING).to(self.encoder.device)

    def _held_out_las(self) -> float:
        trees = self.lessons.held_out
        parses = self.parse([tree.words for tree in trees], as_trees=False)
        right = [
            labels[1:] == (str(head), relation)
            for tree, parse in zip(trees, parses, strict=True)
            for labels, head, relation in zip(parse, tree.heads, tree.relations, strict=True)
        ]
        return sum(right) / len(right)
