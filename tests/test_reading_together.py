"""Results that are read together get the figures that each gets alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from grounded_bench import BenchError
from grounded_bench.results import read_runs
from grounded_bench.stats.outcomes import estimate_all, precision_of_all
from support import table_of


def test_a_stack_holds_only_tables_of_one_design():
    rng, rows = np.random.default_rng(0), np.arange(60)
    holes = [(rows[:, None] + np.arange(6)) % 3 == shift for shift in (0, 1)]
    designs = [
        {},
        {"scale": "real"},
        {"scale": "difference"},
        {"clusters": rows // 3},
        {"classes": (rows > 14) * 1},
        {"blocks": rows % 2},
        {"dyads": np.column_stack([rows % 6, 6 + rows // 6])},
    ]
    tables = [
        replace(table_of(np.where(empty, np.nan, rng.random((60, 6)) * rng.random(6))), **design)
        for design in designs
        for empty in (False, False, *holes, *holes)
    ]
    estimates, precisions = estimate_all(tables), precision_of_all(tables)
    for table in tables:
        together, alone = estimates[table], table.estimate()
        assert [together.mean, together.sd, *together.ci95] == pytest.approx(
            [alone.mean, alone.sd, *alone.ci95]
        )
        assert together.by_prompt == pytest.approx(alone.by_prompt)
        assert precisions[table].model_dump() == pytest.approx(table.precision().model_dump())


def test_one_error_names_an_unreadable_result_and_an_edited_one(contender):
    unreadable, edited, sound = (contender(name, 0.7, rows=8) for name in "abc")
    (unreadable / "outcomes.json").write_text("{")
    (edited / "results.json").write_text(
        (edited / "results.json").read_text().replace('"n_items": 8', '"n_items": 9')
    )
    with pytest.raises(BenchError) as raised:
        read_runs([Path("results")])
    assert [str(folder) in str(raised.value) for folder in (unreadable, edited, sound)] == [True, True, False]
