"""The `list` and `show` commands."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grounded_bench import registry
from grounded_bench.errors import BenchError
from grounded_bench.tasks.catalog import Catalog, TaskFile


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


def show(file: TaskFile, data_dir: Path) -> Iterator[str]:
    """A task's facts, and each prompt rendered on its first item (or as written, without its data)."""
    from grounded_bench.requests import BLANK, SEPARATOR
    from grounded_bench.tasks.kinds import View
    from grounded_bench.tasks.spec import MATCHING_QUESTIONS, for_question
    from grounded_bench.tasks.task import Task

    task = Task(file)
    spec, card = task.spec, file.path.with_name("README.md")
    yield f"{spec.name} (version {spec.version}, {spec.kind})"
    facts = {
        "About": spec.description,
        "Source": spec.source,
        "Licence": spec.licence,
        "Citation": spec.citation,
        "Metrics": ", ".join(spec.all_metrics),
        "Card": str(card) if card.exists() else "",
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
    for trial in task.trials(items[0], views, list(spec.prompts), task.kind):
        if trial.question in MATCHING_QUESTIONS[1:] and spec.kind == "matching":
            continue  # The same two sentences again.
        text = "\n".join(request.text for request in trial.asked.requests)
        if spec.choices:
            text += f"\n=> {' / '.join(trial.asked.options)} (gold: {trial.asked.gold})"
        heading = _heading(trial.prompt, trial.question, trial.condition if spec.conditions else None)
        yield heading + _indented(text.replace(BLANK, "___").replace(SEPARATOR, "[SEP]"))


def _heading(*parts: str | None) -> str:
    return f"\n[{', '.join(filter(None, parts))}]\n"


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")
