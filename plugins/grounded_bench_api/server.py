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

    @cached_property
    def picture_refusal(self) -> str | None:
        """Some servers drop a picture in silence. Only the prompt's token count shows it."""
        from PIL import Image

        Image.new("RGB", (224, 224), "red").save(file := io.BytesIO(), "PNG")
        picture = Picture.of("a probe", file.tell(), partial(bytes, file.getvalue()))
        without = self._first_reply.usage.get("prompt_tokens")
        try:
            counted = self.chat.send(QUESTION, picture, self.chat.first_budget).usage.get("prompt_tokens")
        except (Failed, Rejected) as error:
            return f"the server takes no picture for this model ({error}). {BLIND_ADVICE}"
        if not (without and counted):
            return (
                f"the server reports no token counts, so a dropped picture would go unnoticed. {BLIND_ADVICE}"
            )
        if counted < without + FEWEST_PICTURE_TOKENS:
            counts = f"a prompt is {without} tokens without one and {counted} with"
            return f"the server drops pictures: {counts}. {BLIND_ADVICE}"
        return None
