"""The `grounded-bench` command: how it ends, and with which status."""

import io
import os
import sys
from collections.abc import Sequence

import click

from grounded_bench.cli.dispatch import dispatch
from grounded_bench.errors import BenchError, Terminated
from grounded_bench.redaction import without_keys


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. SIGTERM still ends the process, with 143."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BenchError, OSError) as error:
        print(f"Error: {without_keys(str(error))}", file=sys.stderr)
        return 1
    except (KeyboardInterrupt, click.Abort) as interruption:
        print(f"\nInterrupted. {interruption}".rstrip(), file=sys.stderr)
        return 130
    except Terminated:
        print("\nTerminated. Run the same command to resume.", file=sys.stderr)
        raise
    return 0
