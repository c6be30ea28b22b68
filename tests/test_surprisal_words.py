"""Word surprisals against a plain scorer's, on each kind of model and tokenizer."""

import csv
import io
import json
import re
import shlex
import threading
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from tokenizers import AddedToken, Tokenizer, processors

import tiny
from grounded_bench import BenchError, Passage
from grounded_bench.cli import main
from grounded_bench_api.alignment import spans_in
from plain import Plain
from plain_words import SENTENCES, PlainWords, masked_words, sentencepiece_tokenizer
from servers import chat_reply
from support import answer, load, record_passes, run

FRAMES = {"bare": ("", ""), "told": ("She said: ", " Then she left."), "line": ("A story\n", "\nThe end")}


def write_task(rows, **keys):
    (folder := Path("stimuli")).mkdir(exist_ok=True)
    csv.writer(text := io.StringIO()).writerows(rows)
    (folder / "rows.csv").write_text(text.getvalue(), encoding="utf-8")
    task = {"name": "stimuli", "kind": "surprisal", "data": "rows.csv", "prompts": {"bare": "{{ sentence }}"}}
    (folder / "task.yaml").write_text(yaml.safe_dump(task | keys, sort_keys=False))
    return folder


def framed_task():
    prompts = {name: f"{before}{{{{ sentence }}}}{after}" for name, (before, after) in FRAMES.items()}
    return write_task([["sentence"], *zip(SENTENCES)], prompts=prompts)


