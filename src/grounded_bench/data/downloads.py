"""Published files: fetched on first use, verified by checksum on every use."""

from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, Field

from grounded_bench.errors import BenchError
from grounded_bench.folders import require_writable
from grounded_bench.hashing import hash_file
from grounded_bench.validation import Schema

CONNECT_SECONDS = 4
READ_SECONDS = 60


def _inside(path: str) -> str:
    if path.startswith("/") or ".." in PurePosixPath(path).parts or "\\" in path or ":" in path:
        raise ValueError("must be a relative path inside the data folder")
    return path


DataPath = Annotated[str, AfterValidator(_inside)]


class Download(Schema):
    """A file that is kept at `path` under the data folder."""

    path: DataPath
    url: str = Field(pattern=r"^https?://")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")

    def fetch(self, data_dir: Path) -> Path:
        target = data_dir / self.path
        if not target.exists():
            self._download(target)
        elif hash_file(target) != self.sha256:
            raise BenchError(
                f"{target} is damaged or edited: its SHA-256 is not {self.sha256}. "
                f"Move it away, and the next run downloads it again from {self.url}"
            )
        return target

    def _download(self, target: Path) -> None:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        try:
            require_writable(target.parent, "data folder")
            downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
            pooch.retrieve(self.url, self.sha256, target.name, target.parent, downloader=downloader)
        except (BenchError, OSError, ValueError) as error:
            cause = "What arrived has the wrong checksum." if type(error) is ValueError else cause_of(error)
            raise BenchError(
                f"Could not download {self.path}. {cause}\n"
                f"  Its address: {self.url}\n"
                f"  Put it at:   {target} (or name another folder with --data_dir)\n"
                "  The `starter` tasks need no download: --tasks starter"
            ) from None


def status_of(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def cause_of(error: Exception) -> str:
    """Why a download failed, in a sentence."""
    if isinstance(error, BenchError):
        return str(error)
    if status := status_of(error):
        return f"The server answered {status}."
    return f"The transfer failed ({type(error).__name__})."
