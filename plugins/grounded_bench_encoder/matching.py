"""Answering a request by how well each of its captions matches the picture."""

from collections.abc import Callable, Mapping, Sequence

from torch import Tensor

from grounded_bench import BenchError
from grounded_bench.requests import Choice, Request, RequestError, Response, Sentence
from grounded_bench_local import Family, Tokens, read_as


def matching_refusal(request: Request) -> str | None:
    if request.picture is None:
        return "this model scores no text without a picture."
    if isinstance(request, Sentence) or (isinstance(request, Choice) and request.statements):
        return None
    return "this model matches captions, and the task gives no `statements` for its answers."


def caption_tokens(text: Family, caption: str) -> Tokens:
    text.require_plain(caption)
    return text.require_fit(text.tokenize([caption], special=True)[0])


def matched(
    request: Request, logits_of: Callable[[Sequence[str]], Tensor], text: Family, details: Mapping[str, str]
) -> Response:
    """`logits_of` gives the logit of each caption with the request's picture."""
    captions = request.statements if isinstance(request, Choice) else (request.text,)
    try:
        logits = logits_of(captions)
    except BenchError as error:
        raise RequestError(request, str(error)) from None
    decides = isinstance(request, Choice)
    return Response(
        input="",
        choices=captions,
        scores=tuple((logits.log_softmax(0) if decides else logits).tolist()),
        tokens=tuple(len(caption_tokens(text, caption)) for caption in captions),
        method="caption_against_opposite" if decides else "similarity",
        details=details,
        read_as=read_as(text.tokenizer, "", captions, request.picture),
    )
