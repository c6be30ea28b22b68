"""Kauf et al.'s event files, which have a row per sentence, as minimal pairs."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from grounded_bench import Row, read_table

REVERSALS = {"AI": "impossible", "AAN": "unlikely"}
CONCRETE_FROM = 4.0
"""On Brysbaert et al.'s scale from 1 (abstract) to 5 (concrete)."""


def load_events_rev(files: Sequence[Path]) -> Iterator[Row]:
    return _pairs(files[0])


def load_dtfit(files: Sequence[Path]) -> Iterator[Row]:
    sentences, human, norms = files
    concreteness = _concreteness(norms)
    rating = {row["Sentence"]: row["Score"] for row in read_table(human, ["Sentence", "Score"])}
    for pair in _pairs(sentences):
        added = {
            "plausible_rating": rating[pair["plausible"]],
            "implausible_rating": rating[pair["implausible"]],
            "concreteness": concreteness(pair["plausible"]),
        }
        yield Row({**pair.values, **added}, pair.origin)


def load_events_adapt(files: Sequence[Path]) -> Iterator[Row]:
    """Leaves out the AAR controls: both of their orders are plausible, so neither is right."""
    sentences, norms = files
    concreteness = _concreteness(norms)
    pairs = [pair for pair in _pairs(sentences, "TrialType", "SynonymPair") if pair["TrialType"] in REVERSALS]
    active = {pair["id"]: pair["plausible"] for pair in pairs if pair["voice"] == "active"}
    for pair in pairs:
        event, synonyms = pair["id"], pair["SynonymPair"] if pair["SynonymPair"] != "NA" else ""
        added = {
            "id": f"{event}-{pair['voice']}",
            "event": event,
            "synonyms": synonyms,
            "family": f"synonyms-{synonyms}" if synonyms else f"event-{event}",
            "type": REVERSALS[pair["TrialType"]],
            "concreteness": concreteness(active[event]),
        }
        yield Row({**pair.values, **added}, pair.origin)


def _pairs(path: Path, *more: str) -> Iterator[Row]:
    sides: dict[tuple[str, str], dict[str, Row]] = {}
    for row in read_table(path, ["ItemNum", "Voice", "Sentence", "Plausibility", *more]):
        sides.setdefault((row["ItemNum"], row["Voice"]), {})[row["Plausibility"]] = row
    for (number, voice), pair in sides.items():
        good, bad = pair["Plausible"], pair["Implausible"]
        values = {"id": number, "voice": voice, "plausible": good["Sentence"], "implausible": bad["Sentence"]}
        yield Row(values | {column: good[column] for column in more}, good.origin)


def _concreteness(path: Path) -> Callable[[str], str]:
    """Classes a sentence by the mean rating of its words, articles and unrated words aside."""
    from simplemma import lemmatize

    norms = {row["Word"].lower(): float(row["Conc.M"]) for row in read_table(path, ["Word", "Conc.M"])}

    def classify(sentence: str) -> str:
        words = [word for word in re.findall("[a-z]{2,}", sentence.lower()) if word not in ("the", "an")]
        ratings = [norms.get(lemmatize(word, lang="en").lower(), norms.get(word)) for word in words]
        return "concrete" if round(fmean(filter(None, ratings)), 6) >= CONCRETE_FROM else "abstract"

    return classify
