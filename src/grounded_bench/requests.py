"""What a task asks of a model, and what comes back. Tasks and backends share nothing else."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TYPE_CHECKING, ClassVar, TypeVar

from grounded_bench.errors import BenchError

if TYPE_CHECKING:
    from grounded_bench.data.pictures.picture import Picture

# Unicode reserves these code points for a program's internal use, and items that hold one are refused.
BLANK = "\ufdd0"
SEPARATOR = "\ufdd1"
HIDDEN = "\ufdd3"
MARKERS = re.compile("[\ufdd0-\ufdef]")
NOTHING_BEFORE = "nothing comes before the blank, so a causal model has nothing to go on."
UNSPACED_SCRIPTS = ("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TIBETAN ", "TAI ", "JAVANESE ", "BALINESE ")
"""Those besides Chinese and Japanese that put no space between words, as their characters' names begin."""
Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Response:
    """One summed natural-log probability, and the number of tokens in it, per string scored.

    A backend that cannot score gives a `reply` and no scores, and the core reads the answer from it.
    """

    input: str
    """The exact text given to the tokenizer. Empty for a sentence."""
    choices: tuple[str, ...]
    """The exact strings scored."""
    scores: tuple[float, ...] | None
    tokens: tuple[int, ...] | None
    method: str
    """How the scores were read, such as `log_likelihood`."""
    details: Mapping[str, str] = field(default_factory=dict)
    """Facts for the result's provenance, such as the start token."""
    warnings: tuple[str, ...] = ()
    reply: str | None = None
    truncated: bool = False
    """Whether the token budget cut the reply off."""
    usage: Mapping[str, int] = field(default_factory=dict)
    """What a server reported that it cost, such as `prompt_tokens`. The result has the sums."""
    prefixes: tuple[tuple[int, int], ...] = ()
    """Pairs of places in `choices`, the tokens of the first being a proper prefix of those of the second."""
    read_as: str | None = None
    """Set only where the request holds tokens that the model does not know: its text as the model read it."""


@dataclass(frozen=True, slots=True)
class Ranking(Response):
    """The response to an `OpenCloze`. It has no `choices` and no `scores`."""

    rank: int | None = None
    """One more than the number of tokens likelier than the gold. None if the gold is not one token."""
    tied: int = 1
    """How many tokens are exactly as likely as the gold, itself included."""
    gold_token: str | None = None
    """The gold as the model spells it, such as `paris` for an uncased one. Set along with `rank`."""
    gold_score: float | None = None
    top: tuple[tuple[str, float], ...] = ()
    """The likeliest tokens, best first. Their scores and the gold's are natural-log probabilities."""


class Request:
    """The base of every request. A subclass is a frozen dataclass, whose name and fields key the cache.

    A field holds JSON values, or something with a `sha256`. One at its default is left out of the key, so
    that a type can gain a field and keep its cached responses.
    """

    __slots__ = ()
    response_type: ClassVar[type[Response]] = Response
    """A subclass of `Response` may add fields, which are cached with it."""
    unserved_advice: ClassVar[str] = ""
    """What to tell the user of a backend that does not serve this type."""
    text: str
    picture: Picture | None = None
    """Where there are several, it stands for them all: it can be compared, but not opened."""

    @property
    def pictures(self) -> tuple[Picture, ...]:
        """Every picture, in the order in which the model is to see them."""
        return self.picture.parts if self.picture else ()

    def readable(self) -> str:
        """The text, with its markers spelled out for a person."""
        return self.text.replace(BLANK, "___").replace(SEPARATOR, "[SEP]").replace(HIDDEN, "[MASK]")


_Request = TypeVar("_Request", bound=Request)


@dataclass(frozen=True, slots=True)
class Choice(Request):
    """Score each answer as the reply to `text`."""

    text: str
    answers: tuple[str, ...]
    picture: Picture | None = None
    statements: tuple[str, ...] = ()
    """For models that match captions and take no questions: what each answer claims, as a sentence."""


@dataclass(frozen=True, slots=True)
class Cloze(Request):
    """Score each answer in place of the one BLANK in `text`.

    SEPARATOR stands for the model's separator token, and is dropped for a model that has none.
    """

    text: str
    answers: tuple[str, ...]
    picture: Picture | None = None


@dataclass(frozen=True, slots=True)
class OpenCloze(Request):
    """Rank `gold` among all the model's tokens at the BLANK of a `Cloze`'s text, and give the `top_k`."""

    response_type: ClassVar[type[Response]] = Ranking
    unserved_advice: ClassVar[str] = (
        "A cloze without `choices` needs the model's tokenizer and the probabilities of its whole "
        "vocabulary. Use --model hf or llava, or give the task `choices`."
    )

    text: str
    gold: str
    top_k: int
    picture: Picture | None = None

    def offering(self, answer: str) -> Cloze:
        return Cloze(self.text, (answer,), self.picture)


@dataclass(frozen=True, slots=True)
class Sentence(Request):
    """Score the whole of `text`."""

    text: str
    picture: Picture | None = None


@dataclass(frozen=True, slots=True)
class TokenScores(Response):
    """The tokens that overlap a passage's part, each with its characters in the text and its score."""

    spans: tuple[Span, ...] = ()
    token_scores: tuple[float, ...] = ()
    space_scores: tuple[float, ...] | None = None
    """Before each token and after the last, the log-probability of any token that begins with a space, where
    one follows or the text ends, and elsewhere 0. None if the model cannot give it."""


