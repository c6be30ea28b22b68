"""PROST's questions, made by filling each published entry from the published word lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product, zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from pydantic import PositiveInt

from grounded_bench import Row, Schema, read_text, unknown
from grounded_bench.utils import hash_json
from grounded_bench_tasks.comparisons import indefinite

MASK = "[MASK]"
NOWHERE = "none"
"""The `position` of a gold whose rivals the context does not list."""
_SLOT = re.compile(r"{(a:)?(\w+)}")
Lexicons = Mapping[str, Sequence[str]]


class _Parameters(Schema):
    per_entry: PositiveInt | Literal["all"]


class _Word(NamedTuple):
    text: str
    lexicon: str
    rank: int


def load(files: Sequence[Path], *, per_entry: str) -> Iterator[Row]:
    """The first file has the word lists."""
    count = _Parameters.parse_from({"per_entry": per_entry}, "--task_args").per_entry
    lexicons = yaml.safe_load(read_text(files[0]))
    for path in files[1:]:
        for entry in yaml.safe_load(read_text(path))["configs"]:
            questions = [
                _question(entry, fill) | {"id": f"{entry['name']}-{number}"}
                for number, fill in enumerate(_fills(entry, lexicons), 1)
            ]
            for values in questions if count == "all" else _sample(questions, count):
                yield Row(values, f"{path}, question {values['id']}")


def _fills(entry: Mapping[str, Any], lexicons: Lexicons) -> Iterator[dict[str, _Word]]:
    """Every way to give each slot a word of its list, with no word twice."""
    texts = [entry["context"], *entry["choices"].values()]
    slots = list(dict.fromkeys(slot for text in texts for _, slot in _SLOT.findall(text)))
    names = [slot.rstrip("0123456789") for slot in slots]
    lists = [[_Word(text, name, rank) for rank, text in enumerate(lexicons[name])] for name in names]
    for words in product(*lists):
        if len({word.text for word in words}) == len(words):
            yield dict(zip(slots, words, strict=True))


def _question(entry: Mapping[str, Any], fill: Mapping[str, _Word]) -> dict[str, Any]:
    def filled(text: str) -> str:
        return _SLOT.sub(lambda slot: (indefinite if slot[1] else str)(fill[slot[2]].text), text)

    name, context = entry["name"], filled(entry["context"])
    choices = list(entry["choices"].values())
    gold = choices[_gold(entry["expect_fn"], [fill.get(choice.strip("{}")) for choice in choices], fill)]
    listed = [f"{{{slot}}}" for _, slot in _SLOT.findall(entry["context"])]
    lead, _, rest = (part.strip() for part in entry["question"].partition(MASK))
    # The same sentence with its blank last, where a causal model has read all the rest.
    predicate = re.sub(r"^are\b", "is", rest.removesuffix("."))
    reordered = f"the one that {predicate} is {_lowered(lead)}" if predicate else _lowered(lead)
    is_inverted = name.startswith("non") or name.endswith("_b")
    return {
        "entry": name,
        "concept": name.partition("_")[0].removeprefix("non"),
        "superlative": ("inverted" if is_inverted else "direct") if predicate else NOWHERE,
        "position": str(listed.index(gold) + 1) if gold in listed else NOWHERE,
        "context": context[0].upper() + context[1:],
        "question": entry["question"],
        "ex_question": entry["ex_question"],
        "lead": lead,
        "reordered": reordered,
        "options": list(map(filled, choices)),
        "answer": filled(gold),
    }


def _gold(rule: str, choices: Sequence[_Word | None], fill: Mapping[str, _Word]) -> int:
    """The place of the right choice. A choice that is no slot is None."""
    words = [word for word in choices if word]
    ranks = [word.rank for word in (words[:2] if "filtered" in rule else words)]
    match rule:
        case "constant_a" | "constant_b":
            return "ab".index(rule[-1])
        case "turning":
            return (fill["coord"].rank + fill["turn"].rank + 1) % len(choices)
        case "pick_odd_one_out":
            lexicons = [word.lexicon for word in words]
            return [lexicons.count(lexicon) for lexicon in lexicons].index(1)
        case "pick_ranked_max" | "pick_ranked_filtered_max":
            return ranks.index(max(ranks))
        case "pick_ranked_min" | "pick_ranked_filtered_min":
            return ranks.index(min(ranks))
    raise unknown("expect_fn", rule, ())


def _sample(questions: Sequence[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """It takes from each position of the gold in turn, or in an entry that has only one, from each gold."""
    key = "position" if len({question["position"] for question in questions}) > 1 else "answer"
    groups: dict[str, list[str]] = {}
    for question in sorted(questions, key=lambda question: hash_json(question["id"])):
        groups.setdefault(question[key], []).append(question["id"])
    chosen = set(list(filter(None, chain(*zip_longest(*groups.values()))))[:count])
    return [question for question in questions if question["id"] in chosen]


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]
