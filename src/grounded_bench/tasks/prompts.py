"""Prompts that are written as a product of parts."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from grounded_bench import limits
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.files import Block, TaskFile
from grounded_bench.tasks.spec import PerQuestion, TaskSpec, for_question
from grounded_bench.tasks.templates import syntax_in, variables

WORD = re.compile(r"{{\s*answer_words\[(\d+)\]\s*}}")
SLOT = re.compile(r"{{\s*([^{}\s]+(?: +[^{}\s]+)*)\s*}}")
Parts = Mapping[str, Mapping[str, str]]


def multiplied(spec: TaskSpec, file: TaskFile) -> TaskSpec:
    """The same task with each prompt written out, and `answer_words` keyed by prompt."""
    prompts: dict[str, PerQuestion] = {}
    words: dict[str, list[str]] = {}
    first_with: dict[str, str] = {}
    written = file.keys.get("parts", {})  # Validation has made plain text of the blocks.
    parts = {part: {label: written[part][label] for label in each} for part, each in spec.parts.items()}
    syntax = 0
    for base, template in spec.prompts.items():
        with blamed_on(partial(file.at, "prompts", base)):
            for name, text, offered in islice(_wordings(base, template, spec, parts), limits.PROMPTS + 1):
                if name in prompts:
                    raise BenchError(f"two prompts are called {name!r}.")
                if (first := first_with.setdefault(repr([text, offered]), name)) != name:
                    raise BenchError(f"prompt {name!r} is the same as {first!r}.")
                prompts[name] = text
                syntax += sum(map(syntax_in, text.values() if isinstance(text, dict) else [text]))
                if syntax > limits.PROMPT_STEPS:
                    raise BenchError(
                        f"the prompts are over the limit of {limits.PROMPT_STEPS:,} steps in all."
                    )
                words |= {name: offered} if offered else {}
            if len(prompts) > limits.PROMPTS:
                raise BenchError(f"the task is over the limit of {limits.PROMPTS:,} prompts.")
    used = set(SLOT.findall(repr([spec.prompts, spec.parts])))
    for part in spec.parts:
        if part not in used:
            raise BenchError(f"{file.at('parts', part)}: no prompt uses the part {part!r}.")
    return spec.model_copy(update={"prompts": prompts, "answer_words": words})


def _wordings(
    base: str, template: PerQuestion, spec: TaskSpec, parts: Parts
) -> Iterator[tuple[str, PerQuestion, list[str]]]:
    for name, texts in _filled(base, {q: for_question(template, q) for q in spec.questions}, parts):
        for ending, offered in (spec.answer_words or {"": []}).items():
            final = {str(question): _with_words(text, offered) for question, text in texts.items()}
            if left := {*spec.parts, "answer_words"} & set().union(*map(variables, final.values())):
                raise BenchError(
                    f"{min(left)!r} is used in a way that cannot be filled in. Write a part alone, as in "
                    "{{ instruction }}, and a word by its place, as in {{ answer_words[0] }}."
                )
            worded = final if isinstance(template, dict) else next(iter(final.values()))
            yield f"{name}.{ending}" if ending else name, worded, offered


def _filled(
    name: str, texts: Mapping[str | None, str], parts: Parts
) -> Iterator[tuple[str, Mapping[str | None, str]]]:
    """Each way to fill in the parts that the texts use. A part may use others."""
    used = {part for text in texts.values() for part in SLOT.findall(text)}
    for part, variants in parts.items():
        if part in used:
            slot = re.compile(rf"{{{{\s*{re.escape(part)}\s*}}}}")
            others = {key: value for key, value in parts.items() if key != part}
            for label, variant in variants.items():
                with blamed_on(f"part {part!r}"):
                    changed = {key: _with_part(slot.split(text), variant) for key, text in texts.items()}
                yield from _filled(f"{name}.{label}", changed, others)
            return
    yield name, texts


def _with_part(pieces: list[str], part: str) -> str:
    """A block's last line break parts it from what follows, and is left out at the end of a prompt."""
    _require_short(sum(map(len, pieces)) + len(part) * (len(pieces) - 1))
    if not isinstance(part, Block):
        return part.join(pieces)
    text = f"{part}\n".join(pieces)
    return text if pieces[-1] else text.removesuffix("\n")


def _with_words(text: str, words: list[str]) -> str:
    _require_short(len(WORD.findall(text)) * max(map(len, words), default=0))
    return WORD.sub(lambda slot: words[int(slot[1])] if int(slot[1]) < len(words) else slot[0], text)


def _require_short(length: int) -> None:
    if length > limits.TEXT_LENGTH:
        raise BenchError(f"a prompt is over the limit of {limits.TEXT_LENGTH:,} characters.")