def table(result, name="words"):
    with Path("results", result["folder"], f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [float(row[name]) for row in rows]


def on(model, task, **args):
    return run(task, model_args={"pretrained": str(model), **args})[0]


@pytest.fixture(scope="module")
def models(tiny_gpt2, tmp_path_factory):
    pieces = sentencepiece_tokenizer(folder := tmp_path_factory.mktemp("llama"))
    trimming = tiny.tokenizer()
    trimming.backend_tokenizer.post_processor = processors.ByteLevel(trim_offsets=True)
    assert Tokenizer.from_str(trimming.backend_tokenizer.to_str()).encode("a Z").offsets[1] == (2, 2)
    return {
        "byte-level": (tiny_gpt2, {}),
        "trimmed offsets": (tiny.save(tmp_path_factory.mktemp("trimming"), "gpt2", words=trimming), {}),
        "sentencepiece": (tiny.save(folder, "llama", words=pieces), {"start": "<s>", "space": "▁"}),
    }


@pytest.mark.parametrize("tokenizer", ["byte-level", "trimmed offsets", "sentencepiece"])
def test_a_causal_model_gives_a_plain_scorers_surprisals(models, tokenizer):
    model, marks = models[tokenizer]
    plain, result = PlainWords(model, **marks), on(model, framed_task())
    expected = [
        word for text in SENTENCES for before, _ in FRAMES.values() for word in plain.words(text, before)
    ]
    words = table(result)
    assert [row["word"] for row in words] == [word for word, _, _ in expected]
    assert column(words, "surprisal") == pytest.approx([bits for _, bits, _ in expected], abs=1e-3)
    for row, (word, _, corrected) in zip(words, expected, strict=True):
        if row["prompt"] != "line" or not row["sentence"].endswith(word):  # No space follows that one.
            assert float(row["surprisal_corrected"]) == pytest.approx(corrected, abs=1e-3)
    assert result["provenance"]["scoring"]["path"] == "prefix_tree"
    assert result["warnings"] == []
    assert table(on(model, framed_task())) == words, "the cache must keep each token's score"


def test_conditions_share_their_beginnings(tiny_gpt2):
    start = "The cat chased the mouse and the grass is green, not red, and the color is"
    requests = [Passage(text := f"{start} {n}", 0, len(text)) for n in range(10, 50)]
    passes = record_passes(backend := load(tiny_gpt2))
    responses = answer(backend, requests)
    assert sum(rows * width for rows, width in passes) < sum(r.tokens[0] for r in responses) / 4


def test_a_masked_model_gives_pseudo_log_likelihoods_and_no_correction(tiny_bert):
    before, after = FRAMES["told"]
    task = write_task(
        [["sentence"], *zip(SENTENCES[2:4])], prompts={"told": f"{before}{{{{ sentence }}}}{after}"}
    )
    plain, result = Plain(tiny_bert, "AutoModelForMaskedLM"), on(tiny_bert, task)
    expected = [bits for text in SENTENCES[2:4] for bits in masked_words(plain, text, before, after)]
    assert column(table(result), "surprisal") == pytest.approx(expected, abs=1e-3)
    assert {row["surprisal_corrected"] for row in table(result)} == {""}
    assert result["method"] == "pll_word_l2r"


def test_an_encoder_decoder_is_refused(tiny_t5):
    with pytest.raises(BenchError, match="defines no probability for a sentence"):
        on(tiny_t5, framed_task())


@pytest.mark.parametrize("spelling", ["decoded", "stripped", "raw", "whole characters"])
def test_echo_gives_the_local_surprisals(api, tiny_gpt2, spelling):
    plain, lock = Plain(tiny_gpt2, "AutoModelForCausalLM"), threading.Lock()

    def spell(ids):
        decoded = [plain.tokenizer.decode(token) for token in ids]
        so_far = [plain.tokenizer.decode(ids[:n]).rstrip("\ufffd") for n in range(len(ids) + 1)]
        return {
            "decoded": decoded,
            "stripped": [token.strip() for token in decoded],
            "raw": plain.tokenizer.convert_ids_to_tokens(ids),
            "whole characters": [so_far[n + 1][len(so_far[n]) :] for n in range(len(ids))],
        }[spelling]

    def server(body):
        if "messages" in body:
            return chat_reply("A")
        with lock:
            ids = plain.ids(body["prompt"])
            scores, tokens = plain.log_probs(ids), spell(ids)
        listed = [None, *(scores[place, token].item() for place, token in enumerate(ids[1:]))]
        choice = {"logprobs": {"tokens": tokens, "token_logprobs": listed}}
        return 200, {"model": "tiny", "choices": [choice], "usage": {"prompt_tokens": len(ids)}}, {}

    result, _ = api.run(server, framed_task(), start_token="<|endoftext|>")
    local = table(on(tiny_gpt2, framed_task()))
    assert column(table(result), "surprisal") == pytest.approx(column(local, "surprisal"), abs=1e-3)
    assert {row["surprisal_corrected"] for row in table(result)} == {""}
    with pytest.raises(BenchError, match="needs the log-probabilities of a prompt, from its first word on"):
        api.run(server, framed_task())


@pytest.mark.parametrize(
    "tokens", [["the", " cat"], ["The"], ["The", " cat", " sat"], ["T", "x", "e", " cat"]]
)
def test_echoed_tokens_that_spell_another_text_are_refused(tokens):
    with pytest.raises(BenchError, match="do not spell the text"):
        spans_in("The cat", tokens)


def test_empty_regions_are_left_out_and_punctuation_can_join_its_word(tiny_gpt2):
    rows = [["a", "comma", "b"], ["While he ate", ",", "the cat ran."], ["While he ate", "", "the cat ran."]]
    regions = {name: f"{{{{ {name} }}}}" for name in rows[0]}
    _, samples = run(write_task(rows, regions=regions), model_args={"pretrained": str(tiny_gpt2)})
    assert [line["choices"] for line in samples] == [
        ["While he ate , the cat ran."],
        ["While he ate the cat ran."],
    ]
    result = on(tiny_gpt2, write_task(rows, regions=regions, spacing="natural"))
    found = table(result, "regions")
    assert [row["region"] for row in found] == ["a", "comma", "b", "a", "b"]
    expected = PlainWords(tiny_gpt2).words("While he ate, the cat ran.")
    for place, name in [(1, "surprisal"), (2, "surprisal_corrected")]:
        first, comma, last = column(found[:3], name)
        assert first + comma == pytest.approx(sum(word[place] for word in expected[:3]), abs=1e-3)
        assert last == pytest.approx(sum(word[place] for word in expected[3:]), abs=1e-3)


def test_a_straddling_token_counts_for_the_later_word_and_is_flagged(tmp_path):
    words = tiny.tokenizer()
    words.add_tokens([AddedToken("がねこ"), AddedToken('。"')])
    model = tiny.save(tmp_path / "model", "gpt2", words=words)
    task = write_task(
        [["a", "b"], ["いぬ|が", "ねこを|みた。"]],
        regions={"a": "{{ a }}", "b": "{{ b }}"},
        spacing="natural",
        word_marker="|",
        prompts={"quoted": '"{{ sentence }}"'},
    )
    result, plain = on(model, task), PlainWords(model)
    found = table(result)
    assert [(row["word"], row["shares_token"]) for row in found] == [
        ("いぬ", "False"),
        ("が", "True"),
        ("ねこを", "True"),
        ("みた。", "True"),
    ]
    totals = [plain.bits(text)[0] for text in ('"', '"いぬ', '"いぬがねこを', '"いぬがねこをみた。"')]
    assert (found[1]["surprisal"], found[1]["n_tokens"]) == ("", "0")
    expected = [later - earlier for earlier, later in pairwise(totals)]
    assert column([found[0], *found[2:]], "surprisal") == pytest.approx(expected, abs=1e-3)
    assert {row["surprisal_corrected"] for row in found} == {""}
    assert "straddles the edge of a region in 1 of 1" in result["warnings"][0]
    assert "ねこ" not in json.dumps(result, ensure_ascii=False)


def test_frames_that_differ_only_after_the_sentence_count_once_for_a_causal_model(tiny_gpt2):
    prompts = {"bare": "{{ sentence }}", "more": "{{ sentence }} It is true.", "told": "Yes. {{ sentence }}"}
    result = on(tiny_gpt2, write_task([["sentence"], *zip(SENTENCES)], prompts=prompts))
    assert (result["merged_prompts"], result["n_prompts"]) == ({"more": "bare"}, 2)


def test_words_csv_has_the_rows_own_columns_and_no_formulas(tiny_gpt2):
    rows = [["word", "note", "z", "sentence"], ["cat", "=1+1", "-1.5", "The =cat ran."]]
    first, second, _ = table(on(tiny_gpt2, write_task(rows)))
    assert [*first][:7] == ["data_word", "note", "z", "sentence", "prompt", "region", "word_number"]
    assert [second[key] for key in ("data_word", "note", "z", "word")] == ["cat", "'=1+1", "-1.5", "'=cat"]


def test_the_manuals_example_runs_as_it_stands(tiny_gpt2, tiny_bert, capsys):
    page = (Path(__file__).parents[1] / "docs/surprisal.md").read_text(encoding="utf-8")
    stimuli, task, study, commands, metrics = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:5]
    (folder := Path("garden")).mkdir()
    (folder / "stimuli.csv").write_text(stimuli)
    (folder / "task.yaml").write_text(task)
    study = study.replace("distilbert/distilgpt2", str(tiny_bert))
    Path("study.yaml").write_text(study.replace("openai-community/gpt2", str(tiny_gpt2)))
    for command in commands.splitlines():
        assert main(shlex.split(command)[1:]) == 0
    printed, latex = capsys.readouterr().out, Path("garden.tex").read_text().replace("$-$", "-")
    results = [json.loads(file.read_text()) for file in Path("results").rglob("results.json")]
    effects = {}
    for result in results:
        cells = Counter()
        for row in table(result):
            cells[row["region"], row["ambiguity"], row["length"]] += float(row["surprisal"]) / 2
        short, long = (
            cells["critical", "none", n] - cells["critical", "comma", n] for n in ("short", "long")
        )
        name = result["model"]
        effects[name] = (short + long) / 2
        assert re.search(rf"critical\.ambiguity +2 +{effects[name]:.3f} ", printed)
        [line] = [line for line in latex.splitlines() if line.startswith(f"{name} &")]
        means = [float(re.search(r"-?\d+\.\d+", cell)[0]) for cell in line.split("&")[1:]]
        assert means == pytest.approx([effects[name], long - short], abs=2e-3)
    assert sorted(effects) == ["DistilGPT-2", "GPT-2"]
    assert "none - comma, in bits" in printed
    assert Path("garden.pdf").read_bytes().startswith(b"%PDF")
    assert main(["plot", "results", "--output_path", "garden.svg"]) == 0
    assert all(
        label in Path("garden.svg").read_text() for label in ("none, long", "critical", "Surprisal (bits)")
    )
    (folder / "task.yaml").write_text(task + metrics)
    found = on(tiny_gpt2, folder)["metrics"]
    assert found["spillover"]["mean"] == pytest.approx(
        effects["GPT-2"] + found["end.ambiguity"]["mean"], abs=2e-3
    )
