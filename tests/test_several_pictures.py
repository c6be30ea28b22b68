"""Several pictures in one question: what each backend is shown, and in which order."""

import base64
import io
import pickle
import zlib

import pytest
import torch
from PIL import Image

import tiny_vision
from grounded_bench import BenchError, Picture
from grounded_bench.cli.validate import validate_tasks
from grounded_bench.data.pictures.picture import PictureSequence
from grounded_bench.requests import BLANK, Choice, Cloze, Generate, RequestError, Sentence
from grounded_bench.run.cache import ResponseCache
from grounded_bench_llava.image_cache import ImageCache
from grounded_bench_local.distributed import _portable
from plain import PlainVision
from servers import chat_reply, error, text_of
from support import answer, load, run, scores, trials_of

WORDS = ("Yes", "not red")
PAIRS = [(0, 1), (1, 0), (2, 3), (3, 2), (4, 5), (5, 4)]
KINDS = {
    "choice": {},
    "cloze": {"prompts": {"p": "The first is darker: {{ blank }}."}},
    "generation": {"choices": None},
    "minimal_pair": {"choices": None, "gold": None, "better": "{{ answer }}", "worse": "Never"}
    | {"prompts": {"p": "{{ sentence }}."}},
}


class PlainSeveral(PlainVision):
    def encode(self, text, images, special=True):
        return self.processor(text=[text], images=[images], add_special_tokens=special, return_tensors="pt")

    def chat(self, question, images):
        content = [{"type": "image"}] * len(images) + [{"type": "text", "text": question}]
        turn = [{"role": "user", "content": content}]
        return self.processor.apply_chat_template(turn, add_generation_prompt=True)

    def scores(self, request):
        images = [Image.open(picture.origin) for picture in request.pictures]
        if isinstance(request, Choice):
            return [self.answer(request.text, word, images) for word in WORDS]
        marker = self.chat("~", [None]).partition("USER: ")[2].partition("~")[0].strip()
        opening = f"{marker}\n" * len(images)
        if isinstance(request, Cloze):
            return [self.continuation(f"{opening}It is", f" {word}", images) for word in WORDS]
        start = "<s>" if self.processor.tokenizer("a")["input_ids"][0] == 2 else "<|endoftext|>"
        return [self.continuation(start + opening, request.text, images, special=False)]


@pytest.fixture
def sequences(tmp_path):
    """Two pictures of one size in both orders, and three of several sizes."""
    sizes = [(24, 24), (24, 24), (40, 20)]
    a, b, wide = (tiny_vision.noise(tmp_path / f"{n}.png", n, size) for n, size in enumerate(sizes))
    return [PictureSequence.joining(shown) for shown in ([a, b], [b, a], [wide, a, a])]


@pytest.fixture
def pair_task(make_task):
    def make(kind="choice", **keys):
        rows = "a,b,answer\n" + "".join(f"{a}.png,{b}.png,{'Yes' if a < b else 'No'}\n" for a, b in PAIRS)
        own = {"kind": kind, "image": ["{{ a }}", "{{ b }}"], "prompts": {"p": "Is the first darker?"}}
        folder = make_task(rows, **own | KINDS[kind] | keys)
        for number in range(7):
            Image.new("RGB", (8, 8), (number, 0, 0)).save(folder / f"{number}.png")
        return folder

    return make


@pytest.mark.parametrize("name", [name for name in tiny_vision.MODELS if name != "paligemma"])
def test_architecture_is_exact_on_its_expected_path(tmp_path, sequences, name):
    plain = PlainSeveral(*tiny_vision.save(tmp_path / "model", name))
    requests = [Choice("Is it true?", WORDS, shown) for shown in sequences]
    requests += [Cloze(f"It is {BLANK}.", WORDS, sequences[2]), Sentence("The cat.", sequences[2])]
    responses = answer(load(tmp_path / "model", backend="llava"), requests)
    assert scores(responses) == pytest.approx([x for r in requests for x in plain.scores(r)], abs=1e-3)
    assert {r.details["path"] for r in responses} == {"prefix_tree"}
    assert not any(response.warnings for response in responses)
    assert responses[0].scores != pytest.approx(responses[1].scores, abs=2e-3), "their order matters"


