"""The adapter, the delta weights and the tokenizer that may go with a model, pinned to exact files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from grounded_bench import BenchError, first_line
from grounded_bench.utils import hash_file
from grounded_bench_local import hash_folder

KEYS = ("peft", "delta", "lora_local_path", "tokenizer")
TOKENIZER_FILES = ["*.json", "*.txt", "*.model", "*.model.v*", "*.spm", "*.tiktoken", "*.jinja", "*.py"]


class Artifact(NamedTuple):
    path: str
    fingerprint: str
    """A Hub commit, or a hash of the files: an adapter that is saved again must miss the cache too."""


def find_artifacts(args: Mapping[str, Any], cache_dir: Path | None) -> dict[str, Artifact]:
    """lm-eval would ask a Hub repository for the model's revision, which it has not. A folder needs none."""
    found = {}
    for key in KEYS:
        if not args.get(key):
            continue
        path = Path(str(args[key])).expanduser()
        if path.exists():
            fingerprint = hash_folder(path, cache_dir) if path.is_dir() else hash_file(path)
            found[key] = Artifact(str(path), fingerprint)
        elif "pretrained" in args or key != "tokenizer":  # An API class may name a tokenizer of its own.
            found[key] = _downloaded(key, args)
    return found


def _downloaded(key: str, args: Mapping[str, Any]) -> Artifact:
    from huggingface_hub import snapshot_download

    own = args.get("revision") if args[key] == args.get("pretrained") else None
    try:
        folder = snapshot_download(
            str(args[key]),
            revision=args.get(f"{key}_revision", own),
            allow_patterns=TOKENIZER_FILES if key == "tokenizer" else None,
        )
    except Exception as error:  # The Hub client's errors share no base class with its HTTP library's.
        raise BenchError(
            f"Cannot find {key}={args[key]}: it is no folder here, and the Hub did not supply it. "
            f"({first_line(error)})"
        ) from None
    return Artifact(str(folder), Path(folder).name)
