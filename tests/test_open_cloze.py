"""A cloze over the whole vocabulary, against a plain forward pass and figures worked out by hand."""

import math
import zlib
from itertools import permutations
from statistics import fmean

import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

import tiny
import tiny_vision
from grounded_bench import BenchError, OpenCloze, Plan, Ranking, RunConfig, read_samples
from grounded_bench.cli.validate import validate_tasks
from grounded_bench.data.pictures.picture import PictureSequence
from grounded_bench.requests import BLANK, RequestError
from grounded_bench_lm_eval.export import export_tasks
from plain import Plain, PlainVision
from support import answer, load, run, trials_of

TEXTS = [("The", " chased the mouse."), ("The color of grass is", "."), ("The cat chased the", ", not red.")]
GOLDS = ["cat", "green", "mouse", "Yes"]
ROWS = "claim,answer\nThe cat chased the,mouse\nGrass is,green\nIt is a,zebra\nThe color is,green\n"
FAMILIES = {"gpt2": "AutoModelForCausalLM", "bert": "AutoModelForMaskedLM", "t5": "AutoModelForSeq2SeqLM"}


@pytest.fixture
def open_task(make_task):
    def make(rows=ROWS, **keys):
        prompts = {"p": "{{ claim }} {{ blank }}.", "q": "So: {{ claim }} {{ blank }}."}
        return make_task(rows, **{"kind": "cloze", "choices": None, "prompts": prompts} | keys)

    return make


def at_the_blank(plain, family, before, after):
    if family == "gpt2":
        return plain.log_probs(plain.ids(before))[-1]
    if family == "t5":
        return plain.log_probs(plain.ids(f"{before} <extra_id_0>{after}", True), decoder_input_ids=[0, 5])[-1]
    ids = plain.ids(f"{before}<mask>{after}", True)
    return plain.log_probs(ids)[ids.index(plain.tokenizer.mask_token_id)]


def assert_ranked_as(response, table, token):
    assert response.rank == table.argsort(descending=True).tolist().index(token) + 1
    assert response.gold_score == pytest.approx(table[token].item(), abs=1e-4)
    assert [score for _, score in response.top] == pytest.approx(table.topk(5).values.tolist(), abs=1e-4)


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("family", FAMILIES)
def test_ranks_are_those_of_a_plain_pass(request, family, batch_size):
    folder = request.getfixturevalue(f"tiny_{family}")
    plain = Plain(folder, FAMILIES[family])
    # This T5's tokenizer starts a target without a space.
    space, golds = ("", ["The", "a", "."]) if family == "t5" else (" ", GOLDS)
    cases = [(before, after, gold) for before, after in TEXTS for gold in [*golds, "zebra"]]
    requests = [OpenCloze(f"{before} {BLANK}{after}", gold, 5) for before, after, gold in cases]
    responses = answer(load(folder, batch_size), requests)
    for (before, after, gold), response in zip(cases, responses, strict=True):
        table = at_the_blank(plain, family, before, after)
        if gold == "zebra":
            assert (response.rank, response.gold_score) == (None, None)
            assert response.top[0][1] == pytest.approx(table.max().item(), abs=1e-4)
        else:
            assert_ranked_as(response, table, *plain.ids(space + gold))
    fast = "prefix_tree" if family == "gpt2" else "padded"
    assert {response.details["path"] for response in responses} == {"one_at_a_time" if batch_size else fast}


def test_with_pictures(tmp_path):
    plain = PlainVision(*tiny_vision.save(tmp_path / "model", "qwen2_vl"))
    a, b = (tiny_vision.noise(tmp_path / f"{n}.png", n) for n in range(2))
    requests = [
        OpenCloze(f"It is {BLANK}.", "red", 5, shown) for shown in (a, PictureSequence.joining([b, a]))
    ]
    for asked, response in zip(
        requests, answer(load(tmp_path / "model", backend="llava"), requests), strict=True
    ):
        images = [Image.open(picture.origin) for picture in asked.pictures]
        text = "<|vision_start|><|image_pad|><|vision_end|>\n" * len(images) + "It is"
        with torch.no_grad():
            logits = plain.model(**plain.processor(text=[text], images=[images], return_tensors="pt")).logits
        assert_ranked_as(
            response, logits[0, -1].log_softmax(-1), *plain.processor.tokenizer(" red").input_ids
        )


def with_biases(folder, words, biases):
    """A masked model whose logits are these, and 0 for every other token, whatever the text."""
    model = Plain(tiny.save(folder, "bert", "AutoModelForMaskedLM", words), "AutoModelForMaskedLM").model
    with torch.no_grad():
        model.get_output_embeddings().weight.zero_()
        for token, bias in biases.items():
            model.get_output_embeddings().bias[words.convert_tokens_to_ids(token)] = bias
    model.save_pretrained(folder)
    return folder


