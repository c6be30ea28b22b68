"""PEFT adapters, against PEFT's own forward pass."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import peft
import pytest
import torch
import transformers
from PIL import Image

import tiny
import tiny_vision
from grounded_bench import BenchError
from grounded_bench.requests import Choice, Sentence
from grounded_bench_local.adapters import METHODS
from plain import PlainVision
from support import answer, load, run, scores

SENTENCES = [Sentence("The cat chased the mouse."), Sentence("The cat is green, not red."), Sentence("Yes.")]
LINEAR = {"target_modules": ["q_proj", "v_proj", "down_proj"]}
CASES = {
    "lora": lambda: peft.LoraConfig(**LINEAR, lora_dropout=0.5),
    "dora": lambda: peft.LoraConfig(**LINEAR, use_dora=True, use_rslora=True),
    "head": lambda: peft.LoraConfig(target_modules=["lm_head", "embed_tokens"], modules_to_save=["norm"]),
    "saved_head": lambda: peft.LoraConfig(**LINEAR, modules_to_save=["lm_head", "embed_tokens"]),
    "adalora": lambda: peft.AdaLoraConfig(**LINEAR, total_step=9),
    "loha": lambda: peft.LoHaConfig(**LINEAR),
    "lokr": lambda: peft.LoKrConfig(**LINEAR),
    "vera": lambda: peft.VeraConfig(**LINEAR, r=4),
    "ia3": lambda: peft.IA3Config(**LINEAR, feedforward_modules=["down_proj"]),
    "oft": lambda: peft.OFTConfig(**LINEAR, oft_block_size=4),
    "hra": lambda: peft.HRAConfig(**LINEAR),
    "fourier": lambda: peft.FourierFTConfig(**LINEAR, n_frequency=20),
    "norms": lambda: peft.LNTuningConfig(target_modules=["input_layernorm"]),
    "tokens": lambda: peft.TrainableTokensConfig(token_indices=[1, 20]),
}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(tiny.save(tmp_path_factory.mktemp("llama"), "llama"))


def trained(model, config, folder="adapter", seed=0):
    """PEFT's own model, with weights that matter. It is also saved."""
    if isinstance(model, str):
        model = transformers.AutoModelForCausalLM.from_pretrained(model)
    adapted = peft.get_peft_model(model, config)
    torch.manual_seed(seed)
    for weights in adapted.parameters():
        if weights.requires_grad:
            weights.data += 0.2 * torch.randn_like(weights)
    adapted.save_pretrained(folder)
    return adapted.eval()


@torch.no_grad()
def plainly(model, tokenizer):
    found = []
    for sentence in SENTENCES:
        ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer(sentence.text)["input_ids"]]])
        logits = model(input_ids=ids).logits[0, :-1]
        found.append(-torch.nn.functional.cross_entropy(logits, ids[0, 1:], reduction="sum").item())
    return found


@pytest.mark.parametrize("name", CASES)
def test_an_adapter_scores_as_in_peft_on_the_fast_path(base, name):
    expected = plainly(trained(base, CASES[name]()), tiny.tokenizer())
    responses = answer(load(base, peft="adapter"), SENTENCES)
    assert scores(responses) == pytest.approx(expected, abs=1e-3)
    assert expected != pytest.approx(scores(answer(load(base), SENTENCES)), abs=1e-2)
    assert {response.details["path"] for response in responses} == {"prefix_tree"}


@pytest.mark.parametrize("backend", ["hf", "lm-eval"])
def test_the_release_of_peft_counts_only_where_an_adapter_is_in_play(base, backend):
    def counts(pretrained, **args):
        return "peft" in load(pretrained, backend=backend, **args).identity()["libraries"]

    trained(base, CASES["lora"]())
    shutil.copytree("adapter", shutil.copytree(base, "both"), dirs_exist_ok=True)
    assert (counts(base), counts(base, peft="adapter"), counts("both")) == (False, True, True)


def test_every_method_on_the_list_has_a_case():
    assert {case().peft_type.value for case in CASES.values()} == set(METHODS)


@pytest.mark.parametrize("tied", [True, False])
def test_new_tokens_come_with_the_adapter(tmp_path, tied):
    folder = tiny.save(tmp_path / "base", "llama", tie_word_embeddings=tied)
    model, tokenizer = transformers.AutoModelForCausalLM.from_pretrained(folder), tiny.tokenizer()
    tokenizer.add_tokens([*(f"new{n}" for n in range(9)), "cat chased"])
    model.resize_token_embeddings(len(tokenizer), pad_to_multiple_of=16, mean_resizing=False)
    expected = plainly(trained(model, CASES["lora"]()), tokenizer)
    tokenizer.save_pretrained("adapter")
    assert scores(answer(load("adapter"), SENTENCES)) == pytest.approx(expected, abs=1e-3)


def test_a_vision_model_takes_an_adapter(tmp_path):
    processor, _ = tiny_vision.save(folder := tmp_path / "base", "llava")
    (folder / "README.md").write_text("---\nbase_model: lab/text\n---\n")
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    plain = PlainVision(processor, trained(model, peft.LoraConfig(target_modules="all-linear")))
    picture, backend = tiny_vision.noise(tmp_path / "0.png", 0), load("adapter", backend="llava")
    [response] = answer(backend, [Choice("Is it true?", ("Yes", "not red"), picture)])
    expected = [plain.answer("Is it true?", word, Image.open(picture.origin)) for word in ("Yes", "not red")]
    assert response.scores == pytest.approx(expected, abs=1e-3)
    assert (response.details["path"], backend.built_on()) == ("prefix_tree", [str(folder), "lab/text"])


