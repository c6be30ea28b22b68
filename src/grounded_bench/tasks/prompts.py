"""Prompts that are written as a product of parts."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.files import Block, TaskFile
from grounded_bench.tasks.kind import Kind, Variant
from grounded_bench.tasks.spec import PerQuestion, TaskSpec, texts_in
from grounded_bench.tasks.templates import syntax_in, variables
from grounded_bench.utils import limits

SLOT = re.compile(r"{{\s*([^{}\s]+(?: +[^{}\s]+)*)\s*}}")
Parts = Mapping[str, Mapping[str, str]]


def written_out(spec: TaskSpec, kind: Kind[Any], file: TaskFile) -> dict[str, Variant]:
    """A prompt for each combination of the parts that it uses, and of whatever its kind varies."""
    prompts: dict[str, Variant] = {}
    first_with: dict[str, str] = {}
    written = file.keys.get("parts", {})  # Validation has made plain text of the blocks.
    parts = {part: {label: written[part][label] for label in labels} for part, labels in spec.parts.items()}
    syntax = 0
    for base, templates in spec.prompts.items():
        with blamed_on(partial(file.at, "prompts", base)):
            found = (v for filled in _filled(base, templates, parts) for v in kind.variants(spec, filled))
            for prompt in islice(found, limits.PROMPTS + 1):
                _require_filled(prompt, parts)
                if prompts.setdefault(name := prompt.name, prompt) is not prompt:
                    raise BenchError(f"two prompts are called {name!r}.")
                if (
                    first := first_with.setdefault(repr([prompt.templates, prompt.answer_words]), name)
                ) != name:
                    raise BenchError(f"prompt {name!r} is the same as {first!r}.")
                if (syntax := syntax + sum(map(syntax_in, texts_in(prompt.templates)))) > limits.PROMPT_STEPS:
                    raise BenchError(
                        f"the prompts are over the limit of {limits.PROMPT_STEPS:,} steps in all."
                    )
            if len(prompts) > limits.PROMPTS:
                raise BenchError(f"the task is over the limit of {limits.PROMPTS:,} prompts.")
    used = set(SLOT.findall(repr([spec.prompts, spec.parts])))
    for part in spec.parts:
        if part not in used:
            raise BenchError(f"{file.at('parts', part)}: no prompt uses the part {part!r}.")
    return prompts


def mapped(templates: PerQuestion, change: Callable[[str], str]) -> PerQuestion:
    return (
        {q: change(text) for q, text in templates.items()}
        if isinstance(templates, dict)
        else change(templates)
    )


def require_short(length: int) -> None:
    if length > limits.TEXT_LENGTH:
        raise BenchError(f"a prompt is over the limit of {limits.TEXT_LENGTH:,} characters.")


def _require_filled(prompt: Variant, parts: Parts) -> None:
    if left := {*parts} & set().union(*map(variables, texts_in(prompt.templates))):
        raise BenchError(
            f"{min(left)!r} is used in a way that cannot be filled in. Write a part alone, as in "
            "{{ instruction }}."
        )


def _filled(name: str, templates: PerQuestion, parts: Parts) -> Iterator[Variant]:
    """Each way to fill in the parts that the templates use. A part may use others."""
    used = {part for text in texts_in(templates) for part in SLOT.findall(text)}
    for part, wordings in parts.items():
        if part in used:
            slot = re.compile(rf"{{{{\s*{re.escape(part)}\s*}}}}")
            others = {key: value for key, value in parts.items() if key != part}
            for label, wording in wordings.items():
                with blamed_on(f"part {part!r}"):
                    changed = mapped(templates, partial(_with_part, slot, wording))
                yield from _filled(f"{name}.{label}", changed, others)
            return
    yield Variant(name, templates)


def _with_part(slot: re.Pattern[str], part: str, template: str) -> str:
    """A block's last line break parts it from what follows, and is left out at the end of a prompt."""
    pieces = slot.split(template)
    require_short(sum(map(len, pieces)) + len(part) * (len(pieces) - 1))
    if not isinstance(part, Block):
        return part.join(pieces)
    text = f"{part}\n".join(pieces)
    return text if pieces[-1] else text.removesuffix("\n")
