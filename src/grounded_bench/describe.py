"""The `list` and `show` commands."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grounded_bench import registry
from grounded_bench.errors import BenchError
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.files import TaskFile


def list_all(catalog: Catalog) -> Iterator[str]:
    sections = {
        "Tasks": {name: str(task.keys.get("description", "")) for name, task in catalog.tasks.items()},
        "Groups": {name: ", ".join(members) for name, members in catalog.groups.items()},
        "Models": {name: inspect.getdoc(factory) or "" for name, factory in registry.backends().items()},
    }
    width = max(len(name) for entries in sections.values() for name in entries)
    columns = max(shutil.get_terminal_size((110, 0)).columns, width + 30)
    for title, entries in sections.items():
        yield title
        for name, text in sorted(entries.items()):
            lead = f"  {name:{width}}  "
            yield textwrap.fill(text, columns, initial_indent=lead, subsequent_indent=" " * len(lead)) or lead
    for problem in catalog.problems:
        yield f"Not loaded: {problem}"


def describe(file: TaskFile, data_dir: Path) -> Iterator[str]:
    """A task's facts, and each prompt rendered on its first item (or as written, without its data)."""
    from grounded_bench.requests import readable
    from grounded_bench.tasks.kinds import View
    from grounded_bench.tasks.spec import for_question
    from grounded_bench.tasks.task import Task

    task = Task(file)
    spec = task.spec
    yield f"{spec.name} (version {spec.version}, {spec.kind})"
    facts = {
        "About": spec.description,
        "Source": spec.source,
        "Licence": spec.licence,
        "Citation": spec.citation,
        "Metrics": ", ".join(spec.all_metrics),
        "Options": ", ".join(f"{key}={value}" for key, value in spec.parameters.items()),
        "Card": str(file.card or ""),
    }
    yield from (f"{label + ':':10}{text}" for label, text in facts.items() if text)
    try:
        items, _ = task.load(data_dir)
    except BenchError:
        for name, prompt in spec.prompts.items():
            for question in spec.questions:
                yield _heading(name, question) + _indented(for_question(prompt, question))
        yield ""
        raise
    yield f"{'Items:':10}{len(items)}; item {items[0].id} is shown"
    yield from (f"{'Picture:':10}{name}" for name in task.pictures_of(items[0]))
    views = {condition: View(values) for condition, values in task.values_of(items[0]).items()}
    shown = set()
    for trial in task.trials(items[0], views, list(spec.prompts), task.kind):
        texts = list(dict.fromkeys(map(readable, trial.asked.requests)))
        if task.kind.questions and all((trial.prompt, trial.condition, text) in shown for text in texts):
            continue
        shown |= {(trial.prompt, trial.condition, text) for text in texts}
        if spec.gold:
            words = spec.answer_words.get(trial.prompt, trial.asked.options if spec.choices else ())
            texts.append(" ".join(filter(None, ["=>", " / ".join(words), f"(gold: {trial.asked.gold})"])))
        heading = _heading(trial.prompt, trial.question, trial.condition if spec.conditions else None)
        yield heading + _indented("\n".join(texts))


def _heading(*parts: str | None) -> str:
    return f"\n[{', '.join(filter(None, parts))}]\n"


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")
