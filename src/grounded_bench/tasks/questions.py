"""Tasks that need probabilities of text, reworded as questions for a model that only answers questions."""

from grounded_bench.requests import BLANK, Choice, Request, without_separators
from grounded_bench.tasks.kinds import ClozeKind, Kind, MinimalPairKind, Question, View
from grounded_bench.tasks.spec import TaskSpec


class FillInQuestion(ClozeKind):
    form = "fill_in_question"
    low_mass = 0.5

    def _request(self, spec: TaskSpec, template: str, answers: tuple[str, ...], view: View) -> Request:
        text = without_separators(super()._request(spec, template, answers, view).text).replace(BLANK, "___")
        listed = ", ".join(sorted(answers))  # The order in which the task lists them must not matter.
        asked = f"Fill in the blank.\n{text}\nOptions: {listed}.\nReply with the option alone."
        return Choice(asked, answers, view.picture())


class TwoWayQuestion(MinimalPairKind):
    """Asked in both orders, so that a preference for one position earns exactly a half."""

    form = "two_way_question"
    low_mass = 0.5

    def ask(self, spec: TaskSpec, template: str, question: str | None, view: View) -> list[Question]:
        [pair] = super().ask(spec, template, question, view)
        better, worse = pair.options
        return [
            Question(
                (
                    Choice(
                        f"{spec.pair_question}\nA. {a}\nB. {b}\nAnswer A or B.", ("A", "B"), view.picture()
                    ),
                ),
                options=("A", "B"),
                gold=gold,
                order=order,
                identical=pair.identical,
            )
            for order, (a, b, gold) in enumerate([(better, worse, "A"), (worse, better, "B")], 1)
        ]


AS_QUESTIONS: dict[str, Kind] = {"cloze": FillInQuestion(), "minimal_pair": TwoWayQuestion()}
