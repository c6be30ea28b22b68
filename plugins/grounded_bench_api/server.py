"""What a server can really do, found by trying it. Nothing is guessed from a name."""

import io
from collections.abc import Sequence
from functools import cached_property, partial

from grounded_bench.pictures.picture import Picture
from grounded_bench.requests import BLANK
from grounded_bench.vectors import Embedded
from grounded_bench_api.chat import Chat, usage_of
from grounded_bench_api.client import Body, Client, Failed, Rejected, ServerError
from grounded_bench_api.echo import Echo
from grounded_bench_api.options import ApiOptions

QUESTION = "Is ice cold? Answer Yes or No."
OPEN_QUESTIONS = ("Is it going to rain today? Answer {}.", "Which do you choose, {}? Reply with that alone.")
FEWEST_PICTURE_TOKENS = 4
"""A dropped picture can still leave a separator or two."""
BLIND_ADVICE = "pictures=False runs picture tasks blind."


class Server:
    def __init__(self, options: ApiOptions) -> None:
        self.client = Client(options)
        self.chat = Chat(self.client, options)
        self.echo = Echo(self.client, options.start_token)
        self._covered: dict[tuple[str, ...], bool] = {}

    @cached_property
    def _first_reply(self) -> Body:
        return self.chat.find_budget(QUESTION, ("Yes", "No"))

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
        reply = self._first_reply if through_chat else self.echo.probe_reply
        return reply.get("model")

    @cached_property
    def embedding_probe(self) -> Embedded | str:
        """A first vector, or why there is none."""
        try:
            return self.embed(BLANK, ["ice"])
        except (Failed, Rejected) as error:
            return f"the server gives no embeddings for this model ({error})."

    def embed(self, carrier: str, phrases: Sequence[str]) -> Embedded:
        reply = self.client.embed([carrier.replace(BLANK, phrase) for phrase in phrases])
        vectors = {each.get("index"): each.get("embedding") for each in reply.get("data", ())}
        if vectors.keys() != {*range(len(phrases))} or not all(
            isinstance(each, list) and each and isinstance(each[0], int | float) for each in vectors.values()
        ):
            raise ServerError(f"{self.client.address} does not give one vector for each text.")
        served = {"served_model": str(reply["model"])} if reply.get("model") else {}
        return Embedded([vectors[index] for index in range(len(phrases))], served, usage_of(reply))

    @cached_property
    def picture_refusal(self) -> str | None:
        """Some servers drop a picture in silence. Only the prompt's token count shows it."""
        from PIL import Image

        Image.new("RGB", (224, 224), "red").save(file := io.BytesIO(), "PNG")
        picture = Picture.of("a probe", file.tell(), partial(bytes, file.getvalue()))
        without = usage_of(self._first_reply).get("prompt_tokens")
        try:
            counted = usage_of(self.chat.send(QUESTION, picture, self._first_reply["budget"])).get(
                "prompt_tokens"
            )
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
