"""Signs that a task which can run will give a figure that means little."""

import math
import re
from collections.abc import Iterator, Sequence

from grounded_bench.data.pictures import embedded
from grounded_bench.errors import BenchError
from grounded_bench.requests import OpenCloze, Request
from grounded_bench.tasks.conditions import values_by_condition
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.kind import View
from grounded_bench.tasks.spec import CONTROLS, DEFAULT_CONDITION
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.trials import Trial, ask

FEWEST_VARIANTS = 4
ENOUGH_ITEMS = 40
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xa0\xad\u200b\ufeff]")
"""Control codes, no-break and zero-width spaces, and soft hyphens: pasted text often has them."""
MISREAD = re.compile(r"\ufffd|[ÂÃ][\x80-\xbf]|â€")
"""What is left of UTF-8 that some program once read in another encoding."""


def lint_items(task: Task, items: Sequence[Item]) -> Iterator[str]:
    if len(task.variants) < FEWEST_VARIANTS:
        key, cause = ("seeds", "chance") if task.kind.variant_type == "seed" else ("prompts", "the wording")
        yield (
            f"{task.file.at(key)}: too few {key} ({len(task.variants)}). "
            f"It takes at least {FEWEST_VARIANTS} to see how far {cause} moves a score."
        )
    per_item, bank = task.spec.prompts_per_item, len(task.headline_variants)
    if isinstance(per_item, int) and per_item < bank and (met := len(items) * per_item / bank) < ENOUGH_ITEMS:
        yield (
            f"{task.file.at('prompts_per_item')}: each prompt meets only about {met:.0f} items, which leaves "
            f"its own figure and calibration rough. {min(math.ceil(50 * bank / len(items)), bank)} would do."
        )
    for name, words in task.answer_words.items():
        if not any(word in str(task.variants[name].templates) for word in words):
            yield f"{task.file.at('answer_words')}: prompt {name!r} names none of {words}."
    for pattern, fault in [(INVISIBLE, "is an invisible character"), (MISREAD, "looks wrongly encoded")]:
        texts = ((item, cell) for item in items for cell in item.values.values() if isinstance(cell, str))
        if odd := [(item.origin, found[0]) for item, cell in texts if (found := pattern.search(cell))]:
            yield f"{odd[0][0]}: {odd[0][1]!r} {fault}, and reaches the model. Such cells: {len(odd)}."
    for keys, warning in task.kind.warnings(task.spec, [item.values for item in items]):
        yield f"{task.file.at(*keys)}: {warning}"


def lint_trials(task: Task, trials: Sequence[Trial], items: Sequence[Item]) -> Iterator[str]:
    """Items that no model can get right: with identical sentences, or asked alike with other golds.

    A prompt under which that holds of all the task's `items` is an error.
    """
    for trial in {trial.variant: trial for trial in trials}.values():
        if (name := embedded.NAME.search(trial.asked.requests[0].text)) and embedded.kept_at(name[0]):
            raise BenchError(
                f"{task.file.at('prompts', trial.variant)}: prompt {trial.variant!r} prints a picture as "
                "text. The key `image` shows it to the model."
            )
    if tied := [trial for trial in trials if trial.asked.identical]:
        for trial in {(trial.variant, trial.condition): trial for trial in tied}.values():
            _require_contrast(task, items, trial)
        count = len({trial.item.id for trial in tied})
        yield f"{tied[0].item.origin}: the item's sentences are identical, so they tie. Such items: {count}."
    groups: dict[tuple[str, str | None, int | None], list[Trial]] = {}
    for trial in trials:
        if trial.condition == DEFAULT_CONDITION:
            order = trial.asked.order if trial.asked.lettered else None
            groups.setdefault((trial.variant, trial.question, order), []).append(trial)
    warned = False
    for (prompt, _, _), group in groups.items():
        firsts = {_as_shown(trial): trial for trial in reversed(group)}
        clash = next((t for t in group if firsts[_as_shown(t)].asked.gold != t.asked.gold), None)
        if clash and len(firsts) == 1:
            raise BenchError(
                f"{task.file.at('prompts', prompt)}: prompt {prompt!r} is the same text for every item: "
                f"{clash.asked.requests[0].readable()!r}. It must name a column, as in {{{{ claim }}}}."
            )
        if clash and not warned:
            first, warned = firsts[_as_shown(clash)].item, True
            yield f"{clash.item.origin}: under {prompt!r}, the same as {first.origin}, whose gold differs."


def _as_shown(trial: Trial) -> tuple[Request | int | None, ...]:
    """Its requests, without a gold that they carry and the model does not see, and its part of them."""
    requests = (r.offering("") if isinstance(r, OpenCloze) else r for r in trial.asked.requests)
    return (*requests, trial.asked.part)


def _require_contrast(task: Task, items: Sequence[Item], tied: Trial) -> None:
    prompt, condition = tied.variant, DEFAULT_CONDITION if tied.condition in CONTROLS else tied.condition

    def is_identical(item: Item) -> bool:
        view = View(values_by_condition(task, item)[condition])
        return ask(task, task.kind, item, view, task.variants[prompt], tied.question)[0].identical

    if all(map(is_identical, items)):
        under = f" and condition {condition!r}" * (condition != DEFAULT_CONDITION)
        raise BenchError(
            f"{task.file.at('prompts', prompt)}: under prompt {prompt!r}{under}, the sentences of every "
            "item are identical. They must differ, and the prompt must use {{ sentence }}."
        )
