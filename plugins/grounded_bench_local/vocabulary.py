"""What a vocabulary cannot read or write."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from grounded_bench import Picture
from grounded_bench.requests import BLANK, Request, Response
from grounded_bench.tasks.replies import first_line_of


def _ids(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    ids: list[list[int]] = tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
    return ids


def has_unknown(tokenizer: Any, text: str) -> bool:
    return tokenizer.unk_token_id in _ids(tokenizer, [text])[0]


def decoded(tokenizer: Any, tokens: Sequence[int]) -> str:
    """Special tokens are kept, since they may mark reasoning, and so is a space before punctuation."""
    return str(tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))


def read_as(tokenizer: Any, text: str, choices: Sequence[str], picture: Picture | None = None) -> str | None:
    """`Response.read_as`: all that the model can tell this request by, if any of it is unknown."""
    ids = _ids(tokenizer, [text, *choices])
    if not any(tokenizer.unk_token_id in tokens for tokens in ids):
        return None
    context, *answers = (decoded(tokenizer, tokens) for tokens in ids)
    shown = [f"[picture {picture.sha256[:12]}]"] if picture else []
    return " | ".join(filter(None, [*shown, context, *sorted(answers)]))


def mark_unknown_tokens(tokenizer: Any, batch: Mapping[Request, Response]) -> dict[Request, Response]:
    """Similarities, with `read_as` where their carrier sentence holds an unknown token."""
    carriers = {request.text for request in batch}
    unknown = {text for text in carriers if has_unknown(tokenizer, text.replace(BLANK, " "))}
    return {
        request: replace(response, read_as=read_as(tokenizer, response.input, response.choices))
        if request.text in unknown
        else response
        for request, response in batch.items()
    }


def unwritable(tokenizer: Any, texts: Sequence[str]) -> list[str]:
    """The texts whose own tokens, as a reply, would be read as some other text."""
    never = {tokenizer.unk_token_id, tokenizer.eos_token_id}
    return [
        text
        for text, ids in zip(texts, _ids(tokenizer, texts), strict=True)
        if never.intersection(ids) or first_line_of(decoded(tokenizer, ids))[0] != text
    ]
