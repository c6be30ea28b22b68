"""The built-in tasks. Each folder holds a task.yaml and a card; the `_*.yaml` files are shared parts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.data.tables import Loader
    from grounded_bench.tasks.kinds import Kind


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent)


@hookimpl
def register_loaders(register: Callable[[str, Loader], None]) -> None:
    from grounded_bench_tasks import events, novel_words, similarity
    from grounded_bench_tasks.cogs import examples
    from grounded_bench_tasks.coherence import cycles
    from grounded_bench_tasks.explica import connectives
    from grounded_bench_tasks.french_agreement import items as french
    from grounded_bench_tasks.implica import pairs
    from grounded_bench_tasks.scenes import events as drawn_events
    from grounded_bench_tasks.scenes import spatial
    from grounded_bench_tasks.vsr import captions

    register("implica", pairs.load)
    register("events_adapt", events.load_events_adapt)
    register("dtfit", events.load_dtfit)
    register("events_rev", events.load_events_rev)
    register("vsr", captions.load)
    register("spatial_scenes", spatial.load)
    register("event_scenes", drawn_events.load)
    register("cogs", examples.load)
    register("coherence", cycles.load)
    register("explica", connectives.load)
    register("french_agreement", french.load)
    register("gs2011", similarity.load_gs2011)
    register("men", similarity.load_men)
    register("novel_nouns", novel_words.load_nouns)
    register("novel_verb", novel_words.load_verb)
    register("relpron", similarity.load_relpron)


@hookimpl
def register_kinds(register: Callable[[str, Kind], None]) -> None:
    from grounded_bench_tasks import novel_words
    from grounded_bench_tasks.coherence import cycles

    register("coherence", cycles.CoherenceKind())
    register("novel_nouns", novel_words.NovelNouns())
    register("novel_verb", novel_words.NovelVerb())
