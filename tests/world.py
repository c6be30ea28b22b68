"""Made-up models on made-up tasks, with known skills, and the site that they give."""

import html
import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from PIL import Image

from grounded_bench import evaluate, registry
from grounded_bench.cli import main
from grounded_bench.requests import Response
from support import Scripted

ITEMS = 60
LONG = "a_laboratory/an_instruction_tuned_model_with_a_long_name"
DOMAINS = {"shapes": "attributes", "falls": "causes", "hues": "colours", "meals": "events", "games": "events"}
DOMAINS |= {"heat": "physics", "places": "space"}
PROMPTS = {f"p{n}": f"{{{{ task }}}} {{{{ claim }}}} ({n})" for n in range(21)}
EXTRAS = {
    "hues": {"prompts": PROMPTS, "published_prompts": ["p20"], "prompts_per_item": 8},
    "meals": {
        "title": "Meal times",
        "intro": {"question": "Is a <meal> odd?", "example": "Supper at noon", "answer": "Yes"},
        "source": "the authors, at https://example.org/meals",
        "redistributable": True,
        "slices": ["half"],
        "metrics": {
            "accuracy": {"description": "the share that is right"},
            "bare": {
                "where": {"prompt": "p0"},
                "human": 0.95,
                "published": {"Paper": {"gpt2": 0.7, "Big": 0.875}},
            },
            "yes_rate": {"use": "answer_rate", "options": {"answer": "Yes"}},
        },
    },
    "looks": {"image": "{{ claim }}.png", "groups": [], "statements": ["{{ claim }}", "Not {{ claim }}"]},
}


class Made(NamedTuple):
    skill: float
    family: str = "causal"
    size: int | None = None
    tasks: tuple[str, ...] = tuple(DOMAINS)
    says_yes: tuple[str, ...] = ()
    """The tasks on which it answers Yes to everything, though a little less surely where No is right."""
    base: str | None = None


MODELS = {
    "lab/net-1b": Made(0.7, size=10**9),
    "lab/net-2b": Made(0.7, size=2 * 10**9),
    "lab/net-7b": Made(0.93, size=7 * 10**9),
    "other/net-3b": Made(0.5, size=3 * 10**9, says_yes=("hues",)),
    "openai/gpt2": Made(0.8, size=124 * 10**6, says_yes=("hues", "heat")),
    "lab/seer": Made(0.7, size=10**9, tasks=(*DOMAINS, "looks"), base="lab/net-1b"),
    LONG: Made(0.85, "masked", tasks=("hues", "meals", "games", "heat")),
    "lab/clip": Made(0.9, "dual encoder", 10**8, tasks=("looks",)),
}


class Knowing(Scripted):
    def become(self, name):
        self.name, self.made = name, MODELS[name]
        self.sees = "looks" in self.made.tasks

    def identity(self):
        return {"pretrained": self.name}

    def built_on(self):
        return [self.made.base] if self.made.base else []

    def respond(self, requests):
        made = self.made
        details = {"family": made.family} | ({"parameters": str(made.size)} if made.size else {})
        for request in requests:
            task, skill, method, text = request.text.split()[0], made.skill, "log_likelihood", request.text
            if task == "looks":
                skill = 0.9 if request.picture else 0.5
            elif made.base and task == "shapes":
                skill = 0.99
            if made.family == "dual encoder":
                method, text = "caption_against_opposite", request.statements[0]
            yes = (random.Random(f"{self.name} {text} {skill}").random() < skill) == ("odd" in text)
            scores = (-1.0, -5.0 - yes) if task in made.says_yes else (-2.0 + 1.5 * yes, -1.0)
            yield {request: Response(text, request.answers, scores, None, method, details=details)}


def _write_tasks(folder):
    for task in (*DOMAINS, "looks"):
        (own := folder / task).mkdir(parents=True)
        rows = (
            f"{task},Claim {n} {'odd,Yes' if n % 2 else 'even,No'},{'late' if n > 29 else 'early'}\n"
            for n in range(ITEMS)
        )
        (own / "items.csv").write_text("task,claim,answer,half\n" + "".join(rows))
        keys = {
            "name": task,
            "kind": "choice",
            "data": "items.csv",
            "choices": ["Yes", "No"],
            "gold": "{{ answer }}",
        }
        keys |= {"groups": ["mine"], "domain": DOMAINS.get(task, ""), "prompts": dict([*PROMPTS.items()][:4])}
        (own / "task.yaml").write_text(yaml.safe_dump(keys | EXTRAS.get(task, {}), sort_keys=False))
    for n in range(ITEMS):
        Image.new("RGB", (4, n + 1)).save(folder / "looks" / f"Claim {n} {'odd' if n % 2 else 'even'}.png")


class World(NamedTuple):
    folder: Path
    results: dict
    """By model and task, as results.json has them."""

    @property
    def site(self):
        return self.folder / "site"

    def page(self, pattern):
        [file] = self.site.glob(pattern)
        return file.read_text(encoding="utf-8")

    def samples(self, model, task):
        file = self.folder / "results" / self.results[model][task]["folder"] / "samples.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()]

    def of(self, model):
        return str(self.folder / "results" / model.replace("/", "__"))


def build(folder):
    _write_tasks(tasks := folder / "tasks")
    registry.plugin_manager().register(backend := Knowing())
    results = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GROUNDED_BENCH_CACHE", str(folder / "cache"))
        try:
            for name, made in MODELS.items():
                backend.become(name)
                options = {"controls": "none"} if made.family == "dual encoder" else {}
                options |= {"include_path": tasks, "output_path": folder / "results", "no_cache": True}
                results[name] = evaluate(list(made.tasks), "scripted", **options)
        finally:
            registry.plugin_manager().unregister(backend)
        words = [folder / "results", "--include_path", tasks, "--output_path", folder / "site"]
        assert main(["leaderboard", *map(str, words)]) == 0
    return World(folder, results)


def text_of(markup):
    """As a reader gets it, with a space where a cell or a line ends."""
    joined = re.sub(
        r"<wbr>|</?(a|b|span|code)\b[^>]*>",
        "",
        re.sub(r"(?s)<svg.*?</svg>|(?=<span class=\"unseen)", " ", markup),
    )
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", joined)).split())


def rows_in(markup, label):
    """The text of each row in the first table of this name, its head aside."""
    table = re.search(rf'(?s)<table[^>]* aria-label="{re.escape(label)}".*?<tbody(.*?)</table>', markup)[1]
    return [text_of("<tr" + row) for row in table.split("<tr")[1:]]
