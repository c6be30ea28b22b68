"""Signs that a task which can run will give a figure that means little."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from grounded_bench.errors import BenchError
from grounded_bench.requests import readable
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kinds import View
from grounded_bench.tasks.spec import DEFAULT_CONDITION
from grounded_bench.tasks.task import Task, Trial

FEWEST_PROMPTS = 4
IMBALANCE = 0.15
"""How far above an even share the commonest answer may be."""
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xa0\xad\u200b\ufeff]")
"""Control codes, no-break and zero-width spaces, and soft hyphens: pasted text often has them."""
MISREAD = re.compile(r"\ufffd|[ÂÃ][\x80-\xbf]|â€")
"""What is left of UTF-8 that some program once read in another encoding."""


def advice(task: Task, items: Sequence[Item]) -> Iterator[str]:
    spec = task.spec
    _require_contrast(task, items)
    if len(spec.prompts) < FEWEST_PROMPTS:
        yield (
            f"{task.file.at('prompts')}: too few prompts ({len(spec.prompts)}). "
            f"It takes at least {FEWEST_PROMPTS} to see how far the wording moves a score."
        )
    for name, words in spec.answer_words.items():
        if not any(word in str(spec.prompts[name]) for word in words):
            yield f"{task.file.at('answer_words')}: prompt {name!r} names none of {words}."
    for pattern, fault in [(INVISIBLE, "is an invisible character"), (MISREAD, "looks wrongly encoded")]:
        texts = ((item, cell) for item in items for cell in item.values.values() if isinstance(cell, str))
        if odd := [(item.origin, found[0]) for item, cell in texts if (found := pattern.search(cell))]:
            yield f"{odd[0][0]}: {odd[0][1]!r} {fault}, and reaches the model. Such cells: {len(odd)}."
    headline = next(iter(spec.all_metrics.values()))
    if spec.choices and headline.use == "accuracy" and "balance" not in headline.options:
        [(golds, count)] = Counter(task.kind.label(spec, item.values) for item in items).most_common(1)
        if count > 1 and count / len(items) > 1 / len(spec.choices) + IMBALANCE:
            yield (
                f"{task.file.at('gold')}: unbalanced labels. Always answering {', '.join(golds)!r} gets "
                f"{count / len(items):.0%}. Add items, or make the headline {{options: {{balance: gold}}}}."
            )


def _require_contrast(task: Task, items: Sequence[Item]) -> None:
    """A few items whose sentences are identical are ties. If all are, nothing is being compared."""

    def identical(item: Item, prompt: str, condition: str) -> bool:
        try:
            view = View(task.values_of(item)[condition])
            return task.ask(item, view, prompt, task.spec.questions[0], task.kind)[0].identical
        except BenchError:  # It is listed with the faults of the other items, once all are asked.
            return False

    compares = task.spec.better or task.spec.sentences
    for prompt, condition in product(task.spec.prompts if compares else (), task.spec.condition_names):
        if all(identical(item, prompt, condition) for item in items):
            under = f" and condition {condition!r}" * (condition != DEFAULT_CONDITION)
            raise BenchError(
                f"{task.file.at('prompts', prompt)}: under prompt {prompt!r}{under}, the sentences of every "
                "item are identical. They must differ, and the prompt must use {{ sentence }}."
            )


def contradictions(task: Task, trials: Sequence[Trial]) -> Iterator[str]:
    """Items that no model can get right: with identical sentences, or asked alike with other golds.

    A prompt that asks all items alike is an error.
    """
    if ties := list({trial.item.id: trial.item.origin for trial in trials if trial.asked.identical}.values()):
        yield f"{ties[0]}: the item's sentences are identical, so they tie. Such items: {len(ties)}."
    groups: dict[tuple[str, str | None], list[Trial]] = {}
    for trial in trials:
        if trial.condition == DEFAULT_CONDITION:
            groups.setdefault((trial.prompt, trial.question), []).append(trial)
    warned = False
    for (prompt, _), group in groups.items():
        firsts = {trial.asked.requests: trial for trial in reversed(group)}
        clash = next((t for t in group if firsts[t.asked.requests].asked.gold != t.asked.gold), None)
        if clash and len(firsts) == 1:
            raise BenchError(
                f"{task.file.at('prompts', prompt)}: prompt {prompt!r} is the same text for every item: "
                f"{readable(clash.asked.requests[0])!r}. It must name a column, as in {{{{ claim }}}}."
            )
        if clash and not warned:
            first, warned = firsts[clash.asked.requests].item, True
            yield f"{clash.item.origin}: under {prompt!r}, the same as {first.origin}, whose gold differs."
