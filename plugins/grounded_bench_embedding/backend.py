"""Each carrier sentence is embedded whole, with the pooling that the model was trained with."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from grounded_bench.errors import BenchError
from grounded_bench.requests import BLANK, Request, Response, Similarity
from grounded_bench.vectors import Embedded, PhraseError, cosines
from grounded_bench_hf.backend import HFBackend
from grounded_bench_hf.options import Options, only

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"


class EmbeddingBackend(HFBackend):
    serves = (Similarity,)
    libraries = (*HFBackend.libraries, "sentence-transformers")

    def _parse(self, args: Mapping[str, Any]) -> Options:
        if not find_spec("sentence_transformers"):
            raise BenchError("--model embedding needs another library: pip install sentence-transformers")
        keys = ("pretrained", "revision", "dtype", "trust_remote_code")
        return super()._parse({"pretrained": DEFAULT, **only(keys, args)})

    def refusal(self, request: Request) -> str | None:
        return None

    def _respond_here(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        return cosines(requests, self._embed, "embedding_cosine")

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
        from grounded_bench_hf.engine import facts_of

        model, texts = self._model, [carrier.replace(BLANK, phrase) for phrase in phrases]
        special = {*model.tokenizer.all_special_ids}
        room = model.max_seq_length - model.tokenizer.num_special_tokens_to_add()
        encoded = model.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        for phrase, tokens in zip(phrases, encoded, strict=True):
            if found := special.intersection(tokens):
                name = model.tokenizer.convert_ids_to_tokens(min(found))
                raise PhraseError(phrase, f"this model reads part of {phrase!r} as the special token {name}.")
            if len(tokens) > room:  # The library would cut it in silence.
                raise PhraseError(
                    phrase, f"the text is {len(tokens)} tokens long, and the model takes {room}."
                )
        vectors = model.encode(texts, batch_size=self._settings.batch_size or 128, show_progress_bar=False)
        return Embedded(vectors, facts_of(model, "embedding"))
