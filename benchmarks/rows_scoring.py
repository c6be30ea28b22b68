"""The rows in which a published model scores texts."""

from contenders import Work, lm_eval, minicons, plain_loop
from races import Race, Rows

SMOL, SMOLVLM = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"
GPT2, BERT, FLAN = "openai-community/gpt2", "google-bert/bert-base-uncased", "google/flan-t5-small"

ROWS: Rows = {
    "ImpliCA, SmolLM2": Race(Work("implica", SMOL, 20, prompts=8), {lm_eval: (4, 16, 64)}),
    "ImpliCA, gpt2": Race(Work("implica", GPT2, 20, prompts=8), {lm_eval: (4, 16, 64)}),
    "EventsAdapt, BERT": Race(Work("events_adapt", BERT, 8), {minicons: (1, 4, 16)}),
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
