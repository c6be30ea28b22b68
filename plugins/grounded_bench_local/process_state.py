"""Leaving the caller's process as it was."""

import logging
import os
import warnings


class ProcessState:
    """The environment variables, warnings filters and logging levels at one moment.

    Merely importing torch, scikit-learn or lm-eval changes all three, and some of their modules load
    only in the middle of a run. A logger that a library creates keeps the level that the library gave it.
    """

    def __init__(self) -> None:
        self._variables = dict(os.environ)
        self._filters = list(warnings.filters)
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        self._levels = {logger: logger.level for logger in loggers if isinstance(logger, logging.Logger)}

    def restore(self) -> None:
        for name in os.environ.keys() - self._variables.keys():
            del os.environ[name]
        os.environ.update(self._variables)
        if warnings.filters != self._filters:
            warnings.resetwarnings()
            warnings.filters.extend(self._filters)  # type: ignore[attr-defined]
        for logger, level in self._levels.items():
            if logger.level != level:
                logger.setLevel(level)
