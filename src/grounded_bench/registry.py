"""Finding what the installed plugins offer."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import pluggy

from grounded_bench import hookspecs
from grounded_bench.errors import BenchError, unknown

if TYPE_CHECKING:
    from pathlib import Path

    from grounded_bench.backend import BackendFactory
    from grounded_bench.data.tables import Loader
    from grounded_bench.stats.estimate import Metric


@cache
def plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("grounded_bench")
    manager.add_hookspecs(hookspecs)
    manager.load_setuptools_entrypoints("grounded_bench")
    return manager


def task_folders() -> list[Path]:
    folders: list[Path] = []
    plugin_manager().hook.register_tasks(register=folders.append)
    return folders


def backends() -> dict[str, BackendFactory]:
    return _collect("backend")


def backend(name: str) -> BackendFactory:
    found: BackendFactory = _find("backend", name)
    return found


def loader(name: str) -> Loader:
    found: Loader = _find("loader", name)
    return found


def metric(name: str) -> Metric:
    found: Metric = _find("metric", name)
    return found


def _find(what: str, name: str) -> Any:
    offered = _collect(what)
    if name not in offered:
        raise unknown(what, name, offered)
    return offered[name]


def _collect(what: str) -> dict[str, Any]:
    offered: dict[str, Any] = {}

    def register(name: str, value: Any) -> None:
        if name in offered:
            raise BenchError(f"Two plugins offer a {what} called {name!r}. Uninstall one of them.")
        offered[name] = value

    getattr(plugin_manager().hook, f"register_{what}s")(register=register)
    return dict(sorted(offered.items()))
