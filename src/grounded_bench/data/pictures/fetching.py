"""Downloading pictures. A file appears only once it is whole and decodes, so a rerun resumes."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential
from urllib3.exceptions import HTTPError

from grounded_bench.data.downloads import CONNECT_SECONDS, READ_SECONDS, cause_of, status_of
from grounded_bench.data.pictures.picture import MAX_BYTES, decode
from grounded_bench.errors import BenchError
from grounded_bench.redaction import public_url
from grounded_bench.utils.folders import require_writable, write_atomically
from grounded_bench.utils.progress import progress_bar

WORKERS = 8
ATTEMPTS = 3
FIRST_WAIT = 0.5
GIVE_UP_AFTER = WORKERS
"""Failures in a row, after which the server is taken to be out of reach."""
FINAL = (403, 404, 410)
FAILURES = (BenchError, requests.RequestException, HTTPError)


def fetch(addresses: Mapping[Path, str], verbose: bool) -> str | None:
    """Download each address to its path. Returns the cause of the first failure, if there was one."""
    try:
        for folder in {target.parent for target in addresses}:
            require_writable(folder, "data folder")
    except BenchError as error:
        return str(error)
    first, in_a_row = None, 0
    pool = ThreadPoolExecutor(WORKERS)
    try:
        with progress_bar("downloading", "pictures", len(addresses), 0, verbose) as progress:
            for failure in pool.map(_with_retries, addresses.values(), addresses):
                first, in_a_row = first or failure, in_a_row + 1 if failure else 0
                if in_a_row >= GIVE_UP_AFTER:
                    break
                progress.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return first


def _with_retries(url: str, target: Path) -> str | None:
    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, FAILURES) and status_of(error) not in FINAL),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(FIRST_WAIT),
        reraise=True,
    )
    try:
        write_atomically(target, [retrying(_download, url)])
    except FAILURES as error:
        return f"{public_url(url)}: {cause_of(error)}"
    return None


def _download(url: str) -> bytes:
    with requests.get(url, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS)) as response:
        response.raise_for_status()
        content: bytes = response.raw.read(MAX_BYTES + 1, decode_content=True)
    if len(content) > MAX_BYTES:
        raise BenchError(f"It is over the limit of {MAX_BYTES // 10**6} MB.")
    decode(content, PurePosixPath(urlsplit(url).path).name)
    return content
