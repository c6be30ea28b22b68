"""The flags of `view`."""

import sys
from pathlib import Path

import click

from grounded_bench import BenchError
from grounded_bench.cli import options


@click.command()
@options.results(required=True)
@options.output_path(metavar="FILE.html", default="items.html", help="the page (default: items.html)")
@options.tasks(help="only these tasks")
@options.image_dir(help="a folder or zip that holds pictures which have moved since the run")
@click.option(
    "--picture_size",
    metavar="PIXELS",
    type=click.IntRange(min=0),
    help="a picture's longer side (default: 320, and less where there are thousands); 0 leaves them out",
)
def view(
    results: list[Path],
    output_path: Path,
    tasks: list[str] | None,
    image_dir: list[Path],
    picture_size: int | None,
) -> None:
    """Write one page of a run's items, with their text, pictures and each prompt's scores.

    DIR is a result's folder, or a folder that holds results at any depth.
    """
    from grounded_bench.results import PictureSearch, runs_with_samples
    from grounded_bench.utils import require_writable, write_atomically
    from grounded_bench_viewer.gallery import Gallery
    from grounded_bench_viewer.page import page

    if output_path.suffix.lower() not in (".html", ".htm"):
        raise BenchError(f"--output_path {output_path} must name a file that ends in .html.")
    runs = runs_with_samples(results, tasks, _warn)
    gallery = Gallery(PictureSearch([run.folder for run in runs], image_dir), picture_size)
    require_writable(output_path.parent, "output folder")
    write_atomically(output_path, page(runs, gallery))
    if missing := gallery.missing:
        _warn(
            f"{len(missing):,} of the pictures are missing or have changed, such as {missing[0].path}. "
            "Name their folder with --image_dir."
        )
    print(f"Wrote {output_path} ({output_path.stat().st_size / 1e6:.1f} MB)")


def _warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr)
