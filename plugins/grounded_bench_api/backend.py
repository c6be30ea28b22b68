"""The backend as the core sees it."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

from grounded_bench import Backend, BackendSettings, BenchError
from grounded_bench.redaction import SHORTEST_KEY
from grounded_bench.requests import (
    Choice,
    Cloze,
    Generate,
    Passage,
    Request,
    RequestError,
    Response,
    Sentence,
    Similarity,
    by_picture,
)
from grounded_bench_api.options import SECRET_NAME, TRANSPORT, ApiOptions
from grounded_bench_api.pool import Batch, Pool, Postponed

if TYPE_CHECKING:
    from grounded_bench_api.server import Server

SCORING_VERSION = 2
SPECIAL_TOKEN = re.compile(
    r"<[|\uff5c]\S+?[|\uff5c]>|</?s>|<(?:image|bos|eos|\w+_of_\w+)>|\[/?(?:INST|MASK)\]"
)
"""A server does not say which its model has, so these are the forms that common models use."""
COVERAGE_PROBES = 32
"""A task with more sets of answers is read from replies, unprobed. A bank of prompts has about 16."""


class ApiBackend(Backend):
    sees_several = True
    serves = (Choice, Cloze, Generate, Passage, Sentence, Similarity)

    def __init__(self, settings: BackendSettings) -> None:
        if secret := next((key for key in settings.args if SECRET_NAME.fullmatch(key)), None):
            raise BenchError(
                f"{secret} is not an option, since options are saved. Set OPENAI_API_KEY instead, "
                "or name another variable with api_key_env=."
            )
        self._options = ApiOptions.parse_from(settings.args, "--model_args")
        key = os.environ.get(self._options.api_key_env or "", "").strip()
        if len(key) >= SHORTEST_KEY and key in self._options.model_dump_json(exclude=TRANSPORT):
            raise BenchError("--model_args holds the key, and options are saved with the result.")
        if settings.device or settings.batch_size:
            raise BenchError(
                "--device and --batch_size do not apply to an API. Use concurrency= in --model_args."
            )
        self.name, self.sees = self._options.model, self._options.pictures
        self._method = "generation"
        self._covered = False
        self._served: str | None = None
        self._pool: Pool | None = None

    @cached_property
    def _server(self) -> Server:
        from grounded_bench_api.server import Server

        return Server(self._options)

    def needs_questions(self, request: Request) -> bool:
        if not isinstance(request, Cloze | Sentence):
            return False
        if self._options.method != "generate" and not request.picture and self._server.echoes:
            return False
        return self._options.method != "likelihood"

    def for_task(self, requests: Sequence[Request]) -> Backend:
        """Fix one method for the whole task, before any work."""
        server, bound = self._server, copy.copy(self)
        if isinstance(requests[0], Similarity):
            probe, bound._method = server.embedding_probe, "embedding_cosine"
            bound._served = None if isinstance(probe, str) else probe.details.get("served_model")
            return bound
        questions = [request for request in requests if isinstance(request, Choice)]
        chats = bool(questions) or isinstance(requests[0], Generate)
        bound._served = server.served_model(through_chat=chats or not server.echoes)
        if not chats:
            bound._method = "prompt_logprobs"
        elif questions and self._options.method != "generate":
            offered = dict.fromkeys(question.answers for question in questions)
            bound._covered = len(offered) <= COVERAGE_PROBES and all(map(server.covers, offered))
            if bound._covered or self._options.method == "likelihood":
                bound._method = "top_logprobs"
        return bound

    def identity(self) -> dict[str, Any]:
        credentials = self._server.client.credentials
        return {
            "model": self.name,
            "base_url": credentials.address,
            **({"query_hash": credentials.query_hash()} if credentials.query else {}),
            "served_model": self._served,
            "method": self._method,
            "options": self._options.model_dump(
                exclude={"model", "method", *TRANSPORT}, exclude_defaults=True
            ),
            "scoring_version": SCORING_VERSION,
        }

    def check_cached(self, cached: Mapping[Request, Response]) -> None:
        from grounded_bench_api.drift import has_drifted

        def ask(requests: Sequence[Request]) -> Batch:
            fresh: dict[Request, Response] = {}
            with suppress(Postponed):
                for batch in self._pool_for(requests).run():
                    fresh |= batch
            return fresh

        if has_drifted(cached, ask):
            raise BenchError(
                f"{self._server.client.credentials.address} no longer gives the replies that are cached for "
                f"{self.name}, so it seems to serve another model under that name. Give this one a label of "
                "its own with revision=LABEL in --model_args, or pass --no_cache."
            )

    def cost_notes(self, requests: Sequence[Request]) -> Sequence[str]:
        notes = []
        if (pictures := max(len(request.pictures) for request in requests)) > 1:
            notes.append(f"Each request with pictures has {pictures} of them.")
        if any(isinstance(request, Cloze) for request in requests):
            count = sum(len(request.answers) if isinstance(request, Cloze) else 1 for request in requests)
            notes.append(
                f"A server that gives prompt log-probabilities gets about {count:,} shorter ones instead."
            )
        return notes

    def arguments(self) -> dict[str, Any]:
        options = self._options.model_dump(exclude=TRANSPORT, exclude_defaults=True)
        return {**options, "base_url": self._server.client.credentials.address} | (
            {} if self.sees else {"pictures": False}
        )

    def refusal(self, request: Request) -> str | None:
        if isinstance(request, Similarity):
            return probe if isinstance(probe := self._server.embedding_probe, str) else None
        if isinstance(request, Cloze | Passage | Sentence):
            if request.picture:
                return "no API gives the probability of a sentence about a picture."
            if self._options.method == "generate" or not self._server.echoes:
                return "this task needs the log-probabilities of a prompt, from its first word on."
            return None
        if request.picture and (reason := self._server.picture_refusal(len(request.pictures))):
            return reason
        if self._method == "top_logprobs" and not self._covered:
            return "the server gives no log-probabilities that cover this task's answers."
        return None

    def respond(self, requests: Sequence[Request]) -> Iterator[Batch]:
        self._server.client.probing = False
        self._pool = self._pool_for(requests)
        return self._pool.run()

    def interrupt(self) -> Iterator[Batch]:
        return self._pool.interrupt() if self._pool else iter(())

    def close(self, failed: bool) -> None:
        if "_server" in vars(self):
            self._server.client.close()

    def _pool_for(self, requests: Sequence[Request]) -> Pool:
        stopped = self._server.client.stopped
        if self._method == "embedding_cosine":
            return Pool([partial(self._cosines, requests)], 1, stopped)
        # Neighbours share a picture or a prefix, which servers cache.
        ordered = [
            request
            for group in by_picture(requests).values()
            for request in sorted(group, key=lambda r: r.text)
        ]
        return Pool(
            [partial(self._answer, request) for request in ordered], self._options.concurrency, stopped
        )

    def _cosines(self, requests: Sequence[Request]) -> Iterator[Batch]:
        from grounded_bench.vectors import cosines
        from grounded_bench_api.server import TEXTS_AT_ONCE

        return map(self._from_one_model, cosines(requests, self._server.embed, self._method, TEXTS_AT_ONCE))

    def _answer(self, request: Request) -> list[Batch]:
        from grounded_bench_api.failures import ServerError, Unusable

        server = self._server
        try:
            if found := SPECIAL_TOKEN.search(" ".join([request.text, *getattr(request, "answers", ())])):
                raise BenchError(f"the text contains {found[0]!r}, which may be a special token.")
            if isinstance(request, Cloze):
                response = server.echo.cloze(request)
            elif isinstance(request, Sentence):
                response = server.echo.sentence(request)
            elif isinstance(request, Passage):
                response = server.echo.passage(request)
            elif isinstance(request, Choice) and self._method == "top_logprobs":
                response = server.chat.by_logprobs(request)
            else:
                response = server.chat.by_generation(cast(Choice | Generate, request))
        except Unusable as error:
            raise Postponed(request, str(error)) from None
        except ServerError:
            raise
        except BenchError as error:
            raise RequestError(request, str(error)) from None
        return [self._from_one_model({request: response})]

    def _from_one_model(self, batch: Batch) -> Batch:
        for response in batch.values():
            if (
                self._served
                and (served := response.details.get("served_model", self._served)) != self._served
            ):
                raise BenchError(
                    f"The server changed its model from {self._served} to {served} during the run."
                )
        return batch
