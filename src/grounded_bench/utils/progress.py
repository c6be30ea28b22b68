"""The progress bar, which goes to standard error."""

from __future__ import annotations

import sys
from typing import NoReturn

from tqdm import tqdm


def progress_bar(label: str, unit: str, total: int, done: int, verbose: bool) -> tqdm[NoReturn]:
    pause = 0.2 if sys.stderr.isatty() else 30  # A log file gets a line now and then.
    return tqdm(
        desc=label,
        unit=unit,
        total=total,
        initial=done,
        smoothing=0.05,
        miniters=1,
        mininterval=pause,
        maxinterval=pause,
        bar_format="{desc}: {percentage:3.0f}%|{bar:20}| {n_fmt}/{total_fmt} {unit}, {remaining} left",
        disable=not verbose,
    )
