"""Published files: fetched on first use, verified by checksum on every use."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, Field

from grounded_bench.errors import BenchError, first_line
from grounded_bench.redaction import public_url, without_keys, without_url_secrets
from grounded_bench.utils.folders import require_writable
from grounded_bench.utils.hashing import hash_file
from grounded_bench.validation import Schema

CONNECT_SECONDS = 4
READ_SECONDS = 60


class DownloadError(BenchError):
    pass


def _inside(path: str) -> str:
    if path.startswith("/") or ".." in PurePosixPath(path).parts or "\\" in path or ":" in path:
        raise ValueError("must be a relative path inside the data folder")
    return path


def _pinned(revision: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", revision):
        raise ValueError("must be a full commit hash of 40 characters, since a branch or a tag can move")
    return revision


DataPath = Annotated[str, AfterValidator(_inside)]
HubName = Annotated[str, Field(pattern=r"^[\w.-]+(/[\w.-]+)?$")]
Commit = Annotated[str, AfterValidator(_pinned)]


class Download(Schema):
    """A file that is kept at `path` under the data folder."""

    path: DataPath
    url: str = Field(pattern=r"^https?://")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")

    @property
    def name(self) -> str:
        return self.path

    def fetch(self, data_dir: Path) -> Path:
        target = data_dir / self.path
        if not target.exists():
            self._download(target)
        elif hash_file(target) != self.sha256:
            raise BenchError(
                f"{target} is damaged or edited: its SHA-256 is not {self.sha256}. "
                f"Move it away, and the next run downloads it again from {public_url(self.url)}"
            )
        return target

    def _download(self, target: Path) -> None:
        import pooch

        logger = pooch.get_logger()
        level = logger.level
        logger.setLevel("WARNING")
        try:
            require_writable(target.parent, "data folder")
            downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
            pooch.retrieve(self.url, self.sha256, target.name, target.parent, downloader=downloader)
        except (BenchError, OSError, ValueError) as error:
            cause = "What arrived has the wrong checksum." if type(error) is ValueError else cause_of(error)
            raise DownloadError(
                f"Could not download {self.path}. {cause}\n"
                f"  Its address: {public_url(self.url)}\n"
                f"  Put it at:   {target} (or name another folder with --data_dir)"
            ) from None
        finally:
            logger.setLevel(level)


class HubFile(Schema):
    """A file of a dataset on the Hugging Face Hub. None of the dataset's code is run."""

    hub: HubName
    revision: Commit
    file: DataPath

    @property
    def name(self) -> str:
        return f"{self.hub}/{self.file}"

    def fetch(self, data_dir: Path) -> Path:
        from huggingface_hub import hf_hub_download

        try:
            found = hf_hub_download(
                self.hub, self.file, repo_type="dataset", revision=self.revision, cache_dir=data_dir / "hub"
            )
        except Exception as error:  # The Hub client's errors share no base class with its HTTP library's.
            cause = without_keys(without_url_secrets(first_line(error)))
            raise BenchError(
                f"Could not get {self.file} of the Hub dataset {self.hub} at {self.revision}. Check the "
                f"names and the network; a gated dataset needs HF_TOKEN. ({cause})"
            ) from None
        return Path(found)


def status_of(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def cause_of(error: Exception) -> str:
    """Why a download failed, in a sentence."""
    if isinstance(error, BenchError):
        return str(error)
    if status := status_of(error):
        return f"The server answered {status}."
    return f"The transfer failed ({type(error).__name__})."
