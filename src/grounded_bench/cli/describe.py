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
    from grounded_bench.tasks.conditions import values_by_condition
    from grounded_bench.tasks.dataset import load_dataset
    from grounded_bench.tasks.kind import View
    from grounded_bench.tasks.pictures import pictures_of
    from grounded_bench.tasks.task import Task
    from grounded_bench.tasks.trials import trials_of

    task = Task(file)
    spec = task.spec
    yield f"{spec.name} (version {spec.version}, {spec.kind})"
    facts = {
        "Asks": spec.intro and spec.intro.question,
        "About": spec.description,
        "Source": spec.source,
        "Licence": spec.licence,
        "Citation": spec.citation,
        "Metrics": ", ".join(task.metrics),
        "Options": ", ".join(f"{key}={value}" for key, value in spec.parameters.items()),
        "Card": str(file.card or ""),
    }
    yield from (f"{label + ':':10}{text}" for label, text in facts.items() if text)
    try:
        items = load_dataset(task, data_dir).items
    except BenchError:
        for name, variant in task.variants.items():
            for question in task.questions if isinstance(variant.templates, dict) else [None]:
                yield _heading(name, question) + _indented(variant.template(question))
        yield ""
        raise
    yield f"{'Items:':10}{len(items)}; item {items[0].id} is shown"
    yield from (f"{'Picture:':10}{name}" for name in pictures_of(task, items[0]))
    views = {condition: View(values) for condition, values in values_by_condition(task, items[0]).items()}
    shown = set()
    for trial in trials_of(task, task.kind, items[0], views, list(task.variants.values())):
        variant, asked = task.variants[trial.variant], trial.asked
        texts = list(dict.fromkeys(request.readable() for request in asked.requests))
        is_own_text = isinstance(variant.templates, dict)  # Otherwise, questions may share their texts.
        if not is_own_text and all((variant.name, trial.condition, text) in shown for text in texts):
            continue
        shown |= {(variant.name, trial.condition, text) for text in texts}
        if task.kind.named_options:
            words = variant.answer_words or asked.options
            gold = "" if asked.gold is None else f" (gold: {words[asked.options.index(asked.gold)]})"
            texts.append(f"=> {' / '.join(words)}{gold}")
        elif asked.options == (asked.gold,):
            texts.append(f"=> (gold: {asked.gold})")
        elif answers := {a: None for request in asked.requests for a in getattr(request, "answers", ())}:
            texts.append(f"=> {' / '.join(answers)}")
        heading = _heading(variant.name, trial.question, trial.condition if spec.conditions else None)
        yield heading + _indented("\n".join(texts))


def _heading(*parts: str | None) -> str:
    return f"\n[{', '.join(filter(None, parts))}]\n"


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")
