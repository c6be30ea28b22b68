"""Measure the GPU path with no download: Mistral-7B and LLaVA-1.5-7B are built with random bfloat16 weights.

python benchmarks/gpu.py [--rehearse]

Each side of a race runs with its own defaults, so both load the weights in bfloat16.
It needs a GPU with 40 GB, 30 GB of temporary disk, and ImpliCA and some VSR pictures in GROUNDED_BENCH_DATA.
--rehearse runs the same steps on small models, on the CPU, less the one that needs a GPU's memory limit.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from contenders import Work, answered, lm_eval, ours, plain_loop, scores_of
from measuring import apart
from races import HEADER, Race

ROOT = Path(__file__).parent.parent
OFFLINE_TESTS = ("architectures", "batching", "generation", "precision", "tuning", "vision_models")
SMALL = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2}
CHAT = (
    "{% for m in messages %}{{ m.role | upper }}: {% for part in m.content %}"
    "{{ '<image>\\n' if part.type == 'image' else part.text }}{% endfor %} {% endfor %}"
    "{% if add_generation_prompt %}ASSISTANT:{% endif %}"
)


def build(work: Work, small: bool) -> None:
    """The configs' defaults are these two models. The tokenizer learns the task's words first."""
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    tf: Any = transformers
    core, texts = (
        ByteLevelBPETokenizer(),
        [f"{request.text} Yes No True False" for request in work.requests()],
    )
    core.train_from_iterator(texts, 8000, 1, show_progress=False, special_tokens=["<|endoftext|>", "<image>"])
    words = tf.PreTrainedTokenizerFast(tokenizer_object=core._tokenizer, eos_token="<|endoftext|>")
    sizes = SMALL if small else {}
    if work.backend == "hf":
        auto_class, config = tf.AutoModelForCausalLM, tf.MistralConfig(**sizes)
    else:
        auto_class = tf.AutoModelForImageTextToText
        config = tf.LlavaConfig(text_config=tf.LlamaConfig(**sizes), image_token_index=1)
        config.vision_config.update(sizes)
        images = tf.CLIPImageProcessorPil(size={"shortest_edge": 336}, crop_size=336)
        words = tf.LlavaProcessor(
            images, words, 14, "default", chat_template=CHAT, num_additional_image_tokens=1
        )
    with torch.device(work.device):
        auto_class.from_config(config, dtype=torch.bfloat16).save_pretrained(work.pretrained)
    words.save_pretrained(work.pretrained)


def rounding(work: Work) -> str:
    """Both scorers in bfloat16, against one text at a time in float32."""
    exact = scores_of(apart(ours, replace(work, dtype="float32"), 1).found)
    cases = apart(ours, work).found
    plain = apart(lm_eval if work.backend == "hf" else plain_loop, work, cases, 1).found
    errors = (
        [abs(a - b) for a, b in zip(scores, exact, strict=True)] for scores in (scores_of(cases), plain)
    )
    return "ours {}; the plain scorer's {}".format(
        *(f"{fmean(e):.3f} mean, {max(e):.3f} largest" for e in errors)
    )


def recovery(work: Work) -> str:
    """One vast batch, in a process that may use only 1 GB beyond the weights."""
    import torch

    backend, requests = replace(work, options={"max_batch_tokens": 2**18}).loaded(), work.requests()
    expected = scores_of(answered(backend, requests))
    torch.cuda.empty_cache()
    allowed = (torch.cuda.memory_reserved() + 2**30) / torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction(allowed)
    gap = max(abs(a - b) for a, b in zip(expected, scores_of(answered(backend, requests)), strict=True))
    return (
        f"ran out {torch.cuda.memory_stats()['num_ooms']} times, lost nothing, largest difference {gap:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rehearse", action="store_true")
    small = parser.parse_args().rehearse
    device = "cpu" if small else "cuda"
    with tempfile.TemporaryDirectory() as folder:
        text = Work(
            "implica", f"{folder}/mistral", 2 if small else 100, prompts=8, device=device, dtype="auto"
        )
        pictures = replace(text, task="vsr", pretrained=f"{folder}/llava", backend="llava")
        for work in (text, pictures):
            apart(build, work, small)
        print("A rehearsal on small models: its figures mean nothing.\n\n" * small + HEADER)
        print(Race(text, {lm_eval: (16, 64, 256)})("ImpliCA, Mistral-7B"), flush=True)
        print(Race(pictures, {plain_loop: (1,)})("VSR, LLaVA-1.5-7B"), flush=True)
        for work in (text, pictures):
            print(
                f"bfloat16 error on {work.task}:",
                rounding(replace(work, dtype="bfloat16", limit=2 if small else 12)),
                flush=True,
            )
        if not small:
            print("Out of memory:", apart(recovery, text), flush=True)
    tests = [f"tests/test_{name}.py" for name in OFFLINE_TESTS]  # They use the GPU wherever there is one.
    raise SystemExit(subprocess.call([sys.executable, "-m", "pytest", "-q", *tests], cwd=ROOT))


if __name__ == "__main__":
    main()
