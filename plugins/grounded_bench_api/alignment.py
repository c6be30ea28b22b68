"""Finding the tokens that a server echoes in the text that it was sent."""

import re
from collections.abc import Sequence

from grounded_bench import BenchError
from grounded_bench.requests import Span

MISMATCH = "the server's tokens do not spell the text, so its scores cannot be divided among the words."
_SPACES = str.maketrans("▁ĠĊ", "  \n")
_WORD = re.compile(r"\s*(\S*)")
_GARBLED = re.compile(r"[^\x00-\x7f]|^bytes:|^<0x")


def spelled(tokens: Sequence[str]) -> str:
    return "".join(tokens).translate(_SPACES)


def spans_in(text: str, tokens: Sequence[str]) -> list[Span]:
    """Where each token lies. Servers may drop a token's space, and garble one that is part of a character."""
    spans: list[Span] = []
    reached = 0
    while len(spans) < len(tokens):
        token, (start, word_end) = tokens[len(spans)], _next_word(text, reached)
        pieces = filter(None, [token.strip(), spelled([token]).strip()])
        if piece := next((piece for piece in pieces if text.startswith(piece, start)), None):
            spans.append((start, reached := start + len(piece)))
        elif not spelled([token]).strip():  # White space, or the first bytes of the next token's character.
            spans.append((reached, max(end := min(reached + max(len(token), 1), start), reached + 1)))
            reached = end
        else:
            count, reached = _garbled(text, start, word_end, tokens[len(spans) :])
            spans += [(start, reached)] * count
    if text[reached:].strip():
        raise BenchError(MISMATCH)
    return spans


def _next_word(text: str, start: int) -> Span:
    found = _WORD.match(text, start)
    return found.span(1) if found else (start, start)


def _garbled(text: str, start: int, word_end: int, tokens: Sequence[str]) -> tuple[int, int]:
    """How many tokens come before the next that can be read, or the next word, and where they end."""
    count, end = len(tokens), word_end
    for place, token in enumerate(tokens[1:], 1):
        piece = spelled([token])
        found = text.find(piece, start + 1, word_end) if piece else -1
        if found >= 0 or piece[:1].isspace() or not _GARBLED.search(piece):
            count, end = place, found if found >= 0 else word_end
            break
    if text[start:end].isascii() or not _GARBLED.search(spelled(tokens[:1])):
        raise BenchError(MISMATCH)
    return count, end
