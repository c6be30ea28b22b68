"""What `--model_args` accepts beyond the shared options. docs/fusion-encoders.md describes each."""

from pathlib import Path
from typing import Literal

from grounded_bench import BenchError, Picture
from grounded_bench_local import Options

NO_FILLER, ZEROS, BLACK = "none", "zeros", "black"
FUSION_KEYS = ("tokenizer", "filler", "filler_boxes", "regions", "head")


class EncoderOptions(Options):
    tokenizer: str | None = None
    filler: str = NO_FILLER
    filler_boxes: str | None = None
    regions: str | None = None
    head: Literal["masked", "matching"] | None = None

    def filler_files(self) -> dict[str, Path]:
        """By option, the files that stand in for a picture."""
        if self.filler in (NO_FILLER, ZEROS, BLACK):
            if self.filler_boxes:
                raise BenchError("--model_args: filler_boxes goes with filler=FILE.")
            return {}
        named = {"filler": self.filler, "filler_boxes": self.filler_boxes}
        files = {key: Path(name).expanduser() for key, name in named.items() if name is not None}
        for key, file in files.items():
            if not file.is_file():
                takes = f"{NO_FILLER}, {ZEROS}, {BLACK} or a file" if key == "filler" else "a file"
                raise BenchError(f"--model_args: {key} takes {takes}, and there is no file {file}.")
        return files

    def region_files(self) -> list[Path]:
        if not (files := list(self._region_folder.glob("*.npz"))):
            raise BenchError(f"--model_args: regions={self.regions} is not a folder with .npz files in it.")
        return files

    def region_file(self, picture: Picture) -> Path:
        """It is named by the picture's content, as the cache knows it, so no two pictures can share one."""
        return self._region_folder / f"{picture.sha256}.npz"

    @property
    def _region_folder(self) -> Path:
        return Path(self.regions or "").expanduser()
