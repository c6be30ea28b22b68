"""A task's pictures: which are at hand, fetching the rest, and the error for those that cannot be had."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from grounded_bench.data.pictures.finder import PictureFinder
from grounded_bench.data.pictures.picture import Picture
from grounded_bench.errors import BenchError, blamed_on
from grounded_bench.tasks.conditions import picture_names, values_by_condition
from grounded_bench.tasks.items import Item
from grounded_bench.tasks.task import Task
from grounded_bench.tasks.templates import render


def pictures_of(task: Task, item: Item) -> dict[str, str | None]:
    """The name of each picture that the item needs, and its address if it has one."""
    download = task.spec.image_download
    with blamed_on(item.origin):
        found = {
            name: render(download.url, values) if download else None
            for values in values_by_condition(task, item).values()
            for name in picture_names(task, values)
        }
        if "" in found:
            raise BenchError("the picture's name is empty.")
    return found


class TaskPictures:
    def __init__(self, task: Task, data_dir: Path, image_dirs: Sequence[Path]) -> None:
        self._task, self._may_download = task, not image_dirs
        kept = task.spec.image_download
        self._finder = PictureFinder(data_dir / kept.folder if kept else task.file.path.parent, image_dirs)

    def complete(self, items: Sequence[Item]) -> list[Item]:
        """The items whose pictures are all at hand."""
        present = [item for item in items if all(map(self._finder.exists, pictures_of(self._task, item)))]
        if not present:
            raise self._missing(items, None, "No item has its pictures.")
        return present

    def collect(self, items: Sequence[Item], verbose: bool) -> dict[str, Picture]:
        """The items' pictures by name, downloading those that are absent."""
        addresses, cause = self._addresses(items), None
        absent = {name: url for name, url in addresses.items() if url and not self._finder.exists(name)}
        if absent and self._may_download:
            from grounded_bench.data.pictures.fetching import fetch

            for name in absent:
                if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                    raise BenchError(f"The picture {name!r} would be downloaded outside the data folder.")
            cause = fetch({self._finder.home / name: url for name, url in absent.items()}, verbose)
        if not all(map(self._finder.exists, addresses)):
            raise self._missing(
                items, cause, "--allow_missing_images runs on those present, as a partial result."
            )
        return {name: self._finder.picture(name) for name in addresses}

    def _addresses(self, items: Sequence[Item]) -> dict[str, str | None]:
        return {name: url for item in items for name, url in pictures_of(self._task, item).items()}

    def _missing(self, items: Sequence[Item], cause: str | None, advice: str) -> BenchError:
        addresses = self._addresses(items)
        absent = [name for name in addresses if not self._finder.exists(name)]
        first = next(item for item in items if absent[0] in pictures_of(self._task, item))
        lines = [
            f"Task {self._task.name}: {len(absent)} of {len(addresses)} pictures are missing, such as "
            f"{', '.join(absent[:3])}.",
            f"The first is named in {first.origin}.",
            cause and f"Downloading failed; a rerun fetches only the rest. {cause}",
            self._task.spec.image_help
            or f"Put them in {self._finder.home}, or name a folder with --image_dir.",
            advice,
        ]
        return BenchError("\n  ".join(filter(None, lines)))
