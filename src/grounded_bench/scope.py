"""What the user chose to run, and the command that would run it again."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
    changes: Changes = field(default_factory=Changes)

    def command(
        self, spec: TaskSpec, prompts: Sequence[str], backend: str, arguments: Mapping[str, Any], custom: bool
    ) -> str:
        """The command that gives a task's result again, less any flag that names a local folder."""
        spelled = {
            key: value if isinstance(value, str) else json.dumps(value) for key, value in arguments.items()
        }
        controls = ",".join(self.controls) or "none"
        flags = {
            "--tasks": spec.name,
            "--model": backend,
            "--model_args": ",".join(f"{key}={value}" for key, value in spelled.items()),
            "--limit": self.limit,
            "--seed": self.seed,
            "--prompts": len(prompts) < len(spec.prompts) and ",".join(prompts),
            "--controls": spec.image and controls != BLIND and controls,
        }
        words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        return shlex.join(["grounded-bench", *words, *(self.changes.flags if custom else [])])
