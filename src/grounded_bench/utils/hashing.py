"""The hashes that key the cache and identify data, prompts and runs."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from grounded_bench.utils.folders import write_atomically

_as_json = json.JSONEncoder(sort_keys=True).encode


def hash_json(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(_as_json(value).encode()).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_files(files: Iterable[Path], cache_dir: Path | None) -> str:
    """Hash the files' contents, and remember the hash for as long as no file is touched."""
    files = sorted(files)
    stamps = [
        (str(path.resolve()), (s := path.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for path in files
    ]

    def digest() -> str:
        root = os.path.commonpath([path.parent for path in files] or [Path()])
        return hash_json({path.relative_to(root).as_posix(): hash_file(path) for path in files})

    return remembered(stamps, digest, cache_dir)


def remembered(key: object, compute: Callable[[], str], cache_dir: Path | None) -> str:
    """A text that is slow to compute and depends on the JSON value `key` alone."""
    memo = cache_dir / "hashes" / hash_json(key) if cache_dir else None
    if memo and memo.is_file():
        return memo.read_text(encoding="utf-8")
    text = compute()
    if memo:
        memo.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(memo, [text.encode()])
    return text
