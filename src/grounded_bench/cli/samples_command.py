"""The `samples` command."""

import sys
from pathlib import Path

import click

from grounded_bench.cli import options
from grounded_bench.errors import BenchError


@click.command()
@options.results(required=True)
@options.tasks(help="only these tasks")
@options.output_path(metavar="FILE", help="a .csv or .parquet file (default: print CSV)")
def samples(results: list[Path], tasks: list[str] | None, output_path: Path | None) -> None:
    """Write a row for each sample, with the item's own columns, as CSV or Parquet.

    DIR is a result's folder, or a folder that holds results at any depth.
    """
    from grounded_bench.results.export import WRITERS, as_csv
    from grounded_bench.results.frame import sample_frame
    from grounded_bench.utils.folders import require_writable, write_atomically

    if output_path and output_path.suffix.lower() not in WRITERS:
        raise BenchError(f"--output_path {output_path} must end in {' or '.join(WRITERS)}.")
    frame = sample_frame(results, tasks, lambda text: print(f"Warning: {text}", file=sys.stderr))
    if output_path is None:
        sys.stdout.buffer.writelines(as_csv(frame))
        return
    require_writable(output_path.parent, "output folder")
    write_atomically(output_path, WRITERS[output_path.suffix.lower()](frame))
    print(f"Wrote {len(frame):,} samples to {output_path}")
