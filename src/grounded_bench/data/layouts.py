"""Asking the `datasets` library which files make up a split.

Our own readers then read them. The library's would turn `007` into 7 and `NA` into nothing, and have no
limit on size. It takes seconds to import, so only a task that needs it does so.
"""

import dataclasses
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from grounded_bench.errors import BenchError, unknown
from grounded_bench.redaction import without_keys, without_url_secrets

PICTURE_FOLDER = "imagefolder"
FORMATS = ("parquet", "arrow", "csv", "json", PICTURE_FOLDER)
METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
_UNDERSTOOD = {"name", "version", "description", "data_dir", "data_files", "features", "field", "sep"}
_UNDERSTOOD |= {"delimiter", "batch_size", "chunksize", "drop_labels"}
"""The settings of a dataset's card that are followed here, or that do not change its rows."""


class Layout(BaseModel):
    format: str
    files: list[str]
    """In the order of their rows, by their paths in the dataset."""
    field: str | None = None
    """The part of a JSON file that has the rows."""
    classes: dict[str, list[str]] = {}
    """For each column of class numbers that the dataset declares, the classes' names."""


def hub_layout(name: str, revision: str, config: str | None, split: str | None) -> Layout:
    def within(address: str) -> str | None:
        found = re.fullmatch(rf"hf://datasets/[^@]+@{revision}/(.+)", address)
        return found[1] if found else None

    advice = "Check the names and the network; a gated dataset needs HF_TOKEN. "
    with _library(f"the Hub dataset {name} at {revision}", advice) as datasets:
        return _from_builder(datasets, name, revision, config, split, within)


def folder_layout(folder: Path, config: str | None, split: str | None) -> Layout:
    def within(path: str) -> str | None:
        return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else None

    with _library(f"the dataset {folder}") as datasets:
        if not any((folder / name).is_file() for name in ("dataset_dict.json", "state.json")):
            return _from_builder(datasets, str(folder), None, config, split, within)
        saved = datasets.load_from_disk(str(folder), keep_in_memory=False)
        if config or (split and not isinstance(saved, dict) and split != str(saved.split)):
            raise BenchError(
                f"`save_to_disk` wrote it, and it has no {'config' if config else 'such split'}."
            )
        rows = saved[_chosen(split, saved)] if isinstance(saved, dict) else saved
        files = [_inside(file["filename"], within) for file in rows.cache_files]
        return Layout(format="arrow", files=files, classes=class_names(rows.features))


def class_names(features: Mapping[str, Any] | None) -> dict[str, list[str]]:
    return {name: list(kind.names) for name, kind in (features or {}).items() if hasattr(kind, "names")}


@contextmanager
def _library(what: str, advice: str = "") -> Iterator[Any]:
    import datasets

    shows_progress = not datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    try:
        yield datasets
    except BenchError as error:
        raise BenchError(f"Cannot read {what}: {error}") from None
    except Exception as error:  # The library's errors share no base class.
        cause = without_keys(without_url_secrets(" ".join(str(error).splitlines()[:2])))
        if "scripts are no longer supported" in cause:
            advice = "A dataset's code is never run, so it needs a copy or a revision with data files. "
        raise BenchError(f"Cannot read {what}. {advice}({cause})") from None
    finally:
        if shows_progress:
            datasets.enable_progress_bars()


def _from_builder(
    datasets: Any,
    path: str,
    revision: str | None,
    config: str | None,
    split: str | None,
    within: Callable[[str], str | None],
) -> Layout:
    # With an empty cache, the library cannot fall back on a copy of some other revision.
    with tempfile.TemporaryDirectory() as cache:
        builder = datasets.load_dataset_builder(path, config, revision=revision, cache_dir=cache)
    if builder.name not in FORMATS:
        raise BenchError(f"its format is {builder.name}, and these can be read: {', '.join(FORMATS)}.")
    settings = builder.config
    for setting in dataclasses.fields(settings):
        if setting.name not in _UNDERSTOOD and getattr(settings, setting.name) != setting.default:
            raise BenchError(f"its card sets `{setting.name}`, which is not supported. Save it as Parquet.")
    splits = {
        str(name): [_inside(file, within) for file in files] for name, files in settings.data_files.items()
    }
    files, classes = splits[_chosen(split, splits)], class_names(builder.info.features)
    if builder.name == PICTURE_FOLDER:
        files = _pictures_and_metadata(files, builder.EXTENSIONS)
        everywhere = [PurePosixPath(file) for own in splits.values() for file in own]
        if not any(file.name in METADATA for file in everywhere):
            folders = {file.parent.name for file in everywhere if file.suffix.lower() in builder.EXTENSIONS}
            classes = {"label": sorted(folders)} | classes
    return Layout(format=builder.name, files=files, field=getattr(settings, "field", None), classes=classes)


def _pictures_and_metadata(files: list[str], endings: Collection[str]) -> list[str]:
    paths = list(map(PurePosixPath, files))
    if archive := next((path for path in paths if path.suffix.lower() == ".zip"), None):
        raise BenchError(f"its pictures are in the archive {archive}. Unpack it into a local folder.")
    return [str(path) for path in paths if path.suffix.lower() in endings or path.name in METADATA]


def _chosen(split: str | None, splits: Collection[str]) -> str:
    if split is None and len(splits) > 1:
        raise BenchError(f"name a `split`: {', '.join(splits)}.")
    if split is not None and split not in splits:
        raise unknown("split", split, splits)
    return split or next(iter(splits))


def _inside(file: str, within: Callable[[str], str | None]) -> str:
    if (name := within(str(file))) is None or ".." in PurePosixPath(name).parts:
        raise BenchError(f"{without_url_secrets(str(file))} is not one of its own files.")
    return name
