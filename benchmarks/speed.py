"""Time grounded-bench beside its peers, and print a Markdown table. docs/performance.md has the method.

python benchmarks/speed.py [ROW ...] [--all] [--scale 1]

A ROW is any part of a row's title. Without one, the main rows run, or with --all, every row.
--scale multiplies the number of items.
"""

import argparse
import sys
import time
from collections.abc import Sequence

import interfaces
import limit
import rows_architectures
import rows_generation
import rows_scoring
import rows_tuning
from measuring import apart
from races import HEADER, Rows

MAIN: Rows = {
    **rows_scoring.ROWS,
    **rows_architectures.ROWS,
    **rows_generation.ROWS,
    **rows_tuning.ROWS,
}
MORE: Rows = {**rows_scoring.MORE, **rows_architectures.MORE, **interfaces.ROWS}


def chosen(parts: Sequence[str], everything: bool) -> Rows:
    rows = {**MAIN, **(MORE if parts or everything else {}), **limit.ROWS}
    named = {part: [title for title in rows if part.casefold() in title.casefold()] for part in parts}
    if unknown := [part for part in parts if not named[part]]:
        raise SystemExit("\n  ".join([f"No row's title has {unknown[0]!r}. The rows are:", *rows]))
    return {title: row for title, row in rows.items() if not parts or any(title in t for t in named.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--scale", type=float, default=1)
    args = parser.parse_args()
    rows = chosen(args.rows, args.all)
    print(f"{apart(limit.machine)}\n\n{HEADER}", flush=True)
    for title, row in rows.items():
        start = time.perf_counter()
        print(row(title, args.scale), flush=True)
        print(f"{title}: measured in {time.perf_counter() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