def test_paligemma_has_every_picture_in_its_prefix(tmp_path, sequences):
    plain, expected = PlainVision(*tiny_vision.save(tmp_path / "model", "paligemma")), []
    for shown in sequences:
        images = [Image.open(picture.origin) for picture in shown.parts]
        text = "<image>" * len(images) + "Is it?"
        inputs = plain.processor(text=[text], images=[images], suffix=["Yes"], return_tensors="pt")
        for key in ("input_ids", "attention_mask", "token_type_ids"):
            inputs[key] = inputs[key][:, :-1]
        expected.append(plain.tail(inputs, int((inputs["token_type_ids"] == 0).sum())))
    requests = [Choice("Is it?", ("Yes",), shown) for shown in sequences]
    responses = answer(load(tmp_path / "model", backend="llava"), requests)
    assert scores(responses) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["llava", "qwen2_vl"])
def test_a_reply_is_the_plain_greedy_one(tmp_path, sequences, name):
    plain = PlainSeveral(*tiny_vision.save(tmp_path / "model", name))
    requests = [Generate("Is it?", 4, shown) for shown in sequences]
    responses = answer(load(tmp_path / "model", backend="llava"), requests)
    for request, response in zip(requests, responses, strict=True):
        images = [Image.open(picture.origin) for picture in request.pictures]
        inputs = plain.encode(plain.chat("Is it?", images), images)
        with torch.no_grad():
            new = plain.model.generate(**inputs, do_sample=False, max_new_tokens=4)[0, -4:]
        assert response.reply[:2] == plain.processor.tokenizer.decode(new)[:2] != ""


def test_a_processor_that_takes_pictures_one_by_one_gets_each_its_own_pixels(sequences):
    class OneByOne:
        image_processor = tiny_vision.llava()[0].image_processor

        def __call__(self, images, **_):
            pixels = [self.image_processor(image, return_tensors="pt")["pixel_values"] for image in images[0]]
            return {"input_ids": torch.tensor([[5, 6]]), "pixel_values": torch.cat(pixels)}

    expected = OneByOne()([[part.open() for part in sequences[0].parts]])["pixel_values"]
    images = ImageCache(OneByOne(), {})
    with images.showing(sequences[0]):
        for _ in range(2):
            assert images.arguments(images.tokenize("a"), expected)["pixel_values"].equal(expected)


def test_a_chat_template_with_room_for_one_picture_is_refused(tiny_llava, sequences):
    backend = load(tiny_llava, backend="llava")
    backend.engine.images.processor.chat_template = "USER: <image>{{ messages[0].content[-1].text }}"
    with pytest.raises(RequestError, match="a place for 1 of the 2 pictures"):
        answer(backend, [Choice("Is it?", WORDS, sequences[0])])


@pytest.mark.parametrize("kind", KINDS)
def test_every_request_of_a_kind_shows_all_pictures_in_order(pair_task, kind):
    for as_questions in (False, True):
        for trial in trials_of(pair_task(kind), sees=True, as_questions=as_questions):
            own = [trial.item.values["a"], trial.item.values["b"]] * (trial.condition == "default")
            for request in trial.requests:
                assert [picture.origin[-5:] for picture in request.pictures] == own


def test_controls_samples_and_figures(pair_task, scripted):
    def score(text, option):
        shown = [picture.open().getpixel((0, 0))[0] for picture in scripted.current.pictures]
        return -1.0 - (option != ("Yes" if shown == sorted(shown) else "No"))

    scripted.sees_several, scripted.score = True, score
    result, samples = run(pair_task(), "scripted", controls="blind,shuffled")
    own, blind, shuffled = (samples[start::3] for start in range(3))
    assert [line["pictures"] for line in own] == [[f"{a}.png", f"{b}.png"] for a, b in PAIRS]
    assert not any("pictures" in line for line in blind)
    for line, other in zip(own, shuffled, strict=True):
        assert len({*line["pictures"], *other["pictures"]}) == 4
    lucky = sum((s["pictures"] == sorted(s["pictures"])) == (s["gold"] == "Yes") for s in shuffled) / 6
    gains = {name: gain["mean"] for name, gain in result["gains"]["accuracy"].items()}
    assert (result["mean"], gains) == (1, pytest.approx({"blind": 0.5, "shuffled": 1 - lucky}))
    assert len({line["cluster"] for line in own}) == 3, "both orders of a pair are one cluster"


