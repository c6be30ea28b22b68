"""The `generation` kind: right if the reply's first line is the gold, spacing aside."""

from collections.abc import Sequence

from grounded_bench.requests import Generate, Response, before_answer
from grounded_bench.tasks.kind import Grade, Question, Variant, View
from grounded_bench.tasks.kinds.gold import GoldKind, GoldSpec
from grounded_bench.tasks.replies import first_line_of
from grounded_bench.tasks.spec import for_question
from grounded_bench.tasks.templates import render_filled

REPLY_STEP = 16


def _room(gold: str) -> int:
    """A longer reply cannot match. Rounding up lets items of about one length share a batch."""
    return (len(gold) // REPLY_STEP + 2) * REPLY_STEP


class GenerationKind(GoldKind[GoldSpec]):
    spec_type = GoldSpec

    def ask(self, spec: GoldSpec, variant: Variant, question: str | None, view: View) -> list[Question]:
        gold = " ".join(render_filled(for_question(spec.gold, question), view.values).split())
        request = Generate(
            render_filled(variant.template(question), view.values), _room(gold), view.picture()
        )
        return [Question((request,), (gold,), gold)]

    def grade(self, question: Question, responses: Sequence[Response]) -> Grade:
        [response] = responses
        line, ended = first_line_of(response.reply or "")
        # Backends stop a long reply at different places after this one, so nothing past it is read.
        written = line[: _room(str(question.gold))].rstrip()
        # A cut reply is only in doubt while it could still have become the gold.
        truncated = response.truncated and not ended and str(question.gold).startswith(written)
        right = written == question.gold and not truncated
        return Grade(float(right), picked=(0,) * right, prediction=written or None, truncated=truncated)

    def solved(self, question: Question) -> str:
        return before_answer(question.requests[0].text, question.options) + str(question.gold)
