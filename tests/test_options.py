"""Options that vary in number, golds that are places, and lettered options."""

import json
import math
import random
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from grounded_bench import BenchError, Response
from grounded_bench.cli import main
from servers import chat_reply, text_of
from support import run, trials_of

SHOWN = {
    "plain": "{{ q }}\n{{ lettered_options }}\nAnswer:",
    "asked": "Pick: {{ q }}\n{{ lettered_options }}",
}
LETTERED = {"lettered": True, "prompts": SHOWN}


def questions(count=24):
    """Two to five options, with the gold always first."""
    return [
        {
            "q": f"Question {n}?",
            "options": [f"right {n}", *(f"wrong {n}{'o' * 3 * k}" for k in range(1 + n % 4))],
        }
        for n in range(count)
    ]


CHANCE = fmean(1 / len(item["options"]) for item in questions())


@pytest.fixture
def quiz(make_task):
    def make(items=None, **keys):
        usual = {"choices": "{{ options }}", "gold": "{{ options[0] }}", "prompts": {"p": "{{ q }}"}}
        if isinstance(items, str):
            return make_task(items, **usual | keys)
        lines = "".join(json.dumps(item) + "\n" for item in items or questions())
        return make_task(lines, **usual | {"data": "items.jsonl"} | keys)

    return make


def under(letter, text):
    return re.findall(rf"^{letter}\. (.*)", text, re.MULTILINE)[-1]


@pytest.mark.parametrize(
    ("items", "choices"),
    [
        ([{"q": "?", "o": ["no", 0, "x y"]}, {"q": "!", "o": ["1.5", "b", None]}], "{{ o }}"),
        ("q,o\n?,no | 0|x y\n!,1.5|b\n", "{{ o.split('|') }}"),
        ("q,a,b,c\n?,no,0,x y\n!,1.5,b,\n", "{{ [a, b, c] }}"),
        ("q,a,b,c\n?,no,0,x y\n!,1.5,b,\n", ["{{ a }}", "{{ b }}", "{% if c %}{{ c }}{% endif %}"]),
        ('q,o\n?,"[\'no\', \'0\', \'x y\']"\n!,"[1.5, ""b""]"\n', "{{ o }}"),
    ],
)
def test_each_way_to_give_a_list(quiz, items, choices):
    asked = [trial.asked for trial in trials_of(quiz(items, choices=choices, gold="1", gold_is="index"))]
    assert [(one.options, one.gold) for one in asked] == [(("no", "0", "x y"), "0"), (("1.5", "b"), "b")]


@pytest.mark.parametrize(
    ("form", "gold", "meant"),
    [
        ("text", "1", "1"),
        ("index", "1.0", "B"),
        ("index_from_1", "1", "2"),
        ("letter", "(c)", "1"),
        ("text", "B", "B"),
        ("letter", "A", "2"),
    ],
)
def test_the_gold_is_read_as_the_task_says(quiz, form, gold, meant):
    [trial] = trials_of(quiz([{"q": "?", "options": ["2", "B", "1"]}], gold=gold, gold_is=form))
    assert trial.asked.gold == meant


@pytest.mark.parametrize(
    ("options", "keys", "message"),
    [
        (["a", "b"], {"gold": "1"}, r"jsonl, line 1: the gold answer '1' .* set `gold_is`"),
        (["a", "b"], {"gold": "2", "gold_is": "index"}, r"line 1: the gold is '2'.*'1': 'b'"),
        (["a", "b"], {"gold": "-1", "gold_is": "index"}, "line 1: the gold is '-1'"),
        (["a", "", "b"], {}, "line 1: entry 2 of .* is empty"),
        (["a"], {}, "line 1: .*at least two"),
        ("a|b", {}, r"line 1: .*no list.*split"),
        ("['a' 'b', 'c']", {}, "line 1: .*no list"),
        ({"text": ["a", "b"]}, {}, r"line 1: .*keys \['text'\]"),
        ([{"text": "a"}, {"text": "b"}], {}, "line 1: .*map"),
        ({"text": ["a", "b"]}, {"choices": "{{ options.txet }}"}, "line 1: .*txet"),
        (["a", "b"], {"choices": "a, b"}, r"yaml, line 4: `choices` is a list"),
        (["a", "b"], {"lettered": True}, r"yaml, line \d+: a prompt must show the options"),
        (["a", "b"], {"prompts": SHOWN}, r"yaml, line \d+: .* needs the key `lettered: true`"),
        (["a", "b"], {"orders": "given"}, r"yaml, line \d+: `orders` needs"),
        (["a", "b", "c"], LETTERED | {"letters": ["1", "2"]}, "line 1.*3 choices, and there are 2"),
        (["a", "b", "c"], {"answer_words": {"w": ["x", "y"]}}, "line 1.*3 choices, for 2"),
        (["a", "b", "c"], {"statements": ["x", "y"]}, "line 1.*3 choices, and 2 `statements`"),
    ],
)
def test_faults_name_their_line(quiz, options, keys, message):
    with pytest.raises(BenchError, match=message):
        trials_of(quiz([{"q": "?", "options": options}], **keys))


