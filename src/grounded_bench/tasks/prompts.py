"""Prompts that are written as a product of parts."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from grounded_bench import limits
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.spec import PerQuestion, TaskSpec, for_question
from grounded_bench.tasks.templates import variables

WORD = re.compile(r"{{\s*answer_words\[(\d+)\]\s*}}")


def multiplied(spec: TaskSpec, file: TaskFile) -> TaskSpec:
    """The same task with each prompt written out, and `answer_words` keyed by prompt."""
    prompts: dict[str, PerQuestion] = {}
    words: dict[str, list[str]] = {}
    first_with: dict[str, str] = {}
    for base, template in spec.prompts.items():
        with blamed_on(partial(file.at, "prompts", base)):
            for name, text, offered in islice(_wordings(base, template, spec), limits.PROMPTS + 1):
                if name in prompts:
                    raise BenchError(f"two prompts are called {name!r}.")
                if (first := first_with.setdefault(repr([text, offered]), name)) != name:
                    raise BenchError(f"prompt {name!r} is the same as {first!r}.")
                prompts[name] = text
                words |= {name: offered} if offered else {}
            if len(prompts) > limits.PROMPTS:
                raise BenchError(f"the task is over the limit of {limits.PROMPTS:,} prompts.")
    for part in spec.parts:
        if not any(f"{{{{{part}}}}}" in repr(each).replace(" ", "") for each in (spec.prompts, spec.parts)):
            raise BenchError(f"{file.at('parts', part)}: no prompt uses the part {part!r}.")
    return spec.model_copy(update={"prompts": prompts, "answer_words": words})


def _wordings(
    base: str, template: PerQuestion, spec: TaskSpec
) -> Iterator[tuple[str, PerQuestion, list[str]]]:
    for name, texts in _filled(base, {q: for_question(template, q) for q in spec.questions}, spec.parts):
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
    name: str, texts: Mapping[str | None, str], parts: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[str, Mapping[str | None, str]]]:
    """Each way to fill in the parts that the texts use. A part may use others."""
    for part, variants in parts.items():
        slot = re.compile(rf"{{{{\s*{re.escape(part)}\s*}}}}")
        if any(map(slot.search, texts.values())):
            others = {key: value for key, value in parts.items() if key != part}
            for label, variant in variants.items():
                changed = {key: variant.join(slot.split(text)) for key, text in texts.items()}
                with blamed_on(f"part {part!r}"):
                    if max(map(len, changed.values())) > limits.TEXT_LENGTH:
                        raise BenchError(f"a prompt is over the limit of {limits.TEXT_LENGTH:,} characters.")
                yield from _filled(f"{name}.{label}", changed, others)
            return
    yield name, texts


def _with_words(text: str, words: list[str]) -> str:
    return WORD.sub(lambda slot: words[int(slot[1])] if int(slot[1]) < len(words) else slot[0], text)
