"""The `grounded-bench` command."""

import inspect
import io
import os
import sys
from collections.abc import Sequence

from grounded_bench import registry
from grounded_bench.cli.parser import Parser
from grounded_bench.errors import BenchError, Terminated, unknown
from grounded_bench.redaction import without_keys

ABOUT = """\
Measure what models know about events, causes, colours and space, over many prompts.

  grounded-bench --tasks implica --model hf
  grounded-bench COMMAND --help

commands:
"""


def _dispatch(name: str, words: Sequence[str]) -> None:
    commands = registry.commands()
    if name not in commands:
        raise unknown("command", name, commands)
    about = {key: inspect.getdoc(command) or "" for key, command in commands.items()}
    listed = "\n".join(f"  {key:13}{text.partition(chr(10))[0]}" for key, text in sorted(about.items()))
    commands[name](Parser("", ABOUT + listed) if name == "run" else Parser(name, about[name]), words)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and not words[0].startswith("-") else "run"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _dispatch(command.replace("_", "-"), words)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BenchError, OSError) as error:
        print(f"Error: {without_keys(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        print(f"\nInterrupted. {interruption}".rstrip(), file=sys.stderr)
        return 130
    except Terminated:
        print("\nTerminated. Run the same command to resume.", file=sys.stderr)
        raise
    return 0