def test_its_content_is_in_the_name_and_the_key_however_it_is_given(base, make_task):
    def made(args):
        result, samples = run(make_task(), model_args=args)
        return result, samples[0]["scores"]

    trained(base, CASES["lora"]())
    first, before = made(f"pretrained={base},peft=adapter")
    for args in ("pretrained=adapter", "peft=adapter", shlex.split(first["provenance"]["command"])[-1]):
        assert made(args)[0]["folder"] == first["folder"]
    assert first["model"].startswith(f"{base}+adapter@")
    assert (first["built_on"], first["provenance"]["arguments"]) == (
        [base],
        {"pretrained": base, "peft": "adapter"},
    )
    trained(base, CASES["lora"](), seed=1)
    second, after = made("pretrained=adapter")
    assert second["model"] != first["model"]
    assert len({tuple(before), tuple(after), tuple(made(f"pretrained={base}")[1])}) == 3


@pytest.mark.parametrize(
    ("config", "named"),
    [
        (peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2), "PROMPT_TUNING"),
        (peft.PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2), "PREFIX_TUNING"),
        (peft.LoraConfig(**LINEAR, task_type="CAUSAL_LM", alora_invocation_tokens=[9]), "activated LoRA"),
    ],
)
def test_a_method_that_lives_in_pefts_wrapper_is_refused(base, config, named):
    trained(base, config)
    with pytest.raises(BenchError, match=f"{named}, which cannot be scored"):
        load("adapter")


@pytest.mark.parametrize("layers", [1, 3])
def test_an_adapter_for_another_model_is_refused(base, tmp_path, layers):
    trained(base, CASES["lora"]())
    other = tiny.save(tmp_path / "other", "llama", num_hidden_layers=layers)
    with pytest.raises(BenchError, match=r"on \S+other: its weights do not fit .*adapter keys") as caught:
        answer(load(other, peft="adapter"), SENTENCES)
    assert len(str(caught.value)) < 600


def edit_config(**changes):
    path = Path("adapter/adapter_config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "args", "message"),
    [
        (lambda: edit_config(base_model_name_or_path=None), {}, "does not say what it was trained on"),
        (lambda: edit_config(base_model_name_or_path="/moved/away"), {}, "pretrained=BASE,peft=adapter"),
        (lambda: edit_config(from_the_future=True), {}, "from_the_future"),
        (lambda: Path("adapter/adapter_model.safetensors").unlink(), {}, "has no adapter_model"),
        (lambda: Path("adapter/adapter_model.safetensors").write_text("half"), {}, "Cannot load the adapter"),
        (lambda: Path("empty").mkdir(), {"peft": "empty"}, "empty is no PEFT adapter"),
        (lambda: None, {"peft": "adapter"}, "is an adapter, and so cannot be the base"),
        (lambda: None, {"peft_revision": "main"}, "peft_revision needs peft"),
    ],
)
def test_a_mistake_gets_a_clear_error(base, damage, args, message):
    trained(base, CASES["lora"]())
    damage()
    with pytest.raises(BenchError, match=message):
        answer(load("adapter", **args), SENTENCES)


PINNED = """
import json, sys
from grounded_bench import BackendSettings, registry
for args in json.loads(sys.argv[1]):
    backend = registry.backend("hf")(BackendSettings(args))
    print(json.dumps([backend.arguments(), backend.name]))
assert "torch" not in sys.modules
"""


def test_an_adapter_on_the_hub_and_its_base_are_pinned_to_commits(base, serve, tmp_path):
    trained(base, CASES["lora"]())
    shutil.copytree(base, "base")
    edit_config(base_model_name_or_path="lab/base")
    commits = {"adapter": "a" * 40, "base": "b" * 40}

    class Hub(BaseHTTPRequestHandler):
        def content(self):
            parts = self.path.partition("?")[0].split("/")
            self.repository = parts[parts.index("lab") + 1]
            folder, commit = tmp_path / self.repository, commits[self.repository]
            if "resolve" in parts:
                return (folder / parts[-1]).read_bytes() if (folder / parts[-1]).exists() else None
            if "tree" in parts:
                files = [
                    {"type": "file", "path": f.name, "size": f.stat().st_size, "oid": "0"}
                    for f in folder.iterdir()
                ]
                return json.dumps(files).encode()
            siblings = [{"rfilename": file.name} for file in folder.iterdir()]
            return json.dumps({"id": f"lab/{self.repository}", "sha": commit, "siblings": siblings}).encode()

        def do_HEAD(self):
            content = self.content() if "/lab/" in self.path else None
            self.send_response(404 if content is None else 200)
            self.send_header("X-Error-Code", "EntryNotFound" if content is None else "")
            self.send_header("X-Repo-Commit", commits.get(getattr(self, "repository", ""), ""))
            self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
            self.send_header("Content-Length", str(len(content or b"")))
            self.end_headers()
            return content or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    variables = {**os.environ, "HF_ENDPOINT": serve(Hub), "HF_HOME": str(tmp_path / "hub")}
    given = json.dumps([{"pretrained": "lab/adapter"}, {"peft": "lab/adapter"}])
    done = subprocess.run(
        [sys.executable, "-c", PINNED, given], env=variables, capture_output=True, text=True
    )
    pinned = {
        "pretrained": "lab/base",
        "revision": "b" * 40,
        "peft": "lab/adapter",
        "peft_revision": "a" * 40,
    }
    found = list(map(json.loads, done.stdout.splitlines()))
    assert (found, done.returncode) == ([[pinned, f"lab/base+lab/adapter@{'a' * 12}"]] * 2, 0), done.stderr
