"""The ordered pairs that people rated, each joined by the four connectives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from grounded_bench import Row, read_table
from grounded_bench_tasks.implica.pairs import PAIR

RATINGS = [f"rating_{order}_{kind}" for order in ("iconic", "anticonic") for kind in ("causal", "temporal")]


def load(files: Sequence[Path]) -> Iterator[Row]:
    """Pairs for which people found no connective acceptable are left out, as the authors' figures imply."""
    joined: dict[tuple[str, ...], dict[str, str]] = {}
    for row in read_table(files[0], [*PAIR, "conn_in_list", "connected_sent"]):
        joined.setdefault(tuple(row[name] for name in PAIR), {})[row["conn_in_list"]] = row["connected_sent"]
    seen = set()
    for row in read_table(files[1], [*PAIR, *RATINGS, "human_preferred_connective"]):
        pair, ratings = row["pair_id"], [float(row[name]) for name in RATINGS]
        values = {"id": f"{pair}-{2 if pair in seen else 1}", "pair": pair}
        seen.add(pair)
        if max(ratings) >= 6 or fmean(ratings) >= 5:
            sentences = joined[tuple(row[name] for name in PAIR)]
            yield Row({**values, **sentences, "connective": row["human_preferred_connective"]}, row.origin)
