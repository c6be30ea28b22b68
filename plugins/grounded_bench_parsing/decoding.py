"""The best tree with a single root, whose arcs may cross, by Chu-Liu/Edmonds."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from grounded_bench_parsing.treebank import tree_fault

FIRST_TRIED = 3
"""The first search has only so many of each word's best heads. Later ones have more."""


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """Each word's head. `scores` is words x (1 + words): a row scores the root, and then each word, as head.

    The result is exact. An arc's regret is how far it falls short of its word's best, and no arc of the best
    tree can have more regret than some whole tree has. That leaves the library few arcs to search.
    """
    words = np.arange(len(scores))
    scores = scores.astype(np.float64)
    scores[words, words + 1] = -np.inf
    greedy: list[int] = scores.argmax(axis=1).tolist()
    if not tree_fault(greedy):
        return greedy
    regret = scores.max(axis=1, keepdims=True) - scores
    ranks, width = regret.argsort(axis=1).argsort(axis=1), FIRST_TRIED
    heads: list[int] = words.tolist()  # Some tree to start from: each word under the one before it.
    tried = np.zeros(regret.shape, bool)
    while ((possible := regret <= regret[words, heads].sum()) & ~tried).any():
        tried, width = possible & (ranks < width), 4 * width
        tried[words, heads] = True
        heads = _search(regret, tried)
    return heads


def _search(regret: NDArray[np.float64], arcs: NDArray[np.bool_]) -> list[int]:
    """Any arc outweighs all regret, and one between words twice so. Hence a whole tree with one root wins."""
    bonus = 1 + regret.max(axis=1, where=arcs, initial=0).sum()
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_weighted_edges_from(
        (head, word + 1, bonus * (2 if head else 1) - regret[word, head])
        for word, head in np.argwhere(arcs).tolist()
    )
    heads = {word: head for head, word in nx.maximum_branching(graph).edges}
    return [heads[word + 1] for word in range(len(regret))]
