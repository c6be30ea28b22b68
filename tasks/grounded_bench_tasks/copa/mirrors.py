"""COPA's questions, each with the mirror whose premise makes the other alternative right."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from pydantic import PositiveInt

from grounded_bench import Row, Schema, read_text
from grounded_bench.utils import hash_json

MIRROR = 1000
"""What a mirror adds to the id of its original."""
SUPERGLUE = range(401, 501)


class _Parameters(Schema):
    pairs: PositiveInt | Literal["all"]


def load(files: Sequence[Path], *, pairs: str) -> Iterator[Row]:
    """A sample starts with SuperGLUE's questions. A pair whose two premises are the same comes last."""
    count = _Parameters.parse_from({"pairs": pairs}, "--task_args").pairs
    # ElementTree does not fetch the DTD that the file names.
    items = {int(item.attrib["id"]): item for item in ElementTree.fromstring(read_text(files[0]))}

    def turn(number: int) -> tuple[bool, bool, str]:
        is_repeat = _text(items[number], "p") == _text(items[number + MIRROR], "p")
        return number not in SUPERGLUE, is_repeat, hash_json(number)

    originals = sorted((number for number in items if number < MIRROR), key=turn)
    for pair in sorted(originals if count == "all" else originals[:count]):
        for number, side in ((pair, "original"), (pair + MIRROR, "mirror")):
            item = items[number]
            values = {
                "id": str(number),
                "pair": str(pair),
                "side": side,
                "superglue": "yes" if number in SUPERGLUE else "no",
                "asks_for": item.attrib["asks-for"],
                "premise": _text(item, "p").removesuffix("."),
                "alternatives": [_lowered(_text(item, tag)) for tag in ("a1", "a2")],
                "answer": item.attrib["most-plausible-alternative"],
            }
            yield Row(values, f"{files[0]}, item {number}")


def _text(item: ElementTree.Element, tag: str) -> str:
    return item.findtext(tag, "").strip()


def _lowered(sentence: str) -> str:
    """Even a name or `I` is lowered, as lm-eval does."""
    return sentence[0].lower() + sentence[1:]
