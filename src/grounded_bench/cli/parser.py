"""Reading a command's flags. Hyphens work as well as underscores, and a mistake gets a short message."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from grounded_bench.errors import BenchError, unknown

Command = Callable[["Parser", Sequence[str]], None]
"""Adds its flags to the parser, reads the words that follow its name, and acts on them."""


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str) -> None:
        super().__init__(
            prog=f"grounded-bench {command}".strip(),
            description=description,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self._flags = ["--help"]
        self._required: list[str] = []

    def flag(self, name: str, text: str, required: bool = False, **options: Any) -> None:
        self._flags.append(name)
        action = self.add_argument(name, help=text + " (required)" * required, **options)
        self._required += [action.dest] * required
        if "_" in name:
            self.add_argument(name.replace("_", "-"), help=argparse.SUPPRESS, dest=action.dest, **options)

    def sample(self) -> None:
        self.flag("--limit", "a seeded sample of N items, classes balanced", metavar="N")
        self.flag("--seed", "the seed of --limit and of shuffling (default: 0)", metavar="N", type=int)

    def include_path(self) -> None:
        self.flag("--include_path", "a folder of more tasks; may be repeated", metavar="DIR", action="append")

    def data_dir(self) -> None:
        self.flag("--data_dir", "where published data is kept (or GROUNDED_BENCH_DATA)", metavar="DIR")

    def positional(self, name: str, metavar: str, text: str, nargs: str | None = None) -> None:
        self.add_argument(name, metavar=metavar, help=text, nargs=nargs, default=None)

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        found, extra = self.parse_known_intermixed_args(words)
        if extra and extra[0].startswith("-"):
            raise unknown("option", extra[0].partition("=")[0], self._flags)
        if extra:
            self.error(f"Unexpected {extra[0]!r}. Lists take commas and no spaces")
        for name in self._required:
            if name not in found:
                self.error(f"--{name} is required")
        return vars(found)

    def error(self, message: str) -> NoReturn:
        raise BenchError(f"{message}. See `{self.prog} --help`.")


class Joined(argparse.Action):
    """A comma-separated flag. Given twice it adds up, where argparse would drop the first."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest, ""), value])))
