"""Whatever the backend, `evaluate()` leaves the caller's settings as they were."""

import gc
import logging
import os
import random
import warnings

import pytest

from support import run


def test_what_a_backend_changes_is_put_back_after_an_error(scripted, make_task):
    def settings():
        return (
            dict(os.environ),
            list(warnings.filters),
            logging.root.level,
            random.getstate(),
            gc.get_threshold(),
        )

    def meddle(text, option):
        os.environ["SET_ON_IMPORT"] = str(random.random())
        warnings.simplefilter("ignore", BytesWarning)
        logging.root.setLevel(1)
        raise KeyboardInterrupt

    scripted.score, before = meddle, settings()
    with pytest.raises(KeyboardInterrupt):
        run(make_task(), "scripted")
    assert settings() == before
