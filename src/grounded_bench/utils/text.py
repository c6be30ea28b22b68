"""Text as it is read: in one Unicode form, without the spaces around it, and however a label is spelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_TRUTH = {"true": "1", "false": "0"}
_WHOLE = re.compile(r"(-?\d+)\.0+")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_PLAIN = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff")) | {n + 0xFEE0: n for n in range(0x21, 0x7F)}
"""Drops invisible characters, and narrows full-width ones."""


class Padded(str):
    """A cell without the white space around it. A template puts that back where two words would join."""

    before = after = ""


def padded(text: str, before: str, after: str) -> str:
    if not (text and (before or after)):
        return text
    cell = Padded(text)
    cell.before, cell.after = before, after
    return cell


def padded_like(text: str, model: str) -> str:
    return padded(text, model.before, model.after) if isinstance(model, Padded) else text


def stripped(text: str) -> str:
    if len(bare := text.strip()) == len(text):
        return text
    before, _, after = text.partition(bare) if bare else ("", "", "")
    return padded(bare, before, after)


def nfc(text: str) -> str:
    """The composed form. A tokenizer reads `e` with an accent after it otherwise than `é`."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    return padded_like(unicodedata.normalize("NFC", text), text)


def all_nfc(value: Any) -> Any:
    """With the text at any depth composed. What needs no change is not copied."""
    if isinstance(value, str):
        return nfc(value)
    if isinstance(value, dict):
        changed: Any = {all_nfc(key): all_nfc(entry) for key, entry in value.items()}
    elif type(value) in (list, tuple):
        changed = type(value)(map(all_nfc, value))
    else:
        return value
    return value if changed == value else changed


def never_a_formula(text: str) -> str:
    """For a cell of a CSV file. Text that a spreadsheet would run gets an apostrophe before it."""
    return f"'{text}" if _FORMULA.match(text) else text


def on_disk(folder: Path, name: str) -> Path:
    """The path of a file in a folder, in whichever Unicode form its name was saved."""
    if name.isascii() or (folder / name).exists():
        return folder / name
    for part in Path(name).parts:
        forms = (folder / spelling for spelling in (part, nfc(part), unicodedata.normalize("NFD", part)))
        folder = next(filter(Path.exists, forms), folder / part)
    return folder


def label_key(label: str) -> str:
    """What the spellings of a label share: `Heat` and `heat`, or `1`, pandas' `1.0` and Excel's `TRUE`."""
    key = " ".join((label if label.isascii() else label.translate(_PLAIN)).casefold().split())
    if key.endswith(".") and key[-2:-1].isalnum():
        key = key[:-1]
    return whole[1] if (whole := _WHOLE.fullmatch(key)) else _TRUTH.get(key, key)


def respellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label that has a better spelling among these, that one. Their order does not matter.

    The best is the shortest in bytes, then the commonest, then the one in lower case.
    """
    counts = Counter(labels)
    alike: dict[str, list[str]] = {}
    for label in counts:
        alike.setdefault(label_key(label), []).append(label)
    found: dict[str, str] = {}
    for spellings in alike.values():
        if len(spellings) > 1:
            best = max(spellings, key=lambda spelling: (-len(spelling.encode()), counts[spelling], spelling))
            found |= {spelling: best for spelling in spellings if spelling != best}
    return found
