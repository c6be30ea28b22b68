"""Pinning a PEFT adapter and its base model to exact files, without importing torch or peft."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grounded_bench import BenchError, first_line
from grounded_bench_local.checkpoint import Adapter, Checkpoint, find_checkpoint, hash_folder
from grounded_bench_local.options import Options

CONFIG = "adapter_config.json"
HUB_FILES = ["adapter_model.*", "*.json", "*.txt", "*.model", "*.tiktoken", "*.jinja"]
METHODS = (
    *("LORA", "ADALORA", "LOHA", "LOKR", "VERA", "IA3"),
    *("OFT", "HRA", "FOURIERFT", "LN_TUNING", "TRAINABLE_TOKENS"),
)
"""Those that act inside the model's layers, on each token alone. One joins only with a case in the tests."""
POSITIONAL_KEYS = {"alora_invocation_tokens": "activated LoRA", "arrow_config": "LoRA with Arrow routing"}
"""Variants of LoRA that need more than the model's own forward pass."""


def require_scorable(name: str, config: Mapping[str, Any]) -> None:
    """Scoring calls the model beneath PEFT's wrapper, which would leave out whatever the wrapper adds."""
    method = getattr(config.get("peft_type"), "value", config.get("peft_type"))
    method = next((variant for key, variant in POSITIONAL_KEYS.items() if config.get(key)), method)
    if method not in METHODS:
        raise BenchError(
            f"{name} uses the PEFT method {method}, which cannot be scored: only methods that change the "
            f"model's own layers can ({', '.join(METHODS)}). If it can be merged, give the merged model."
        )


def uses_adapter(checkpoint: Checkpoint) -> bool:
    """Also one that lies among the checkpoint's own files, which transformers loads if peft is installed."""
    return bool(checkpoint.adapter) or has_adapter(checkpoint.source, checkpoint.commit)


def has_adapter(source: str, commit: str | None) -> bool:
    """Whether a folder, or a Hub repository at a commit, holds an adapter."""
    if commit is None:
        return Path(source, CONFIG).expanduser().is_file()
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (known := try_to_load_from_cache(source, CONFIG, revision=commit)) is not None:
        return isinstance(known, str)
    with suppress(Exception):  # The Hub client's errors share no base class with its HTTP library's.
        return bool(hf_hub_download(source, CONFIG, revision=commit))
    return False


def is_adapter_folder(name: str) -> bool:
    """A folder that holds a whole model as well is left to transformers, which loads both."""
    return has_adapter(name, None) and not Path(name, "config.json").expanduser().exists()


def find_with_adapter(options: Options, named_base: bool, cache_dir: Path | None) -> Checkpoint:
    """What `pretrained` and `peft` name. Without `named_base`, an adapter's config names its base model."""
    if options.peft:
        adapter = _find_adapter(options.peft, options.peft_revision, cache_dir)
        return _on_base(adapter, options.pretrained if named_base else None, options.revision, cache_dir)
    if options.peft_revision:
        raise BenchError("--model_args: peft_revision needs peft.")
    if not is_adapter_folder(options.pretrained):
        try:
            whole = find_checkpoint(options.pretrained, options.revision, cache_dir)
            if not (whole.commit and has_adapter(whole.source, whole.commit)):
                return whole
        except BenchError as error:
            from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

            # An adapter's repository has no config.json. Without a network, only a cached one can be told.
            cause = error.__context__
            if not isinstance(cause, EntryNotFoundError) or not _is_on_hub(
                options, offline=isinstance(cause, LocalEntryNotFoundError)
            ):
                raise
    return _on_base(_find_adapter(options.pretrained, options.revision, cache_dir), None, None, cache_dir)


def _is_on_hub(options: Options, offline: bool) -> bool:
    from huggingface_hub import hf_hub_download

    with suppress(Exception):
        return bool(
            hf_hub_download(options.pretrained, CONFIG, revision=options.revision, local_files_only=offline)
        )
    return False


def _find_adapter(name: str, revision: str | None, cache_dir: Path | None) -> Adapter:
    if not find_spec("peft"):
        raise BenchError(f"The adapter {name} needs another library: pip install peft")
    folder, commit = Path(name).expanduser(), None
    if not folder.is_dir():
        folder = _downloaded(name, revision)
        commit = folder.name
    elif revision:
        raise BenchError(f"{name} is a folder, and has no revision {revision!r}.")
    try:
        config = dict(json.loads((folder / CONFIG).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise BenchError(
            f"{name} is no PEFT adapter: cannot read its {CONFIG}. ({first_line(error)})"
        ) from None
    require_scorable(name, config)
    if not any((folder / f"adapter_model.{ending}").is_file() for ending in ("safetensors", "bin")):
        raise BenchError(f"The adapter {name} has no adapter_model.safetensors.")
    return Adapter(name, folder, commit, commit or f"sha256:{hash_folder(folder, cache_dir)}", config)


def _downloaded(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=HUB_FILES, ignore_patterns="*/*")
        )
    except Exception as error:
        raise BenchError(
            f"Cannot find the adapter {name!r}: it is no folder here, and the Hub did not supply it. "
            f"({first_line(error)})"
        ) from None


def _on_base(adapter: Adapter, base: str | None, revision: str | None, cache_dir: Path | None) -> Checkpoint:
    trained_on = adapter.config.get("base_model_name_or_path")
    hint = f"Name its base model: --model_args pretrained=BASE,peft={adapter.name}"
    if not (name := base or trained_on):
        raise BenchError(f"The adapter {adapter.name} does not say what it was trained on. {hint}")
    if name == trained_on and not Path(name).expanduser().is_dir():
        revision = revision or adapter.config.get("revision")
    if is_adapter_folder(name):
        raise BenchError(f"{name} is an adapter, and so cannot be the base of {adapter.name}. {hint}")
    try:
        checkpoint = find_checkpoint(name, revision, cache_dir)
    except BenchError as error:
        if base:
            raise
        raise BenchError(f"{error}\nThe adapter {adapter.name} was trained on that model. {hint}") from None
    if has_adapter(checkpoint.source, checkpoint.commit):
        raise BenchError(f"{name} holds an adapter, and so cannot be the base of {adapter.name}. {hint}")
    return replace(checkpoint, adapter=replace(adapter, base=name))
