"""Keys that give several texts for each item, such as `choices`. Their number may vary by item."""

import ast
import json
from collections.abc import Iterator, Mapping, ValuesView
from contextlib import suppress
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.requests import MARKERS
from grounded_bench.tasks import allowance
from grounded_bench.tasks.jinja.cells import guard
from grounded_bench.tasks.spec import Fault
from grounded_bench.tasks.templates import render_cell, require_expression, value_of
from grounded_bench.utils import limits
from grounded_bench.utils.text import nfc, stripped

TextList = list[str] | str
"""A template for each text, or one expression that gives the item's list."""


def texts_of(templates: TextList, values: Mapping[str, Any]) -> list[str]:
    """Each text as a cell, in its place. One that the item lacks is empty."""
    if isinstance(templates, list):
        return [render_cell(template, values) for template in templates]
    texts = list(map(_text, _entries(templates, value_of(templates, values))))
    while texts and texts[-1] == "":
        texts.pop()
    if "" in texts:
        raise BenchError(
            f"entry {texts.index('') + 1} of {templates!r} is empty. Only those at the end may be."
        )
    allowance.charge("".join(texts), steps=0)
    return texts


def list_faults(key: str, templates: TextList) -> Iterator[Fault]:
    if isinstance(templates, list):
        if not all(map(str.strip, templates)):
            yield (key,), f"an entry of `{key}` is empty."
        return
    try:
        require_expression(templates)
    except BenchError as error:
        yield (key,), f"`{key}` is a list, or takes one from the item, as in '{{{{ options }}}}'. {error}"


def _entries(template: str, value: Any) -> list[Any]:
    if isinstance(value, list | tuple | ValuesView):
        return list(value)
    if isinstance(value, dict):
        raise BenchError(
            f"{template!r} is an object with the keys {list(value)}. Pick its list, or take .values()."
        )
    if isinstance(value, str) and (entries := _written_list(value)) is not None:
        return entries
    raise BenchError(
        f"{template!r} is {str(value)[:80]!r}, which is no list. "
        "For a cell that holds several, name the separator, as in {{ options.split('|') }}."
    )


def _written_list(cell: str) -> list[Any] | None:
    """A list that was saved in a cell as JSON, or by pandas."""
    if not cell.startswith("["):
        return None
    with suppress(ValueError, RecursionError):
        return list(json.loads(cell, parse_int=str, parse_float=str))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        entries = ast.literal_eval(cell)
        # Python would join NumPy's ['a' 'b'] into one text, and respell 1.50.
        if isinstance(entries, list) and repr(entries) == cell:
            return entries
    return None


def _text(entry: Any) -> Any:
    if isinstance(entry, int | float):
        entry = json.dumps(entry)
    if not isinstance(entry, str | None):
        raise BenchError(
            f"a list holds {repr(entry)[:80]}, which is no text. Of objects, pick a part with "
            "| map(attribute='text')."
        )
    text = stripped(nfc("" if entry is None else entry))
    if len(text) > limits.TEXT_LENGTH:
        raise BenchError(f"an entry of a list is over the limit of {limits.TEXT_LENGTH:,} characters.")
    if not text.isascii() and (MARKERS.search(text) or text != text.encode(errors="replace").decode()):
        raise BenchError("an entry of a list contains a Unicode noncharacter, or half of a character.")
    return guard(text)
