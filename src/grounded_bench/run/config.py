"""What the user chose to run. It is the same for every task and model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grounded_bench.tasks.overrides import Overrides
from grounded_bench.tasks.selection import Sampling


@dataclass(frozen=True)
class RunConfig:
    tasks: Sequence[str]
    """Names of tasks and of groups."""
    data_dir: Path
    include_path: Sequence[Path] = ()
    prompts: Sequence[str] | None = None
    sampling: Sampling = field(default_factory=Sampling)
    overrides: Overrides = field(default_factory=Overrides)
    verbose: bool = False
    may_skip_named: bool = False
    """Whether a model that cannot do a task which was asked for by name still does the others."""
