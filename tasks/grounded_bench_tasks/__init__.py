"""The built-in tasks. Each folder holds a task.yaml and a card; the `_*.yaml` files are shared parts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from grounded_bench import hookimpl

if TYPE_CHECKING:
    from collections.abc import Callable

    from grounded_bench.data.tables import Loader


@hookimpl
def register_tasks(register: Callable[[Path], None]) -> None:
    register(Path(__file__).parent)


@hookimpl
def register_loaders(register: Callable[[str, Loader], None]) -> None:
    from grounded_bench_tasks import events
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
