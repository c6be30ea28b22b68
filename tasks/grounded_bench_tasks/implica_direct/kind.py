"""How far one sentence raises the probability of another, across a connective."""

from collections.abc import Callable, Sequence

from grounded_bench import (
    BenchError,
    Cloze,
    Grade,
    Kind,
    Question,
    Response,
    TaskSpec,
    Variant,
    View,
    render,
    render_filled,
    unknown,
)
from grounded_bench.requests import BLANK
from grounded_bench_tasks.implica_direct.control import shared_words

RELATIONS = CAUSAL, TEMPORAL, UNRELATED = "causal", "temporal", "unrelated"
NATURAL, REVERSED = 0, 1
CONTEXTS: dict[str, Callable[[str, str], str]] = {
    "whole": lambda first, _: first,
    "shared_words": shared_words,
}
"""What the model sees of the first sentence, given both."""


class ConnectivePmiKind(Kind[TaskSpec]):
    """A sample's value is log p(second | first, connective) - log p(second | connective).

    The second sentence fills a blank, so a masked model too scores it left to right, with its later tokens
    hidden. A pseudo-log-likelihood of the joined text would also count what the second sentence gives away
    about the first, and so would mix the two directions.
    """

    columns = frozenset({"sentence_a", "sentence_b", "relation", "context"})
    pictures = (0,)

    def questions(self, spec: TaskSpec) -> Sequence[str]:
        return TEMPORAL, CAUSAL

    def ask(self, spec: TaskSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        """Only what some part reads: an unrelated pair has neither a direction nor a cause."""
        values = view.values
        a, b, relation, context = (
            render_filled(f"{{{{ {column} }}}}", values)
            for column in ("sentence_a", "sentence_b", "relation", "context")
        )
        if relation not in RELATIONS:
            raise unknown("relation", relation, RELATIONS)
        if context not in CONTEXTS:
            raise unknown("context", context, CONTEXTS)
        alone = f"{render_filled(variant.template(question), values)} {BLANK}."

        def read(first: str, second: str, order: int) -> Question:
            seen = CONTEXTS[context](first, second)
            joined = f"{seen.removesuffix('.')}. {alone}" if seen else alone
            answer = (render("{{ second | clause }}", {"second": second}),)
            return Question((Cloze(joined, answer), Cloze(alone, answer)), answer * 2, None, order, _pmi)

        if question == CAUSAL:
            return [] if relation == UNRELATED else [read(a, b, NATURAL)]
        return [read(a, b, NATURAL), *([] if relation == UNRELATED else [read(b, a, REVERSED)])]

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        """Nothing is picked. The sample's `input` is the first context, so the second is added."""
        if all(response.scores == (0,) for response in responses):
            raise BenchError("This model only ranks offered answers, and gives no probability of a sentence.")
        return Grade(extra={"baseline_input": responses[-1].input})


def _pmi(scores: Sequence[float]) -> float:
    joined, alone = scores
    return joined - alone
