"""Other people's plugins: a broken one is named and spares the rest, and a name has one owner."""

import os
import subprocess

import pytest

from support import COMMAND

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
