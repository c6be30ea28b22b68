"""One run of the command: read the pictures, fit the model, test it, and write it with its provenance."""

import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from tqdm import tqdm

from grounded_bench import BackendSettings, BenchError
from grounded_bench.utils import cache_folder, hash_file, hash_json, require_writable
from grounded_bench_fds import storage
from grounded_bench_fds.training.examples import Examples, common_triples, examples_of, fit_projection, split
from grounded_bench_fds.training.features import Extractor, FeatureStore, UnreadablePicture
from grounded_bench_fds.training.genome import Boxed, Corpus, drawn_scenes, read_relationships
from grounded_bench_fds.training.held_out import described, held_out_figures
from grounded_bench_fds.training.lexicon import default_epochs, fit_lexicon
from grounded_bench_fds.training.pixels import PixelFeatures
from grounded_bench_fds.world import fit_world
from grounded_bench_local import Options, choose_device

PIXELS, RESNET = "pixels", "microsoft/resnet-50"
MOST_DIMENSIONS, TRIPLES_PER_DIMENSION = 100, 10
MOST_PAIR_COUNT, TRIPLES_PER_PAIR_COUNT = 101, 20_000
"""The defaults grow with the data, and reach the published settings at the size of Visual Genome."""
_Step = TypeVar("_Step")


@dataclass(frozen=True)
class Settings:
    event_box: str
    held_out: float
    seed: int
    dimensions: int | None
    min_pair_count: int | None
    epochs: int | None
    weight_decay: float | None


def run(
    relationships: Path | None,
    image_dir: Sequence[Path],
    allow_missing_images: bool,
    output_path: Path,
    features: str | None,
    device: str | None,
    no_cache: bool,
    **flags: Any,
) -> Iterator[str]:
    settings = Settings(**flags)
    if output_path.exists() and (not output_path.is_dir() or any(output_path.iterdir())):
        raise BenchError(f"{output_path} already exists. Give --output_path the name of a new folder.")
    if image_dir and not relationships:
        raise BenchError("--image_dir needs --relationships, the file that has the pictures' boxes.")
    require_writable(output_path.resolve().parent, "folder")
    on = choose_device(BackendSettings(device=device), Options(pretrained=PIXELS))
    corpus = (
        read_relationships(relationships, image_dir, allow_missing_images)
        if relationships
        else drawn_scenes()
    )
    extractor = _extractor(features or (RESNET if relationships else PIXELS), device)

    training, apart = split(corpus.pictures, settings.held_out, settings.seed)
    if (least := settings.min_pair_count) is None:
        least = min(MOST_PAIR_COUNT, _triples(training) // TRIPLES_PER_PAIR_COUNT)
    sides = [common_triples(side, training, least) for side in (training, apart)]
    corpus.left_out["rare triples"] = _triples(corpus.pictures) - sum(map(_triples, sides))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) if no_cache else cache_folder() / "fds-features"
        store = FeatureStore(extractor, settings.event_box, folder)
        training, apart = (list(_usable(side, store, corpus, allow_missing_images)) for side in sides)
        yield from (f"Left out: {count:,} {what}." for what, count in corpus.left_out.items() if count)
        dimensions = _dimensions(settings.dimensions, sum(len(store(boxed).rows) for boxed in training))
        projection = fit_projection(training, store, dimensions)
        examples = examples_of(training, store, projection)
        tests = examples_of(apart, store, projection) if apart else None

    pairs = examples.words.size
    epochs = settings.epochs or default_epochs(pairs)
    decay = 1 / pairs if settings.weight_decay is None else settings.weight_decay
    settings = replace(
        settings, dimensions=dimensions, min_pair_count=least, epochs=epochs, weight_decay=decay
    )
    model, places = fit_model(examples, list(corpus.words), epochs, decay, settings.seed, on)
    yield (
        f"Trained {len(model.words):,} words in {dimensions} dimensions, on {len(examples.rows):,} triples "
        f"from {len(training):,} pictures."
    )
    found = held_out_figures((model, tests._replace(words=places[tests.words]))) if tests else None
    record = {
        "relationships": {relationships.name: hash_file(relationships)} if relationships else "drawn scenes",
        "pictures_sha256": hash_json([boxed.picture.sha256 for boxed in corpus.pictures]),
        "features": dict(extractor.identity),
        "settings": asdict(settings),
        "trained_on": {"pictures": len(training), "triples": len(examples.rows)},
        "left_out": +corpus.left_out,
        "held_out": found and {"pictures": len(apart), **found},
        "libraries": {name: version(name) for name in ("grounded-bench", "numpy", "torch")},
    }
    storage.save(output_path, model, record)
    yield from described(found) if found else ["No picture was held out, so the model is untested."]
    yield f"Wrote the model. Use it with --model fds --model_args pretrained={output_path}"


def _extractor(name: str, device: str | None) -> Extractor:
    if name == PIXELS:
        return PixelFeatures()
    from grounded_bench_fds.training.classifier import ClassifierFeatures

    return ClassifierFeatures(name, device)


def _triples(pictures: Iterable[Boxed]) -> int:
    return sum(len(boxed.words) for boxed in pictures)


def _usable(pictures: Sequence[Boxed], store: FeatureStore, corpus: Corpus, lenient: bool) -> Iterator[Boxed]:
    """Extracts the features, and gives the pictures that have some."""
    for boxed in _watched("features", "pictures", pictures):
        try:
            kept = store(boxed).kept
        except UnreadablePicture as error:
            if not lenient:
                raise BenchError(f"{error}\n--allow_missing_images leaves such pictures out.") from None
            corpus.left_out["damaged pictures"] += 1
            continue
        corpus.left_out["triples with a box that is empty or outside its picture"] += int((~kept).sum())
        if kept.any():
            yield boxed


def _dimensions(asked: int | None, triples: int) -> int:
    """The world model's covariance needs more triples than a situation has numbers."""
    chosen = asked or max(1, min(MOST_DIMENSIONS, triples // TRIPLES_PER_DIMENSION))
    if triples <= 3 * chosen:
        raise BenchError(
            f"Only {triples:,} triples are left to train on, and --dimensions {chosen} needs more than "
            f"{3 * chosen}. Give more pictures, or lower --dimensions, --min_pair_count or --held_out."
        )
    return chosen


def fit_model(
    examples: Examples, spellings: Sequence[str], epochs: int, decay: float, seed: int, device: torch.device
) -> tuple[storage.Parameters, Any]:
    """The model, and the place in it of each of `spellings`, which is -1 if no example has the word."""
    used = sorted(np.unique(examples.words).tolist(), key=spellings.__getitem__)
    places = np.full(len(spellings), -1)
    places[used] = range(len(used))
    examples = examples._replace(words=places[examples.words])
    counts = np.stack([np.bincount(role, minlength=len(used)) for role in examples.words.T], axis=1)
    vectors = fit_lexicon(examples, epochs, decay, seed, device, partial(_watched, "lexicon", "epochs"))
    words = [spellings[number] for number in used]
    return storage.Parameters(words, counts, vectors, fit_world(examples.situations())), places


def _watched(label: str, unit: str, steps: Sequence[_Step]) -> Iterable[_Step]:
    pause = 0.2 if sys.stderr.isatty() else 30
    return tqdm(steps, label, unit=f" {unit}", mininterval=pause, delay=max(pause, 2), leave=False)
