"""From a row's regions to its sentence and words, and from tokens' scores to the words' surprisals."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.requests import TokenScores, before_answer, is_unspaced
from grounded_bench.surprisal.spec import SurprisalSpec
from grounded_bench.tasks.kind import Values
from grounded_bench.tasks.templates import render, variables

_WORD = re.compile(r"\S+(?:[\xa0\u202f]+\S+)*")
"""A no-break space parts no words."""
CLOSING = re.compile(r"(?:[,.;:!?…)\]”»]+[\"'\u2019]?|['\u2019](?:s|re|ve|ll|d|m))(?!\w)")
"""What is written against the word before it."""


class Word(NamedTuple):
    region: str
    start: int
    end: int


class WordRecord(TypedDict):
    region: str
    word_number: int
    word: str
    surprisal: float | None
    surprisal_corrected: float | None
    n_tokens: int
    shares_token: bool


class RegionRecord(TypedDict):
    region: str
    region_text: str
    n_words: int
    surprisal: float | None
    surprisal_corrected: float | None
    shares_token: bool


def region_texts(
    regions: Mapping[str, str], values: Values, word_marker: str | None = None
) -> dict[str, str]:
    """The text of each region's template, less those that come out empty."""
    texts = {}
    for name, template in regions.items():
        with blamed_on(f"region {name!r}"):
            text = _rendered(template, values).strip()
        if text.replace(word_marker or "", "").strip():
            texts[name] = text
    if not texts:
        raise BenchError("every region is empty.")
    return texts


def _rendered(template: str, values: Values) -> str:
    """Printing an empty cell is an error elsewhere. A region that has nothing else to print is empty."""
    try:
        return render(template, values)
    except BenchError:
        cells = [values[name] for name in variables(template)]
        if cells and all(cell is None or not str(cell).strip() for cell in cells):
            return ""
        raise


def sentence_of(spec: SurprisalSpec, regions: Mapping[str, str]) -> tuple[str, list[Word]]:
    sentence, words = "", []
    for region, text in regions.items():
        parts = text.split(spec.word_marker) if spec.word_marker else [text]
        parts = "\0".join(parts).strip("\0 ").split("\0")
        if spec.spacing == "always":
            sentence += " " * bool(sentence)
        elif not CLOSING.match(parts[0]):
            sentence = before_answer(sentence, parts[:1])
        for part in parts:
            spans = (found.span() for found in _WORD.finditer(part))
            words += [Word(region, len(sentence) + start, len(sentence) + end) for start, end in spans]
            sentence += part
    return sentence, words


def has_unspaced_letters(text: str) -> bool:
    return not text.isascii() and any(letter.isalpha() and is_unspaced(letter) for letter in text)


def scored(
    text: str, words: Sequence[Word], response: TokenScores
) -> tuple[list[WordRecord], list[RegionRecord]]:
    """A token counts for the last word that it overlaps, so that none's surprisal rests on a later one."""
    owned: list[list[int]] = [[] for _ in words]
    shared_words, shared_regions = set[int](), set[str]()
    for token, (places, reaches_frame) in enumerate(_overlaps(text, words, response)):
        if places:
            owned[places[-1]].append(token)
        if len(places) > 1 or reaches_frame:
            shared_words.update(places)
            regions = {words[place].region for place in places}
            shared_regions |= regions if len(regions) > 1 or reaches_frame else set()
    records = []
    for place, (word, tokens) in enumerate(zip(words, owned, strict=True)):
        written = text[word.start : word.end]
        plain, corrected = _bits(tokens, response)
        records.append(
            WordRecord(
                region=word.region,
                word_number=place + 1,
                word=written,
                surprisal=plain,
                surprisal_corrected=None if has_unspaced_letters(written) else corrected,
                n_tokens=len(tokens),
                shares_token=place in shared_words,
            )
        )
    by_region: dict[str, list[int]] = {}
    for place, word in enumerate(words):
        by_region.setdefault(word.region, []).append(place)
    totals = []
    for region, members in by_region.items():
        written = text[words[members[0]].start : words[members[-1]].end]
        plain, corrected = _bits([token for place in members for token in owned[place]], response)
        totals.append(
            RegionRecord(
                region=region,
                region_text=written,
                n_words=len(members),
                surprisal=plain,
                surprisal_corrected=None if has_unspaced_letters(written) else corrected,
                shares_token=region in shared_regions,
            )
        )
    return records, totals


def _overlaps(text: str, words: Sequence[Word], response: TokenScores) -> list[tuple[range, bool]]:
    """For each token, the places of its words, and whether it has characters of the frame too."""
    starts, ends = [word.start for word in words], [word.end for word in words]
    found = []
    for start, end in response.spans:
        first = bisect_right(ends, start)
        if text[start:end].strip():
            in_frame = text[start : starts[0]].strip() or text[ends[-1] : end].strip()
            found.append((range(first, bisect_left(starts, end)), bool(in_frame)))
        else:  # A space belongs to the word after it.
            found.append((range(first, min(first + 1, len(words))), False))
    return found


def _bits(tokens: Sequence[int], response: TokenScores) -> tuple[float | None, float | None]:
    """The surprisal of a run of tokens, and the same with its leading space traded for its trailing one."""
    if not tokens:
        return None, None
    plain = -sum(response.token_scores[token] for token in tokens) / math.log(2)
    if (spaces := response.space_scores) is None:
        return plain, None
    return plain, plain + (spaces[tokens[0]] - spaces[tokens[-1] + 1]) / math.log(2)
