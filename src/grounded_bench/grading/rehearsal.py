"""Computing a task's figures from made-up responses, so that a faulty metric is found before a model runs."""

import random
from collections.abc import Sequence
from typing import Any

from grounded_bench.errors import BenchError, each_checked, first_line
from grounded_bench.grading.grade import grade
from grounded_bench.grading.measures import Measure
from grounded_bench.grading.samples import Sample
from grounded_bench.grading.scheme import Scheme
from grounded_bench.grading.summary import summarise
from grounded_bench.requests import Generate, Response
from grounded_bench.tasks.kind import Kind
from grounded_bench.tasks.trials import Trial


def rehearse(scheme: Scheme, kind: Kind[Any], trials: Sequence[Trial], whole: bool) -> list[str]:
    """Raise one error for the metrics that fail, and return warnings.

    Only the `whole` task shows that a metric is undefined.
    """
    if type(kind).grade_together is not Kind.grade_together:  # Its grades need real responses.
        return []
    chance = random.Random(0)

    def response(trial: Trial) -> Response:
        return kind.made_up(trial.asked, chance) or _made_up(trial, chance)

    try:
        samples = [grade(kind, trial, [response(trial)], response(trial)) for trial in trials]
    except Exception:  # A kind that grades by itself may need responses of its own.
        return []
    declared = [measure for measure in scheme.measures if not measure.is_automatic]
    warnings = each_checked(lambda measure: _tried(scheme, measure, samples, whole), declared)
    if whole and not any(warnings):
        summarise(scheme, samples)
    return list(filter(None, warnings))


def _tried(scheme: Scheme, measure: Measure, samples: Sequence[Sample], whole: bool) -> str | None:
    try:
        found = measure(measure.ranked(samples))
    except BenchError:
        raise
    except Exception as error:  # A plugin's metric may need what only a real model gives.
        return f"{measure.origin()} fails on made-up responses: {type(error).__name__}: {first_line(error)}"
    if found or not whole:
        return None
    fault = f"{measure.origin()}: it is undefined on these items, whatever the model."
    if measure is scheme.measures[0]:
        raise BenchError(fault)
    return fault


def _made_up(trial: Trial, chance: random.Random) -> Response:
    request, options = trial.asked.requests[0], trial.asked.options
    if isinstance(request, Generate):
        return Response(request.text, (), None, None, "rehearsal", reply=trial.asked.gold)
    options += tuple(options[place] for place in trial.asked.synonyms)
    scores = tuple(-1 - 4 * chance.random() for _ in options)
    return Response(request.text, options, scores, (1,) * len(options), "rehearsal")
