"""Reading --model_args: values with commas, and keys that were pasted in."""

import pytest

from grounded_bench.cli import main
from grounded_bench.run.arguments import key_values

KEY = "sk-proj-Qw3rTy7uIo9pAs1dFg5hJk"
UNBRANDED = "Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZg"


def test_a_value_in_json_may_hold_commas():
    given = 'a={"x": [1, 2], "y": "p=q,r"} , folder="lr=1e-4,bs=32",start_token=[CLS],quote="a" b,'
    assert key_values(given, "model_args") == {
        "a": '{"x": [1, 2], "y": "p=q,r"}',
        "folder": "lr=1e-4,bs=32",
        "start_token": "[CLS]",
        "quote": '"a" b',
    }


@pytest.mark.parametrize(
    "words",
    [
        [f"{KEY}=1"],
        [f"{UNBRANDED}=="],
        [f"pretrained={KEY}"],
        [f"pretrained=gpt2 {KEY}"],
        [f"start_token={KEY}"],
        ["revision=kept-in-the-environment"],
        ["pretrained=gpt2", KEY],
    ],
)
def test_a_pasted_key_is_refused_and_not_shown(words, capsys, monkeypatch, scripted):
    monkeypatch.setenv("SOME_API_KEY", "kept-in-the-environment")
    assert main(["--tasks", "implica_fresh", "--model", "scripted", "--model_args", *words]) == 1
    printed = "".join(capsys.readouterr())
    assert not [secret for secret in (KEY, UNBRANDED, "kept-in") if secret in printed]


def test_names_and_hashes_are_not_taken_for_keys():
    given = {"pretrained": "lab/sk-bert-base-uncased-2024", "revision": "0a1b" * 10, "api_key": KEY}
    assert key_values(given, "model_args") == given