@dataclass(frozen=True, slots=True)
class Passage(Request):
    """Score each token of the part `text[start:end]`. The rest of the text is its context."""

    response_type: ClassVar[type[Response]] = TokenScores
    text: str
    start: int
    end: int

    def places_among(self, spans: Sequence[Span]) -> range:
        """The places of the tokens that overlap the part, or the space before it."""
        start = self.start - self.text.endswith(" ", 0, self.start)
        if not (places := [n for n, span in enumerate(spans) if span[1] > start and span[0] < self.end]):
            raise BenchError("the sentence has no tokens for this model.")
        return range(places[0], places[-1] + 1)

    def as_far_as(self, last: Span) -> str:
        """All that matters to a model that reads from left to right, given the part's last token."""
        return self.text[: last[1] + 1].removesuffix(" ")


@dataclass(frozen=True, slots=True)
class Generate(Request):
    """Reply to `text` greedily, with one line. It may be cut off after `max_characters`."""

    text: str
    max_characters: int
    picture: Picture | None = None


@dataclass(frozen=True, slots=True)
class Similarity(Request):
    """Score how alike `phrase` is to each of `others`, with each standing at the BLANK in `text`."""

    text: str
    phrase: str
    others: tuple[str, ...]

    def readable(self) -> str:
        return self.text.replace(BLANK, self.phrase)


@dataclass(frozen=True, slots=True)
class Infill(Request):
    """Score each answer at the BLANK, given the text on both sides. HIDDEN stands for a masked word."""

    text: str
    answers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FirstTokens(Infill):
    """An `Infill` with one mask, at which only each answer's first token is scored.

    The response's `choices` are those tokens.
    """

    unserved_advice: ClassVar[str] = "It needs a masked model's tokenizer, so use --model hf."


class RequestError(BenchError):
    """A request that cannot be answered. The run adds the name of the item that it came from."""

    def __init__(self, request: Request, reason: str) -> None:
        super().__init__(reason)
        self.request = request

    def __reduce__(self) -> tuple[type, tuple[Request, str]]:
        return type(self), (self.request, str(self))


def without_separators(text: str) -> str:
    return text.replace(f" {SEPARATOR}", "").replace(SEPARATOR, "")


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that is written without spaces between words."""
    return _is_wide(character) or unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS)


def _is_wide(character: str) -> bool:
    """Chinese and Japanese, with their punctuation. Emoji and Korean are as wide, and take spaces."""
    return (
        unicodedata.east_asian_width(character) in ("W", "F", "H")
        and unicodedata.category(character) not in ("So", "Sk", "Sc", "Cn")
        and "HANGUL" not in unicodedata.name(character, "")
    )


def before_answer(text: str, answers: Iterable[str]) -> str:
    """`text`, and the one space that goes between it and its answers, if one does.

    None goes after a line break, after Chinese or Japanese, or between letters of a script without spaces,
    though a space that was typed after such letters stays.
    """
    context = text.rstrip(" ")
    if not context or context[-1].isspace():
        return context

    def opens_unspaced(characters: Iterable[str]) -> bool:
        return is_unspaced(next(filter(str.isalpha, characters), "a"))

    joined = _is_wide(context[-1]) or (
        opens_unspaced(reversed(context)) and any(map(opens_unspaced, answers))
    )
    return context if joined and context == text else f"{context} "


def whole_words(before: str, answers: Sequence[str], after: str = "") -> tuple[str, tuple[str, ...], str]:
    """Widen a blank that lies inside a word to the whole word, for a reader that cannot start inside one."""

    def in_word(character: str) -> bool:
        return unicodedata.category(character)[0] in "LMN" and not is_unspaced(character)

    stem = ending = ""
    if any(in_word(answer[0]) for answer in answers if answer):
        stem = "".join(takewhile(in_word, reversed(before)))[::-1]
    if any(in_word(answer[-1]) for answer in answers if answer):
        ending = "".join(takewhile(in_word, after))
    widened = tuple(stem + answer + ending for answer in answers)
    return before.removesuffix(stem), widened, after.removeprefix(ending)


def token_prefixes(answers: Sequence[tuple[Hashable, ...]]) -> tuple[tuple[int, int], ...]:
    """`Response.prefixes`, from the tokens of answers that are scored left to right after one context."""
    places: dict[tuple[Hashable, ...], list[int]] = {}
    for place, tokens in enumerate(answers):
        places.setdefault(tokens, []).append(place)
    lengths = sorted({*map(len, places)})
    return tuple(
        (shorter, longer)
        for longer, tokens in enumerate(answers)
        for length in lengths
        if length < len(tokens)
        for shorter in places.get(tokens[:length], ())
    )


def continuations(before: str, answers: Iterable[str]) -> tuple[str, tuple[str, ...]]:
    """A context and its continuations. A space belongs to the word after it."""
    context = before.rstrip(" ")
    return context, tuple(before[len(context) :] + answer for answer in answers)


def before_blank(request: Cloze) -> str:
    """What a causal model without a separator token continues."""
    before = without_separators(request.text).partition(BLANK)[0]
    if not before.strip():
        raise RequestError(request, NOTHING_BEFORE)
    return before


def by_picture(requests: Iterable[_Request]) -> dict[Picture | None, list[_Request]]:
    groups: dict[Picture | None, list[_Request]] = {}
    for request in requests:
        groups.setdefault(request.picture, []).append(request)
    return groups
