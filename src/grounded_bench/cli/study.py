"""`--config`: several models on the same tasks, one after another."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from grounded_bench.cli.evaluate import Results, evaluate_model, model_from, run_config_from
from grounded_bench.cli.report import Report
from grounded_bench.cli.study_file import read_study
from grounded_bench.errors import BenchError, first_line
from grounded_bench.redaction import without_keys
from grounded_bench.run.plan import Plan
from grounded_bench.utils import launcher
from grounded_bench.utils.folders import StrPath
from grounded_bench.utils.process_state import process_state_kept


@process_state_kept()
def run_study(
    config: StrPath, *, verbose: bool = False, distributed: bool = False, **flags: Any
) -> dict[str, Results]:
    """Run a `--config` file, and return what `evaluate` would for each model, by the model's name.

    `flags` replace those of the file. If a model fails, the others still run, and `BenchError` names it.
    """
    flags, models = read_study(Path(config).expanduser(), flags)
    no_cache, dry_run = flags.pop("no_cache", False), flags.pop("dry_run", False)
    output_path = flags.pop("output_path", "results")
    report = Report(verbose, None if output_path is None or dry_run else Path(output_path).expanduser())
    plan = cache(
        lambda: Plan(replace(run_config_from(**flags, verbose=verbose), may_skip_named=True), report)
    )
    if not distributed or launcher.leads():
        plan().lint(sees=False)  # A task's fault is no model's, and would meet every one of them.
    results, failures = dict[str, Results](), []
    for place, entry in enumerate(models, 1):
        name = entry.name or f"Model {place}"
        try:
            model = model_from(**entry.flags, no_cache=no_cache, distributed=distributed)
            model = replace(model, display_name=entry.name, checkpoint=entry.checkpoint)
            name = model.name if model.name not in results else f"{model.name} ({place})"
            results[name] = evaluate_model(model, plan, report, dry_run)
        except Exception as error:
            is_known = isinstance(error, BenchError | OSError)
            cause = str(error) if is_known else f"{type(error).__name__}: {first_line(error)}"
            failures.append(without_keys(f"{name}: {cause}"))
            report.notice(f"Failed: {failures[-1]}")
    if failures:
        raise BenchError("\n  ".join([f"{len(failures)} of {len(models)} models failed:", *failures]))
    return results
