"""Where the cache and the published data live, and writing files safely."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from grounded_bench.errors import BenchError

StrPath = str | os.PathLike[str]


def cache_folder() -> Path:
    return Path(os.environ.get("GROUNDED_BENCH_CACHE") or user_cache_path("grounded-bench")).expanduser()


def data_folder(given: StrPath | None) -> Path:
    return Path(given or os.environ.get("GROUNDED_BENCH_DATA") or cache_folder() / "data").expanduser()


def require_writable(folder: Path, role: str) -> None:
    """Create `folder`, and prove that a file can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise BenchError(f"Cannot write to the {role} {folder}: {error.strerror}.") from None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """The error of a full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def write_atomically(path: Path, parts: Iterable[bytes], durable: bool = True) -> None:
    """Replace `path` in one step: a reader, or a kill, finds the old file or the new, never a part.

    Without `durable` it is quicker, and a power cut may leave the file damaged.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with naming(path):
            with draft.open("wb") as file:
                file.writelines(parts)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