def test_the_leading_space_and_case_belong_to_the_token(tmp_path):
    biases = {"The": 4, "Ġthe": 3, "a": 2, "Ġcat": 1, "Ġred": 1}
    backend = load(with_biases(tmp_path, tiny.tokenizer("<s> $A </s>"), biases))
    cases = [
        (f"Is {BLANK}.", "the"),
        (f"{BLANK} cat.", "The"),
        (f"Is {BLANK}.", "Cat"),
        (f"Is {BLANK}.", "red"),
    ]
    cases += [(f"The ca{BLANK}.", "t")]
    inside, first, capital, tied, fused = answer(backend, [OpenCloze(*case, 3) for case in cases])
    assert (inside.rank, [word for word, _ in inside.top]) == (2, ["##The", "the", "##a"])
    assert (first.rank, [word for word, _ in first.top]) == (1, ["The", " the", "a"])
    assert (capital.rank, fused.rank, tied.rank, tied.tied) == (None, None, 4, 2)


def test_an_uncased_model_and_a_gold_that_it_does_not_know(tmp_path, open_task):
    tokens = ["[PAD]", "[UNK]", "[MASK]", "the", "a", "b", "c", "d", "so", ":", ".", "paris", "rome", "##s"]
    core = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}, unk_token="[UNK]"))
    core.normalizer, core.decoder = normalizers.BertNormalizer(), decoders.WordPiece(cleanup=False)
    core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    words = PreTrainedTokenizerFast(tokenizer_object=core, mask_token="[MASK]", unk_token="[UNK]")
    folder = with_biases(tmp_path / "model", words, {"paris": 4, "[UNK]": 3, "##s": 2, "rome": 1})
    task = open_task("claim,answer\na,Paris\nb,paris\nc,Rome\nd,Oslo\n", top_k=3)
    result, samples = run(task, model_args={"pretrained": str(folder)})
    assert [(s["prediction"], s["extra"]["rank"]) for s in samples[::2]] == [
        ("Paris", 1),
        ("paris", 1),
        ("paris", 4),
    ]
    assert [entry["word"] for entry in samples[0]["extra"]["top"]] == ["paris", "[UNK]", "##s"]
    assert result["mean"] == result["floor"] == pytest.approx(2 / 3), "a constant answer is at the floor"


def test_a_gold_of_several_tokens_is_left_out_or_wrong_and_never_silently(open_task, tiny_gpt2):
    args = {"model_args": {"pretrained": str(tiny_gpt2)}}
    result, samples = run(open_task(), **args)
    assert ({line["item"] for line in samples}, result["n_items"]) == ({"1", "2", "4"}, 3)
    assert result["partial"] == ["1 of 4 items left out, as the gold is not one token of this model"]
    assert any("'3' (the first under 'p')" in warning for warning in result["warnings"])
    assert len(read_samples("results")) == 6
    assert run(open_task(), **args)[1] == samples, "from the cache"
    kept, _ = run(open_task(unrankable="wrong"), **args)
    assert (kept["partial"], kept["n_items"], kept["floor"]) == ([], 4, 0.5)
    assert kept["metrics"]["mrr"]["mean"] == pytest.approx(result["metrics"]["mrr"]["mean"] * 3 / 4)
    assert any("For 1 of 4 items, such as item '3'" in warning for warning in kept["warnings"])
    with pytest.raises(BenchError, match=r"no item left .* 'zebra' at .*items.csv, line 2"):
        run(open_task("claim,answer\nIt is a,zebra\nIt is an,okapi\n"), **args)


def test_an_item_that_one_prompt_cannot_rank_is_left_out_under_all(open_task, tiny_bert):
    prompts = {"inside": "{{ claim }} {{ blank }}.", "first": "{{ blank }} {{ claim }}."}
    task = open_task("claim,answer\nA,mouse\nB,The\nC,cat\n", prompts=prompts)
    result, samples = run(task, model_args={"pretrained": str(tiny_bert)})
    assert [(line["item"], line["prompt"]) for line in samples] == [("2", "inside"), ("2", "first")]
    assert any("'1', '3' (the first under 'first')" in warning for warning in result["warnings"])


WORDS = ["ant", "bee", "cow", "dog", "eel"]


def scores_for(text):
    """They vary with the text, and often tie."""
    return {word: zlib.crc32(f"{text}{word}".encode()) % 4 for word in WORDS}


@pytest.fixture
def ranker(scripted):
    def ranking(request):
        scores = scores_for(request.text)
        own, top = scores[request.gold], sorted(scores.items(), key=lambda pair: -pair[1])
        rank, tied = 1 + sum(s > own for s in scores.values()), sum(s == own for s in scores.values())
        found = {"rank": rank, "tied": tied, "gold_token": request.gold, "gold_score": own - 5.0}
        return Ranking(request.text, (), None, None, "script", top=tuple(top), **found)

    scripted.serves = (OpenCloze,)
    scripted.respond = lambda requests: [{request: ranking(request) for request in requests}]


