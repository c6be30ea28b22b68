"""The rows in which a published model scores texts."""

from dataclasses import replace

from contenders import Work, lm_eval, minicons, ours, plain_loop
from measuring import apart
from races import Race, Rows

SMOL, SMOLVLM = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"
GPT2, BERT, FLAN = "openai-community/gpt2", "google-bert/bert-base-uncased", "google/flan-t5-small"
SAMPLE = 96


def sparse_against_whole(title: str, scale: float) -> str:
    """A design whose interval is within 15% of the whole table's, beside lm-eval on every prompt.

    Its time is scaled up from a sample.
    """
    sparse = Work("implica", SMOL, 12, prompts_per_item=16).scaled(scale)
    whole = replace(sparse, prompts_per_item="all")
    own, count = apart(ours, sparse), len(whole.requests())
    race = Race(replace(whole, sample=SAMPLE), {lm_eval: (4, 16)}).run(1)
    alike, installed = (
        peer._replace(seconds=peer.seconds * count / len(race.own.found))
        for peer in (race.alike, race.installed)
    )
    outcome = race._replace(own=own, alike=alike, installed=installed)
    return outcome.line(f"{title}, against all {count:,} requests (**not the same work**)")


ROWS: Rows = {
    "ImpliCA, SmolLM2": Race(Work("implica", SMOL, 20, prompts=8), {lm_eval: (4, 16)}),
    "ImpliCA, gpt2": Race(Work("implica", GPT2, 20, prompts=8), {lm_eval: (4, 16)}),
    "sparse ImpliCA, 16 prompts for each item, SmolLM2": sparse_against_whole,
    "EventsAdapt, BERT": Race(Work("events_adapt", BERT, 6), {minicons: (1, 4, 16)}),
    "VSR, 8 prompts, SmolVLM": Race(
        Work("vsr", SMOLVLM, 3, prompts=8, backend="llava", options={"do_image_splitting": False}),
        {plain_loop: (1,)},
    ),
}
MORE: Rows = {
    "5-shot ImpliCA, SmolLM2": Race(Work("implica", SMOL, 30, prompts=1, shots=5), {lm_eval: (1, 4)}),
    "EventsAdapt, gpt2": Race(Work("events_adapt", GPT2, 60), {lm_eval: (16, 64), minicons: (16, 64)}),
    "Memory Colors, gpt2": Race(Work("memory_colors", GPT2, prompts=13), {lm_eval: (16, 64, 256)}),
    "Memory Colors, flan-t5-small": Race(Work("memory_colors", FLAN, 40, prompts=13), {lm_eval: (64, 256)}),
}
