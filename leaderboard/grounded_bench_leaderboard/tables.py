"""What goes into the exported tables, and what `compare` prints."""

from collections.abc import Iterator
from typing import Any

from grounded_bench.stats import Interval
from grounded_bench_leaderboard.boards import Standings
from grounded_bench_leaderboard.comparing import Comparison
from grounded_bench_leaderboard.formats import Table


def interval(bounds: Interval, sign: str = "") -> str:
    return f"[{bounds[0]:{sign}.3f}, {bounds[1]:{sign}.3f}]"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def results_table(standings: Standings) -> Table:
    records: list[dict[str, Any]] = []
    shown: list[dict[str, Any]] = []
    for board in standings.boards:
        for entry in board.entries:
            result, note = entry.result, "; ".join(entry.reasons)
            names = {"task": result.task, "model": entry.model.label, "method": result.method}
            spread = {"sd": result.sd, "worst": result.worst, "best": result.best}
            records.append(
                names
                | {"board": str(board.reading), "metric": result.metric}
                | {"higher_is_better": result.higher_is_better}
                | {"n_items": result.n_items, "n_prompts": result.n_prompts, "mean": result.mean}
                | dict(zip(("ci95_low", "ci95_high"), result.ci95, strict=True))
                | spread
                | {"floor": result.floor, "human": board.human}
                | dict(zip(("rank_best", "rank_worst"), entry.rank or (None, None), strict=True))
                | {"unranked_because": note, "family": entry.model.family}
                | {"parameters": entry.model.parameters, "task_version": result.provenance.task_version}
                | {"created": result.provenance.created, "by_prompt": result.by_prompt}
            )
            ranking = " (lower is better)" * (not board.higher_is_better)
            shown.append(
                names
                | {"task": result.task + ranking, "items": result.n_items, "prompts": result.n_prompts}
                | {"mean": result.mean, "95% interval": interval(result.ci95)}
                | spread
                | {"rank": entry.place, "note": note or board.caveat}
            )
    return Table(records, shown)


def prompts_table(standings: Standings) -> Table:
    rows: list[dict[str, Any]] = [
        {"task": each.result.task, "model": each.model.label, "method": each.result.method}
        | {"prompt": prompt, "value": value, "unranked_because": "; ".join(each.reasons)}
        for each in standings.entries
        for prompt, value in each.result.by_prompt.items()
    ]
    return Table(rows, rows)


def comparison_table(found: Comparison) -> Table:
    records: list[dict[str, Any]] = []
    shown: list[dict[str, Any]] = []
    first, second = (model.label for model in found.models)
    for each in found.differences:
        gap, ending = each.estimate, {"verdict": found.verdict(each), "note": "; ".join(each.notes)}
        records.append(
            {"task": each.task, "metric": each.metric, "higher_is_better": each.higher_is_better}
            | {"a": first, "b": second, "method_a": each.methods[0], "method_b": each.methods[1]}
            | {"n_items": gap.n_items, "n_prompts": gap.n_prompts}
            | {"mean_a": each.means[0], "mean_b": each.means[1], "difference": gap.mean}
            | {"ci95_low": gap.ci95[0], "ci95_high": gap.ci95[1], "p_corrected": each.p_value}
            | {"prompts_a_wins": each.wins[0], "prompts_b_wins": each.wins[1]}
            | ending
        )
        shown.append(
            {"task": each.task, f"A: {first}": each.means[0], f"B: {second}": each.means[1]}
            | {"A - B": gap.mean, "95% interval": interval(gap.ci95, "+"), "p (Holm)": p_value(each.p_value)}
            | {"prompts won": "{} to {} of {}".format(*each.wins, gap.n_prompts)}
            | ending
        )
    for task, why in found.left_out.items():
        for rows in (records, shown):
            rows.append(dict.fromkeys(rows[0]) | {"task": task, "verdict": "not compared", "note": why})
    return Table(records, shown)


def comparison_lines(found: Comparison) -> Iterator[str]:
    yield from (f"{side}: {model.label}" for side, model in zip("AB", found.models, strict=True))
    for each in found.differences:
        gap, direction = each.estimate, "" if each.higher_is_better else ", lower is better"
        yield f"\n{each.task}: {found.verdict(each)}."
        yield "  {}{}: A {:.3f}, B {:.3f} on {} items".format(
            each.metric, direction, *each.means, gap.n_items
        )
        yield f"  A - B: {gap.mean:+.3f} {interval(gap.ci95, '+')}, corrected p {p_value(each.p_value)}"
        yield "  prompts won: A {}, B {}, of {}".format(*each.wins, gap.n_prompts)
        yield f"  read by {' and '.join(dict.fromkeys(each.methods))}"
        yield from (f"  Note: {note}." for note in each.notes)
    yield ""
    yield from (f"Not compared: {task}, since {why}." for task, why in found.left_out.items())
    yield "The 95% intervals hold for each task alone. The p-values and verdicts allow for all (Holm)."
