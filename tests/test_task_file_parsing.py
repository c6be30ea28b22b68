"""The catalog reads task files with libyaml, and must see what PyYAML's own parser sees."""

import pytest
import yaml

from grounded_bench import BenchError, Catalog, read_yaml
from grounded_bench.tasks.files import TaskFile

needs_libyaml = pytest.mark.skipif(not yaml.__with_libyaml__, reason="PyYAML was built without libyaml")


def test_both_parsers_read_every_built_in_task_alike():
    for task in Catalog().tasks.values():
        keys = {}
        for path in (task.path, *task.included):
            keys = read_yaml(path) | keys
        keys.pop("include", None)
        assert task.keys == keys


@needs_libyaml
def test_an_included_file_is_parsed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    parsed, loader = [], yaml.CBaseLoader
    monkeypatch.setattr(yaml, "CBaseLoader", lambda source: parsed.append(source) or loader(source))
    monkeypatch.setattr(yaml, "BaseLoader", None)
    for name in "abc":
        (tmp_path / f"{name}.yaml").write_text(f"name: {name}\ninclude: _bank.yaml\n")
    for prompt in ("the first wording", "the other wording"):
        (tmp_path / "_bank.yaml").write_text(bank := f"prompts: {{plain: {prompt}}}\n")
        for name in "abc":
            assert TaskFile.read(tmp_path / f"{name}.yaml").keys["prompts"].pop("plain") == prompt
        assert parsed.count(bank) == 1


def test_what_only_pyyaml_reads_is_still_read(tmp_path):
    (path := tmp_path / "task.yaml").write_text(r'name: "\ud83d\ude00"')
    assert TaskFile.read(path).name == "😀"


def test_deep_nesting_is_an_error_and_no_crash(tmp_path):
    (path := tmp_path / "task.yaml").write_text("name: " + "[" * 200_000)
    with pytest.raises(BenchError, match="recursion"):
        TaskFile.read(path)
