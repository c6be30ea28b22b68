"""The built-in tasks. Each folder holds a task.yaml and a card; the `_*.yaml` files are shared parts."""

from collections.abc import Callable
from pathlib import Path

from grounded_bench import hookimpl

LOADERS = {
    "agreement": "agreement:load",
    "coda": "coda.annotations:load",
    "cogs": "cogs.examples:load",
    "coherence": "coherence.cycles:load",
    "copa": "copa.mirrors:load",
    "dtfit": "events:load_dtfit",
    "english_agreement": "english_agreement.items:load",
    "event_scenes": "scenes.events:load",
    "events_adapt": "events:load_events_adapt",
    "events_rev": "events:load_events_rev",
    "explica": "explica.connectives:load",
    "french_agreement": "french_agreement.items:load",
    "gs2011": "similarity:load_gs2011",
    "implica": "implica.pairs:load",
    "men": "similarity:load_men",
    "novel_nouns": "novel_words:load_nouns",
    "novel_verb": "novel_words:load_verb",
    "prost": "prost.entries:load",
    "relpron": "similarity:load_relpron",
    "scene_graphs": "scene_graphs:load",
    "size_height": "comparisons:load_size_height",
    "spatial_positions": "spatial_positions.actions:load",
    "spatial_scenes": "scenes.spatial:load",
    "sugarcrepe": "sugarcrepe.captions:load",
    "vec": "comparisons:load_vec",
    "vicomte": "vicomte:load",
    "vsr": "vsr.captions:load",
}
KINDS = {
    "coherence": "coherence.cycles:CoherenceKind",
    "connective_pmi": "implica_direct.kind:ConnectivePmiKind",
    "novel_nouns": "novel_words:NovelNounsKind",
    "novel_verb": "novel_words:NovelVerbKind",
}
METRICS = {
    "connective_parts": "implica_direct.parts:CONNECTIVE_PARTS",
    "pair_both_right": "pairs:BOTH_RIGHT",
    "pair_contrast": "pairs:CONTRAST",
    "prost_macro_accuracy": "prost.macro:MACRO_ACCURACY",
}


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent)


@hookimpl
def register_loaders(register: Callable[[str, str], None]) -> None:
    for name, place in LOADERS.items():
        register(name, f"{__name__}.{place}")


@hookimpl
def register_kinds(register: Callable[[str, str], None]) -> None:
    for name, place in KINDS.items():
        register(name, f"{__name__}.{place}")


@hookimpl
def register_metrics(register: Callable[[str, str], None]) -> None:
    for name, place in METRICS.items():
        register(name, f"{__name__}.{place}")
