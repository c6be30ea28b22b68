"""The file of `--config`: a run's flags, and the models to run with them."""

import glob
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.results.schema import Checkpoint
from grounded_bench.run import arguments
from grounded_bench.tasks.files import TaskFile
from grounded_bench.tasks.spec import Texts
from grounded_bench.validation import Schema

_SWEPT = {"revisions": "revision", "checkpoints": "pretrained"}
"""The lists that a model's entry may have, and the option that each varies."""


class _ModelFlags(Schema):
    model: str | None = None
    model_args: str | dict[str, Any] | None = None
    device: str | None = None
    batch_size: str | None = None


class _Entry(_ModelFlags):
    name: str | None = Field(default=None, min_length=1)
    revisions: Texts = Field(default_factory=list)
    checkpoints: Texts = Field(default_factory=list)


class _StudyFile(_ModelFlags):
    models: list[_Entry] = Field(default_factory=lambda: [_Entry()], min_length=1)
    tasks: Texts | None = None
    limit: str | None = None
    seed: int | None = None
    prompts: Texts | None = None
    prompts_per_item: str | None = None
    extra_prompts: str | None = None
    num_fewshot: str | None = None
    task_args: str | dict[str, str] | None = None
    output_path: str | None = None
    data_dir: str | None = None
    include_path: Texts | None = None
    image_dir: Texts | None = None
    allow_missing_images: bool | None = None
    controls: Texts | None = None
    no_cache: bool | None = None
    dry_run: bool | None = None


class StudyModel(NamedTuple):
    flags: Mapping[str, Any]
    """`model`, `model_args`, `device` and `batch_size`."""
    name: str | None
    checkpoint: Checkpoint | None = None


def read_study(path: Path, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[StudyModel]]:
    """The flags that are the same for every model, and the models. `given` flags replace the file's."""
    file = TaskFile.read(path)
    study = _StudyFile.parse_from(file.keys, file.at)
    flags = study.model_dump(exclude_none=True, exclude={"models"})
    for key in flags.keys() & {"tasks", "prompts", "controls"}:
        flags[key] = ",".join(flags[key])
    flags |= given
    if "tasks" not in flags:
        raise BenchError(f"{path} names no `tasks`.")
    shared = {key: flags.pop(key) for key in _ModelFlags.model_fields if key in flags}
    models: list[StudyModel] = []
    for place, entry in enumerate(study.models):
        with blamed_on(partial(file.at, "models", str(place))):
            models += _models_of(entry, shared)
            names = [model.name for model in models if model.name]
            if len(set(names)) < len(names):
                raise BenchError(f"two models are called {max(names, key=names.count)!r}.")
    return flags, models


def _models_of(entry: _Entry, shared: Mapping[str, Any]) -> Iterator[StudyModel]:
    own = entry.model_dump(exclude_none=True, include=set(_ModelFlags.model_fields))
    options: dict[str, Any] = {}
    for flags in (shared, own):
        options |= arguments.key_values(flags.get("model_args"), "model_args")
    flags = {**shared, **own}
    swept = [(option, values) for key, option in _SWEPT.items() if (values := getattr(entry, key))]
    swept += [
        (option, options.pop(option))
        for option in (*_SWEPT.values(), "peft")
        if isinstance(options.get(option), list)
    ]
    if not swept:
        yield StudyModel(flags | {"model_args": options}, entry.name)
        return
    if len(swept) > 1:
        raise BenchError("a model takes one list, of revisions or of checkpoints.")
    [(option, values)] = swept
    values = (
        [str(v) for v in values] if option == "revision" else [f for v in values for f in _folders(str(v))]
    )
    paths = [Path(value) for value in values]
    is_told_by_name = option != "revision" and len({path.name for path in paths}) == len(paths)
    series = entry.name or options.get("pretrained") or paths[0].parent.name or "checkpoints"
    for position, (value, path) in enumerate(zip(values, paths, strict=True)):
        checkpoint = Checkpoint(
            series=series, label=path.name if is_told_by_name else value, position=position
        )
        yield StudyModel(
            flags | {"model_args": options | {option: value}}, f"{series} ({checkpoint.label})", checkpoint
        )


def _folders(pattern: str) -> list[str]:
    """Those that a pattern with `*` matches, with `checkpoint-500` before `checkpoint-1000`."""
    if "*" not in pattern:
        return [pattern]
    escaped = "*".join(map(glob.escape, str(Path(pattern).expanduser()).split("*")))
    if not (found := [name for name in glob.glob(escaped) if Path(name).is_dir()]):  # noqa: PTH207
        raise BenchError(f"no folder matches {pattern!r}.")
    return sorted(found, key=lambda name: [int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", name)])
