"""The commands' flags. Each imports what it needs late, so that `--help` stays quick."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grounded_bench.cli import options

if TYPE_CHECKING:
    from grounded_bench_leaderboard.boards import Board, Standings
    from grounded_bench_leaderboard.formats import Table
    from grounded_bench_leaderboard.selection import Selection

_FOR_READERS = ("md", "tex")
_only_tasks = partial(options.tasks, help="only these tasks or groups")
_table_file = partial(options.output_path, metavar="FILE", help="write to this file (default: print)")
_table_format = partial(
    click.option,
    "--format",
    "file_format",
    type=click.Choice(["md", "csv", "json", "tex"], case_sensitive=False),
)
_overall = partial(click.option, "--overall", is_flag=True, help="a table of the groups' overall scores")
_metrics = partial(
    click.option,
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="this metric in place of the headline, or `gain` for the gain from seeing; may be repeated",
)
_slices = partial(
    click.option, "--slice", "slices", metavar="TAG=VALUE", multiple=True, help="only the items with this tag"
)


@click.command()
@options.results(required=True)
@options.output_path(metavar="SITE", required=True, help="the site's folder")
@click.option("--show_text", is_flag=True, help="show item text that may not be redistributed")
@click.option("--manual", metavar="ADDRESS", help="link to a manual: a URL, or a page within the site")
@options.data_dir()
@options.include_path()
def leaderboard(
    results: list[Path],
    output_path: Path,
    show_text: bool,
    manual: str | None,
    data_dir: Path,
    include_path: list[Path],
) -> None:
    """Build a static site that ranks results.

    Each DIR holds results, at any depth.
    """
    from grounded_bench.utils import seldom_collecting
    from grounded_bench_leaderboard.publishing import publish
    from grounded_bench_leaderboard.site.build import manual_links, render_site
    from grounded_bench_leaderboard.site.samples import ItemTexts
    from grounded_bench_leaderboard.words import counted, one_line

    # Once it has freed a block of this size, glibc keeps the memory of smaller ones (see mallopt(3)).
    # Otherwise it maps every stack of tables anew, which doubles the time of the statistics.
    bytes(30 * 2**20)
    with seldom_collecting():
        manuals, standings = manual_links(manual), _standings(results, include_path)
        files = render_site(standings, ItemTexts(standings.tasks, data_dir, show_text), manuals)
    publish(files, output_path)
    unranked = [entry for entry in standings.entries if not entry.rank]
    for entry in unranked:
        subject = f"{entry.model.label} on {entry.result.task} ({entry.run.folder})"
        print(one_line(f"Unranked: {subject}: {'; '.join(entry.reasons)}."))
    print(
        f"{counted(len(standings.models), 'model')}, {len(standings.entries) - len(unranked)} ranked and "
        f"{counted(len(unranked), 'unranked result')}: {output_path / 'index.html'}"
    )


@click.command()
@click.argument("first", metavar="A", type=options.path)
@click.argument("second", metavar="B", type=options.path)
@_table_format(help="default: the file's ending, or else sentences")
@_table_file()
@_only_tasks()
@_metrics()
@_slices()
@_overall()
@options.include_path()
def compare(
    first: Path,
    second: Path,
    file_format: str | None,
    output_path: Path | None,
    tasks: list[str] | None,
    metrics: Sequence[str],
    slices: Sequence[str],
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

    selections = _selections(metrics, slices, overall)
    comparison = compare_folders(first, second, map(str, include_path), tasks or (), selections)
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
@_metrics()
@_slices()
@click.option(
    "--layout",
    type=click.Choice(["wide", "long"], case_sensitive=False),
    help="models by tasks (the default for md and tex), or a row per result",
)
@_overall()
@options.include_path()
def table(
    results: list[Path],
    file_format: str | None,
    output_path: Path | None,
    tasks: list[str] | None,
    metrics: Sequence[str],
    slices: Sequence[str],
    layout: str | None,
    overall: bool,
    include_path: list[Path],
) -> None:
    """Write results as a Markdown, CSV, JSON or LaTeX table.

    Each DIR holds results, at any depth.
    """
    from grounded_bench import BenchError
    from grounded_bench_leaderboard.formats import written_for_a_paper
    from grounded_bench_leaderboard.overall import group_rankings
    from grounded_bench_leaderboard.paper import paper_table
    from grounded_bench_leaderboard.tables import overall_table, results_table

    selections, file_format = _selections(metrics, slices, overall), _format_of(file_format, output_path)
    can_be_wide = file_format in _FOR_READERS and not overall
    if layout == "wide" and not can_be_wide:
        raise BenchError("--layout wide is for md and tex, without --overall.")
    standings = _standings(results, include_path, tasks)
    if overall:
        _write_table(overall_table(group_rankings(standings)), file_format, output_path)
        return
    boards = _boards(standings, selections)
    if can_be_wide and layout != "long":
        boards = standings.with_gains(boards)
        _write(written_for_a_paper(paper_table(boards, standings.titles), file_format), output_path)
        _say_who_has_warnings(boards)
    else:
        _write_table(results_table(boards), file_format, output_path)
    if not (metrics or slices) and (rankings := group_rankings(standings)):
        groups = ", ".join(dict.fromkeys(ranking.group for ranking in rankings))
        click.echo(f"--overall gives the overall scores on {groups}.", err=True)


@click.command()
@options.results(required=True)
@options.output_path(metavar="FILE", required=True, help="its ending gives the format")
@click.option(
    "--kind",
    type=click.Choice(["scores", "differences", "checkpoints", "regions"], case_sensitive=False),
    help="default: scores, differences with --baseline, or regions for one surprisal task",
)
@click.option("--baseline", metavar="MODEL", help="plot each model's paired difference from this one")
@_only_tasks()
@_metrics()
@_slices()
@options.include_path()
def plot(
    results: list[Path],
    output_path: Path,
    kind: str | None,
    baseline: str | None,
    tasks: list[str] | None,
    metrics: Sequence[str],
    slices: Sequence[str],
    include_path: list[Path],
) -> None:
    """Draw scores, paired differences, checkpoints or surprisal by region, as SVG, PDF or PNG.

    Each DIR holds results, at any depth.
    """
    from grounded_bench import BenchError
    from grounded_bench_leaderboard.checkpoint_plot import checkpoint_plot
    from grounded_bench_leaderboard.difference_plot import difference_plot
    from grounded_bench_leaderboard.plots import rendered
    from grounded_bench_leaderboard.publishing import save
    from grounded_bench_leaderboard.region_plot import has_regions, region_plot
    from grounded_bench_leaderboard.score_plot import score_plot

    if baseline is not None and kind not in (None, "differences"):
        raise BenchError("--baseline is for --kind differences.")
    if kind == "regions" and (metrics or slices):
        raise BenchError("--kind regions draws every region and cell, and takes no --metric or --slice.")
    selections, standings = _selections(metrics, slices), _standings(results, include_path, tasks)
    boards = standings.with_gains(_boards(standings, selections))
    kinds = {
        "scores": partial(score_plot, boards, standings.titles),
        "differences": partial(difference_plot, boards, standings.titles, baseline),
        "checkpoints": partial(checkpoint_plot, boards, standings.titles),
        "regions": partial(region_plot, boards),
    }
    usual = "regions" if not (metrics or slices) and has_regions(boards) else "scores"
    content, notes = rendered(
        kinds[kind or (usual if baseline is None else "differences")], output_path.suffix
    )
    save(output_path, content)
    for note in notes:
        click.echo(note, err=True)
    _say_who_has_warnings(boards)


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


def _selections(metrics: Sequence[str], slices: Sequence[str], overall: bool = False) -> list[Selection]:
    from grounded_bench import BenchError
    from grounded_bench_leaderboard.selection import selections_from

    if overall and (metrics or slices):
        raise BenchError("An overall score is of the tasks' headlines, so it takes no --metric or --slice.")
    return selections_from(metrics, slices)


def _boards(standings: Standings, selections: Sequence[Selection]) -> list[Board]:
    boards, left_out = standings.selected(selections)
    for line in left_out:
        click.echo(f"Left out {line}", err=True)
    return boards


def _say_who_has_warnings(boards: Sequence[Board]) -> None:
    if warned := {entry.run.stored for board in boards for entry in board.shown if entry.warnings}:
        click.echo(f"Results with warnings: {len(warned)}. `table --format csv` gives their text.", err=True)


def _format_of(file_format: str | None, file: Path | None) -> str:
    return file_format or (file.suffix[1:].lower() if file else "md")


def _write_table(table: Table, file_format: str | None, file: Path | None) -> None:
    from grounded_bench_leaderboard.formats import written

    file_format = _format_of(file_format, file)
    _write(written(table, file_format), file)
    if table.explanation and file_format in _FOR_READERS:
        click.echo(table.explanation, err=True)


def _write(text: str, file: Path | None) -> None:
    from grounded_bench_leaderboard.publishing import save

    if file:
        save(file, text.encode())
    else:
        print(text, end="", flush=True)
