"""One run of the command: read the corpus, train, and write the model with its provenance."""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from huggingface_hub import ModelCard, ModelCardData
from tqdm import tqdm

from grounded_bench import BackendSettings, BenchError, Sentence
from grounded_bench.utils import corpus_files, corpus_lines, hash_file, naming, require_writable
from grounded_bench_local import Family, Masked, ModelLoader, Options, family_of, find_checkpoint
from grounded_bench_parsing.pretraining.batches import Batcher
from grounded_bench_parsing.pretraining.training import Progress, Settings, mean_loss, train

RECORD = "training.json"
HELD_OUT_SHARE, HELD_OUT_MOST = 0.02, 500


class Corpus(NamedTuple):
    training: list[str]
    held_out: list[str]
    record: dict[str, Any]


def run(
    pretrained: str,
    revision: str | None,
    trust_remote_code: bool,
    corpus: Path,
    exclude: Path | None,
    output_path: Path,
    device: str | None,
    **flags: Any,
) -> Iterator[str]:
    settings, folder = Settings(**flags), output_path.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BenchError(f"{output_path} already exists. Give --output_path the name of a new folder.")
    require_writable(folder.parent, "folder")
    text = _read(corpus, exclude, settings.seed)
    checkpoint = find_checkpoint(pretrained, revision, None)
    options = Options(pretrained=pretrained, dtype="float32", trust_remote_code=trust_remote_code)
    loader = ModelLoader(checkpoint, options, BackendSettings(device=device))
    family = _masked_family(loader)
    settings = replace(settings, max_length=min(settings.max_length, family.max_length))
    # The fast kernels take only float32.
    load = loader.load_model if settings.precision == "float32" else loader.load_weights
    model = load(family.auto_class)
    batcher = Batcher(family.tokenizer, settings.max_length, settings.batch_tokens, settings.mask_share)
    held_out = list(batcher.batches(text.held_out, np.random.default_rng([settings.seed, 2])))
    yield (
        ", ".join(f"{count:,} {what.replace('_', ' ')}" for what, count in text.record["lines"].items()) + "."
    )

    before, progress = mean_loss(model, held_out), Progress()
    with torch.random.fork_rng():
        finished = _watched(train(model, batcher, text.training, settings, progress), progress)
    if not progress.steps:
        raise BenchError("Nothing was trained." + " The model can read no word of the corpus." * finished)
    after = mean_loss(model, held_out)
    earlier = Path(checkpoint.source, RECORD)
    record = {
        "base": {
            "pretrained": pretrained if checkpoint.commit else Path(checkpoint.source).resolve().name,
            "revision": checkpoint.fingerprint,
            "training": json.loads(earlier.read_bytes()) if earlier.is_file() else None,
        },
        **text.record,
        "settings": asdict(settings),
        "trained": {
            "finished": finished,
            "steps": progress.steps,
            "lines": round(progress.lines),
            "tokens": progress.tokens,
            "predicted_tokens": progress.predicted,
        },
        "held_out_loss": {"before": before, "after": after},
        "device": model.device.type,
        "libraries": {name: version(name) for name in ("grounded-bench", "torch", "transformers")},
    }
    _write(folder, model, loader, record)
    yield f"{progress.steps:,} steps on {round(progress.lines):,} lines and {progress.tokens:,} tokens."
    if held_out:
        yield f"The loss on the held-out lines went from {before:.3f} to {after:.3f}."
    if not finished:
        raise BenchError(f"Stopped after {progress.done:.0%} of the training. {output_path} has that model.")
    yield f"Wrote the model. Use it with --model_args pretrained={output_path}"


def _read(corpus: Path, exclude: Path | None, seed: int) -> Corpus:
    """Lines are shuffled before any is excluded, so that runs with and without them read the rest alike."""
    lines = list(corpus_lines(corpus_files(corpus)))
    unwanted = set(corpus_lines(corpus_files(exclude))) if exclude else set()
    shuffled = (lines[n] for n in np.random.default_rng([seed, 0]).permutation(len(lines)))
    kept = [line for line in shuffled if line not in unwanted]
    if not kept:
        raise BenchError(f"The corpus {corpus} has no line to train on.")
    if unwanted and len(kept) == len(lines):
        raise BenchError(f"No line of {exclude} is in the corpus. --exclude takes whole lines of it.")
    count = min(int(HELD_OUT_SHARE * len(kept)), HELD_OUT_MOST)
    record = {
        "corpus": _hashes(corpus),
        "exclude": _hashes(exclude) if exclude else None,
        "lines": {"to_train_on": len(kept) - count, "held_out": count, "excluded": len(lines) - len(kept)},
    }
    return Corpus(kept[count:], kept[:count], record)


def _hashes(corpus: Path) -> dict[str, str]:
    return {file.relative_to(corpus.parent).as_posix(): hash_file(file) for file in corpus_files(corpus)}


def _masked_family(loader: ModelLoader) -> Family:
    config, name = loader.load("AutoConfig"), loader.checkpoint.source
    if family_of(config) is not Masked:
        raise BenchError(f"{name} is not a masked model such as BERT, so it has no masked-word training.")
    family = Masked(config, loader.load_tokenizer(), loader.options)
    if reason := family.refusal(Sentence("")):
        raise BenchError(f"Cannot train {name}: {reason}")
    return family


def _watched(steps: Iterator[None], progress: Progress) -> bool:
    """Run the steps under a progress bar. False if Ctrl-C stopped them."""
    pause = 0.2 if sys.stderr.isatty() else 30
    shape = "{percentage:3.0f}%|{bar:20}| {desc}, {remaining} left"
    with tqdm(total=1, desc="step 0", bar_format=shape, mininterval=pause, maxinterval=pause) as bar:
        try:
            for _ in steps:
                bar.set_description_str(f"step {progress.steps}, loss {progress.loss:.2f}", refresh=False)
                bar.update(min(progress.done, 1 - 1e-9) - bar.n)
        except KeyboardInterrupt:
            return False
    return True


def _write(folder: Path, model: Any, loader: ModelLoader, record: dict[str, Any]) -> None:
    """The folder appears whole or not at all. Its tokenizer is the original, without our truncation."""
    base = record["base"]["pretrained"]
    header = ModelCardData(base_model=base if loader.checkpoint.commit else None, library_name="transformers")
    card = f"This is `{base}` after more masked-word training. `{RECORD}` gives the corpus and the settings."
    with naming(folder), tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as parent:
        draft = Path(parent, "model")
        model.save_pretrained(draft)
        loader.load_tokenizer().save_pretrained(draft)
        ModelCard(f"---\n{header.to_yaml()}\n---\n\n{card}\n").save(draft / "README.md")
        (draft / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        draft.replace(folder)
