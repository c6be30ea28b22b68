"""Commands from plugins, and what every command gets from the core."""

import re
from pathlib import Path
from types import ModuleType, SimpleNamespace

import click
import pytest

from grounded_bench import hookimpl, registry
from grounded_bench.cli import main, options

PAGE = (Path(__file__).parents[1] / "docs/commands.md").read_text(encoding="utf-8")
KEY = "sk-proj-abcdefghij0123456789"


@pytest.fixture
def install(request):
    def register(plugin):
        registry.plugin_manager().register(plugin, str(id(plugin)))
        request.addfinalizer(lambda: registry.plugin_manager().unregister(plugin))

    return register


@pytest.fixture
def documented(install):
    for code in re.findall(r"(?s)```python\n(.*?)```", PAGE):
        exec(code, vars(module := ModuleType("documented")))
        install(module)


@pytest.fixture
def probe(install):
    """Registers a command as `probe`."""
    return lambda command: install(
        SimpleNamespace(register_commands=hookimpl(lambda register: register("probe", command)))
    )


def test_the_documented_commands_print_what_the_page_shows(documented, make_task, capsys):
    make_task()
    transcripts = re.findall(r"(?s)```console\n\$ grounded-bench (.*?)\n(.*?)```", PAGE)
    assert len(transcripts) == 2
    for line, output in transcripts:
        assert main(line.split()) == 0
        assert capsys.readouterr().out == output


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("", "Print how many prompts each task has."),
        ("run", "Say hello."),
        ("-h", "--prompts_per_item N|all"),
        ("count_prompts -h", "--include_path DIR"),
        ("greet --help", "--name NAME"),
    ],
)
def test_help_is_no_error(documented, capsys, line, shown):
    assert main(line.split()) == 0
    assert shown in capsys.readouterr().out


@pytest.mark.parametrize(
    "line", ["{}", "--{}", "--{}=1", "list {}", "--seed {}", "new-task a --kind {}", "greet {}"]
)
def test_a_misplaced_key_is_masked(documented, capsys, line):
    assert main(line.format(KEY).split()) == 1
    [error] = capsys.readouterr().err.splitlines()
    assert "***" in error
    assert KEY[-16:] not in error


def test_shared_options_give_ready_values(probe, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    given = {}

    @click.command()
    @options.tasks()
    @options.limit()
    @options.seed()
    @options.include_path()
    @options.data_dir()
    @options.results()
    def command(**flags):
        given.update(flags)

    probe(command)
    line = "probe one --tasks a,b --limit=3 --include-path ~/x two --tasks c --include_path y --seed -1"
    assert main(line.split()) == 0
    assert given == {
        "tasks": ["a", "b", "c"],
        "limit": 3,
        "seed": -1,
        "include_path": [tmp_path / "x", Path("y")],
        "data_dir": tmp_path / "cache/data",
        "results": [Path("one"), Path("two")],
    }


@pytest.mark.parametrize(
    ("ending", "status"),
    [(click.ClickException("no"), 1), (click.UsageError("no"), 1), (KeyboardInterrupt(), 130)],
)
def test_a_command_ends_with_the_documented_status(probe, ending, status):
    @click.command()
    def command():
        raise ending

    probe(command)
    assert main(["probe"]) == status


def test_prompts_per_item_reaches_evaluate_as_text_and_only_when_given(monkeypatch):
    calls = []
    monkeypatch.setattr("grounded_bench.cli.evaluate.evaluate", lambda **flags: calls.append(flags))
    assert main(["--tasks", "starter"]) == main(["--tasks", "starter", "--prompts-per-item", "8"]) == 0
    assert "prompts_per_item" not in calls[0]
    assert calls[1]["prompts_per_item"] == "8"
