"""Signs that a task which can run will give a figure that means little."""

from collections import Counter
from collections.abc import Iterator, Sequence

from grounded_bench.tasks.items import Item
from grounded_bench.tasks.task import Task

FEWEST_PROMPTS = 4
IMBALANCE = 0.15
"""How far above an even share the commonest answer may be."""


def advice(task: Task, items: Sequence[Item]) -> Iterator[str]:
    spec = task.spec
    if len(spec.prompts) < FEWEST_PROMPTS:
        yield (
            f"{task.file.at('prompts')}: too few prompts ({len(spec.prompts)}). "
            f"It takes at least {FEWEST_PROMPTS} to see how far the wording moves a score."
        )
    headline = next(iter(spec.all_metrics.values()))
    if spec.choices and headline.use == "accuracy" and "balance" not in headline.options:
        [(golds, count)] = Counter(task.kind.label(spec, item.values) for item in items).most_common(1)
        if count > 1 and count / len(items) > 1 / len(spec.choices) + IMBALANCE:
            yield (
                f"{task.file.at('gold')}: unbalanced labels. Always answering {', '.join(golds)!r} gets "
                f"{count / len(items):.0%}. Add items, or make the headline {{options: {{balance: gold}}}}."
            )
