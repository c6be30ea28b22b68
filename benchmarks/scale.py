"""Time and peak memory of whole commands, on a small and on a large input.

python benchmarks/scale.py [rows] [leaderboard] [corpus] [pictures]
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from grounded_bench import Catalog, Task, evaluate, hookimpl, registry
from grounded_bench.backend import Backend, BackendFactory, BackendSettings
from grounded_bench.requests import Request, Response
from grounded_bench.results.schema import Settings, folder_for
from measuring import COMMAND, Timing, apart, timed_command

HERE = Path(__file__).resolve().parent
WITH_COIN = [
    sys.executable,
    "-c",
    f"import sys; sys.path.insert(0, {str(HERE)!r}); import scale, grounded_bench.cli as cli; "
    "scale.registry.plugin_manager().register(scale); sys.exit(cli.main())",
]
PICTURES = """
import pathlib, sys, tiny_vision
folder = pathlib.Path(sys.argv[1])
tiny_vision.save(folder / "model", "llava")
for index in range(2000):
    tiny_vision.noise(folder / f"{index}.jpg", index, (640, 480))
"""
OVERVIEW = ("index.html", "style.css", "tables.css", "models.js", "site.js")
"""All that the front page loads."""
Measured = Iterator[tuple[str, Timing]]


class Coin(Backend):
    """A trivial backend, which answers one request at a time."""

    def __init__(self, settings: BackendSettings) -> None:
        self.name = settings.args.get("name", "coin")

    def identity(self) -> dict[str, Any]:
        return {}

    def respond(self, requests: Sequence[Request]) -> Iterator[Mapping[Request, Response]]:
        dice = random.Random(self.name)
        for request in requests:
            yield {request: Response(request.text, ("Yes", "No"), (-dice.random() - 0.5, -1), (1, 1), "coin")}


@hookimpl
def register_backends(register: Callable[[str, BackendFactory], None]) -> None:
    register("coin", Coin)


def write_task(folder: Path, name: str, items: int, prompts: int, more: str = "") -> list[str]:
    """Returns the flags that run it."""
    lines = (
        f"{n},Claim number {n} is a sentence of ordinary length.,{n % 3},{'Yes' if n % 2 else 'No'}\n"
        for n in range(items)
    )
    (folder / f"{name}.csv").write_text("id,claim,third,answer\n" + "".join(lines))
    wordings = "".join(
        f"  p{n}: '{{{{ claim }}}} Is this true ({n})? Answer Yes or No.'\n" for n in range(prompts)
    )
    head = f"name: {name}\nkind: choice\ndata: {name}.csv\nchoices: [Yes, No]\ngold: '{{{{ answer }}}}'\n"
    (folder / f"{name}.yaml").write_text(f"{head}{more}\nprompts:\n{wordings}")
    return ["--tasks", name, "--include_path", "."]


def rows(folder: Path) -> Measured:
    for count in (10_000, 100_000):
        command = [*WITH_COIN, "--model", "coin", *write_task(folder, f"rows{count}", count, 8)]
        yield f"{count:,} rows by 8 prompts", timed_command(command, folder)
    yield "the same from the cache", timed_command(command, folder)


def _write_results(folder: Path, models: int, tasks: int) -> None:
    """Each model is run once, and its result is relabelled for every task of one group with 8 domains.

    The models come in series of four sizes, so that the front page has every pair to test.
    """
    registry.plugin_manager().register(sys.modules[__name__])
    write_task(folder, "task0", 600, 8, "slices: third\ngroups: many\ndomain: domain0")
    for n in range(1, tasks):
        keys = f"include: task0.yaml\nkind: choice\nname: task{n}\ndomain: domain{n % 8}\n"
        (folder / f"task{n}.yaml").write_text(keys)
    installed = [Task(file) for file in Catalog([folder]).resolve(["many"])]
    options: dict[str, Any] = {"include_path": folder, "output_path": folder / "seed", "no_cache": True}
    for n in range(models):
        name = f"a-laboratory/language-model-{n // 4}-{2 ** (n % 4)}b"
        [made] = evaluate("task0", "coin", model_args={"name": name}, **options).values()
        made["provenance"]["scoring"] = {"family": "causal", "parameters": str(2 ** (n % 4) * 10**9)}
        for task in installed:
            made["task"], made["provenance"]["task_sha256"] = task.name, task.sha256
            place = folder_for(task.name, name, Settings.model_validate(made["provenance"]))
            (copy := folder / "results" / place).mkdir(parents=True)
            (copy / "results.json").write_text(json.dumps(made | {"folder": place}))
            shutil.copy(folder / "seed" / made["folder"] / "outcomes.json", copy)


def leaderboard(folder: Path) -> Measured:
    apart(_write_results, folder, 200, 40)
    for count in (20, 200):
        models = map(str, sorted((folder / "results").iterdir())[:count])
        command = [*COMMAND, "leaderboard", *models, "--include_path", ".", "--output_path", "site"]
        timing = timed_command(command, folder)
        size = sum(file.stat().st_size for file in (folder / "site").iterdir() if file.name in OVERVIEW)
        yield f"{count} models by 40 tasks, overview {size / 1e6:.2f} MB", timing


def corpus(folder: Path) -> Measured:
    """The starter tasks' own words, so that nearly every word of the corpus must be counted."""
    tables = (HERE.parent / "tasks").rglob("*_fresh/items.csv")
    words, dice = (
        " ".join(path.read_text() for path in sorted(tables)).replace(",", " ").split(),
        random.Random(0),
    )
    for size in (10, 100):
        with (folder / "corpus.txt").open("w") as file:
            while file.tell() < size * 10**6:
                file.write(" ".join(dice.choices(words, k=10_000)))
        command = [*COMMAND, "leakage", "--corpus", "corpus.txt", "--tasks", "starter"]
        yield f"leakage in {size} MB", timed_command(command, folder)


def pictures(folder: Path) -> Measured:
    subprocess.run([sys.executable, "-c", PICTURES, folder], cwd=HERE.parent / "tests", check=True)
    command = [*COMMAND, "--model", "llava", "--model_args", "pretrained=model", "--no_cache"]
    command += write_task(folder, "many", 2000, 2, "image: '{{ id }}.jpg'")
    for count in (200, 2000):
        yield f"{count:,} pictures on a tiny LLaVA", timed_command([*command, "--limit", str(count)], folder)


def main() -> None:
    parts = {part.__name__: part for part in (rows, leaderboard, corpus, pictures)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], metavar="PART")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            for title, timing in parts[name](Path(folder)):
                print(f"| {title} | {timing.seconds:.1f} s | {timing.megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
