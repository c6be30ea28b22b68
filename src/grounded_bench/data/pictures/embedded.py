"""Pictures that lie inside a data file. Each is copied to the cache as it is read, and named by its hash.

Its cell then holds only that name, so memory does not grow with the pictures.
"""

import hashlib
import io
import re
import warnings
from pathlib import Path

from grounded_bench.data.pictures.picture import FORMATS, require_small_picture
from grounded_bench.errors import BenchError
from grounded_bench.utils.folders import cache_folder, require_writable, write_atomically

UNKNOWN_FORMAT = "bin"
NAME = re.compile(r"[0-9a-f]{64}\.[a-z]{3,4}")


def keep(content: bytes, origin: str) -> str:
    require_small_picture(origin, len(content))
    name = f"{hashlib.sha256(content).hexdigest()}.{ending_of(content)}"
    path = _folder() / name
    if not (path.is_file() and path.read_bytes() == content):
        if not path.parent.is_dir():
            require_writable(path.parent, "cache")
        write_atomically(path, [content], durable=False)
    return name


def keep_file(path: Path) -> str:
    try:
        require_small_picture(str(path), path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror or error}.") from None
    return keep(content, str(path))


def kept_at(name: str) -> Path | None:
    return path if NAME.fullmatch(name) and (path := _folder() / name).is_file() else None


def ending_of(content: bytes) -> str:
    """A damaged picture is an error only once an item needs it, so that a filter can leave it out."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            return str(Image.open(io.BytesIO(content), formats=FORMATS).format).lower()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return UNKNOWN_FORMAT


def _folder() -> Path:
    return cache_folder().absolute() / "pictures"
