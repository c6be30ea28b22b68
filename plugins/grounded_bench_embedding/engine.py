"""Each carrier sentence is embedded whole, with the pooling that the model was trained with."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from grounded_bench.requests import BLANK, Request, Response
from grounded_bench.vectors import Embedded, PhraseError, cosines
from grounded_bench_local import (
    Engine,
    ModelLoader,
    has_unknown,
    mark_unknown_tokens,
    model_details,
    reserved_positions,
    retry_on_oom,
)

DEFAULT_BATCH = 128


class EmbeddingEngine(Engine):
    def __init__(self, loader: ModelLoader) -> None:
        super().__init__()
        self._loader, self._batch_size = loader, loader.settings.batch_size or DEFAULT_BATCH

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        for batch in cosines(requests, self._embed, "embedding_cosine"):
            yield mark_unknown_tokens(self._model.tokenizer, batch)

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        loader = self._loader
        with loader.loading():
            model = SentenceTransformer(
                loader.checkpoint.source,
                device=str(loader.device),
                revision=loader.checkpoint.commit,
                trust_remote_code=loader.options.trust_remote_code,
                model_kwargs={"dtype": loader.options.dtype},
            )
        return self.own(model)

    def _embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        model, texts = self._model, [carrier.replace(BLANK, phrase) for phrase in phrases]
        special = {*model.tokenizer.all_special_ids}
        token_limit, config = model.max_seq_length, getattr(model.transformers_model, "config", None)
        if config and (reserved := reserved_positions(config)):
            token_limit = min(token_limit, config.max_position_embeddings - reserved)
        token_limit -= model.tokenizer.num_special_tokens_to_add()
        encoded = model.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        for phrase, tokens in zip(phrases, encoded, strict=True):
            found = special.intersection(tokens)
            if found and not has_unknown(model.tokenizer, phrase):  # The carrier's are only counted.
                found.discard(model.tokenizer.unk_token_id)
            if found:
                name = model.tokenizer.convert_ids_to_tokens(min(found))
                raise PhraseError(phrase, f"this model reads part of {phrase!r} as the special token {name}.")
            if len(tokens) > token_limit:  # The library would cut it in silence.
                raise PhraseError(
                    phrase, f"the text is {len(tokens)} tokens long, and the model takes {token_limit}."
                )
        vectors = retry_on_oom(
            lambda: model.encode(texts, batch_size=self._batch_size, show_progress_bar=False), self._shrink
        )
        return Embedded(vectors, model_details(model, "embedding", self._loader.settings.batch_size))

    def _shrink(self) -> bool:
        size, self._batch_size = self._batch_size, max(self._batch_size // 2, 1)
        return size > 1
