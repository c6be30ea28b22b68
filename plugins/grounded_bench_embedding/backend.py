"""Each carrier sentence is embedded whole, with the pooling that the model was trained with."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from grounded_bench import BackendSettings, BenchError
from grounded_bench.requests import BLANK, Request, Response, Similarity
from grounded_bench.vectors import Embedded, PhraseError, cosines
from grounded_bench_hf.backend import HFBackend
from grounded_bench_hf.options import Options, only
from grounded_bench_hf.vocabulary import has_unknown, noting_unknown_carriers

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BATCH = 128


class EmbeddingBackend(HFBackend):
    serves = (Similarity,)
    libraries = (*HFBackend.libraries, "sentence-transformers")

    def __init__(self, settings: BackendSettings) -> None:
        super().__init__(settings)
        self._batch_size = settings.batch_size or DEFAULT_BATCH

    def _parse(self, args: Mapping[str, Any]) -> Options:
        if not find_spec("sentence_transformers"):
            raise BenchError("--model embedding needs another library: pip install sentence-transformers")
        keys = ("pretrained", "revision", "dtype", "trust_remote_code")
        return super()._parse({"pretrained": DEFAULT, **only(keys, args)})

    def refusal(self, request: Request) -> str | None:
        return None

    def _respond_here(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        for batch in cosines(requests, self._embed, "embedding_cosine"):
            yield noting_unknown_carriers(self._model.tokenizer, batch)

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        from grounded_bench_hf import loading

        device = loading.choose_device(self._settings, self._options)
        with loading.explained(self._checkpoint):
            return SentenceTransformer(
                self._checkpoint.source,
                device=str(device),
                revision=self._checkpoint.commit,
                trust_remote_code=self._options.trust_remote_code,
                model_kwargs={"dtype": self._dtype},
            )

    def _embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        from grounded_bench_hf.architectures import reserved_positions
        from grounded_bench_hf.engine import facts_of
        from grounded_bench_hf.memory import fitted

        model, texts = self._model, [carrier.replace(BLANK, phrase) for phrase in phrases]
        special = {*model.tokenizer.all_special_ids}
        room, config = model.max_seq_length, getattr(model.transformers_model, "config", None)
        if config and (reserved := reserved_positions(config)):
            room = min(room, config.max_position_embeddings - reserved)
        room -= model.tokenizer.num_special_tokens_to_add()
        encoded = model.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        for phrase, tokens in zip(phrases, encoded, strict=True):
            found = special.intersection(tokens)
            if found and not has_unknown(model.tokenizer, phrase):  # The carrier's are only counted.
                found.discard(model.tokenizer.unk_token_id)
            if found:
                name = model.tokenizer.convert_ids_to_tokens(min(found))
                raise PhraseError(phrase, f"this model reads part of {phrase!r} as the special token {name}.")
            if len(tokens) > room:  # The library would cut it in silence.
                raise PhraseError(
                    phrase, f"the text is {len(tokens)} tokens long, and the model takes {room}."
                )
        vectors = fitted(
            lambda: model.encode(texts, batch_size=self._batch_size, show_progress_bar=False), self._shrink
        )
        return Embedded(vectors, facts_of(model, "embedding", self._settings.batch_size))

    def _shrink(self) -> bool:
        size, self._batch_size = self._batch_size, max(self._batch_size // 2, 1)
        return size > 1