def test_every_figure_and_floor_by_trying_every_order(open_task, ranker):
    golds = [WORDS[int(math.sqrt(n * 7 % 24))] for n in range(30)]
    rows = "claim,answer,part\n" + "".join(f"c{n},{gold},{'ab'[n < 8]}\n" for n, gold in enumerate(golds))
    credits = {"accuracy": lambda r: r == 1, "accuracy_at_3": lambda r: r <= 3, "mrr": lambda r: 1 / r}
    orders = list(permutations(WORDS))

    def figure(credit, samples, weigh=lambda line: 1):
        weights = [*map(weigh, samples)]

        def earned(line):
            scores = scores_for(line["input"])
            fitting = (o for o in orders if [scores[w] for w in o] == sorted(scores.values(), reverse=True))
            return fmean(credit(order.index(line["gold"]) + 1) for order in fitting)

        fixed = (fmean([credit(order.index(s["gold"]) + 1) for s in samples], weights) for order in orders)
        return pytest.approx((fmean([*map(earned, samples)], weights), max(fixed)))

    result, samples = run(open_task(rows, top_k=3, slices="part"), "scripted")
    assert list(result["metrics"]) == list(credits)
    for name, credit in credits.items():
        assert (result["metrics"][name]["mean"], result["metrics"][name]["floor"]) == figure(credit, samples)
    part = result["slices"]["part"]["b"]
    assert (part["mean"], part["floor"]) == figure(credits["accuracy"], samples[:16])
    assert fmean(line["correct"] for line in samples) == pytest.approx(result["mean"])
    assert [s["value"] for s in samples] == [math.exp(scores_for(s["input"])[s["gold"]] - 5) for s in samples]
    assert any("ties for first place" in warning for warning in result["warnings"])

    metrics = {"plain": {}, "macro": {"use": "mrr", "options": {"balance": "part"}}}
    found = run(open_task(rows, tags="part", metrics=metrics), "scripted")[0]["metrics"]
    assert (found["plain"]["mean"], found["plain"]["floor"]) == figure(credits["accuracy"], samples)
    by_part = figure(credits["mrr"], samples, lambda line: 1 / {"a": 22, "b": 8}[line["tags"]["part"]])
    assert (found["macro"]["mean"], found["macro"]["floor"]) == by_part


def test_two_questions_about_each_item(open_task, ranker):
    rows = "claim,x,y\na,ant,bee\nb,ant,bee\nc,ant,cow\nd,dog,eel\n"
    prompt = {"x": "{{ claim }} x {{ blank }}", "y": "{{ claim }} y {{ blank }}"}
    task = open_task(rows, gold={"x": "{{ x }}", "y": "{{ y }}"}, prompts={"p": prompt}, top_k=2)
    floors = [figure["floor"] for figure in run(task, "scripted")[0]["metrics"].values()]
    assert floors == [0.5, None, pytest.approx((3 + 1 / 2 + 2 + 1 / 2 + 1 / 3) / 8)]


def test_examples_are_solved(open_task):
    text = trials_of(open_task(num_fewshot=3))[0].asked.requests[0].readable()
    assert "It is a zebra.\n\n" in text
    assert text.endswith("\n\nThe cat chased the ___.")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"top_k": 0}, r"task.yaml, line \d+: top_k: .*greater than or equal to 1"),
        ({"choises": ["a", "b"]}, "Did you mean 'choices'"),
        ({"metrics": {"m": {"options": {"rule": "per_token"}}}}, r"line \d+: a `rule` ranks `choices`"),
        ({"metrics": {"m": {"use": "accuracy_at_k", "options": {"k": 0}}}}, "option 'k'"),
        (
            {"choices": ["mouse", "green", "zebra"], "metrics": {"m": {"use": "mrr"}}},
            "only a cloze task without",
        ),
        ({"prompts": {"p": "It is {{ blank }}, {{ claim }}."}}, "the same text for every item"),
    ],
)
def test_bad_task_files(open_task, tiny_gpt2, keys, message):
    with pytest.raises(BenchError, match=message):
        run(open_task(**keys), model_args={"pretrained": str(tiny_gpt2)})


def test_validate_finds_one_text_with_several_golds(open_task, tmp_path):
    lines = validate_tasks(open_task(f"{ROWS}Grass is,red\n"), tmp_path, [])
    assert any("line 6: under 'p', the same as" in line for line in lines)
    with pytest.raises(BenchError, match="the same text for every item"):
        list(validate_tasks(open_task(prompts={"p": "It is {{ blank }}."}), tmp_path, []))


def test_what_cannot_rank_a_vocabulary_refuses(open_task, api, tiny_gpt2, tmp_path):
    with pytest.raises(BenchError, match=r"whole vocabulary\. Use --model hf"):
        api.run(task=open_task())
    assert not api.seen
    with pytest.raises(BenchError, match="only answers questions"):
        run(open_task(), model_args={"pretrained": str(tiny_gpt2), "method": "generate"})
    with pytest.raises(BenchError, match=r"Cannot export kitchen: .*`choices`"):
        list(export_tasks(Plan(RunConfig(["kitchen"], tmp_path, [open_task()])), tmp_path))


def test_scores_that_are_not_finite_are_an_error(tiny_gpt2):
    backend = load(tiny_gpt2)
    head = backend.engine.scorer.forward.model.get_output_embeddings()
    head.register_forward_hook(lambda *args: args[-1] * math.nan)
    with pytest.raises(RequestError, match="not finite"):
        answer(backend, [OpenCloze(f"The {BLANK}", "cat", 5)])
