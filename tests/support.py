"""Helpers that several test files share."""

import json
import sqlite3
import sys
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np

from grounded_bench import Catalog, Plan, RunConfig, Task, evaluate, hookimpl, load_dataset, registry
from grounded_bench.backend import Backend, BackendSettings
from grounded_bench.requests import Response
from grounded_bench.stats.anova import codes
from grounded_bench.stats.outcomes import Outcomes

SUBMITTED = Path(__file__).parent.parent / "leaderboard" / "results"

COMMAND = [sys.executable, "-m", "grounded_bench"]
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
GPT2 = "openai-community/gpt2"
BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
FLAN = "google/flan-t5-small"


def run(task, model="hf", **options):
    """A task's result and samples, read back from disk. `task` is a name or a task's folder."""
    if isinstance(task, Path):
        task, options = task.name, {**options, "include_path": task}
    [result] = evaluate(task, model, **options).values()
    folder = Path(options.get("output_path", "results"), result["folder"])
    assert json.loads((folder / "results.json").read_text()) == result
    return result, [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]


def table_of(values, clusters=None, classes=None, scale="share", prompts=None):
    n, k = np.shape(values)
    return Outcomes(
        items=range(n),
        prompts=prompts or [f"p{place}" for place in range(k)],
        values=np.asarray(values, dtype=float),
        clusters=np.arange(n) if clusters is None else codes(clusters),
        classes=np.zeros(n, dtype=int) if classes is None else codes(classes),
        scale=scale,
    )


def stored(cache):
    try:
        with closing(sqlite3.connect(f"file:{cache}/responses.sqlite?mode=rw", uri=True)) as db:
            return db.execute("SELECT count(*) FROM responses").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def load(pretrained, batch_size=None, backend="hf", **args):
    return registry.backend(backend)(
        BackendSettings({"pretrained": str(pretrained), **args}, None, batch_size)
    )


def answer(backend, requests):
    found = {request: response for batch in backend.respond(requests) for request, response in batch.items()}
    return [found[request] for request in requests]


def scores(responses):
    return [score for response in responses for score in response.scores]


def record_passes(backend):
    """A list that grows by the shape of each forward pass's input."""
    shapes = []
    backend.engine.scorer.forward.model.register_forward_pre_hook(
        lambda _, args, kwargs: shapes.append(
            tuple(kwargs.get("input_ids", kwargs.get("decoder_input_ids")).shape)
        ),
        with_kwargs=True,
    )
    return shapes


class Scripted(Backend):
    """Scores by a function that a test sets: known outcomes for the statistics, or a fault."""

    name = "scripted"
    sees = True

    def __init__(self):
        self.score = lambda text, option: -zlib.crc32(f"{text}|{option}".encode()) / 2**30 - 1
        self.asked = []

    @hookimpl
    def register_backends(self, register):
        register("scripted", lambda settings: self)

    def identity(self):
        return {}

    def refusal(self, request):
        return None

    def respond(self, requests):
        for request in requests:
            self.current = request
            answers = getattr(request, "answers", None)
            text, options = (request.text, answers) if answers else ("", (request.text,))
            values = tuple(self.score(text, option) for option in options)
            self.asked.append(request)
            yield {request: Response(text, options, values, (1,) * len(options), "script")}


def items_of(name, data_dir=Path()):
    return load_dataset(Task(Catalog().tasks[name]), data_dir).items


def trials_of(task, sees=False, as_questions=False, prompts=None):
    """`task` is a name or a task's folder."""
    name, folders = (task.name, [task]) if isinstance(task, Path) else (task, [])
    plan = Plan(RunConfig([name], Path(), folders, prompts))
    return plan.task_run(plan.tasks[0], sees, as_questions).trials
