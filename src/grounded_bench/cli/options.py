"""The options that commands share, for plugins too. docs/commands.md describes them.

Each makes a click decorator, as in `@options.tasks(required=True)`, and takes click's keywords. The command
gets a ready value. Readers are imported late, since every command, `list` included, imports this module.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

__all__ = [
    "comma_list",
    "data_dir",
    "device",
    "image_dir",
    "include_path",
    "limit",
    "no_cache",
    "output_path",
    "path",
    "results",
    "seed",
    "tasks",
]

_Command = TypeVar("_Command", bound=Callable[..., Any])


def path(given: str) -> Path:
    """The `type` of an option or argument that names a file or a folder."""
    return Path(given).expanduser()


def comma_list(flag: str, **settings: Any) -> Callable[[_Command], _Command]:
    """An option that gives a list of names, or None. Given twice, it adds up."""
    return partial(click.option, flag, metavar="A,B", multiple=True, callback=_names)(**settings)


def _names(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str] | None:
    from grounded_bench.run.arguments import names

    return names(",".join(given), option.opts[0].lstrip("-")) if given else None


def _limit(context: click.Context, option: click.Parameter, given: str | None) -> int | None:
    from grounded_bench.run.arguments import count

    return count(given, "limit")


def _data_dir(context: click.Context, option: click.Parameter, given: str | None) -> Path:
    from grounded_bench.utils import data_folder

    return data_folder(given)


def _as_list(context: click.Context, option: click.Parameter, given: Sequence[Path]) -> list[Path]:
    return list(given)


_folders = partial(click.option, metavar="DIR", type=path, multiple=True, callback=_as_list)

tasks = partial(comma_list, "--tasks", help="tasks or groups")
limit = partial(
    click.option, "--limit", metavar="N", callback=_limit, help="a seeded sample of N items, classes balanced"
)
seed = partial(
    click.option, "--seed", metavar="N", default=0, help="the seed of --limit and of shuffling (default: 0)"
)
device = partial(
    click.option, "--device", metavar="NAME", help="such as cpu, cuda:0 or mps (default: the best present)"
)
include_path = partial(_folders, "--include_path", help="a folder of more tasks; may be repeated")
image_dir = partial(_folders, "--image_dir", help="a folder or zip that holds a task's pictures")
data_dir = partial(
    click.option,
    "--data_dir",
    metavar="DIR",
    callback=_data_dir,
    help="where published data is kept (or GROUNDED_BENCH_DATA)",
)
output_path = partial(click.option, "--output_path", metavar="DIR", type=path)
no_cache = partial(click.option, "--no_cache", is_flag=True, help="neither read nor write the response cache")
results = partial(click.argument, "results", metavar="DIR...", nargs=-1, type=path, callback=_as_list)
