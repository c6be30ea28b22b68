"""Finding a command and calling it. Hyphens work as well as underscores, and a mistake gets one line."""

import argparse
import inspect
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NoReturn

import click

from grounded_bench import registry
from grounded_bench.errors import BenchError, unknown
from grounded_bench.hookspecs import Command

PROGRAM = "grounded-bench"


def dispatch(words: Sequence[str]) -> None:
    """Call the command that the first word names, or else `run`."""
    name, *rest = words if words and not words[0].startswith("-") else ["run", *words]
    commands = registry.commands()
    command = {_underscored(key): value for key, value in commands.items()}.get(_underscored(name))
    if command is None:
        raise unknown("command", name, commands)
    program = PROGRAM if name == "run" else f"{PROGRAM} {name}"
    try:
        if isinstance(command, click.Command):
            _invoke(command, program, rest)
        else:
            command(_ArgumentParser(program, description=description(command), allow_abbrev=False), rest)
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
    except click.NoSuchOption as error:
        # click has respelled the word, and a key is only recognised and masked as it was typed.
        typed = (word.partition("=")[0] for word in rest)
        flag = next((word for word in typed if _underscored(word) == _underscored(error.option_name)), None)
        raise unknown("option", flag or error.option_name, _options(error.ctx) if error.ctx else ()) from None
    except click.UsageError as error:
        message = " ".join(error.format_message().split()).removesuffix(".")
        raise BenchError(f"{message}. See `{program} --help`.") from None
    except click.ClickException as error:
        raise BenchError(error.format_message()) from None


def description(command: Command) -> str:
    return inspect.cleandoc((command.help if isinstance(command, click.Command) else command.__doc__) or "")


def _invoke(command: click.Command, program: str, words: list[str]) -> None:
    """Not `command.main`, which would print errors unmasked and end with statuses of its own."""
    settings: dict[str, Any] = {"token_normalize_func": _underscored, "help_option_names": ["-h", "--help"]}
    settings |= command.context_settings
    usual = click.Context(command, **settings)
    _require_values(usual, words)
    settings["allow_extra_args"] = True  # To name only the first, and say how lists are written.
    with command.make_context(program, [*words], **settings) as context:
        if context.args and not usual.allow_extra_args:
            context.fail(f"Unexpected {context.args[0]!r}. Lists take commas and no spaces")
        command.invoke(context)


def _require_values(context: click.Context, words: list[str]) -> None:
    """click would read `--output_path --dry_run` as a real run into a folder of that name."""
    options = {_underscored(flag): option for flag, option in _options(context).items()}
    for word, following in pairwise(words):
        option = options.get(_underscored(word))
        if not option or option.is_flag or option.count or getattr(option, "_flag_needs_value", False):
            continue  # The last is click's mark of an option whose value may be left out.
        if _underscored(following.partition("=")[0]) in options:
            context.fail(f"Option {word!r} requires an argument")


def _options(context: click.Context) -> dict[str, click.Option]:
    options = [param for param in context.command.get_params(context) if isinstance(param, click.Option)]
    return {flag: option for option in options for flag in (*option.opts, *option.secondary_opts)}


def _underscored(word: str) -> str:
    name = word.lstrip("-")
    return word.removesuffix(name) + name.replace("-", "_")


class _ArgumentParser(argparse.ArgumentParser):
    """For a command that is a plain function. It ends as a click command does."""

    def error(self, message: str) -> NoReturn:
        raise click.UsageError(message)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        raise BenchError(message.strip()) if status and message else click.exceptions.Exit(status)
