"""What a server can really do, found by trying it. Nothing is guessed from a name."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial

from grounded_bench import Picture
from grounded_bench.requests import BLANK
from grounded_bench.vectors import Embedded
from grounded_bench_api.chat import Chat
from grounded_bench_api.client import Client, Reply
from grounded_bench_api.echo import Echo
from grounded_bench_api.failures import Failed, Filtered, Rejected
from grounded_bench_api.options import ApiOptions
from grounded_bench_api.protocol import Message, vectors_in

QUESTION = "Is ice cold? Answer Yes or No."
OPEN_QUESTIONS = ("Is it going to rain today? Answer {}.", "Which do you choose, {}? Reply with that alone.")
FEWEST_PICTURE_TOKENS = 4
"""A dropped picture can still leave a separator or two."""
TEXTS_AT_ONCE = 96
"""In one request for embeddings. Google takes 100, and Cohere 96."""
BLIND_ADVICE = "pictures=False runs picture tasks blind."


class Server:
    def __init__(self, options: ApiOptions) -> None:
        self.client = Client(options)
        self.chat = Chat(self.client, options)
        self.echo = Echo(self.client, options.start_token)
        self._covered: dict[tuple[str, ...], bool] = {}
        self._picture_refusals: dict[int, str | None] = {}
        self._probe_replies: dict[int, Reply[Message]] = {}
        self._texts_at_once = TEXTS_AT_ONCE
        self._vector_size: int | None = None

    @cached_property
    def _first_reply(self) -> Reply[Message]:
        return self.chat.find_settings(QUESTION, ("Yes", "No"))

    @cached_property
    def echoes(self) -> bool:
        return self.echo.works()

    def covers(self, answers: tuple[str, ...]) -> bool:
        """The questions are not the task's, so that the method is the same whichever items are drawn."""
        if answers not in self._covered:
            listed = " or ".join(answers)
            self._covered[answers] = any(
                self.chat.covers(text.format(listed), answers) for text in OPEN_QUESTIONS
            )
        return self._covered[answers]

    def served_model(self, through_chat: bool) -> str | None:
        """The name that the server reports. Some answer to any name with whatever they have loaded."""
        return (self._first_reply.details if through_chat else self.echo.probe_details).get("served_model")

    @cached_property
    def embedding_probe(self) -> Embedded | str:
        """A first vector, or why there is none."""
        try:
            return self.embed(BLANK, ["ice"])
        except (Failed, Rejected) as error:
            return f"the server gives no embeddings for this model ({error})."

    def embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        """A server that rejects this many texts gets half as many from then on."""
        texts, usage = [carrier.replace(BLANK, phrase) for phrase in phrases], Counter[str]()
        vectors: list[list[float]] = []
        while part := texts[len(vectors) : len(vectors) + self._texts_at_once]:
            try:
                reply = self.client.embed(part, partial(vectors_in, count=len(part), size=self._vector_size))
            except Rejected as error:
                if len(part) == 1 or isinstance(error, Filtered):
                    raise
                self._texts_at_once = len(part) // 2
                continue
            vectors += reply.content
            usage.update(reply.usage)
            self._vector_size = len(vectors[0])
        return Embedded(vectors, reply.details, usage)

    def picture_refusal(self, count: int) -> str | None:
        """Some servers drop a picture in silence, or all but one. Only the prompt's token count shows it."""
        if count not in self._picture_refusals:
            self._picture_refusals[count] = self._probe_pictures(count)
        return self._picture_refusals[count]

    def _probe_pictures(self, count: int) -> str | None:
        if count > 1 and (reason := self.picture_refusal(1)):
            return reason
        try:
            fewer, counted = self._prompt_tokens(count - 1), self._prompt_tokens(count)
        except (Failed, Rejected) as error:
            what = "takes no picture" if count == 1 else f"does not take {count} pictures at once"
            return f"the server {what} for this model ({error}). {BLIND_ADVICE}"
        if not (fewer and counted):
            return (
                f"the server reports no token counts, so a dropped picture would go unnoticed. {BLIND_ADVICE}"
            )
        # Some models cut a lone picture into tiles, and so spend fewer tokens on two.
        if (abs(counted - fewer) if count == 2 else counted - fewer) < FEWEST_PICTURE_TOKENS:
            counts = (
                f"{fewer} tokens without one and {counted} with"
                if count == 1
                else f"{fewer} tokens with {count - 1} and {counted} with {count}"
            )
            return f"the server drops pictures: a prompt is {counts}. {BLIND_ADVICE}"
        return None

    def _prompt_tokens(self, pictures: int) -> int | None:
        if pictures not in self._probe_replies:
            shown = [_probe_picture(number) for number in range(pictures)]
            self._probe_replies[pictures] = (
                self.chat.send(QUESTION, shown, self.chat.first_budget) if shown else self._first_reply
            )
        return self._probe_replies[pictures].usage.get("prompt_tokens")


def _probe_picture(number: int) -> Picture:
    """Each has a colour of its own, since a server may keep only one of equal pictures."""
    from PIL import Image

    Image.new("RGB", (224, 224), (255, number % 256, 0)).save(file := io.BytesIO(), "PNG")
    return Picture.of("a probe", file.tell(), partial(bytes, file.getvalue()))