def test_other_keys_follow_the_list(quiz):
    item = {"q": "?", "options": ["a", "b", "c"], "said": ["An a.", "A b.", "A c."], "two": ["a", "z"]}
    for trial in trials_of(quiz([item], statements="{{ said }}", **LETTERED)):
        assert tuple(text[-2] for text in trial.asked.requests[0].statements) == trial.asked.options
    framed = {"kind": "sentence_choice", "sentences": "{{ said }}", "prompts": {"p": "{{ sentence }}"}}
    assert [request.text for request in trials_of(quiz([item], **framed))[0].requests] == item["said"]
    cloze = {
        "kind": "cloze",
        "prompts": {"p": "x{{ blank }}"},
        "conditions": {"few": {"options": "{{ two }}"}},
    }
    assert [trial.asked.options for trial in trials_of(quiz([item], **cloze))] == [
        ("a", "b", "c"),
        ("a", "z"),
    ]


@pytest.mark.parametrize("listed", [list, reversed])
def test_the_floor_knows_the_first_place_and_the_last(quiz, scripted, listed):
    items = [item | {"shown": list(listed(item["options"]))} for item in questions()]
    assert run(quiz(items), "scripted")[0]["floor"] == pytest.approx(CHANCE)
    assert run(quiz(items, prompts={"p": "{{ q }} {{ shown | join(', ') }}"}), "scripted")[0][
        "floor"
    ] == pytest.approx(1)


@pytest.mark.parametrize("replies", [False, True])
def test_always_answering_a_gets_exactly_chance(quiz, scripted, replies):
    scripted.score = lambda text, letter: -0.1 if letter == "A" else -4.0
    if replies:
        scripted.respond = lambda requests: [
            {r: Response(r.text, r.answers, None, None, "generation", reply="A.") for r in requests}
        ]
    result, lines = run(quiz(**LETTERED), "scripted")
    assert [result["mean"], result["floor"]] == pytest.approx([CHANCE, CHANCE], abs=1e-12)
    assert "One answer to everything: 'A'" in result["warnings"][0]
    assert [under("A", line["input"]) for line in lines] == [line["prediction"] for line in lines]
    fixed, _ = run(quiz(**LETTERED, orders="given"), "scripted")
    assert [fixed["mean"], fixed["floor"]] == pytest.approx([1, 1])
    assert "calibrated" not in fixed["metrics"]


def test_calibration_takes_out_a_liking_for_a_letter(quiz, scripted):
    scripted.score = lambda text, letter: -5 + 4 * (letter == "B") + 0.1 * ("right" in under(letter, text))
    result, _ = run(quiz(**LETTERED), "scripted")
    calibrated = result["metrics"]["calibrated"]
    assert [result["mean"], calibrated["mean"], calibrated["floor"]] == pytest.approx([CHANCE, 1, CHANCE])


def test_a_liking_for_a_text_is_in_the_floor_under_any_letter(quiz, scripted):
    scripted.score = lambda text, letter: -3 + (under(letter, text) == "Neither") + 0.5 * (letter == "A")
    keys = LETTERED | {
        "gold": "{{ g }}",
        "metrics": {"accuracy": {}, "even": {"options": {"balance": "gold"}}},
    }
    shared = [
        {"q": f"{n}?", "options": ["Neither", "Both"], "g": "Neither" if n % 4 else "Both"} for n in range(24)
    ]
    own = [item | {"options": item["options"] + [item["q"]] * (n % 3 == 0)} for n, item in enumerate(shared)]
    for items, calibrated in [(shared, 0.5), (own, 0.75)]:
        found = run(quiz(items, **keys), "scripted")[0]["metrics"]
        figures = [
            found[name][key] for name in ("accuracy", "calibrated", "even") for key in ("mean", "floor")
        ]
        assert figures == pytest.approx([0.75, 0.75, calibrated, calibrated, 0.5, 0.5])


