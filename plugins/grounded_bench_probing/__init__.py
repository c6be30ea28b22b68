"""Where a model carries a property of a sentence, and whether it uses it. See docs/probing.md."""

from collections.abc import Callable

import click

from grounded_bench import hookimpl
from grounded_bench_probing.command import plot_probes


@hookimpl
def register_kinds(register: Callable[[str, str], None]) -> None:
    register("probe", f"{__name__}.probe_kind:ProbeKind")
    register("attention_masking", f"{__name__}.masking_kind:MaskingKind")


@hookimpl
def register_metrics(register: Callable[[str, str], None]) -> None:
    register("probe_accuracy", f"{__name__}.accuracy:PROBE_ACCURACY")


@hookimpl
def register_commands(register: Callable[[str, click.Command], None]) -> None:
    register("plot-probes", plot_probes)
