"""Finding what the installed plugins offer. A plugin that fails is named, and the others carry on."""

from __future__ import annotations

import inspect
import logging
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from grounded_bench import hookspecs
from grounded_bench.errors import BenchError, first_line, unknown

if TYPE_CHECKING:
    from pathlib import Path

    from grounded_bench.backend import BackendFactory
    from grounded_bench.data.tables import Loader
    from grounded_bench.stats.grid import Metric
    from grounded_bench.tasks.kind import Kind


@cache
def plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("grounded_bench")
    manager.add_hookspecs(hookspecs)
    for entry in entry_points(group="grounded_bench"):
        try:
            manager.register(entry.load(), entry.value)
            manager.check_pending()  # A misspelt hook would otherwise never be called.
        except (Exception, SystemExit) as error:
            if manager.has_plugin(entry.value):
                manager.unregister(name=entry.value)
            _report(entry.value, f"{type(error).__name__}: {first_line(error)}")
    return manager


@cache
def _report(plugin: str, cause: str) -> None:
    logging.getLogger("grounded_bench").warning(f"The plugin {plugin} is broken, and is left out: {cause}")


def _offers(what: str) -> list[tuple[str, tuple[Any, ...]]]:
    """The plugin and the arguments of each call of `register`."""
    found = []
    for hook in getattr(plugin_manager().hook, f"register_{what}s").get_hookimpls():
        calls: list[tuple[Any, ...]] = []
        try:
            hook.function(lambda *arguments, calls=calls: calls.append(arguments))
            if any(len(call) != (1 if what == "task" else 2) for call in calls):
                raise TypeError(f"register_{what}s calls register with the wrong number of arguments")
        except (Exception, SystemExit) as error:
            _report(hook.plugin_name, f"{type(error).__name__}: {first_line(error)}")
        else:
            found += [(hook.plugin_name, call) for call in calls]
    return found


def task_folders() -> list[Path]:
    return [folder for _, (folder,) in _offers("task")]


def backends() -> dict[str, BackendFactory]:
    return _collect("backend")


def commands() -> dict[str, hookspecs.Command]:
    return _collect("command")


def backend(name: str) -> BackendFactory:
    found: BackendFactory = _find("backend", name)
    return found


def backend_for(model: object, tokenizer: object, chosen: str | None = None) -> str:
    """The name of the backend that takes a model in memory. `chosen` decides among several."""
    offered = _collect("model_object")
    if chosen is not None:
        backend(chosen)
        if chosen not in offered:
            raise BenchError(f"The backend {chosen!r} takes no model in memory.")
        offered = {chosen: offered[chosen]}
    willing = sorted(name for name, takes in offered.items() if takes(model, tokenizer))
    if len(willing) > 1:
        raise BenchError(f"Several backends take this model: {', '.join(willing)}. Choose one with backend=.")
    if not willing:
        given = f"the class {model.__name__}" if isinstance(model, type) else f"a {type(model).__name__}"
        lines = [f"  {name}: {inspect.getdoc(offered[name])}" for name in sorted(offered)]
        heading = f"model is {given}, and must be the name of a backend or an object that one takes:"
        raise BenchError("\n".join([heading, *lines]))
    return willing[0]


def loader(name: str) -> Loader:
    found: Loader = _find("loader", name)
    return found


def metric(name: str) -> Metric:
    found: Metric = _find("metric", name)
    return found


def kind(name: str) -> Kind[Any]:
    found = _find("kind", name)
    instance: Kind[Any] = found() if isinstance(found, type) else found
    return instance


def kind_names() -> list[str]:
    return list(_collect("kind"))


def _find(what: str, name: str) -> Any:
    offered = _collect(what)
    if name not in offered:
        raise unknown(what, name, offered)
    if not isinstance(place := offered[name], str):
        return place
    try:
        return pkgutil.resolve_name(place)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise BenchError(f"The {what} {name!r} ({place}) cannot be imported: {cause}") from None


def _collect(what: str) -> dict[str, Any]:
    offered: dict[str, Any] = {}
    owners: dict[str, str] = {}
    for plugin, (name, value) in _offers(what):
        if name in offered:
            raise BenchError(
                f"Two plugins offer a {what} called {name!r}: {owners[name]} and {plugin}. Uninstall one."
            )
        offered[name], owners[name] = value, plugin
    return offered
