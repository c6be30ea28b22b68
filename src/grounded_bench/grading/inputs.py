"""What a model really read: prompts and items that became the same text for it."""

from collections.abc import Mapping, Sequence

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.trials import Trial


def merge_same_prompts(samples: Sequence[Sample]) -> tuple[list[Sample], dict[str, str]]:
    """Drop each prompt that gave the model the same text as an earlier one, and say which that was.

    Counting it twice would weight the mean and shrink the spread.
    """
    first_with: dict[object, str] = {}
    merged = {}
    for prompt, group in grouped(samples, "prompt").items():
        texts = tuple((sample.input, sample.choices) for sample in group)
        has_pictures = any(sample.pictures or sample.condition == BLIND for sample in group)
        if len(set(texts)) == 1 and not has_pictures and len({sample.gold for sample in group}) > 1:
            raise BenchError(
                f"Prompt {prompt!r} gives this model the same text for every item: {texts[0][0]!r}. "
                "It must mention the item, and for a causal model before the blank."
            )
        if (first := first_with.setdefault(texts, prompt)) != prompt:
            merged[prompt] = first
    return [sample for sample in samples if sample.prompt not in merged], merged


def check_unknown_tokens(trials: Sequence[Trial], responses: Mapping[Request, Response]) -> list[str]:
    """Refuse texts that only unknown tokens set apart. Any others that have some earn a warning."""
    first_read: dict[object, tuple[Trial, Response]] = {}
    affected: dict[str, str] = {}
    for trial in trials:
        for request in trial.asked.requests:
            if (response := responses[request]).read_as is None:
                continue
            affected.setdefault(trial.item.id, trial.item.origin)
            key = (trial.variant, response.read_as, request.picture)
            first, its = first_read.setdefault(key, (trial, response))
            if (its.input, its.choices) != (response.input, response.choices):
                which = f"items {first.item.id!r} and {trial.item.id!r}"
                raise BenchError(
                    f"{trial.item.origin}, prompt {trial.variant!r}: the model's vocabulary lacks what sets "
                    f"{f'the texts of item {trial.item.id!r}' if first.item is trial.item else which} apart. "
                    f"It reads both as {response.read_as!r}."
                )
    if not affected:
        return []
    return [
        f"The model's vocabulary lacks some of the text of {len(affected)} of "
        f"{len({trial.item.id for trial in trials})} items, such as item {next(iter(affected))!r}. "
        "It read unknown tokens there."
    ]
