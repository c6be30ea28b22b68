"""The commands' flags. Each imports what it needs late, so that `--help` stays quick."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grounded_bench.cli.parser import Joined, Parser

if TYPE_CHECKING:
    from grounded_bench_leaderboard.boards import Standings


def leaderboard(parser: Parser, words: Sequence[str]) -> None:
    """Build a static site that ranks results."""
    parser.flag("--output_path", "the site's folder", metavar="SITE", type=_path, required=True)
    parser.flag("--show_text", "show item text that may not be redistributed", action="store_true")
    parser.data_dir()
    options, standings = _standings(parser, words)

    from grounded_bench.utils import data_folder
    from grounded_bench_leaderboard.publishing import publish
    from grounded_bench_leaderboard.samples import ItemTexts
    from grounded_bench_leaderboard.site import render_site

    texts = ItemTexts(standings.tasks, data_folder(options.get("data_dir")), options.get("show_text", False))
    publish(render_site(standings, texts), options["output_path"])
    ranked = sum(each.rank is not None for each in standings.entries)
    print(
        f"{len(standings.models)} models, {ranked} ranked and {len(standings.entries) - ranked} unranked "
        f"results: {options['output_path'] / 'index.html'}"
    )


def compare(parser: Parser, words: Sequence[str]) -> None:
    """Say, task by task, whether two models really differ."""
    parser.positional("first", "A", "a folder of one model's results")
    parser.positional("second", "B", "a folder of another's")
    _table_flags(parser, "sentences")
    options = parser.read(words)

    from grounded_bench_leaderboard.comparing import compare_folders
    from grounded_bench_leaderboard.tables import comparison_lines, comparison_table

    found = compare_folders(_path(options["first"]), _path(options["second"]))
    if options.keys() & {"format", "output_path"}:
        _emit(options, comparison_table, found)
    else:
        print(*comparison_lines(found), sep="\n")


def table(parser: Parser, words: Sequence[str]) -> None:
    """Write results as a Markdown, CSV, JSON or LaTeX table."""
    _table_flags(parser, "md")
    parser.flag("--tasks", "only these tasks or groups", metavar="A,B", action=Joined)
    options, standings = _standings(parser, words)

    from grounded_bench_leaderboard.tables import results_table

    _emit(options, results_table, standings)


def plot(parser: Parser, words: Sequence[str]) -> None:
    """Draw a dot per prompt for each model, as SVG, PDF or PNG."""
    parser.flag("--output_path", "its ending gives the format", metavar="FILE", type=_path, required=True)
    parser.flag("--tasks", "only these tasks or groups", metavar="A,B", action=Joined)
    options, standings = _standings(parser, words)

    from grounded_bench_leaderboard.plots import drawn
    from grounded_bench_leaderboard.publishing import save

    save(options["output_path"], drawn(standings.boards, options["output_path"].suffix))


def submit(parser: Parser, words: Sequence[str]) -> None:
    """Copy full runs, without any dataset text, to where a pull request can add them."""
    parser.flag("--output_path", "default: leaderboard/results", metavar="DIR", type=_path)
    options = _with_results(parser, words)

    from grounded_bench import Catalog
    from grounded_bench.results import read_runs
    from grounded_bench_leaderboard.publishing import submitted

    runs, catalog = read_runs(options["results"]), Catalog(options.get("include_path", ()))
    for line in submitted(runs, options.get("output_path", Path("leaderboard/results")), catalog):
        print(line)


def _path(given: str) -> Path:
    return Path(given).expanduser()


def _with_results(parser: Parser, words: Sequence[str]) -> dict[str, Any]:
    parser.positional("results", "DIR", "folders that hold results, at any depth", nargs="+")
    parser.include_path()
    options = parser.read(words)
    return options | {"results": list(map(_path, options["results"]))}


def _standings(parser: Parser, words: Sequence[str]) -> tuple[dict[str, Any], Standings]:
    options = _with_results(parser, words)

    from grounded_bench_leaderboard.boards import Standings

    return options, Standings.read(options["results"], options.get("include_path", ()), options.get("tasks"))


def _table_flags(parser: Parser, default: str) -> None:
    text = f"default: the file's ending, or else {default}"
    parser.flag("--format", text, choices=("md", "csv", "json", "tex"), type=str.lower)
    parser.flag("--output_path", "write to this file (default: print)", metavar="FILE", type=_path)


def _emit(options: dict[str, Any], tabulate: Any, subject: object) -> None:
    from grounded_bench_leaderboard.formats import written
    from grounded_bench_leaderboard.publishing import save

    file = options.get("output_path")
    text = written(tabulate(subject), options.get("format") or (file.suffix[1:].lower() if file else "md"))
    if file:
        save(file, text.encode())
    else:
        print(text, end="")
