"""The flags of `plot-probes`."""

from pathlib import Path

import click

from grounded_bench import BenchError
from grounded_bench.cli import options

ENDINGS = (".png", ".svg", ".pdf", ".csv")


@click.command()
@options.results(required=True)
@options.output_path(
    metavar="FILE", default="probes.png", help=f"ends in {', '.join(ENDINGS)} (default: probes.png)"
)
@options.tasks(help="only these tasks")
def plot_probes(results: list[Path], output_path: Path, tasks: list[str] | None) -> None:
    """Draw a probe task's accuracy by position and layer, or write it as a table.

    DIR is a result's folder, or a folder that holds results at any depth.
    """
    from grounded_bench.utils import require_writable, write_atomically
    from grounded_bench_probing.profiles import as_csv, read_profiles

    if (ending := output_path.suffix.lower()) not in ENDINGS:
        raise BenchError(f"--output_path must end in one of {', '.join(ENDINGS)}.")
    profiles = read_profiles(results, tasks, lambda text: click.echo(f"Warning: {text}", err=True))
    require_writable(output_path.parent, "output folder")
    if ending == ".csv":
        content = as_csv(profiles)
    else:
        from grounded_bench_probing.plot import drawn

        content = drawn(profiles, ending[1:])
    write_atomically(output_path, [content])
    print(f"Wrote {output_path}")
