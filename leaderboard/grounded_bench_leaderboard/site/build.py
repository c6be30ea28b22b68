"""The site's files. The same results give the same bytes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grounded_bench import BenchError
from grounded_bench_leaderboard import tables, verdicts, words
from grounded_bench_leaderboard.boards import Board, Entry, Standings
from grounded_bench_leaderboard.comparing import beside_their_bases
from grounded_bench_leaderboard.formats import written
from grounded_bench_leaderboard.lanes import FEW
from grounded_bench_leaderboard.models import Model, slug_of
from grounded_bench_leaderboard.overall import GroupRanking, group_rankings
from grounded_bench_leaderboard.site import findings, model_page, overview, pair_files, task_page
from grounded_bench_leaderboard.site.cards import card_html
from grounded_bench_leaderboard.site.charts import Axis
from grounded_bench_leaderboard.site.samples import ItemTexts, divided_items

HERE = Path(__file__).parent


def manual_links(address: str | None) -> dict[str, str]:
    """The link to the manual, by a page's way to the site's root."""
    if not address:
        return {}
    is_absolute = re.match("https?://|/", address)
    if not is_absolute and ":" in address:
        raise BenchError("--manual takes an http or https URL, or a path such as docs/index.html.")
    return {root: address if is_absolute else root + address for root in ("", "../")}


def render_site(standings: Standings, texts: ItemTexts, manuals: Mapping[str, str]) -> dict[str, bytes]:
    """Each file's content, by its path within the site."""
    site, templates = _Site(standings), _environment(standings)
    files = {
        file.name: file.read_text(encoding="utf-8").encode() for file in sorted((HERE / "static").iterdir())
    }
    files |= {path: text.encode() for path, text in site.data()}
    for path, template, values in site.pages(texts):
        root = "../" * path.count("/")
        page = templates.get_template(template).render(values, root=root, path=path, manual=manuals.get(root))
        files[path] = page.encode()
    return files


class _Site:
    def __init__(self, standings: Standings) -> None:
        self.standings, self.rankings = standings, group_rankings(standings)
        self.bases = list(beside_their_bases(standings))
        headlines = _by_task([*standings.tasks, *standings.titles], standings.boards)
        others = _by_task(list(headlines), standings.other_figures)
        self.sections = overview.sections(standings, headlines)
        self.views = {
            name: task_page.views(standings.tasks.get(name), headlines[name], others[name])
            for section in self.sections
            for name in section.tasks
        }
        self.compared: list[Board | GroupRanking] = [*self.rankings]
        self.compared += [
            board
            for own in self.views.values()
            for view in own
            for board in view.boards
            if board.ranked and (board.first.is_headline or board.first.is_gain)
        ]

    def data(self) -> Iterator[tuple[str, str]]:
        standings = self.standings
        downloads = {"leaderboard": tables.results_table(standings.boards)}
        downloads |= {"overall": tables.overall_table(self.rankings)} if self.rankings else {}
        for name, table in downloads.items():
            yield from ((f"data/{name}.{ending}", written(table, ending)) for ending in ("csv", "json"))
        boards = [board for own in self.views.values() for view in own for board in view.boards]
        yield "data/metrics.csv", written(tables.metrics_table(boards), "csv")
        yield "data/prompts.csv", written(tables.prompts_table(standings), "csv")
        models = [
            {"slug": m.slug, "short": m.short, "label": m.label, "family": m.family, "size": m.parameters}
            for m in standings.models
        ]
        yield "models.js", f"const MODELS = {json.dumps(models, separators=(',', ':'))};\n"
        yield from pair_files.pair_files(standings.models, self.compared)

    def pages(self, texts: ItemTexts) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Each page's path, its template, and what that shows."""
        standings, rankings = self.standings, self.rankings
        shared = {"sections": self.sections, "rankings": rankings, "bases": self.bases}
        shared |= {"compared": self.compared}
        for name in ("index", "scores", "compare", "method", "submit"):
            yield f"{name}.html", f"{name}.html", shared
        for name in dict.fromkeys(ranking.group for ranking in rankings):
            own = [ranking for ranking in rankings if ranking.group == name]
            yield f"groups/{slug_of(name)}.html", "group.html", {"name": name, "rankings": own}
        cards = {name: task.file.card for name, task in standings.tasks.items() if task.file.card}
        pages = {card.resolve(): f"{slug_of(name)}.html" for name, card in cards.items()}
        for name, views in self.views.items():
            card = card_html(cards[name], pages) if name in cards else None
            yield f"tasks/{slug_of(name)}.html", "task.html", {"name": name, "views": views, "card": card}
        runs: dict[Model, list[tuple[Board, Entry]]] = {model: [] for model in standings.models}
        for board in (board for own in self.views.values() for view in own[:1] for board in view.boards):
            for entry in board.entries:
                runs[entry.model].append((board, entry))
        for model, profile in model_page.profiles(standings.models, self.views).items():
            values = {
                "model": model,
                "profile": profile,
                "runs": [(board, entry, divided_items(entry.run, texts)) for board, entry in runs[model]],
                "bases": [comparison for comparison in self.bases if model in comparison.models],
                "overall": [
                    (each, entry) for each in rankings for entry in each.ranked if entry.model is model
                ],
            }
            yield f"models/{model.slug}.html", "model.html", values


def _by_task(names: Sequence[str], boards: Sequence[Board]) -> dict[str, list[Board]]:
    found: dict[str, list[Board]] = {name: [] for name in names}
    for board in boards:
        found[board.task].append(board)
    return found


def _environment(standings: Standings) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    numbers = {model: str(number) for number, model in enumerate(standings.models)}
    titles = words.task_titles({*standings.tasks, *standings.titles}, standings.tasks)
    templates.filters |= {
        "number": lambda value, sign="": "\N{EN DASH}" if value is None else f"{value:{sign}.3f}",
        "quoted": lambda value: f"{value:.2f}" if round(value, 2) == value else str(value),
        "interval": tables.interval,
        "p_value": tables.p_value,
        "size": words.size_in_words,
        "slug": cache(slug_of),
        "counted": words.counted,
        "in_words": words.in_words,
        "capitalised": words.capitalised,
        "metric": cache(words.metric_in_words),
        "method": cache(words.method_in_words),
        "task_title": lambda name: titles.get(name) or words.capitalised(words.in_words(name)),
        "reading": lambda board, lead: f"{lead}{board.reading}" if any(board.reading) else "",
        "breakable": cache(_breakable),
        "numbers": lambda models: " ".join(map(numbers.__getitem__, models)),
    }
    templates.globals |= {
        "standings": standings,
        "Axis": Axis,
        "FEW": FEW,
        "findings": findings,
        "model_page": model_page,
        "overview": overview,
        "task_page": task_page,
        "SENTENCES": pair_files.SENTENCES,
        "AT_FLOOR": verdicts.AT_FLOOR,
        "RANKS_AND_VERDICTS": verdicts.RANKS_AND_VERDICTS,
        "zip": zip,
    }
    return templates


def _breakable(name: str) -> Markup:
    """A long name may break after a slash or an underscore, as it does after a hyphen."""
    return Markup("<wbr>").join(map(escape, re.split(r"(?<=[/_\\=])", name)))
