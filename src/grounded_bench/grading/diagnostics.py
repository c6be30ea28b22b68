"""Signs that a score does not mean what it seems to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from pydantic import BaseModel

from grounded_bench.grading.calibration import FEWEST_ITEMS, fewest_scored
from grounded_bench.grading.rules import CALIBRATED
from grounded_bench.grading.samples import Sample, grouped
from grounded_bench.grading.scheme import Scheme
from grounded_bench.grading.summary import Summary, ranks_too_few
from grounded_bench.stats.grid import Grid
from grounded_bench.stats.outcomes import Outcomes
from grounded_bench.tasks.spec import CONTROLS

ONE_ANSWER = 0.95
"""A prompt that gets the same answer this often, where the gold does not, is flagged."""
FEWEST_ALIKE = 10
MOST_NAMED = 8
MOST_WORDS = 3
"""No model gives much probability to the exact words of longer answers, however well it has understood."""


class Diagnostics(BaseModel):
    prompt_agreement: float | None
    """None with one prompt, and where no answer is right."""
    ties: int
    answer_mass: dict[str, float] | None
    """Per prompt, the mean probability that falls on the offered answers."""
    invalid_rate: float | None
    """The share of replies that hold no answer, truncated ones aside. None where scores were read."""
    truncated: int
    warnings: list[str]


def diagnose(
    samples: Sequence[Sample], scheme: Scheme, summary: Summary, low_mass: float | None
) -> Diagnostics:
    """The controls are left out: a model without its picture is expected to guess."""
    condition, truncated = scheme.main_condition, sum(sample.truncated for sample in samples)
    samples = [
        sample for sample in samples if sample.condition == condition or sample.condition not in CONTROLS
    ]
    main = [sample for sample in samples if sample.condition == condition]
    by_prompt = grouped(main, "prompt")
    of_headline = main if scheme.prompts is None else [s for s in main if s.prompt in scheme.prompts]
    if warnings := _one_answer(main) + _one_answer([_by_letter(s) for s in main if s.lettered]):
        warnings.append(_behind_the_bias(summary))
    mass = None
    if low_mass is not None and any(sample.scores for sample in main):
        mass = {name: fmean(sample.answer_mass or 0 for sample in group) for name, group in by_prompt.items()}
        low = [f"{name} ({value:.1%})" for name, value in mass.items() if value < low_mass]
        if low and fmean(len(text.split()) for s in main for text in s.choices) <= MOST_WORDS:
            warnings.append(
                f"Under {low_mass:.0%} of the probability falls on the offered answers, so the model may "
                f"not have understood: {listed(low, len(mass))}."
            )
    if ties := sum(len(sample.picked) > 1 for sample in samples):
        warnings.append(f"{ties} of {len(samples)} answers are ties, whose credit is shared.")
    replied = any(sample.reply is not None for sample in samples)
    invalid = fmean(not (s.picked or s.prediction or s.truncated) for s in samples) if replied else None
    if invalid:
        warnings.append(f"{invalid:.1%} of the replies are invalid: they hold no answer, and count as wrong.")
    if truncated:
        warnings.append(f"{truncated} replies ran out of tokens before any answer, so the score is too low.")
    return Diagnostics(
        prompt_agreement=prompt_agreement(of_headline),
        ties=ties,
        answer_mass=mass,
        invalid_rate=invalid,
        truncated=truncated,
        warnings=warnings,
    )


def too_few_items(scheme: Scheme, headline: Outcomes, samples: Sequence[Sample]) -> Iterator[str]:
    """About the figures that are given although each prompt met too few items for them."""
    if headline.scale == "correlation" and ranks_too_few(headline):
        yield (
            f"Each prompt ranked only about {headline.items_per_prompt:.0f} items, and a rank correlation "
            "of so few runs low. Use more items, or --prompts_per_item all."
        )
    declared = (measure for measure in scheme.measures if not measure.is_automatic)
    if any(measure.rule == CALIBRATED for measure in declared) and fewest_scored(samples) < FEWEST_ITEMS:
        yield f"Some prompt has scores for under {FEWEST_ITEMS} items, so calibration is rough or absent."


def prompt_agreement(samples: Sequence[Sample]) -> float | None:
    """The share of items that get the same answers under every prompt that they meet."""

    def answer(sample: Sample) -> object:
        # An option is known by its place, since a sentence's text changes with the prompt's frame.
        return sample.picked or sample.prediction

    grid = Grid(samples)
    if len(grid.prompts) < 2 or samples[0].gold is None:
        return None
    return fmean(len({tuple(map(answer, cell)) for cell in row if cell}) == 1 for row in grid.rows)


def _by_letter(sample: Sample) -> Sample:
    letters = {text: letter.strip() for text, letter in zip(sample.options, sample.choices, strict=False)}
    return replace(
        sample, prediction=letters.get(sample.prediction or ""), gold=letters.get(sample.gold or "")
    )


def _one_answer(samples: Sequence[Sample]) -> list[str]:
    warnings = []
    for question, asked in grouped(samples, "question").items():
        prompts_by_answer: dict[str, list[str]] = {}
        by_prompt = grouped(asked, "prompt")
        # A few of the items may well all get one answer by chance.
        fewest = min(FEWEST_ALIKE, max(len({sample.item for sample in asked}), 2))
        for prompt, group in by_prompt.items():
            [(answer, count)] = Counter(sample.prediction for sample in group).most_common(1)
            deserved = sum(sample.gold == answer for sample in group)
            if answer is not None and count >= fewest and count >= ONE_ANSWER * len(group) > deserved:
                prompts_by_answer.setdefault(answer, []).append(prompt)
        about = f" {question!r} questions" if asked[0].question else " items"
        warnings += [
            f"One answer to everything: {answer!r} to at least {ONE_ANSWER:.0%} of{about} "
            f"under {listed(names, len(by_prompt))}."
            for answer, names in prompts_by_answer.items()
        ]
    return warnings


def _behind_the_bias(summary: Summary) -> str:
    if (figure := summary.metrics.get(CALIBRATED)) is None or figure.floor is None:
        cause = (
            "more items for each prompt" if CALIBRATED in summary.undefined else "scores for shared answers"
        )
        return f"Whether anything lies behind that bias cannot be told without {cause}."
    found = "Something lies" if figure.clears_floor else "Nothing shows"
    return (
        f"{found} behind that bias: with it taken out, the model gets {figure.mean:.3f}, which is "
        f"{'clearly' if figure.clears_floor else 'not clearly'} above chance ({figure.floor:.3f})."
    )


def listed(prompts: Sequence[str], total: int) -> str:
    if len(prompts) <= MOST_NAMED:
        return ", ".join(prompts)
    return f"{len(prompts)} of the {total} prompts, such as {', '.join(prompts[:3])}"