def test_the_shuffled_control_keeps_a_picture_that_all_items_show(pair_task, scripted):
    scripted.sees_several = True
    _, samples = run(pair_task(image=["6.png", "{{ b }}"]), "scripted", controls="shuffled")
    for own, other in zip(samples[::2], samples[1::2], strict=True):
        assert other["pictures"][0] == "6.png"
        assert other["pictures"][1] != own["pictures"][1]


def test_a_backend_that_knows_one_picture_is_never_given_the_first(pair_task, scripted, sequences, tmp_path):
    tiny_vision.save_encoder(tmp_path / "clip", "clip")
    for backend, args in [("scripted", {}), ("encoder", {"pretrained": str(tmp_path / "clip")})]:
        with pytest.raises(BenchError, match="shows 2 pictures in one question, and this backend takes only"):
            run(pair_task(statements=["Darker.", "Lighter."]), backend, model_args=args)
    assert not scripted.asked
    with pytest.raises(BenchError, match="must read them from `pictures`"):
        Choice("Is it?", WORDS, sequences[0]).picture.open()


def test_cache_keys_follow_the_order_and_those_of_one_picture_are_as_ever(sequences):
    key = ResponseCache(None)._key
    first = sequences[0].parts[0]
    shown = [*sequences, first, PictureSequence.joining([first, first]), None]
    assert len({key("m", Choice("Is it?", WORDS, picture)) for picture in shown}) == 6
    one, none = (key("m", Choice("Is it?", WORDS, picture)) for picture in (Picture("0a", "", bytes), None))
    assert (one[:12], none[:12]) == ("70f47106f721", "a89bdbfba25d")


def test_another_process_gets_every_picture_without_the_files(sequences, tmp_path):
    requests = [Choice("Is it?", WORDS, shown) for shown in sequences]
    expected = [[picture.read() for picture in request.pictures] for request in requests]
    sent = pickle.dumps(_portable(requests))
    for file in tmp_path.glob("*.png"):
        file.unlink()
    assert pickle.loads(sent) == requests
    assert [[picture.read() for picture in r.pictures] for r in pickle.loads(sent)] == expected


def test_validate_checks_the_later_pictures_too(pair_task, tmp_path):
    folder = pair_task(image=["{{ a }}", "6.png"])
    assert "is valid" in list(validate_tasks(folder, tmp_path, []))[-1]
    (folder / "6.png").write_text("no picture")
    with pytest.raises(BenchError, match=r"6\.png is not a picture"):
        list(validate_tasks(folder, tmp_path, []))


def seeing(most, rejects=False):
    """A server that reads the first `most` pictures, and says Yes if they grow lighter."""

    def reply(body):
        parts = content if isinstance(content := text_of(body), list) else []
        files = [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts[:-1]]
        if rejects and len(files) > most:
            return error(400, "At most 1 image may be provided.")
        reds = [Image.open(io.BytesIO(file)).getpixel((0, 0))[0] for file in files[:most]]
        yes = reds == sorted(reds) if reds else zlib.crc32(str(content).encode()) % 2
        status, found, headers = chat_reply("Yes" if yes else "No")
        return status, found | {"usage": {"prompt_tokens": 20 + 50 * len(reds)}}, headers

    return reply


def test_a_server_gets_the_pictures_in_order(api, pair_task):
    result, samples = api.run(seeing(2), pair_task())
    assert [line["reply"] for line in samples[::2]] == ["Yes", "No"] * 3
    assert (result["mean"], result["conditions"]["blind"]["mean"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        (seeing(1), "drops pictures: a prompt is 70 tokens with 1 and 70 with 2"),
        (seeing(1, rejects=True), "does not take 2 pictures at once .*At most 1 image"),
    ],
)
def test_a_server_that_takes_one_picture_is_refused(api, pair_task, server, cause):
    with pytest.raises(BenchError, match=cause):
        api.run(server, pair_task())
