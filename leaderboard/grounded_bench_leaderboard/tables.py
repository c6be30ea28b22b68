"""What goes into the exported tables of results and of overall scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from grounded_bench import BenchError
from grounded_bench.results import CONTROLS, Result
from grounded_bench.stats import Interval
from grounded_bench_leaderboard.boards import Board, Entry, Standings
from grounded_bench_leaderboard.formats import Table
from grounded_bench_leaderboard.overall import GroupEntry, GroupRanking
from grounded_bench_leaderboard.selection import SelectedRun
from grounded_bench_leaderboard.verdicts import RANKS_AND_VERDICTS

Record = dict[str, Any]


def interval(bounds: Interval, sign: str = "") -> str:
    return f"[{bounds[0]:{sign}.3f}, {bounds[1]:{sign}.3f}]"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def interval_columns(bounds: Interval) -> Record:
    return {"ci95_low": bounds[0], "ci95_high": bounds[1]}


def task_label(run: SelectedRun) -> str:
    """For a row of a long table: the task, and its figure unless that is the headline."""
    figure = "" if run.is_headline else f": {run.words}"
    return run.result.task + figure + " (lower is better)" * (run.result.higher_is_better is False)


def results_table(boards: Sequence[Board]) -> Table:
    """A row for each run on each board."""
    records: list[Record] = []
    shown: list[Record] = []
    for board in boards:
        for row, entry in enumerate(board.entries):
            result, reasons = entry.result, "; ".join(entry.reasons)
            names = {"task": result.task, "model": entry.model.label, "method": result.method}
            spread = {"sd": result.sd, "worst": result.worst, "best": result.best}
            for_programs, for_readers = _verdict_columns(board, row, entry)
            gains = {control: run.result for control, run in entry.run.gains().items()}
            notes = [reasons or board.caveat, entry.run.floor_note]
            records.append(
                names
                | {"board": str(board.reading), "metric": result.metric}
                | {"higher_is_better": result.higher_is_better}
                | {"n_items": result.n_items, "n_prompts": result.n_prompts, "mean": result.mean}
                | interval_columns(result.ci95)
                | spread
                | {"floor": result.floor, "human": board.human}
                | _rank_columns(entry.rank)
                | {"unranked_because": reasons, "family": entry.model.family}
                | {"parameters": entry.model.parameters, "task_version": result.provenance.task_version}
                | {"created": result.provenance.created, "by_prompt": result.by_prompt}
                | {"variant": result.variant}
                | for_programs
                | {"slice": entry.run.selection.slice_text}
                | _gain_columns(gains)
            )
            shown.append(
                names
                | {"task": task_label(entry.run)}
                | {"items": result.n_items, "prompts": None, "seeds": None}
                | {f"{result.variant}s": result.n_prompts}
                | {"mean": result.mean, "95% interval": interval(result.ci95)}
                | spread
                | for_readers
                | {f"gain against {control}": _shown_gain(gains.get(control)) for control in CONTROLS}
                | {"note": "; ".join(filter(None, notes))}
            )
    return _explained(records, shown)


def _gain_columns(gains: Mapping[str, Result]) -> Record:
    columns: Record = {}
    for control in CONTROLS:
        figures = (gain.mean, *gain.ci95) if (gain := gains.get(control)) else (None,) * 3
        columns |= zip(
            (f"gain_{control}{end}" for end in ("", "_ci95_low", "_ci95_high")), figures, strict=True
        )
    return columns


def _shown_gain(gain: Result | None) -> str | None:
    return f"{gain.mean:+.3f} {interval(gain.ci95, '+')}" if gain else None


def prompts_table(standings: Standings) -> Table:
    rows: list[Record] = [
        {"task": entry.result.task, "model": entry.model.label, "method": entry.result.method}
        | {"prompt": prompt, "value": value, "unranked_because": "; ".join(entry.reasons)}
        | {"variant": entry.result.variant, "estimated": is_sparse}
        for entry in standings.entries
        for is_sparse in [not entry.run.headline.is_complete]
        for prompt, value in entry.result.by_prompt.items()
    ]
    return Table(rows, rows)


def metrics_table(boards: Sequence[Board]) -> Table:
    """A short row for each run on each board, with people's level on that very figure."""
    rows: list[Record] = [
        {"task": result.task, "model": entry.model.label, "method": result.method, "metric": result.metric}
        | {"description": result.description, "n_items": result.n_items, "mean": result.mean}
        | interval_columns(result.ci95)
        | {"floor": result.floor, "human": board.human, "unranked_because": "; ".join(entry.faults)}
        for board in boards
        for entry in board.entries
        for result in [entry.result]
    ]
    return Table(rows, rows)


def overall_table(rankings: Sequence[GroupRanking]) -> Table:
    """A row for each model on each group."""
    if not rankings:
        raise BenchError("No model is ranked on every task of a group, so there is no overall score.")
    domains = list({domain: None for ranking in rankings for domain in ranking.domains})
    records: list[Record] = []
    shown: list[Record] = []
    for ranking in rankings:
        for row, entry in enumerate(ranking.ranked):
            names = {"group": ranking.group, "model": entry.model.label, "board": ranking.reading}
            means = {
                domain: score.mean if (score := entry.by_domain.get(domain)) else None for domain in domains
            }
            for_programs, for_readers = _verdict_columns(ranking, row, entry)
            records.append(
                names
                | {"tasks": ", ".join(ranking.tasks), "mean": entry.score.mean}
                | interval_columns(entry.score.ci95)
                | {"worst": entry.score.worst}
                | _rank_columns(entry.rank)
                | for_programs
                | {f"domain_{domain}": mean for domain, mean in means.items()}
                | {
                    "by_domain": {
                        domain: {
                            "mean": score.mean,
                            **interval_columns(score.ci95),
                            "at_floor": score.at_floor,
                        }
                        for domain, score in entry.by_domain.items()
                    }
                }
            )
            shown.append(
                names
                | {"overall": entry.score.mean, "95% interval": interval(entry.score.ci95)}
                | {f"{domain} score": mean for domain, mean in means.items()}
                | for_readers
            )
    return _explained(records, shown)


def _rank_columns(rank: tuple[int, int] | None) -> Record:
    return dict(zip(("rank_best", "rank_worst"), rank or (None, None), strict=True))


def _verdict_columns(
    ranking: Board | GroupRanking, row: int, entry: Entry | GroupEntry
) -> tuple[Record, Record]:
    """For programs, and for readers."""
    number, beaten = (row + 1, ranking.verdicts.opponents[row].better_than) if entry.rank else (None, "")
    return (
        {
            "at_floor": entry.at_floor,
            "row": number,
            "better_than": beaten,
            "warnings": " ".join(entry.warnings),
        },
        {"rank": entry.rank_text, "at floor": "yes" * entry.at_floor, "#": number, "better than": beaten}
        | {"warnings": len(entry.warnings) or None},
    )


def _explained(records: list[Record], shown: list[Record]) -> Table:
    """Row numbers serve only to name who is beaten."""
    if any(row["better than"] for row in shown):
        return Table(records, shown, f'"Better than" names rows by their #. {RANKS_AND_VERDICTS}')
    return Table(records, [row | {"#": None} for row in shown])
