"""The rows in which a model writes replies."""

from collections.abc import Sequence

from contenders import Cases, Work, loaded_by_lm_eval
from measuring import Timing, timed
from races import Race, Rows
from rows_scoring import SMOL

SHORTEST_BUDGET = 32


def lm_eval(work: Work, cases: Cases, batch_size: int) -> Timing:
    """It cannot stop at a number of characters, or go on with a reply that gave no answer.

    So it is told beforehand how many tokens each of our replies took, rounded up to 32, 64, 128 and so on.
    """
    from lm_eval.api.instance import Instance

    model = loaded_by_lm_eval(work, batch_size)
    until = [] if cases[0][1].choices else ["\n"]

    def budget(reply: str) -> int:
        return max(SHORTEST_BUDGET, 1 << (len(model.tok_encode(reply)) - 1).bit_length())

    def write(asked: Sequence[tuple[str, int]]) -> list[str]:
        instances = [
            Instance("generate_until", {}, (text, {"until": until, "max_gen_toks": tokens}), index)
            for index, (text, tokens) in enumerate(asked)
        ]
        return list(model.generate_until(instances, disable_tqdm=True))

    asked = [(response.input, budget(response.reply or "")) for _, response in cases]
    write([(asked[0][0], 2)])
    return timed(lambda: write(asked))


def other_replies(cases: Cases, theirs: Sequence[str]) -> str:
    """Where we stopped a reply, the peer's must begin with it."""
    other = 0
    for (_, response), reply in zip(cases, theirs, strict=True):
        own = response.reply or ""
        own = own if response.choices else own.partition("\n")[0]
        other += not (reply.startswith(own) if response.truncated else reply == own)
    return f"{other} OTHER REPLIES" if other else "same replies"


ROWS: Rows = {
    "ImpliCA by generation, SmolLM2": Race(
        Work("implica", SMOL, 4, prompts=8, options={"method": "generate"}),
        {lm_eval: (16, 64)},
        other_replies,
    ),
    "COGS, SmolLM2": Race(Work("cogs", SMOL, 6), {lm_eval: (4, 16)}, other_replies),
}
