"""What a model really read: prompts and items that became the same text for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grounded_bench.errors import BenchError
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.spec import BLIND
from grounded_bench.tasks.trials import Trial


def merge_same_prompts(
    samples: Sequence[Sample], prompts: Sequence[str], all_alike: bool = False
) -> tuple[list[Sample], dict[str, str]]:
    """Count as one the `prompts` that gave the model the same text, and say which earlier one each became.

    Counting a text twice would weight the mean and shrink the spread. In a sparse design, prompts are the
    same if they are so on every item that met both, and the earlier takes over the other's items.
    `all_alike` says that none reached the model, which a few items in a sparse design would not show.
    """
    groups, texts = grouped(samples, "prompt"), dict[str, dict[str, int]]()
    for prompt in filter(groups.__contains__, prompts):
        _require_contrast(prompt, groups[prompt])
        texts[prompt] = {}
        for sample in groups[prompt]:
            texts[prompt][sample.item] = hash((texts[prompt].get(sample.item), sample.input, sample.choices))
    merged = {name: next(iter(texts)) for name in [*texts][1:]} if all_alike else _earliest_twins(texts)
    if not merged:
        return list(samples), {}
    stands_for: dict[tuple[str, str], str] = {}
    for prompt, items in texts.items():
        for item in items:
            stands_for.setdefault((merged.get(prompt, prompt), item), prompt)
    kept = []
    for sample in samples:
        if (first := merged.get(sample.prompt)) is None:
            kept.append(sample)
        elif stands_for[first, sample.item] == sample.prompt:
            kept.append(replace(sample, prompt=first))
    return kept, merged


def _earliest_twins(texts: Mapping[str, Mapping[str, int]]) -> dict[str, str]:
    """`texts` has a hash of what each prompt made of each item."""
    first_with: dict[tuple[str, int], str] = {}
    suspects = {
        (first, prompt)
        for prompt, own in texts.items()
        for cell in own.items()
        if (first := first_with.setdefault(cell, prompt)) != prompt
    }
    order, earliest = {prompt: n for n, prompt in enumerate(texts)}, {prompt: prompt for prompt in texts}
    for one, other in suspects:
        if all(texts[one].get(item, text) == text for item, text in texts[other].items()):
            first, later = sorted((earliest[one], earliest[other]), key=order.__getitem__)
            earliest = {prompt: first if twin == later else twin for prompt, twin in earliest.items()}
    return {prompt: twin for prompt, twin in earliest.items() if twin != prompt}


def _require_contrast(prompt: str, group: Sequence[Sample]) -> None:
    first = group[0]
    if (
        all((sample.input, sample.choices) == (first.input, first.choices) for sample in group)
        and not any(sample.pictures or sample.condition == BLIND for sample in group)
        and len({sample.gold for sample in group}) > 1
    ):
        raise BenchError(
            f"Prompt {prompt!r} gives this model the same text for every item: {first.input!r}. "
            "It must mention the item, and for a causal model before the blank."
        )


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
