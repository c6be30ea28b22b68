"""Pinning a model's name to exact files, without importing torch or transformers."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grounded_bench.errors import BenchError, first_line
from grounded_bench.hashing import hash_files


@dataclass(frozen=True)
class Checkpoint:
    source: str
    """A Hub name or a folder."""
    commit: str | None
    """None for a folder."""
    fingerprint: str
    """The commit, or a hash of the folder's files."""
    saved_dtype: str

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


def find_checkpoint(pretrained: str, revision: str | None, cache_dir: Path | None) -> Checkpoint:
    folder = Path(pretrained).expanduser()
    if folder.is_dir():
        if revision:
            raise BenchError(f"{pretrained} is a folder, and has no revision {revision!r}.")
        dtype = _saved_dtype(folder / "config.json")
        return Checkpoint(str(folder), None, f"sha256:{hash_folder(folder, cache_dir)}", dtype)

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
    return Checkpoint(pretrained, commit, commit, _saved_dtype(config))


def _saved_dtype(path: Path) -> str:
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BenchError(f"Cannot read the model's {path}: {first_line(error)}") from None
    return str(config.get("dtype") or config.get("torch_dtype") or "float32")


def hash_folder(folder: Path, cache_dir: Path | None) -> str:
    return hash_files([p for p in folder.iterdir() if p.is_file() and not p.name.startswith(".")], cache_dir)
