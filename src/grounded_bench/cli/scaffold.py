"""The `new-task` command: a small working task, to edit into one's own."""

import io
import re
import shlex
from pathlib import Path

from grounded_bench.errors import BenchError
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.utils.folders import write_atomically

THINGS = {"red": "a ripe tomato", "green": "fresh grass", "blue": "a clear sky", "yellow": "a ripe lemon"}

KINDS = {
    "choice": """\
choices: ["Yes", "No"]
gold: "{{ answer }}"
prompts:
  plain: "{{ claim }} Is this true? Answer Yes or No."
  quoted: 'Answer Yes or No: is "{{ claim }}" correct?'
  agree: "Someone says: {{ claim }} Do you agree? Say Yes or No."
  form: "Claim: {{ claim }}\\nTrue (Yes or No):"
""",
    "minimal_pair": """\
better: "{{ likely }}"
worse: "{{ unlikely }}"
prompts:
  bare: "{{ sentence }}"
  true_that: "It is true that {{ sentence | clause }}."
  quoted: 'Someone said, "{{ sentence }}"'
  fact: "Here is a fact. {{ sentence }}"
""",
    "cloze": """\
choices: [red, green, blue, yellow]
gold: "{{ answer }}"
prompts:
  plain: "The colour of {{ thing }} is {{ blank }}."
  known: "Everyone can see that {{ thing }} is {{ blank }}."
  asked: "What colour is {{ thing }}? It is {{ blank }}."
  paint: "To paint {{ thing }}, you would use {{ blank }}."
""",
    "generation": """\
gold: "{{ answer }}"
prompts:
  plain: "What colour is {{ thing }}? Reply with one lower-case word."
  name: "In one lower-case word, name the colour of {{ thing }}."
  form: "Give one word, in lower case.\\nThing: {{ thing }}\\nColour:"
  paint: "Which paint would you use for {{ thing }}? One lower-case word, please."
""",
}

CARD = """\
# {name}

Say here what the task measures, where its items come from, their licence, and what a score cannot show.
"""

PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{module}"
version = "0.1.0"
dependencies = ["grounded-bench"]

[project.entry-points.grounded_bench]
{module} = "{module}"
"""

PLUGIN = """\
from collections.abc import Callable
from pathlib import Path

from grounded_bench import hookimpl


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent)
"""

TEST = """\
from pathlib import Path

import {module}
from grounded_bench.cli import main


def test_the_task_is_valid():
    assert main(["validate", str(Path({module}.__file__).parent)]) == 0


def test_the_installed_task_is_found():
    assert main(["show", "{name}"]) == 0
"""


def scaffold(
    name: str, kind: str = "choice", pictures: bool = False, package: bool = False, output_path: Path = Path()
) -> str:
    """Write the folder, and return what to do next."""
    if not re.fullmatch("[a-z]([a-z0-9_]{0,58}[a-z0-9])?", name):
        raise BenchError(f"{name!r} is no name for a task. Use lower-case letters, digits and underscores.")
    catalog, folder = Catalog(), output_path.expanduser() / name
    if name in catalog.tasks or name in catalog.groups:
        raise BenchError(f"An installed task or group is already called {name!r}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BenchError(f"{folder} already exists. Choose another name, or another --output_path.")
    files, module = _task_files(name, kind, pictures), f"grounded_bench_task_{name}"
    inside = f"src/{module}/" if package else ""
    if package:
        files = {inside + path: content for path, content in files.items()}
        for path, text in {
            "pyproject.toml": PROJECT,
            f"{inside}__init__.py": PLUGIN,
            "tests/test_task.py": TEST,
        }.items():
            files[path] = text.format(name=name, module=module).encode()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / path, [content])
    typed = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    steps = [
        f"grounded-bench validate {typed}",
        *[f"pip install --editable {typed}"] * package,
        f"grounded-bench --tasks {name}"
        + f" --include_path {typed}" * (not package)
        + " --model llava" * pictures,
    ]
    return "\n  ".join([f"Edit task.yaml and items.csv in {folder / inside}, and then:", *steps])


def _task_files(name: str, kind: str, pictures: bool) -> dict[str, bytes]:
    head = f'name: {name}\nkind: {kind}\ndescription: "What colour is it?"\ndata: items.csv\n'
    rows = []
    for colour, other in zip(THINGS, reversed(THINGS), strict=True):
        thing = "the circle" if pictures else THINGS[colour]
        true, false = (f"{thing.capitalize()} is {name}." for name in (colour, other))
        cells = {
            "choice": [{"claim": true, "answer": "Yes"}, {"claim": false, "answer": "No"}],
            "minimal_pair": [{"likely": true, "unlikely": false}],
        }.get(kind, [{"thing": thing, "answer": colour}])
        rows += [row | ({"picture": f"pictures/{colour}.png"} if pictures else {}) for row in cells]
    texts = {
        "task.yaml": head + 'image: "{{ picture }}"\n' * pictures + KINDS[kind],
        "items.csv": "".join(",".join(line) + "\n" for line in [rows[0], *(row.values() for row in rows)]),
        "README.md": CARD.format(name=name),
    }
    drawn = {f"pictures/{colour}.png": _circle(colour) for colour in THINGS if pictures}
    return {path: text.encode() for path, text in texts.items()} | drawn


def _circle(colour: str) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(image).ellipse((32, 32, 192, 192), colour, "black", 2)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
