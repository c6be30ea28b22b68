"""The commands about tasks, which load no model."""

from collections.abc import Sequence
from pathlib import Path

from grounded_bench.cli.parser import Parser


def list_(parser: Parser, words: Sequence[str]) -> None:
    """List tasks, groups and model backends."""
    from grounded_bench.cli.describe import list_all
    from grounded_bench.tasks.catalog import Catalog

    parser.include_path()
    print(*list_all(Catalog(parser.read(words).get("include_path", ()))), sep="\n")


def show(parser: Parser, words: Sequence[str]) -> None:
    """Show a task's rendered prompts, source, licence and citation."""
    from grounded_bench.cli.describe import describe
    from grounded_bench.tasks.catalog import Catalog
    from grounded_bench.utils.folders import data_folder

    parser.positional("task", "TASK", "a task or a group")
    parser.data_dir()
    parser.include_path()
    options = parser.read(words)
    for file in Catalog(options.get("include_path", ())).resolve([options["task"]]):
        for line in describe(file, data_folder(options.get("data_dir"))):
            print(line)
        print()


def validate(parser: Parser, words: Sequence[str]) -> None:
    """Check task files, their data and their pictures, without a model."""
    parser.positional("path", "PATH", "a task file, or a folder that holds some")
    parser.data_dir()
    parser.flag("--image_dir", "a folder or zip that holds the pictures", metavar="DIR", action="append")
    options = parser.read(words)

    from grounded_bench.cli.validate import validate_tasks
    from grounded_bench.run import arguments
    from grounded_bench.utils.folders import data_folder

    path, image_dirs = Path(options["path"]).expanduser(), arguments.paths(options.get("image_dir"))
    for line in validate_tasks(path, data_folder(options.get("data_dir")), image_dirs):
        print(line)


def new_task(parser: Parser, words: Sequence[str]) -> None:
    """Write a working task, or an installable plugin package, to edit into your own."""
    parser.positional("name", "NAME", "lower-case letters, digits and underscores")
    kinds = ("choice", "minimal_pair", "cloze", "generation")
    parser.flag("--kind", "default: choice", choices=kinds, type=lambda given: given.replace("-", "_"))
    parser.flag("--pictures", "give each item a picture", action="store_true")
    parser.flag("--package", "write a pip-installable plugin, with a test", action="store_true")
    parser.flag("--output_path", "the folder to write NAME in (default: this one)", metavar="DIR", type=Path)
    options = parser.read(words)

    from grounded_bench.cli.scaffold import scaffold

    print(scaffold(**options))
