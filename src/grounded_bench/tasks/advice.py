"""Signs that a task which can run will give a figure that means little."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from grounded_bench.tasks.items import Item
from grounded_bench.tasks.task import Task

FEWEST_PROMPTS = 4
IMBALANCE = 0.15
"""How far above an even share the commonest answer may be."""
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xa0\xad\u200b\ufeff]")
"""Control codes, no-break and zero-width spaces, and soft hyphens: pasted text often has them."""


def advice(task: Task, items: Sequence[Item]) -> Iterator[str]:
    spec = task.spec
    if len(spec.prompts) < FEWEST_PROMPTS:
        yield (
            f"{task.file.at('prompts')}: too few prompts ({len(spec.prompts)}). "
            f"It takes at least {FEWEST_PROMPTS} to see how far the wording moves a score."
        )
    texts = ((item, cell) for item in items for cell in item.values.values() if isinstance(cell, str))
    if odd := [(item, found[0]) for item, cell in texts if (found := INVISIBLE.search(cell))]:
        yield (
            f"{odd[0][0].origin}: the invisible character U+{ord(odd[0][1]):04X} goes to the model as it is, "
            f"and changes its tokens. Cells with such characters: {len(odd)}."
        )
    headline = next(iter(spec.all_metrics.values()))
    if spec.choices and headline.use == "accuracy" and "balance" not in headline.options:
        [(golds, count)] = Counter(task.kind.label(spec, item.values) for item in items).most_common(1)
        if count > 1 and count / len(items) > 1 / len(spec.choices) + IMBALANCE:
            yield (
                f"{task.file.at('gold')}: unbalanced labels. Always answering {', '.join(golds)!r} gets "
                f"{count / len(items):.0%}. Add items, or make the headline {{options: {{balance: gold}}}}."
            )
