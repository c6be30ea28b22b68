"""Other people's plugins: a broken one is named and spares the rest, and a name has one owner."""

import ast
import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

import grounded_bench
from grounded_bench import BenchError
from support import COMMAND, items_of, run

ROOT = Path(__file__).parent.parent
HEAD = "from grounded_bench import hookimpl\n@hookimpl\n"


def with_plugin(folder, source, *words):
    (folder / "stranger.py").write_text(source)
    (folder / "stranger-1.dist-info").mkdir()
    (folder / "stranger-1.dist-info/METADATA").write_text("Name: stranger\nVersion: 1\n")
    (folder / "stranger-1.dist-info/entry_points.txt").write_text("[grounded_bench]\nx = stranger\n")
    variables = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.run([*COMMAND, *words], env=variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "ModuleNotFoundError"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (HEAD + "def register_taks(register): pass", "register_taks"),
        (HEAD + "def register_tasks(register): 1 / 0", "ZeroDivisionError"),
        (HEAD + "def register_backends(register): register('x')", "wrong number of arguments"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_carry_on(tmp_path, source, cause):
    done = with_plugin(tmp_path, source, "list")
    assert done.returncode == 0
    assert "implica" in done.stdout
    assert "llava" in done.stdout
    [line] = done.stderr.splitlines()
    assert "plugin stranger is broken" in line
    assert cause in line


def test_two_plugins_cannot_claim_one_name(tmp_path):
    done = with_plugin(
        tmp_path, HEAD + "def register_backends(register): register('hf', print)", "--tasks", "starter"
    )
    assert done.returncode == 1
    assert all(word in done.stderr for word in ("Two plugins", "'hf'", "stranger", "grounded_bench_hf"))


def test_a_task_whose_loader_cannot_be_imported_spares_the_others(make_task, scripted, monkeypatch):
    monkeypatch.setitem(sys.modules, "grounded_bench_tasks.french_agreement.items", None)
    with pytest.raises(BenchError, match=r"The loader 'french_agreement' .* cannot be imported"):
        run(make_task(loader="french_agreement"), "scripted")
    assert len(items_of("coherence")) == 80


def test_every_exported_name_is_documented():
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8").partition("## The API")[2]
    assert [name for name in grounded_bench.__all__ if f"`{name}`" not in page] == []
    assert all(getattr(grounded_bench, name) for name in grounded_bench.__all__)


def test_our_own_plugins_import_only_exported_names_of_documented_modules():
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8").partition("## The API")[2]
    files = [file for folder in ("plugins", "tasks", "leaderboard") for file in (ROOT / folder).rglob("*.py")]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    used = {
        (node.module, alias.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "grounded_bench"
        for alias in node.names
    }

    def is_public(module, name):
        exported = getattr(importlib.import_module(module), "__all__", None)
        is_exported = not name.startswith("_") if exported is None else name in exported
        return f"`{module}.{name}`" in page or (f"`{module}`" in page and is_exported)

    assert len(used) > 80
    assert sorted(pair for pair in used if not is_public(*pair)) == []
