"""The response cache: one SQLite file, keyed by the model's identity and the request."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import Field, fields
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from grounded_bench.errors import BenchError, first_line
from grounded_bench.requests import Request, Response
from grounded_bench.utils.folders import require_writable
from grounded_bench.utils.hashing import hash_json

FORMAT_VERSION = 1
_adapter: Callable[..., TypeAdapter[Response]] = cache(TypeAdapter)
_fields: Callable[..., tuple[Field[Any], ...]] = cache(fields)


class ResponseCache:
    """The stored responses. With no folder, they last for this run only."""

    def __init__(self, folder: Path | None) -> None:
        if folder:
            require_writable(folder, "cache folder (GROUNDED_BENCH_CACHE)")
        self._file = str(folder / "responses.sqlite") if folder else ":memory:"
        with self._explained():
            self._db = sqlite3.connect(self._file, timeout=120)
            self._db.text_factory = bytes  # Decoding is left to `_read`, where it can fail for one row.
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise sqlite3.DatabaseError("a newer release of grounded-bench wrote it")
            if version == 0:
                self._db.execute("CREATE TABLE IF NOT EXISTS responses (key TEXT PRIMARY KEY, response TEXT)")
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def get(self, identity: Mapping[str, Any], requests: Iterable[Request]) -> dict[Request, Response]:
        """The responses that are stored. A row that cannot be read is a miss, and `put` replaces it."""
        found, model = {}, hash_json(identity)
        with self._explained():
            for request in requests:
                query = self._db.execute(
                    "SELECT response FROM responses WHERE key = ?", [self._key(model, request)]
                )
                if (row := query.fetchone()) and (response := _read(request, row[0])):
                    found[request] = response
        return found

    def put(self, identity: Mapping[str, Any], responses: Mapping[Request, Response]) -> None:
        """Store a batch in one transaction, so that it survives a kill whole or not at all."""
        model, rows = hash_json(identity), []
        for request, response in responses.items():
            with suppress(ValueError):  # A response that is no JSON must not take its batch with it.
                text = _adapter(request.response_type).dump_json(response, exclude_defaults=True).decode()
                rows.append((self._key(model, request), text))
        with self._explained(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO responses VALUES (?, ?)", rows)

    def close(self) -> None:
        self._db.close()

    def _key(self, model: str, request: Any) -> str:
        values = {
            field.name: getattr(value, "sha256", value)
            for field in _fields(type(request))
            if (value := getattr(request, field.name)) != field.default
        }
        return hash_json([model, type(request).__name__, values])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise BenchError(
                f"Cannot use the cache {self._file}: {first_line(error)}. "
                "Move it away, set GROUNDED_BENCH_CACHE to another folder, or pass --no_cache."
            ) from None


def _read(request: Request, row: bytes) -> Response | None:
    """The response in a row, unless it is damaged: it must hold a reply, or a finite score per choice."""
    try:
        response = _adapter(request.response_type).validate_json(row)
    except ValidationError:
        return None
    if not (scores := response.scores):
        return None if response.reply is None and request.response_type is Response else response
    whole = len(scores) == len(response.choices) == len(response.tokens or scores)
    return response if whole and all(map(math.isfinite, scores)) else None
