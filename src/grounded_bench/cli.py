"""The `grounded-bench` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from grounded_bench.errors import BenchError, unknown

DESCRIPTION = """\
Measure what models know about events, causes, colours and space, over many prompts.

  grounded-bench --tasks implica --model hf     run tasks (the command `run` is the default)
  grounded-bench list                           list tasks, groups and model backends
  grounded-bench show TASK                      show a task's prompts, source, licence and citation
  grounded-bench export --tasks A,B             write text tasks as lm-eval tasks
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str) -> None:
        super().__init__(
            prog=f"grounded-bench {command}".strip(),
            description=description,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self._flags = ["--help"]

    def flag(self, name: str, text: str, **options: Any) -> None:
        self._flags.append(name)
        action = self.add_argument(name, help=text, **options)
        if "_" in name:
            self.add_argument(name.replace("_", "-"), help=argparse.SUPPRESS, dest=action.dest, **options)

    def sample(self) -> None:
        self.flag("--limit", "a seeded sample of N items, classes balanced", metavar="N")
        self.flag("--seed", "the seed of --limit and of shuffling (default: 0)", metavar="N", type=int)

    def include_path(self) -> None:
        self.flag("--include_path", "a folder of more tasks; may be repeated", metavar="DIR", action="append")

    def data_dir(self) -> None:
        self.flag("--data_dir", "where published data is kept (or GROUNDED_BENCH_DATA)", metavar="DIR")

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        found, extra = self.parse_known_args(words)
        if extra and extra[0].startswith("-"):
            raise unknown("option", extra[0].partition("=")[0], self._flags)
        if extra:
            self.error(f"Unexpected {extra[0]!r}. Lists take commas and no spaces")
        return vars(found)

    def error(self, message: str) -> NoReturn:
        raise BenchError(f"{message}. See `{self.prog} --help`.")


class _Joined(argparse.Action):
    """A comma-separated flag. Given twice it adds up, where argparse would drop the first."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest, ""), value])))


def _run(words: Sequence[str]) -> None:
    parser = _Parser("", DESCRIPTION)
    parser.flag("--tasks", "tasks or groups", metavar="A,B", action=_Joined)
    parser.flag("--model", "the model backend (default: hf)", metavar="NAME")
    parser.flag("--model_args", "its options, such as pretrained=gpt2", metavar="K=V,...", action=_Joined)
    parser.sample()
    parser.flag("--prompts", "only these prompts", metavar="A,B", action=_Joined)
    parser.flag("--output_path", "where results go (default: results)", metavar="DIR")
    parser.data_dir()
    parser.include_path()
    parser.flag("--image_dir", "a folder or zip that holds a task's pictures", metavar="DIR", action="append")
    parser.flag(
        "--allow_missing_images", "run on the pictures at hand, as a partial result", action="store_true"
    )
    parser.flag(
        "--controls", "for picture tasks: blind (default), shuffled, or none", metavar="A,B", action=_Joined
    )
    parser.flag("--device", "such as cpu, cuda:0 or mps (default: the best present)", metavar="NAME")
    parser.flag("--batch_size", "at most N texts in a batch (default: auto, by tokens)", metavar="N")
    parser.flag("--no_cache", "neither read nor write the response cache", action="store_true")
    parser.flag("--dry_run", "count requests and tokens, and ask the model nothing", action="store_true")
    if not words:
        parser.print_help()
        return
    options = parser.read(words)
    if "tasks" not in options:
        parser.error("--tasks is required, for example --tasks starter")

    from grounded_bench.run import evaluate

    try:
        evaluate(**options, verbose=True)
    except KeyboardInterrupt:
        kept = "" if options.get("no_cache") else " Scores so far are cached: run the same command to resume."
        raise KeyboardInterrupt(f"Finished tasks are saved.{kept}") from None


def _list(words: Sequence[str]) -> None:
    from grounded_bench.describe import list_all
    from grounded_bench.tasks.catalog import Catalog

    parser = _Parser("list", "List tasks, groups and model backends.")
    parser.include_path()
    print(*list_all(Catalog(parser.read(words).get("include_path", ()))), sep="\n")


def _show(words: Sequence[str]) -> None:
    from grounded_bench.describe import show
    from grounded_bench.folders import data_folder
    from grounded_bench.tasks.catalog import Catalog

    parser = _Parser("show", "Show a task's rendered prompts, source, licence and citation.")
    parser.add_argument("task", metavar="TASK", help="a task or a group", default=None)
    parser.data_dir()
    parser.include_path()
    options = parser.read(words)
    for file in Catalog(options.get("include_path", ())).resolve([options["task"]]):
        for line in show(file, data_folder(options.get("data_dir"))):
            print(line)
        print()


def _export(words: Sequence[str]) -> None:
    parser = _Parser("export", "Write text tasks as lm-eval tasks, one per prompt.")
    parser.flag("--tasks", "tasks or groups", metavar="A,B", action=_Joined, required=True)
    parser.flag("--output_path", "where they go (default: lm_eval_tasks)", metavar="DIR")
    parser.sample()
    parser.data_dir()
    parser.include_path()
    options = parser.read(words)

    from grounded_bench import arguments
    from grounded_bench.export import export
    from grounded_bench.folders import data_folder
    from grounded_bench.job import Scope
    from grounded_bench.tasks.catalog import Catalog
    from grounded_bench.tasks.task import Task

    named = arguments.names(options["tasks"], "tasks")
    tasks = [Task(file) for file in Catalog(options.get("include_path", ())).resolve(named)]
    limit = arguments.count(options.get("limit"), "limit")
    scope = Scope(data_folder(options.get("data_dir")), limit, options.get("seed", 0))
    [output] = arguments.paths(options.get("output_path", "lm_eval_tasks"))
    for line in export(tasks, named, scope, output):
        print(line)


COMMANDS = {"run": _run, "list": _list, "show": _show, "export": _export}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and not words[0].startswith("-") else "run"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if command not in COMMANDS:
            raise unknown("command", command, COMMANDS)
        COMMANDS[command](words)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print(f"\nInterrupted. {interruption}".rstrip(), file=sys.stderr)
        return 130
    return 0
