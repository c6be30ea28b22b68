"""The page: its markup and style, the blocks of data, and last the script that reads them."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template

from grounded_bench.results import StoredRun
from grounded_bench_viewer.blocks import json_block
from grounded_bench_viewer.gallery import Gallery
from grounded_bench_viewer.task_index import TaskIndex, model_labels, on_the_same_items

SCRIPTS = ("blocks.js", "filters.js", "samples.js", "cards.js", "controls.js")


def page(runs: Sequence[StoredRun], gallery: Gallery) -> Iterator[bytes]:
    """Users' text is only ever in the blocks, from which the script sets it as text."""
    style, script = _static("style.css"), "".join(map(_static, SCRIPTS))
    policy = f"default-src 'none'; img-src data:; style-src {_source(style)}; script-src {_source(script)}"
    yield Template(_static("page.html")).substitute(policy=policy, style=style).encode()
    tasks = on_the_same_items(runs)
    for number, group in enumerate(tasks.values()):
        index = TaskIndex(f"task-{number}", gallery)
        for run, label in zip(group, model_labels(group), strict=True):
            yield from index.add(run, label)
        yield index.block()
    yield json_block("contents", {"tasks": [*tasks], "pictures": gallery.names})
    yield from gallery.blocks()
    yield f'<script type="module">{script}</script>\n</body>\n</html>\n'.encode()


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _source(text: str) -> str:
    """How a content security policy allows one inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
