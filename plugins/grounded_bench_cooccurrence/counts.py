"""Counting, in one pass and in flat memory, which of some words share a sentence."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from grounded_bench import BenchError
from grounded_bench.utils import corpus_pieces

CHUNK = 1 << 20
"""Characters that are read at a time."""
WINDOW = 50
"""A longer sentence is counted in pieces of this many words."""
_WORD = r"[^\W_]+"
_WORD_OR_STOP = re.compile(rf"{_WORD}|[.!?\n]")
_LAST_WORD = re.compile(r"\S\s+\S*\Z")
_STOP, _OTHER = -2, -1


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text.casefold())


class Counts:
    """A sentence ends at a full stop, a question or exclamation mark, or the end of its line."""

    def __init__(self, files: Sequence[Path], words: Collection[str]) -> None:
        self._index = {word: place for place, word in enumerate(words)}
        self._together = csr_array((len(words), len(words)), dtype=np.int64)
        self.sentences = 0
        for file in files:
            unfinished = np.zeros(0, dtype=np.int64)
            for text in _chunks(file):
                tokens = _WORD_OR_STOP.findall(text.casefold())
                lookup = self._index | {token: _STOP for token in set(tokens) if not token[0].isalnum()}
                found = np.fromiter(map(lookup.get, tokens, repeat(_OTHER)), np.int64, len(tokens))
                unfinished = self._add(np.concatenate([unfinished, found]))
        if not self.sentences:
            raise BenchError("The corpus holds no words.")
        self._alone = self._together.diagonal()

    def _add(self, tokens: NDArray[np.int64]) -> NDArray[np.int64]:
        """Count the whole sentences, and return what follows the last."""
        places, is_stop = np.arange(len(tokens)), tokens == _STOP
        since_stop = places - np.maximum.accumulate(np.where(is_stop, places, -1)) - 1
        starts = ~is_stop & (since_stop % WINDOW == 0)
        end = len(tokens) if not len(tokens) or is_stop[-1] else int(places[starts][-1])
        known, count = tokens[:end] >= 0, int(starts[:end].sum())
        cells = (starts[:end].cumsum()[known] - 1, tokens[:end][known])
        present = csr_array((np.ones(known.sum(), np.int64), cells), (count, len(self._index))).sign()
        self._together += present.T @ present
        self.sentences += count
        return tokens[end:]

    def pmi(self, first: Sequence[str], second: Sequence[str]) -> NDArray[np.float64]:
        """Of each pair of words. One is added to the observed and the expected count, so no evidence is 0."""
        rows, columns = ([self._index[word] for word in words] for words in (first, second))
        observed = np.zeros((len(rows), len(columns)))
        table = self._together
        table.sort_indices()
        for place, row in enumerate(rows):
            part = slice(table.indptr[row], table.indptr[row + 1])
            if len(partners := table.indices[part]):
                at = np.searchsorted(partners, columns).clip(max=len(partners) - 1)
                observed[place] = table.data[part][at] * (partners[at] == columns)
        expected = np.outer(self._alone[rows], self._alone[columns]) / self.sentences
        found: NDArray[np.float64] = np.log((observed + 1) / (expected + 1))
        return found


def _chunks(file: Path) -> Iterator[str]:
    """The file's text, cut only after a word, and closed by a full stop."""
    rest = ""
    for piece in corpus_pieces(file, CHUNK):
        text = rest + piece
        last = _LAST_WORD.search(text, max(len(text) - 1000, 0))
        cut = last.start() + 1 if last else len(text)
        yield text[:cut]
        rest = text[cut:]
    yield rest + "."
