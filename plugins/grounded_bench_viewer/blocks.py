"""Data inside the page, in blocks that its script opens only when it needs them."""

import base64
import gzip

from pydantic import TypeAdapter

PLAIN_BYTES = 20_000
"""A larger block is compressed."""
_JSON: TypeAdapter[object] = TypeAdapter(object)


def json_block(name: str, value: object) -> bytes:
    content = _JSON.dump_json(value)
    if len(content) > PLAIN_BYTES:
        return binary_block(name, "application/gzip", gzip.compress(content, compresslevel=5, mtime=0))
    return _block(name, "application/json", content.replace(b"<", rb"\u003c"))  # No text can end the block.


def binary_block(name: str, media_type: str, content: bytes) -> bytes:
    return _block(name, media_type, base64.b64encode(content))


def _block(name: str, media_type: str, content: bytes) -> bytes:
    return b'<script id="%s" type="%s">%s</script>\n' % (name.encode(), media_type.encode(), content)
