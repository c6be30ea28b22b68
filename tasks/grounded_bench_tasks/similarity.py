"""The similarity sets whose files are separated by spaces."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from grounded_bench import Row, read_text


def _lines(path: Path) -> Iterator[tuple[list[str], str]]:
    lines = enumerate(read_text(path).splitlines(), 1)
    return ((line.split(), f"{path}, line {number}") for number, line in lines if line.strip())


def load_men(files: Sequence[Path]) -> Iterator[Row]:
    for (first, second, rating), origin in list(_lines(files[0]))[1:]:
        yield Row({"word1": first, "word2": second, "rating": rating}, origin)


def load_gs2011(files: Sequence[Path]) -> Iterator[Row]:
    """The file has a line per rater. Its lemmas stay uninflected, as the raters saw them."""
    ratings: dict[tuple[str, str, str, str], list[tuple[int, str]]] = {}
    for (_, verb, subject, thing, landmark, rating, _), origin in list(_lines(files[0]))[1:]:
        ratings.setdefault((subject, verb, thing, landmark), []).append((int(rating), origin))
    for (subject, verb, thing, landmark), given in ratings.items():
        values = {
            "triple": f"{subject} {verb} {thing}",
            "other": f"{subject} {landmark} {thing}",
            "rating": f"{fmean(rating for rating, _ in given):.6f}",
            "entities": [("verb", subject, verb, thing)],
            "asked_word": landmark,
        }
        yield Row(values, given[0][1])


def load_relpron(files: Sequence[Path]) -> Iterator[Row]:
    """A row per term, which ranks the clauses of all terms. Their lemmas stay uninflected."""
    terms: dict[str, list[tuple[str, str]]] = {}
    heads: dict[str, tuple[str, ...]] = {}
    for words, origin in _lines(files[0]):
        term, *clause = (re.sub(r"_[NV]:?$", "", word) for word in words[1:])
        head, _, *rest = clause
        heads[" ".join(clause)] = ("subject", head, *rest) if words[0] == "SBJ" else ("object", *rest, head)
        terms.setdefault(term, []).append((" ".join(clause), origin))
    candidates = tuple(sorted({clause for clauses in terms.values() for clause, _ in clauses}))
    entities = tuple(heads[clause] for clause in candidates)
    for term, clauses in terms.items():
        (first, origin), relevant = clauses[0], {clause for clause, _ in clauses}
        values = {"query": term, "head": first.split()[0], "candidates": candidates, "relevant": relevant}
        yield Row(values | {"entities": entities}, origin)
