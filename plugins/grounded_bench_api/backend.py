"""The backend as the core sees it."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.errors import BenchError
from grounded_bench.requests import Choice, Cloze, Request, RequestError, Response, by_picture
from grounded_bench_api.options import TRANSPORT, ApiOptions
from grounded_bench_api.pool import concurrently

if TYPE_CHECKING:
    from grounded_bench_api.server import Server

SCORING_VERSION = 1
COVERAGE_PROBES = 8
"""A task with more sets of answers than this is not probed, and so is read from replies."""


class ApiBackend(Backend):
    def __init__(self, settings: BackendSettings) -> None:
        if secret := next((key for key in settings.args if key in ("api_key", "key", "token")), None):
            raise BenchError(
                f"{secret} is not an option, since options are saved. Set OPENAI_API_KEY instead."
            )
        self._options = ApiOptions.parse_from(settings.args, "--model_args")
        if settings.device or settings.batch_size:
            raise BenchError(
                "--device and --batch_size do not apply to an API. Use concurrency= in --model_args."
            )
        self.name, self.sees = self._options.model, self._options.pictures
        self._method = "generation"
        self._covered = False
        self._served: str | None = None

    @cached_property
    def _server(self) -> Server:
        from grounded_bench_api.server import Server

        return Server(self._options)

    def needs_questions(self, request: Request) -> bool:
        if isinstance(request, Choice):
            return False
        if self._options.method != "generate" and not request.picture and self._server.echoes:
            return False
        return self._options.method != "likelihood"

    def for_task(self, requests: Sequence[Request]) -> Backend:
        """Fix one method for the whole task, before any work."""
        server, bound = self._server, copy.copy(self)
        questions = [request for request in requests if isinstance(request, Choice)]
        bound._served = server.served_model(through_chat=bool(questions) or not server.echoes)
        if not questions:
            bound._method = "prompt_logprobs"
        elif self._options.method != "generate":
            offered = dict.fromkeys(question.answers for question in questions)
            bound._covered = len(offered) <= COVERAGE_PROBES and all(map(server.covers, offered))
            if bound._covered or self._options.method == "likelihood":
                bound._method = "top_logprobs"
        return bound

    def identity(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "base_url": self._server.client.address,
            "served_model": self._served,
            "method": self._method,
            "options": self._options.model_dump(
                exclude={"model", "method", *TRANSPORT}, exclude_defaults=True
            ),
            "scoring_version": SCORING_VERSION,
        }

    def refusal(self, request: Request) -> str | None:
        if not isinstance(request, Choice):
            if request.picture:
                return "no API gives the probability of a sentence about a picture."
            if self._options.method == "generate" or not self._server.echoes:
                return "this task needs the log-probabilities of a prompt, from its first word on."
            return None
        if request.picture and (reason := self._server.picture_refusal):
            return reason
        if self._method == "top_logprobs" and not self._covered:
            return "the server gives no log-probabilities that cover this task's answers."
        return None

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        client = self._server.client
        client.probing = False
        # Neighbours share a picture or a prefix, which servers cache.
        ordered = [
            each for group in by_picture(requests).values() for each in sorted(group, key=lambda r: r.text)
        ]
        return concurrently(self._answer, ordered, self._options.concurrency, client.stopped)

    def _answer(self, request: Request) -> Response:
        from grounded_bench_api.client import ServerError

        server = self._server
        try:
            if isinstance(request, Choice):
                read = (
                    server.chat.by_logprobs if self._method == "top_logprobs" else server.chat.by_generation
                )
                response = read(request)
            else:
                response = (
                    server.echo.cloze(request)
                    if isinstance(request, Cloze)
                    else server.echo.sentence(request)
                )
        except ServerError:
            raise
        except BenchError as error:
            raise RequestError(request, str(error)) from None
        if self._served and (served := response.details.get("served_model", self._served)) != self._served:
            raise BenchError(f"The server changed its model from {self._served} to {served} during the run.")
        return response
