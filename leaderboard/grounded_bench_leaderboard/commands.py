"""The commands' flags. Each imports what it needs late, so that `--help` stays quick."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grounded_bench.cli import options

if TYPE_CHECKING:
    from grounded_bench_leaderboard.boards import Standings
    from grounded_bench_leaderboard.formats import Table

_only_tasks = partial(options.tasks, help="only these tasks or groups")
_table_file = partial(options.output_path, metavar="FILE", help="write to this file (default: print)")
_table_format = partial(
    click.option,
    "--format",
    "file_format",
    type=click.Choice(["md", "csv", "json", "tex"], case_sensitive=False),
)
_overall = partial(click.option, "--overall", is_flag=True, help="a table of the groups' overall scores")


@click.command()
@options.results(required=True)
@options.output_path(metavar="SITE", required=True, help="the site's folder")
@click.option("--show_text", is_flag=True, help="show item text that may not be redistributed")
@options.data_dir()
@options.include_path()
def leaderboard(
    results: list[Path], output_path: Path, show_text: bool, data_dir: Path, include_path: list[Path]
) -> None:
    """Build a static site that ranks results.

    Each DIR holds results, at any depth.
    """
    from grounded_bench_leaderboard.publishing import publish
    from grounded_bench_leaderboard.samples import ItemTexts
    from grounded_bench_leaderboard.site import render_site

    standings = _standings(results, include_path)
    publish(render_site(standings, ItemTexts(standings.tasks, data_dir, show_text)), output_path)
    ranked = sum(entry.rank is not None for entry in standings.entries)
    print(
        f"{len(standings.models)} models, {ranked} ranked and {len(standings.entries) - ranked} unranked "
        f"results: {output_path / 'index.html'}"
    )


@click.command()
@click.argument("first", metavar="A", type=options.path)
@click.argument("second", metavar="B", type=options.path)
@_table_format(help="default: the file's ending, or else sentences")
@_table_file()
@_overall()
@options.include_path()
def compare(
    first: Path,
    second: Path,
    file_format: str | None,
    output_path: Path | None,
    overall: bool,
    include_path: list[Path],
) -> None:
    """Say, task by task, whether two models really differ.

    A and B are folders, each of one model's results.
    """
    from grounded_bench_leaderboard.comparing import compare_folders
    from grounded_bench_leaderboard.comparison_report import (
        comparison_lines,
        comparison_table,
        overall_comparison_table,
    )

    comparison = compare_folders(first, second, map(str, include_path))
    if overall or file_format or output_path:
        tabulate = overall_comparison_table if overall else comparison_table
        _write_table(tabulate(comparison), file_format, output_path)
    else:
        print(*comparison_lines(comparison), sep="\n")


@click.command()
@options.results(required=True)
@_table_format(help="default: the file's ending, or else md")
@_table_file()
@_only_tasks()
@_overall()
@options.include_path()
def table(
    results: list[Path],
    file_format: str | None,
    output_path: Path | None,
    tasks: list[str] | None,
    overall: bool,
    include_path: list[Path],
) -> None:
    """Write results as a Markdown, CSV, JSON or LaTeX table.

    Each DIR holds results, at any depth.
    """
    from grounded_bench_leaderboard.overall import group_rankings
    from grounded_bench_leaderboard.tables import overall_table, results_table

    standings = _standings(results, include_path, tasks)
    rankings = group_rankings(standings)
    _write_table(overall_table(rankings) if overall else results_table(standings), file_format, output_path)
    if rankings and not overall:
        groups = ", ".join(dict.fromkeys(ranking.group for ranking in rankings))
        click.echo(f"--overall gives the overall scores on {groups}.", err=True)


@click.command()
@options.results(required=True)
@options.output_path(metavar="FILE", required=True, help="its ending gives the format")
@_only_tasks()
@options.include_path()
def plot(results: list[Path], output_path: Path, tasks: list[str] | None, include_path: list[Path]) -> None:
    """Draw a dot per prompt for each model, as SVG, PDF or PNG.

    Each DIR holds results, at any depth.
    """
    from grounded_bench_leaderboard.plots import drawn
    from grounded_bench_leaderboard.publishing import save

    save(output_path, drawn(_standings(results, include_path, tasks).boards, output_path.suffix))


@click.command()
@options.results(required=True)
@options.output_path(default="leaderboard/results", help="default: leaderboard/results")
@options.include_path()
def submit(results: list[Path], output_path: Path, include_path: list[Path]) -> None:
    """Copy full runs, without any dataset text, to where a pull request can add them.

    Each DIR holds results, at any depth.
    """
    from grounded_bench import Catalog
    from grounded_bench.results import read_runs
    from grounded_bench_leaderboard.publishing import submitted

    for line in submitted(read_runs(results), output_path, Catalog(include_path)):
        print(line)


def _standings(results: list[Path], include_path: list[Path], tasks: list[str] | None = None) -> Standings:
    from grounded_bench_leaderboard.boards import Standings

    return Standings.read(results, map(str, include_path), tasks or ())


def _write_table(table: Table, file_format: str | None, file: Path | None) -> None:
    from grounded_bench_leaderboard.formats import written
    from grounded_bench_leaderboard.publishing import save

    file_format = file_format or (file.suffix[1:].lower() if file else "md")
    text = written(table, file_format)
    if file:
        save(file, text.encode())
    else:
        print(text, end="", flush=True)
    if table.explanation and file_format in ("md", "tex"):
        click.echo(table.explanation, err=True)
