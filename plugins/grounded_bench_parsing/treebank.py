"""Reading a CoNLL-U file into trees of syntactic words."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import conllu
from conllu.exceptions import ParseException

from grounded_bench import BenchError, first_line, read_text

NEEDED = ("form", "upos", "head", "deprel")
UNREAD = dict.fromkeys(("feats", "deps", "misc"), lambda cells, place: None)


@dataclass(frozen=True)
class Tree:
    """A sentence's words, without multiword tokens and empty nodes, as the CoNLL 2018 scorer has them."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    heads: tuple[int, ...]
    """Counted from 1, with 0 for the root."""
    relations: tuple[str, ...]
    """Cut at the colon: `nmod:poss` is `nmod`."""
    sent_id: str = ""
    document: str = ""
    origin: str = ""


def read_treebank(path: Path) -> list[Tree]:
    if not path.is_file():
        raise BenchError(f"The treebank {path} is not a file.")
    # Files that were joined may have a byte order mark each.
    text = unicodedata.normalize("NFC", read_text(path)).replace("\n\ufeff", "\n")
    sentences = iter(conllu.parse_incr(io.StringIO(text), field_parsers=UNREAD))
    trees, document = [], ""
    for line in _first_lines(text):
        origin = f"{path}, sentence at line {line}"
        try:
            sentence = next(sentences)
            document = sentence.metadata.get("newdoc id", "" if "newdoc" in sentence.metadata else document)
            if sentence:
                columns = _columns([token for token in sentence if not isinstance(token["id"], tuple)])
                trees.append(Tree(*columns, sentence.metadata.get("sent_id", ""), document, origin))
        except (ParseException, KeyError) as error:
            raise BenchError(f"{origin}: this is not CoNLL-U. {first_line(error)}") from None
        except BenchError as error:
            raise BenchError(f"{origin}: {error}") from None
    if not trees:
        raise BenchError(f"The treebank {path} has no sentences.")
    if all(word == "_" for tree in trees for word in tree.words):
        raise BenchError(
            f"The treebank {path} has _ for every word. Restore its text as its authors describe."
        )
    return trees


def _first_lines(text: str) -> Iterator[int]:
    for filled, lines in groupby(enumerate(text.split("\n"), 1), lambda line: bool(line[1].strip())):
        if filled:
            yield next(lines)[0]


def _columns(
    tokens: Sequence[Any],
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[int, ...], tuple[str, ...]]:
    for number, token in enumerate(tokens, 1):
        if token["id"] != number:
            advice = " Is a blank line missing between two sentences?" * (token["id"] == 1)
            raise BenchError(f"word {number} has the ID {token['id']}.{advice}")
        for name in NEEDED:
            if (cell := token.get(name)) is None or not str(cell).strip() or (cell == "_" and name != "form"):
                raise BenchError(f"word {number} has no {name.upper()}.")
    words, tags, relations = (tuple(t[name].strip() for t in tokens) for name in ("form", "upos", "deprel"))
    heads = tuple(token["head"] for token in tokens)
    if fault := tree_fault(heads):
        raise BenchError(fault)
    return words, tags, heads, tuple(relation.partition(":")[0] for relation in relations)


def tree_fault(heads: Sequence[int]) -> str | None:
    """Why these heads are not a tree with a single root."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            return f"word {word} has the HEAD {head}, and there are {len(heads)} words."
        dependents[head].append(word)
    if len(dependents[0]) != 1:
        return f"{len(dependents[0])} words have the HEAD 0, and a tree has exactly one."
    reached = [0]
    for head in reached:
        reached += dependents[head]
    if cut_off := set(range(len(dependents))) - set(reached):
        return f"the heads of word {min(cut_off)} lead into a cycle."
    return None
