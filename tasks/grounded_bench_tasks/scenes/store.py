"""Keeping drawn pictures in the cache folder."""

import hashlib
import io
from collections.abc import Callable
from functools import cache
from pathlib import Path

import PIL
from PIL.Image import Image

from grounded_bench.utils import cache_folder, require_writable, write_atomically


@cache
def _drawing_code_hash() -> str:
    """Changes with anything that could change a pixel, so that a stale picture is never served."""
    digest = hashlib.sha256(PIL.__version__.encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def stored(name: str, draw: Callable[[], Image]) -> str:
    """The absolute path of a picture, which is drawn if it is absent."""
    path = cache_folder().absolute() / "drawn" / _drawing_code_hash() / f"{name}.png"
    if not path.exists():
        require_writable(path.parent, "cache folder")
        encoded = io.BytesIO()
        draw().save(encoded, "PNG", compress_level=1)
        write_atomically(path, [encoded.getvalue()])
    return str(path)
