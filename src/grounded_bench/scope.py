"""What the user chose to run, and the command that would run it again."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grounded_bench.arguments import joined_key_values
from grounded_bench.tasks.changes import Changes
from grounded_bench.tasks.spec import BLIND, TaskSpec


@dataclass(frozen=True)
class Scope:
    """The user's choice of what to run, which is the same for every task."""

    data_dir: Path
    limit: int | None = None
    seed: int = 0
    controls: Sequence[str] = (BLIND,)
    image_dirs: Sequence[Path] = ()
    allow_missing_images: bool = False
    verbose: bool = False
    thorough: bool = False
    """Whether the metrics are tried on every item before the run, and not only on the first few."""
    changes: Changes = field(default_factory=Changes)

    def command(
        self, spec: TaskSpec, prompts: Sequence[str], backend: str, arguments: Mapping[str, Any], custom: bool
    ) -> str:
        """The command that gives a task's result again, less any flag that names a local folder."""
        controls = ",".join(self.controls) or "none"
        flags = {
            "--tasks": spec.name,
            "--model": backend,
            "--model_args": joined_key_values(arguments),
            "--limit": self.limit,
            "--seed": self.seed,
            "--prompts": len(prompts) < len(spec.prompts) and ",".join(prompts),
            "--controls": spec.image and controls != BLIND and controls,
        }
        words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        if spec.image and self.allow_missing_images:
            words.append("--allow_missing_images")
        if custom:
            words += self.changes.flags(joined_key_values)
        return shlex.join(["grounded-bench", *words])
