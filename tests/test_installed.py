"""The product as a stranger gets it: a wheel in a new environment, and the tutorials as they are written."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"(?P<before>[^\n]*)\n\n```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)


def shell(script, environment):
    """Packages are built with the tools at hand, so that pip contacts no index."""
    variables = {**os.environ, "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PYTHONPATH": ""}
    variables["PATH"] = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Installed from a git URL. It borrows this environment's libraries, but cannot import the checkout."""
    folder = tmp_path_factory.mktemp("installed")
    clone, environment = folder / "clone", folder / "env"
    for name in ("src", "tasks", "plugins", "leaderboard/grounded_bench_leaderboard"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    [libraries] = environment.glob("lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (environment / "bin/pip").write_text('#!/bin/sh\nexec python -m pip "$@"\n')
    (environment / "bin/pip").chmod(0o755)
    commit = "git init -q; git add .; git -c user.name=test -c user.email=test@localhost commit -qm all"
    shell(f"cd {clone}; {commit}; pip install --no-deps --ignore-installed git+{clone.as_uri()}", environment)
    shutil.rmtree(clone)
    return environment


def follow(page, environment):
    printed = ""
    for block in BLOCK.finditer((ROOT / page).read_text(encoding="utf-8")):
        if block["language"] == "sh":
            printed += shell(block["text"], environment)
        else:
            file = Path(re.search(r"`(\S+/\S+)`", block["before"])[1])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block["text"])
    return printed


def test_outside_the_checkout_it_runs_starter_and_builds_a_leaderboard(environment, tiny_gpt2):
    where = shell("python -c 'import grounded_bench_tasks as t; print(t.__file__)'", environment)
    assert where.startswith(str(environment))
    shell(f"grounded-bench --tasks starter --limit 6 --model_args pretrained={tiny_gpt2}", environment)
    assert "3 unranked" in shell("grounded-bench leaderboard results --output_path site", environment)
    assert "model-written" in Path("site/tasks/implica_fresh.html").read_text(encoding="utf-8")
    assert Path("site/site.js").stat().st_size
    assert not {"tasks", "plugins", "src", "leaderboard"} & {p.name for p in environment.glob("lib/*/*/*")}


def test_every_package_is_installed_with_its_data_files(environment):
    [libraries] = environment.glob("lib/*/site-packages")
    packages = list(ROOT.glob("[a-z]*/grounded_bench*/"))
    assert len(packages) >= 15
    for package in packages:
        files = [f for f in package.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
        assert [f for f in files if not (libraries / f.relative_to(package.parent)).exists()] == []


def test_the_tutorials_make_a_task_and_a_backend_and_submit_their_results(environment):
    printed = follow("CONTRIBUTING.md", environment)
    assert "kitchen is valid: 4 items, 4 prompts" in printed
    assert "Warning: kitchen" not in printed
    assert "2 passed" in shell("python -m pytest -q kitchen", environment)
    rows = {row["model"]: row for row in json.loads(Path("site/data/leaderboard.json").read_text())}
    assert [(row["task"], row["rank_best"]) for row in rows.values()] == [("kitchen", 1)] * 2
    assert (rows["brevity"]["mean"], rows["brevity"]["method"]) == (0.5, "length")
    assert len(next(Path("kitchen").rglob("task.yaml")).read_text().splitlines()) <= 12


def test_the_plugin_page_makes_a_loader_and_a_metric(environment):
    follow("docs/plugins.md", environment)
    [file] = Path("results").rglob("results.json")
    result = json.loads(file.read_text())
    assert (result["metric"], result["n_items"], result["floor"]) == ("confidence", 2, 0.5)
    assert 0 < result["min"] < result["max"] < 1


def test_the_kinds_page_adds_a_kind_with_its_own_key_request_and_response(environment):
    printed = follow("docs/kinds.md", environment)
    assert printed.count("8/8 requests") == 1
    for folder in ("results", "again"):
        [file] = Path(folder).rglob("samples.jsonl")
        lines = [json.loads(line) for line in file.read_text().splitlines()]
        assert [(line["correct"], line["value"]) for line in lines[::2]] == [
            (1, 100),
            (0, 100),
            (1, 100),
            (0, 100),
        ]
    task = Path("sizes/sizes/task.yaml")
    task.write_text(task.read_text().replace("lengths", "typo").replace("within: 3", "withn: 3"))
    assert "line 6: Unknown key 'withn'. Did you mean 'within'?" in shell(
        "grounded-bench validate sizes || true", environment
    )
