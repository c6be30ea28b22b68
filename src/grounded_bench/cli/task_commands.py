"""The commands about tasks, which load no model."""

from pathlib import Path

import click

from grounded_bench.cli import options


@click.command()
@options.include_path()
def list_(include_path: list[Path]) -> None:
    """List tasks, groups and model backends."""
    from grounded_bench.cli.describe import list_all
    from grounded_bench.tasks.catalog import Catalog

    print(*list_all(Catalog(include_path)), sep="\n")


@click.command()
@click.argument("task")
@options.data_dir()
@options.include_path()
def show(task: str, data_dir: Path, include_path: list[Path]) -> None:
    """Show a task's rendered prompts, source, licence and citation.

    TASK is a task or a group.
    """
    from grounded_bench.cli.describe import describe
    from grounded_bench.tasks.catalog import Catalog

    for file in Catalog(include_path).resolve([task]):
        for line in describe(file, data_dir):
            print(line)
        print()


@click.command()
@click.argument("path", type=options.path)
@options.data_dir()
@options.image_dir()
def validate(path: Path, data_dir: Path, image_dir: list[Path]) -> None:
    """Check task files, their data and their pictures, without a model.

    PATH is a task file, or a folder that holds some.
    """
    from grounded_bench.cli.validate import validate_tasks

    for line in validate_tasks(path, data_dir, image_dir):
        print(line)


@click.command()
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(["choice", "minimal_pair", "cloze", "generation"]),
    default="choice",
    help="default: choice",
)
@click.option("--pictures", is_flag=True, help="give each item a picture")
@click.option("--package", is_flag=True, help="write a pip-installable plugin, with a test")
@options.output_path(default=".", help="the folder to write NAME in (default: this one)")
def new_task(name: str, kind: str, pictures: bool, package: bool, output_path: Path) -> None:
    """Write a working task, or an installable plugin package, to edit into your own.

    NAME takes lower-case letters, digits and underscores.
    """
    from grounded_bench.cli.scaffold import scaffold

    print(scaffold(name, kind, pictures, package, output_path))
