"""grounded-bench and its peers on the same texts. Each clock starts with the weights loaded and warmed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Literal

from grounded_bench import Plan, RunConfig, Sampling, registry
from grounded_bench.backend import BackendSettings
from grounded_bench.requests import Request, Response
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.overrides import Overrides
from grounded_bench.tasks.task import Task
from grounded_bench.utils.folders import data_folder
from measuring import Timing, timed

SENTINEL = "<extra_id_0>"
Cases = Sequence[tuple[str | None, Response]]
"""A picture's file, and our response, which holds the exact texts that were scored."""


@dataclass(frozen=True)
class Work:
    task: str
    pretrained: str
    limit: int | None = None
    prompts: int | None = None
    """The first so many, under each of which every item is asked. None leaves it to the task's design."""
    shots: int = 0
    backend: str = "hf"
    device: str = "cpu"
    dtype: str = "float32"
    """On a GPU, `auto` is each side's default."""
    options: Mapping[str, Any] = field(default_factory=dict)
    prompts_per_item: int | Literal["all"] | None = None
    """In place of the task's own number."""
    sample: int | None = None
    """So many of the requests, drawn at random."""
    same_kernels: bool = False
    """Whether a peer's linear layers run on our matrix kernels."""

    def scaled(self, factor: float) -> "Work":
        return replace(self, limit=self.limit and max(round(self.limit * factor), 1))

    def equip(self, model: Any) -> None:
        """Every peer gives its torch module to this once it is loaded."""
        from grounded_bench_local.cpu import use_matrix_kernels

        if self.same_kernels and self.dtype == "float32":
            use_matrix_kernels(model)

    def requests(self) -> list[Request]:
        config = RunConfig(
            [self.task],
            data_folder(None),
            prompts=list(Task(Catalog().tasks[self.task]).variants)[: self.prompts] if self.prompts else None,
            sampling=Sampling(self.limit, controls=(), allow_missing_images=True),
            overrides=Overrides(num_fewshot=self.shots, prompts_per_item=self.prompts_per_item),
        )
        plan = Plan(config)
        requests = plan.task_run(plan.tasks[0], sees=True).requests
        return Random(0).sample(requests, min(self.sample, len(requests))) if self.sample else requests

    def loaded(self, batch_size: int | None = None) -> Any:
        arguments = {"pretrained": self.pretrained, "dtype": self.dtype, **self.options}
        return registry.backend(self.backend)(BackendSettings(arguments, self.device, batch_size))


Peer = Callable[[Work, Cases, int], Timing]
"""Loads the model, and times it on our texts at a batch size."""


def answered(backend: Any, requests: Sequence[Request]) -> Cases:
    found = {request: response for batch in backend.respond(requests) for request, response in batch.items()}
    return [(request.picture.origin if request.picture else None, found[request]) for request in requests]


def scores_of(cases: Cases) -> list[float]:
    return [score for _, response in cases for score in response.scores or ()]


def ours(work: Work, batch_size: int | None = None) -> Timing:
    requests, backend = work.requests(), work.loaded(batch_size)
    assert backend.engine.scorer  # Loads the weights.
    if not requests[0].picture:  # A picture would stay encoded, and so be left out of the time.
        answered(backend, requests[:1])
    return timed(lambda: answered(backend, requests))


def loaded_by_lm_eval(work: Work, batch_size: int) -> Any:
    from lm_eval.models.huggingface import HFLM

    from grounded_bench_lm_eval.engine import weights_as_saved

    with weights_as_saved():
        model = HFLM(
            work.pretrained,
            dtype=work.dtype,
            device=work.device,
            batch_size=batch_size,
            softmax_dtype=None if work.dtype == "auto" else "float32",
        )
    work.equip(model.model)
    return model


def lm_eval(work: Work, cases: Cases, batch_size: int) -> Timing:
    from lm_eval.api.instance import Instance

    model = loaded_by_lm_eval(work, batch_size)

    def score(texts: Sequence[tuple[str, str]]) -> list[float]:
        instances = [Instance("loglikelihood", {}, pair, index) for index, pair in enumerate(texts)]
        return [found for found, _ in model.loglikelihood(instances, disable_tqdm=True)]

    lead = f"{SENTINEL} " if SENTINEL in cases[0][1].input else ""
    texts = [(response.input, lead + choice) for _, response in cases for choice in response.choices]
    distinct = list(dict.fromkeys(texts))
    score(distinct[:2])
    timing = timed(lambda: score(distinct))
    timing.found[:] = map(dict(zip(distinct, timing.found, strict=True)).get, texts)
    if lead:  # lm-eval can only score T5's sentinel as part of the answer. It is taken off, untimed.
        inputs = list(dict(texts))
        leads = dict(zip(inputs, score([(text, SENTINEL) for text in inputs]), strict=True))
        timing.found[:] = [total - leads[text] for (text, _), total in zip(texts, timing.found, strict=True)]
    return timing


def minicons(work: Work, cases: Cases, batch_size: int) -> Timing:
    from minicons import scorer

    masked, sentences = cases[0][1].method.startswith("pll"), [response.choices[0] for _, response in cases]
    model = (scorer.MaskedLMScorer if masked else scorer.IncrementalLMScorer)(work.pretrained, work.device)
    work.equip(model.model)
    model.tokenizer.batch_encode_plus = model.tokenizer  # Its name in transformers 4, which minicons calls.
    options = {"PLL_metric": "within_word_l2r"} if masked else {"bos_token": True}

    def score(texts: Sequence[str]) -> list[float]:
        ordered, found = sorted(texts, key=len), dict[str, float]()  # Sorting spares it most padding.
        for start in range(0, len(ordered), batch_size):
            batch = ordered[start : start + batch_size]
            sums = model.sequence_score(batch, reduction=lambda scores: scores.sum().item(), **options)
            found |= zip(batch, sums, strict=True)
        return [found[text] for text in texts]

    score(sentences[:1])
    return timed(lambda: score(sentences))


def plain_loop(work: Work, cases: Cases, batch_size: int) -> Timing:
    """A pass for each picture and prompt, from which every one-token answer is read."""
    import torch
    import transformers
    from PIL import Image

    processor = transformers.AutoProcessor.from_pretrained(work.pretrained)
    model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
        work.pretrained, dtype=work.dtype, device_map=work.device
    )
    work.equip(model)

    @torch.inference_mode()
    def score() -> Iterator[float]:
        for file, response in cases:
            images = [Image.open(str(file)).convert("RGB")]
            inputs = processor(text=response.input, images=images, return_tensors="pt", **work.options)
            logits = model(**inputs.to(work.device, model.dtype), logits_to_keep=1).logits
            for choice in response.choices:
                [token] = processor.tokenizer.encode(choice, add_special_tokens=False)
                yield logits[0, -1].float().log_softmax(-1)[token].item()

    return timed(lambda: list(score()))
