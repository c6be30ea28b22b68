"""Leaving the caller's process as it was."""

import gc
import logging
import os
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def process_state_kept() -> Iterator[None]:
    """Put back the environment variables, warnings filters, logging levels and the state of `random`.

    Merely importing torch, pandas or lm-eval changes the first three, and some of their modules load only
    in the middle of a run. A logger that a library creates keeps the level that the library gave it.
    """
    variables, filters, state = dict(os.environ), list(warnings.filters), random.getstate()
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    levels = {logger: logger.level for logger in loggers if isinstance(logger, logging.Logger)}
    try:
        yield
    finally:
        for name in os.environ.keys() - variables.keys():
            del os.environ[name]
        os.environ.update(variables)
        if warnings.filters != filters:
            warnings.resetwarnings()
            warnings.filters.extend(filters)  # type: ignore[attr-defined]
        for logger, level in levels.items():
            if logger.level != level:
                logger.setLevel(level)
        random.setstate(state)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A run keeps millions of small objects.

    Searching them for cycles at Python's rate takes a fifth of it.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
