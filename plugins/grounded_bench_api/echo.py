"""Scoring text from prompt log-probabilities: the completions endpoint with `echo`."""

from collections import Counter

from grounded_bench.errors import BenchError
from grounded_bench.requests import Cloze, Response, Sentence, before_blank, continuations
from grounded_bench_api.chat import details_of, usage_of
from grounded_bench_api.client import Body, Client, Failed, Rejected

SENT = {"echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
METHOD = "prompt_logprobs"
PROBE = "Zebras graze on the plain."


class Echo:
    def __init__(self, client: Client, start_token: str) -> None:
        self._client, self._start = client, start_token
        self.probe_reply: Body = {}

    def works(self) -> bool:
        """Whether a whole sentence gets scored. Servers accept `echo` and ignore it.

        No server scores a prompt's first token, so that must be a start token and not the first word.
        """
        try:
            self.probe_reply, _ = self._scored(self._start + PROBE)
        except (Failed, Rejected, _NoScores):
            return False
        first, second, *_ = (token.strip(" ▁Ġ") for token in _tokens(self.probe_reply))
        if second and PROBE.startswith(second) and not (first and PROBE.startswith(first)):
            return True
        if self._start:
            raise BenchError(
                f"With start_token={self._start}, the server's text begins {first!r}, {second!r}."
            )
        return False

    def sentence(self, request: Sentence) -> Response:
        reply, scores = self._scored(self._start + request.text)
        details = details_of(reply) | {"start_token": _tokens(reply)[0]}
        return Response(
            "", (request.text,), (sum(scores),), (len(scores),), METHOD, details, usage=usage_of(reply)
        )

    def cloze(self, request: Cloze) -> Response:
        context, choices = continuations(before_blank(request), request.answers)
        calls = [self._scored(self._start + context + choice) for choice in choices]
        spelled = [_tokens(reply)[: len(scores)] for reply, scores in calls]
        # The answers begin where their tokens first differ, and no later than any one's last token.
        shared = next(
            (i for i, tokens in enumerate(zip(*spelled, strict=False)) if len(set(tokens)) > 1),
            min(map(len, spelled)),
        )
        endings = [scores[shared - 1 :] for _, scores in calls]
        usage: Counter[str] = sum((Counter(usage_of(reply)) for reply, _ in calls), Counter())
        scores, tokens = tuple(map(sum, endings)), tuple(map(len, endings))
        return Response(
            self._start + context, choices, scores, tokens, METHOD, details_of(calls[0][0]), usage=usage
        )

    def _scored(self, text: str) -> tuple[Body, list[float]]:
        """The reply, and the log-probability of each token of `text` after the first."""
        reply: Body = self._client.complete(prompt=text, **SENT) | {"sent": SENT}
        count = (reply.get("usage") or {}).get("prompt_tokens") or 0
        scores = ((reply["choices"][0].get("logprobs") or {}).get("token_logprobs") or [])[1:count]
        if not scores or len(scores) != count - 1 or None in scores or not any(scores):
            raise _NoScores(
                "the server stopped giving prompt log-probabilities. method=generate does without them."
            )
        return reply, scores


def _tokens(reply: Body) -> list[str]:
    return list(reply["choices"][0]["logprobs"]["tokens"])


class _NoScores(BenchError):
    pass
