"""The forms that an entry of a task's `data` can take."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

from pydantic import Discriminator, Tag

from grounded_bench.data.downloads import Commit, Download, HubFile, HubName
from grounded_bench.data.layouts import Layout, folder_layout, hub_layout
from grounded_bench.data.splits import Split
from grounded_bench.errors import BenchError
from grounded_bench.utils.folders import require_writable
from grounded_bench.utils.hashing import remembered
from grounded_bench.utils.text import on_disk
from grounded_bench.validation import Schema

DOWNLOADS_AT_ONCE = 8


class HubDataset(Schema):
    """A split of a dataset on the Hugging Face Hub. Only its own files are downloaded."""

    hub: HubName
    revision: Commit
    config: str | None = None
    split: str | None = None

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.hub, self.config, self.split]))

    def fetch(self, data_dir: Path) -> Split:
        def resolve() -> str:  # A commit never changes, so a second run needs no network.
            require_writable(data_dir / "hub", "data folder")
            return hub_layout(self.hub, self.revision, self.config, self.split).model_dump_json()

        def download(file: str) -> Path:
            return HubFile(hub=self.hub, revision=self.revision, file=file).fetch(data_dir)

        layout = Layout.model_validate_json(remembered(self.model_dump(), resolve, data_dir / "hub"))
        pool = ThreadPoolExecutor(DOWNLOADS_AT_ONCE)
        try:
            return Split(layout, list(pool.map(download, layout.files)))
        finally:
            pool.shutdown(cancel_futures=True)


class LocalDataset(Schema):
    """A folder that `datasets` can load: a copy of a Hub repository, or one that `save_to_disk` wrote."""

    dataset: str
    config: str | None = None
    split: str | None = None

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.dataset, self.config, self.split]))

    def find(self, home: Path) -> Split:
        if not (folder := on_disk(home, self.dataset)).is_dir():
            raise BenchError(f"the dataset folder {folder} does not exist.")
        layout = folder_layout(folder.resolve(), self.config, self.split)
        return Split(layout, [folder / file for file in layout.files])


def _form_of(source: object) -> str:
    if isinstance(source, Schema):
        source = dict(source)
    if not isinstance(source, dict):
        return "[path]"
    if "hub" in source:
        return "[hub file]" if "file" in source else "[hub]"
    return "[folder]" if "dataset" in source else "[download]"


Source = Annotated[
    Annotated[str, Tag("[path]")]
    | Annotated[Download, Tag("[download]")]
    | Annotated[HubFile, Tag("[hub file]")]
    | Annotated[HubDataset, Tag("[hub]")]
    | Annotated[LocalDataset, Tag("[folder]")],
    Discriminator(_form_of),
]
