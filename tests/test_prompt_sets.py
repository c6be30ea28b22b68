"""Prompts as a product of parts, a user's own prompts, and few-shot examples."""

from collections import Counter
from pathlib import Path

import pytest

from grounded_bench import BenchError
from support import run

PARTS = {
    "prompts": {"p": "{{ layout }} Say {{ answer_words[0] }} or {{ answer_words[1] }}."},
    "parts": {
        "layout": {"first": "{{ ask }} {{ claim }}", "last": "{{ claim }} {{ ask }}"},
        "ask": {"true": "Is it true?", "right": "Is it right?", "so": "Is it so?", "fact": "A fact?"},
    },
    "answer_words": {"yes": ["Yes", "No"], "true": ["True", "False"], "a": ["A", "B"]},
}
ROWS = "claim,answer,twin\n" + "".join(f"Claim {n}.,{'Yes' if n % 2 else 'No'},{n // 2}\n" for n in range(20))


def test_parts_multiply_and_answer_words_map_back_to_the_choices(make_task, scripted):
    scripted.score = lambda text, option: -1.0 - (option in ("No", "False", "B"))
    result, samples = run(make_task(**PARTS), "scripted")
    assert len(result["by_prompt"]) == 24
    sample = next(each for each in samples if each["prompt"] == "p.last.so.true")
    assert (sample["input"], sample["choices"]) == (
        "Ice is cold. Is it so? Say True or False.",
        ["True", "False"],
    )
    assert {each["prediction"] for each in samples} == {"Yes"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"parts": PARTS["parts"] | {"spare": {"a": "x"}}}, "no prompt uses the part 'spare'"),
        ({"answer_words": {"one": ["Yes"]}}, "a different word for each"),
        ({"prompts": {"p": "{{ layout | upper }}"}}, "cannot be filled in"),
        ({"parts": {"layout": {"loop": "{{ layout }} x"}}}, "cannot be filled in"),
        (
            {"parts": {"layout": {str(n): f"{n} {{{{ claim }}}}" for n in range(400)}}},
            "limit of 1,000 prompts",
        ),
    ],
)
def test_bad_parts_are_refused(make_task, scripted, keys, message):
    with pytest.raises(BenchError, match=message):
        run(make_task(**PARTS | keys), "scripted")


def test_added_prompts_make_a_custom_result_beside_the_plain_one(scripted):
    Path("mine.yaml").write_text('events_fresh:\n  mine: "I hear this. {{ sentence }}"\n')
    plain, _ = run("events_fresh", "scripted")
    custom, _ = run("events_fresh", "scripted", extra_prompts="mine.yaml")
    assert (plain["custom"], custom["custom"]) == ([], ["added prompts: mine"])
    assert list(custom["by_prompt"]) == [*plain["by_prompt"], "mine"]
    assert custom["folder"] != plain["folder"]
    assert custom["provenance"]["command"].endswith("--extra_prompts mine.yaml")
    Path("mine.yaml").write_text("events_fresh: {a: b}\ncolors_frsh: {a: b}\n")
    with pytest.raises(BenchError, match="Did you mean 'colors_fresh'"):
        run("events_fresh", "scripted", extra_prompts="mine.yaml")
    Path("mine.yaml").write_text('events_fresh:\n  bare: "So {{ sentence }}"\n')
    with pytest.raises(BenchError, match="has a prompt called 'bare'"):
        run("events_fresh", "scripted", extra_prompts="mine.yaml")


def shots(task, **options):
    result, samples = run(task, "scripted", prompts="plain", **options)
    return result, {sample["item"]: sample["input"].split("\n\n") for sample in samples}


def test_examples_are_seeded_shared_balanced_and_never_the_item_or_its_cluster(make_task, scripted):
    task = make_task(ROWS, cluster="twin")
    result, shown = shots(task, num_fewshot=4)
    assert result["custom"] == ["num_fewshot=4"]
    for *examples, question in shown.values():
        numbers = [int(text.split()[1].rstrip(".")) for text in [question, *examples]]
        assert numbers[0] // 2 not in {number // 2 for number in numbers[1:]}
        assert [text.split()[-1] for text in examples] == ["Yes" if n % 2 else "No" for n in numbers[1:]]
        assert len(set(examples)) == 4 == 2 * sum(text.endswith("Yes") for text in examples)
    assert Counter(tuple(texts[:-1]) for texts in shown.values()).most_common(1)[0][1] >= 12
    assert shots(task, num_fewshot=4, limit=5)[1].items() <= shown.items()
    assert shots(task, num_fewshot=4, seed=1)[1] != shown


def test_other_examples_than_the_tasks_own_make_a_run_custom(make_task, scripted):
    task = make_task(ROWS, num_fewshot=2)
    assert [shots(task, seed=seed)[0]["custom"] for seed in (0, 3)] == [[], ["examples drawn with seed 3"]]
    with pytest.raises(BenchError, match="too few other items"):
        shots(task, num_fewshot=20)


def test_the_documented_parts_give_24_prompts(make_task, scripted):
    page = (Path(__file__).parent.parent / "docs" / "tasks.md").read_text(encoding="utf-8")
    task = make_task(prompts=None)
    with (task / "task.yaml").open("a") as file:
        file.write(page.partition("## Prompts from parts")[2].split("```")[1].removeprefix("yaml"))
    prompts = run(task, "scripted")[0]["by_prompt"]
    assert len(prompts) == 24
    assert "p.quoted.true.yes" in prompts