def test_auroc_averages_an_items_log_odds_over_its_orders(quiz, scripted):
    items = [{"q": f"{n}?", "options": ["Yes", "No"], "g": "Yes" if n % 3 else "No"} for n in range(12)]
    scripted.score = lambda text, letter: -1 - random.Random(text + letter).random()
    metrics = {"area": {"use": "auroc", "options": {"answer": "Yes"}}}
    result, lines = run(
        quiz(items, gold="{{ g }}", metrics=metrics, **LETTERED), "scripted", prompts=["plain"]
    )
    odds = Counter()
    for line in lines:
        scores = dict(zip(line["answers"], line["scores"], strict=True))
        odds[line["item"], line["gold"]] += scores["Yes"] - scores["No"]
    yes, no = ([odds[key] for key in odds if key[1] == gold] for gold in ("Yes", "No"))
    assert result["mean"] == pytest.approx(fmean(a > b for a in yes for b in no))


def test_examples_are_right_and_take_each_letter_equally(quiz):
    items = [item for item in questions(48) if len(item["options"]) == 4]
    for trial in trials_of(quiz(items, num_fewshot=4, lettered=True, prompts={"plain": SHOWN["plain"]})):
        *examples, own = trial.asked.requests[0].text.split("\n\n")
        assert sorted(example[-1] for example in examples) == list("ABCD")
        assert all(under(example[-1], example).startswith("right") for example in examples)
        assert own.split("\n")[0] not in "".join(examples)


def test_orders_count_towards_the_limit_on_samples(quiz, monkeypatch):
    monkeypatch.setattr("grounded_bench.utils.limits.SAMPLES", 100)
    with pytest.raises(BenchError, match="would have 168 samples"):
        trials_of(quiz(**LETTERED))


def test_warnings_about_places(quiz, capsys):
    items = [{"q": "?", "options": ["x", "y", "Both A and B"]}, {"q": "!", "options": ["x", "y", "NA"]}]
    assert main(["validate", str(quiz(items, gold="1", gold_is="index", **LETTERED))]) == 0
    assert re.search(
        r"'NA' is offered.*index_from_1.*'Both A and B' refers to places", capsys.readouterr().out, re.DOTALL
    )


def test_an_api_model_may_reply_with_the_letter_or_the_text(quiz, api):
    def answer(body):
        text = text_of(body)
        found = re.search(r"^(\w)\. (right.*)", text, re.MULTILINE)
        letter, option = found.groups() if found else ("A", "Yes")
        return chat_reply(f"{letter}. {option}" if text.startswith("Pick") else option)

    result, _ = api.run(answer, quiz(questions(4), **LETTERED))
    assert (result["mean"], result["invalid_rate"]) == (1, 0)


def test_lm_eval_gives_the_same_figures_on_the_export(quiz, tiny_gpt2, tmp_path, monkeypatch, capsys):
    import lm_eval
    from lm_eval.models.huggingface import HFLM
    from lm_eval.tasks import TaskManager

    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    chance, words = random.Random(0), ["cat", "mouse", "green", "a", "zq", "color", "true", "chased", "x"]
    pairs = [f"{first} {second}" for first in words for second in ("red", "is", "grass is green")]
    items = [{"q": f"Is it {n}?", "options": chance.sample(pairs, 2 + n % 3)} for n in range(40)]
    metrics = {"norm": {"options": {"rule": "per_character"}}, "plain": {}}
    folders = [
        quiz(items, name="listed", metrics=metrics),
        quiz(items, name="blank", kind="cloze", prompts={"p": "{{ q }} {{ blank }}."}, metrics=metrics),
        quiz(items[:15], name="letters", lettered=True, prompts={"p": SHOWN["plain"]}, metrics=metrics),
    ]
    assert main(["export", "--tasks", "listed,blank,letters", "--include_path", str(tmp_path / "tasks")]) == 0
    assert capsys.readouterr().out.count("Its `acc_norm` is the headline.") == 3
    theirs = lm_eval.simple_evaluate(
        HFLM(str(tiny_gpt2), device="cpu", batch_size=32),
        tasks=[f"gb_{folder.name}" for folder in folders],
        task_manager=TaskManager(include_path=str(Path("lm_eval_tasks").resolve()), include_defaults=False),
        bootstrap_iters=0,
    )["results"]
    for folder in folders:
        ours = run(folder, model_args=f"pretrained={tiny_gpt2}")[0]["metrics"]
        expected = [theirs[f"gb_{folder.name}"][f"{name},none"] for name in ("acc_norm", "acc")]
        assert [ours["norm"]["mean"], ours["plain"]["mean"]] == pytest.approx(expected, abs=1e-12)
        assert folder.name == "letters" or not math.isclose(*expected)
