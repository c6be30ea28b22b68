"""What a run tells whoever started it."""

import logging

from grounded_bench.results.schema import Result


class Listener:
    """By default, only what a caller must hear of is logged."""

    def notice(self, text: str) -> None:
        logging.getLogger("grounded_bench").warning(text)

    def finished(self, result: Result) -> None:
        pass
