"""Putting our requests to an lm-eval model.

Where the checkpoint is known, they are tokenized by the `hf` backend's rules and lm-eval only computes.
Otherwise the texts go to lm-eval, which tokenizes them by its own.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import Any
from unittest.mock import patch

import lm_eval.models  # noqa: F401  (registers the model classes)
import torch
from lm_eval.api.instance import Instance
from lm_eval.api.registry import get_model, model_registry
from lm_eval.utils import handle_arg_string
from transformers import PreTrainedModel

from grounded_bench import BackendSettings, BenchError, first_line, unknown
from grounded_bench.requests import Request, RequestError, Response
from grounded_bench.utils import launcher
from grounded_bench_lm_eval.classes import HF_CLASSES
from grounded_bench_lm_eval.texts import texts_of
from grounded_bench_local import (
    Checkpoint,
    Engine,
    Family,
    ModelLoader,
    Options,
    Probe,
    choose_device,
    family_of,
    retry_on_oom,
)

CHUNK = 256
"""Requests per call, and so per write to the cache."""
DEFAULT_BATCH = 8
LOGGER = logging.getLogger("lm_eval")
LANGUAGE_HEADS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")


def weights_as_saved() -> AbstractContextManager[Any]:
    """lm-eval calls a bare `tie_weights()` after loading, which replaces the head of models such as flan-t5.

    transformers' own calls, which all have arguments, still go through.
    """
    tie = PreTrainedModel.tie_weights
    return patch.object(
        PreTrainedModel, "tie_weights", lambda model, *a, **k: (a or k) and tie(model, *a, **k)
    )


class LmEvalEngine(Engine):
    def __init__(
        self,
        name: str,
        args: Mapping[str, Any],
        options: Options,
        checkpoint: Checkpoint | None,
        settings: BackendSettings,
    ) -> None:
        super().__init__()
        self._log_level = LOGGER.level
        if name not in model_registry:
            raise unknown("lm-eval class", name, model_registry)
        try:
            self._class = get_model(name)
        except Exception as error:  # It imports an engine that may be absent.
            raise BenchError(f"Cannot load lm-eval's {name}: {first_line(error)}") from None
        self._name, self._options, self._settings = name, options, settings
        self._args = {
            key: handle_arg_string(value) if isinstance(value, str) else value for key, value in args.items()
        }
        self._family: Family | None = None
        if checkpoint:
            self._args |= {"pretrained": checkpoint.source} | (
                {"revision": checkpoint.commit} if checkpoint.commit else {}
            )
        if checkpoint and hasattr(self._class, "_loglikelihood_tokens") and "tokenizer" not in args:
            loader = ModelLoader(checkpoint, options, settings)
            config, tokenizer = loader.load("AutoConfig"), loader.load_tokenizer()
            if "prefix_token_id" in args:
                raise BenchError("--model_args: prefix_token_id would have no effect. Use start_token.")
            self._family = family_of(config)(config, tokenizer, options)

    @cached_property
    def _model(self) -> Any:
        device = self._settings.device or (
            choose_device(self._settings, self._options).type if self._name in HF_CLASSES else None
        )
        shared = {"batch_size": self._settings.batch_size or DEFAULT_BATCH, "device": device}
        LOGGER.setLevel(logging.ERROR)
        try:
            with weights_as_saved(), launcher.hidden(), torch.random.fork_rng(devices=[]):
                model = self._class.create_from_arg_obj(
                    self._args, {k: v for k, v in shared.items() if k not in self._args}
                )
        except Exception as error:  # Each class fails in its own way.
            raise BenchError(f"Cannot load lm-eval's {self._name}: {first_line(error)}") from None
        if isinstance(module := getattr(model, "model", None), torch.nn.Module):
            self.own(module)
        return model

    def close(self, failed: bool) -> None:
        LOGGER.setLevel(self._log_level)
        super().close(failed)

    def refusal(self, request: Request) -> str | None:
        if not self._family:
            return None
        if self._family.name == "masked":
            return "lm-eval scores no masked models. Use --model hf."
        saved_as = self._family.config.architectures or []
        if saved_as and not any(name.endswith(LANGUAGE_HEADS) for name in saved_as):
            return f"a {saved_as[0]} has no language head, and lm-eval would give it a random one."
        if reason := self._family.refusal(request):
            return reason
        if self._family.name != "causal" and self._family.encode(request).probes[0][0].targets[0][0] > 0:
            return "lm-eval cannot give this decoder the tokens that precede its answer. Use --model hf."
        return None

    def respond(self, requests: Sequence[Request]) -> Iterator[dict[Request, Response]]:
        ordered = sorted(requests, key=lambda request: len(request.text))
        for start in range(0, len(ordered), CHUNK):
            try:
                yield retry_on_oom(partial(self._answered, ordered[start : start + CHUNK]), self._shrink)
            except NotImplementedError:
                raise BenchError(
                    f"lm-eval's {self._name} gives no likelihoods. For a chat API, use --model api."
                ) from None

    def _answered(self, requests: Sequence[Request]) -> dict[Request, Response]:
        return self._by_tokens(requests, self._family) if self._family else self._by_texts(requests)

    def _shrink(self) -> bool:
        size = getattr(self._model, "batch_size_per_gpu", None)
        if not isinstance(size, int) or size == 1:
            return False
        self._model.batch_size_per_gpu = size // 2
        return True

    @property
    def _details(self) -> dict[str, str]:
        found = {key: getattr(self._model, key, None) for key in ("device", "batch_size")}
        return {"path": f"lm-eval {self._name}"} | {key: str(value) for key, value in found.items() if value}

    def _by_tokens(self, requests: Sequence[Request], family: Family) -> dict[Request, Response]:
        encoded = {request: family.encode(request) for request in requests}
        pairs = []
        for request, encoding in encoded.items():
            for choice, (probe,) in zip(encoding.choices, encoding.probes, strict=True):
                context, continuation = _split(probe)
                if len(context + continuation) >= getattr(self._model, "max_length", family.max_length):
                    raise RequestError(
                        request, f"lm-eval would cut the text to max_length={self._model.max_length}."
                    )
                pairs.append(((encoding.input, choice), context, continuation))
        scores = iter(self._likelihoods(pairs, family.rope_thresholds))
        return {
            request: Response(
                input=encoding.input,
                choices=encoding.choices,
                scores=tuple(next(scores) for _ in encoding.choices),
                tokens=tuple(len(probe.targets) for (probe,) in encoding.probes),
                method=encoding.method,
                details={"family": family.name, **self._details, **encoding.details},
                prefixes=encoding.prefixes,
                read_as=encoding.read_as,
            )
            for request, encoding in encoded.items()
        }

    def _likelihoods(self, pairs: Sequence[Any], thresholds: Sequence[int]) -> list[float]:
        """A call for each side of a longrope threshold, since lm-eval would mix them in one batch."""
        sides: dict[int, list[int]] = {}
        for index, (_, context, continuation) in enumerate(pairs):
            fed = len(context) + len(continuation) - 1
            sides.setdefault(sum(fed > threshold for threshold in thresholds), []).append(index)
        scores = {}
        for places in sides.values():
            found = self._model._loglikelihood_tokens([pairs[index] for index in places], disable_tqdm=True)
            scores.update({index: float(score) for index, (score, _) in zip(places, found, strict=True)})
        return [scores[index] for index in range(len(pairs))]

    def _by_texts(self, requests: Sequence[Request]) -> dict[Request, Response]:
        texts = {
            request: texts_of(request, self._model, self._options.apply_chat_template) for request in requests
        }
        pairs = [(text.context, choice) for text in texts.values() for choice in text.choices]
        instances = [Instance("loglikelihood", {}, pair, index) for index, pair in enumerate(pairs)]
        scores = (float(score) for score, _ in self._model.loglikelihood(instances))
        return {
            request: Response(
                input=text.context,
                choices=text.choices,
                scores=tuple(next(scores) for _ in text.choices),
                tokens=None,
                method="log_likelihood",
                details={**self._details, "tokenized_by": "lm-eval"},
                prefixes=text.prefixes,
                read_as=text.read_as,
            )
            for request, text in texts.items()
        }


def _split(probe: Probe) -> tuple[list[int], list[int]]:
    """A probe as lm-eval's context and continuation."""
    context = probe.input.source or probe.input.tokens[: probe.targets[0][0] + 1]
    return list(context), [token for _, token in probe.targets if isinstance(token, int)]
