"""Pinning a model's name to exact files, without importing torch or transformers."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grounded_bench import BenchError, first_line
from grounded_bench.utils import hash_files

FOREIGN_NAMES = re.compile(r"checkpoint-\d+|global_step\d+|runs|logs|wandb|__pycache__")
FOREIGN_MARKS = ("results.json", "responses.sqlite", "trainer_state.json", "pyvenv.cfg")
"""The names of subfolders that are no part of a model, and files that mark others: they keep changing."""


@dataclass(frozen=True)
class Adapter:
    """A PEFT adapter. `commit` and `fingerprint` are as for a `Checkpoint`."""

    name: str
    folder: Path
    commit: str | None
    fingerprint: str
    config: Mapping[str, Any]
    base: str = ""
    """The name of the model that it is put on."""


@dataclass(frozen=True)
class Checkpoint:
    source: str
    """A Hub name or a folder."""
    commit: str | None
    """None for a folder."""
    fingerprint: str
    """The commit, or a hash of the folder's files."""
    saved_dtype: str
    adapter: Adapter | None = None
    quantized: bool = False

    def base_models(self) -> list[str]:
        """Those that the model card names. A missing or damaged card names none."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.repocard import metadata_load

        with suppress(Exception):
            card = Path(self.source, "README.md")
            found = hf_hub_download(self.source, card.name, revision=self.commit) if self.commit else card
            named = (metadata_load(found) or {}).get("base_model") or []
            return [named] if isinstance(named, str) else list(map(str, named))
        return []


def labelled(name: str, fingerprint: str) -> str:
    """A name that no other weights share."""
    return f"{name}@{fingerprint.rpartition(':')[2][:12]}"


def find_checkpoint(pretrained: str, revision: str | None, cache_dir: Path | None) -> Checkpoint:
    folder = Path(pretrained).expanduser()
    if folder.is_dir():
        if revision:
            raise BenchError(f"{pretrained} is a folder, and has no revision {revision!r}.")
        saved = _as_saved(pretrained, folder / "config.json")
        return Checkpoint(str(folder), None, f"sha256:{hash_folder(folder, cache_dir)}", **saved)

    from huggingface_hub import hf_hub_download

    try:
        config = Path(hf_hub_download(pretrained, "config.json", revision=revision))
    except Exception as error:  # The Hub client's errors share no base class with its HTTP library's.
        at = f" at revision {revision!r}" if revision else ""
        raise BenchError(
            f"Cannot find the model {pretrained!r}{at}: it is no folder here, and the Hub did not supply it. "
            f"Check the name and the network; a gated model needs HF_TOKEN. ({first_line(error)})"
        ) from None
    commit = config.parent.name
    return Checkpoint(pretrained, commit, commit, **_as_saved(pretrained, config))


def _as_saved(name: str, path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BenchError(f"Cannot read the model's {path}: {first_line(error)}") from None
    if "mm_vision_tower" in config and "text_config" not in config and "auto_map" not in config:
        raise BenchError(
            f"{name} is in the format of LLaVA's own code, which transformers cannot load. Use its copy "
            "under llava-hf, as in --model llava --model_args pretrained=llava-hf/llava-1.5-7b-hf."
        )
    parts = [config, config.get("text_config") or {}]
    dtypes = (part[key] for part in parts for key in ("dtype", "torch_dtype") if part.get(key))
    quantized = any(part.get("quantization_config") for part in parts)
    return {"saved_dtype": str(next(dtypes, "float32")), "quantized": quantized}


def hash_folder(folder: Path, cache_dir: Path | None) -> str:
    """Subfolders count, since they hold pooling settings, further templates and the like."""
    return hash_files(_model_files(folder, {cache_dir.resolve()} if cache_dir else set()), cache_dir)


def _model_files(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    skipped = skipped | {folder.resolve()}  # A link may lead back up.
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in skipped and not _is_foreign(path):
            yield from _model_files(path, skipped)


def _is_foreign(folder: Path) -> bool:
    return (
        bool(FOREIGN_NAMES.fullmatch(folder.name))
        or not os.access(folder, os.R_OK | os.X_OK)
        or any((folder / name).exists() for name in FOREIGN_MARKS)
    )
