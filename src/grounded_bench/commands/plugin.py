"""Registers the built-in commands."""

from collections.abc import Callable

from grounded_bench import hookimpl
from grounded_bench.commands import running, tasks
from grounded_bench.commands.parser import Command


@hookimpl
def register_commands(register: Callable[[str, Command], None]) -> None:
    register("run", running.run)
    register("list", tasks.list_)
    register("show", tasks.show)
    register("validate", tasks.validate)
    register("new-task", tasks.new_task)
    register("export", tasks.export)
