"""The kind `attention_masking`: two forms of a word compete, with some of the words before it hidden."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, cast

from pydantic import Field, model_validator

from grounded_bench import (
    BenchError,
    Item,
    Kind,
    MetricSpec,
    Question,
    Task,
    Variant,
    View,
    render,
    render_filled,
)
from grounded_bench.requests import BLANK, before_answer
from grounded_bench_local import AttentionKnockout
from grounded_bench_probing.positions import Fault, PositionsSpec, Texts

MASK, UNMASKED = "attention_mask", "default"
"""The field that names an item's mask under each condition, and its value where nothing is hidden."""
DROP = "drop from hiding"


class MaskingSpec(PositionsSpec):
    template_keys: ClassVar[tuple[str, ...]] = ("positions", "better", "worse")

    better: str
    worse: str
    hide: dict[str, Texts] = Field(min_length=1)
    """By condition, the positions that are hidden."""

    @model_validator(mode="before")
    @classmethod
    def _each_mask_is_a_condition(cls, keys: Any) -> Any:
        hide, fields, conditions = (keys.get(key, {}) for key in ("hide", "fields", "conditions"))
        if not all(isinstance(given, Mapping) for given in (hide, fields, conditions)):
            return keys
        masks = {name: {MASK: name, **conditions.get(name, {})} for name in hide}
        return {**keys, "fields": {**fields, MASK: UNMASKED}, "conditions": {**conditions, **masks}}


class MaskingKind(Kind[MaskingSpec]):
    """A sample's `value` is the log-odds of the better form against the worse."""

    spec_type = MaskingSpec
    columns = frozenset({MASK})
    variables = frozenset({"sentence"})
    pictures = (0,)

    def ask(self, spec: MaskingSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        sentence, spans = spec.sentence(view.values)
        frame = render(variant.template(question), {**view.values, "sentence": BLANK})
        if frame.count(BLANK) != 1 or not frame.endswith(BLANK):
            raise BenchError("the prompt must end with {{ sentence }}, which no filter may change.")
        better, worse = (render_filled(form, view.values).strip() for form in (spec.better, spec.worse))
        if better == worse:
            raise BenchError(f"both forms are {better!r}.")
        lead, mask = frame.removesuffix(BLANK), str(view.values[MASK])
        hidden = [spans[name] for name in spec.hide.get(mask, ()) if name in spans]
        if mask in spec.hide and not hidden:
            raise BenchError(f"the positions of {mask!r} are all empty, so it would hide nothing.")
        request = AttentionKnockout(
            before_answer(lead + sentence, (better, worse)) + BLANK,
            (better, worse),
            tuple((len(lead) + start, len(lead) + end) for start, end in hidden),
        )
        return [Question((request,), (better, worse), better, value=_log_odds)]

    def metrics(self, spec: MaskingSpec) -> dict[str, MetricSpec]:
        options = {"balance": spec.classes} if spec.classes else {}
        return spec.metrics or {
            "accuracy": MetricSpec(
                description="how often the right form is likelier, with nothing hidden",
                options=options,
                gain=DROP,
            ),
            "log_odds": MetricSpec(
                use="mean_value", description="the right form against the wrong one, in nats", gain=DROP
            ),
        }

    def metrics_on(self, task: Task, items: Sequence[Item]) -> dict[str, MetricSpec]:
        """The headline again for each slice, since only a metric is set against the conditions."""
        spec, metrics = cast(MaskingSpec, task.spec), dict(task.metrics)
        headline = metrics[task.headline]
        for column in spec.slices:
            values = sorted({item.tags[column] for item in items})
            for value in values if len(values) > 1 else ():
                where = headline.where | {spec.tag_name(column): [value]}
                part = {"where": where, "description": "", "human": None, "published": {}}
                metrics.setdefault(f"{column}: {value}", headline.model_copy(update=part))
        return metrics

    def faults(self, spec: MaskingSpec) -> Iterator[Fault]:
        return spec.unknown_positions("hide", spec.hide)


def _log_odds(scores: Sequence[float]) -> float:
    return scores[0] - scores[1]
