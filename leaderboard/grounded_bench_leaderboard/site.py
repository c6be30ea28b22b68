"""The site's files. The same results give the same bytes."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grounded_bench_leaderboard import tables, views
from grounded_bench_leaderboard.boards import Board, Entry, Standings, metrics_of
from grounded_bench_leaderboard.cards import card_html
from grounded_bench_leaderboard.comparing import beside_their_bases
from grounded_bench_leaderboard.formats import written
from grounded_bench_leaderboard.models import Model, slug_of
from grounded_bench_leaderboard.overall import GroupRanking, group_rankings
from grounded_bench_leaderboard.samples import ItemTexts, divided_items
from grounded_bench_leaderboard.verdicts import AT_FLOOR, RANKS_AND_VERDICTS

HERE = Path(__file__).parent


def render_site(standings: Standings, texts: ItemTexts) -> dict[str, str]:
    """Each file's content, by its path within the site."""
    templates, summary = _environment(), tables.results_table(standings.boards)
    files = {file.name: file.read_text(encoding="utf-8") for file in sorted((HERE / "static").iterdir())}
    rankings = group_rankings(standings)
    downloads = {"leaderboard": summary} | ({"overall": tables.overall_table(rankings)} if rankings else {})
    for name, table in downloads.items():
        files |= {f"data/{name}.{ending}": written(table, ending) for ending in ("csv", "json")}
    files["data/prompts.csv"] = written(tables.prompts_table(standings), "csv")
    boards: dict[str, list[Board]] = {name: [] for name in standings.tasks}
    entries: dict[Model, list[tuple[Board, Entry]]] = {model: [] for model in standings.models}
    for board in standings.boards:
        boards.setdefault(board.task, []).append(board)
        for entry in board.entries:
            entries[entry.model].append((board, entry))
    bases = list(beside_their_bases(standings))
    files["index.html"] = templates.get_template("index.html").render(
        root="",
        standings=standings,
        sections=views.sections(standings),
        rankings=rankings,
        bases=bases,
        waiting=[standings.tasks[name] for name, found in boards.items() if not found],
    )
    files["method.html"] = templates.get_template("method.html").render(root="")
    groups: dict[str, list[GroupRanking]] = {}
    for ranking in rankings:
        groups.setdefault(ranking.group, []).append(ranking)
    for name, of_group in groups.items():
        files[f"groups/{slug_of(name)}.html"] = templates.get_template("group.html").render(
            root="../", name=name, rankings=of_group
        )
    cards = {name: task.file.card for name, task in standings.tasks.items() if task.file.card}
    pages = {card.resolve(): f"{slug_of(name)}.html" for name, card in cards.items()}
    for name, found in boards.items():
        task = standings.tasks.get(name)
        files[f"tasks/{slug_of(name)}.html"] = templates.get_template("task.html").render(
            root="../",
            name=name,
            spec=task and task.spec,
            boards=found,
            metrics=metrics_of(task, found[0].entries if found else ()),
            card=card_html(cards[name], pages) if name in cards else None,
        )
    for model, own in entries.items():
        files[f"models/{model.slug}.html"] = templates.get_template("model.html").render(
            root="../",
            model=model,
            entries=[(board, entry, divided_items(entry.run, texts)) for board, entry in own],
            bases=[comparison for comparison in bases if model in comparison.models],
            overall=[
                (ranking, entry) for ranking in rankings for entry in ranking.ranked if entry.model is model
            ],
        )
    return files


def _environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "number": lambda value, sign="": "\N{EN DASH}" if value is None else f"{value:{sign}.3f}",
        "interval": tables.interval,
        "p_value": tables.p_value,
        "size": _size,
        "slug": slug_of,
    }
    helpers = (views.Axis, views.heat_map, views.breakdowns, views.dot_lanes, views.listed_pairs, zip)
    templates.globals |= {helper.__name__: helper for helper in helpers}
    templates.globals |= {"AT_FLOOR": AT_FLOOR, "RANKS_AND_VERDICTS": RANKS_AND_VERDICTS, "FEW": views.FEW}
    return templates


def _size(parameters: int) -> str:
    unit, letter = (10**9, "B") if parameters >= 999_500_000 else (10**6, "M")
    return f"{parameters / unit:.3g}{letter}"
