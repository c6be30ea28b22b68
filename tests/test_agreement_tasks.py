"""The items of `english_agreement`, `number_probe` and `attention_masking` are those that the cards
describe."""

import csv
from collections import Counter

import pytest
import torch

from grounded_bench import BenchError, Catalog, Task, View, load_dataset
from plain import Plain
from support import BERT, items_of, run


def asked(task, item, **changes):
    variant = next(iter(task.variants.values()))
    return task.kind.ask(task.spec, variant, None, View({**item.values, **changes}))[0].requests[0]


def test_english_items(published):
    items = items_of("english_agreement", published("english_agreement"))
    assert Counter(item.tags["source"] for item in items) == {
        "natural": 41,
        "nonsense": 369,
        "pp": 160,
        "relative": 160,
    }
    assert sum(item.tags["goldberg"] == "yes" for item in items) == 383
    for values in (item.values for item in items):
        singular = max(values["form"], values["wrong"], key=lambda form: (form.endswith("s"), len(form)))
        assert (values["form"] == singular) == (values["number"] == "singular")


def test_bert_gives_goldbergs_logits(published):
    """benchmarks/reproduce.py compares all 383 pairs."""
    folder = published("english_agreement")
    if not (file := folder / "english_agreement/gulordava_results_base.txt").exists():
        pytest.skip("needs Goldberg's scores under GROUNDED_BENCH_DATA")
    lines = [line.split("\t") for line in file.read_text().splitlines() if line.startswith(("True", "False"))]
    kept = [item.id for item in items_of("english_agreement", folder) if item.tags["goldberg"] == "yes"]
    theirs = dict(zip(kept, lines, strict=True))
    _, samples = run(
        "english_agreement", model_args={"pretrained": BERT}, data_dir=folder, prompts="goldberg", limit=8
    )
    plain = Plain(BERT, "AutoModelForMaskedLM")
    samples = [sample for sample in samples if sample["item"] in theirs]
    assert len(samples) >= 3
    for sample in samples:
        ids = plain.tokenizer(sample["input"], return_tensors="pt")["input_ids"]
        with torch.no_grad():
            total = plain.model(ids).logits[ids == plain.tokenizer.mask_token_id].logsumexp(-1).item()
        logits = {
            form: score + total for form, score in zip(sample["answers"], sample["scores"], strict=True)
        }
        _, _, right, high, wrong, low, _ = theirs[sample["item"]]
        assert logits == pytest.approx({right: float(high), wrong: float(low)}, abs=1e-3)


def test_the_probed_sentences_are_balanced_and_their_positions_are_the_sources_words(published):
    task, folder = Task(Catalog().tasks["number_probe"]), published("number_probe")
    items = {item.id: item for item in load_dataset(task, folder).items}
    cells = Counter((item.tags["group"], item.tags["attractor"]) for item in items.values())
    assert len(cells) == 16
    assert all(count == (39 if "french_subject" in group else 60) for (group, _), count in cells.items())
    english = [item.values for item in items.values() if item.values["language"] == "English"]
    singular, plural = (
        Counter(
            (each["construction"], each["lemma"], each["opening"])
            for each in english
            if each["number"] == number
        )
        for number in ("singular", "plural")
    )
    assert singular == plural
    checked = 0
    for name, source in zip(("subject", "participle"), task.spec.data[2:], strict=True):
        for row in csv.DictReader(
            (folder / source.path).read_text(encoding="utf-8").splitlines(), delimiter="\t"
        ):
            if item := items.get(f"{name}-{row['constr_id']}"):
                request, words, target = asked(task, item), row["sent"].split(), int(row["len_prefix"])
                read = [request.text[slice(*span)] for span in request.words]
                assert " ".join(words[target - int(row["len_context"]) : target + 1]) in " ".join(read)
                assert item.values["relative"].lower() in ("que", "qu'")
                assert "qu' " not in request.text
                checked += 1
    assert checked == 396
    assert {"man", "woman", "secretary"} < {item.values["lemma"] for item in items.values()}


def test_english_masks_hide_the_words_that_they_name(published):
    file, folder = Catalog().tasks["attention_masking"], published("attention_masking")
    task = Task(file, {"parameters": {"language": "English", "items": "160"}})
    items = load_dataset(task, folder).items
    plain = {item.id: item.values for item in items_of("english_agreement", folder)}
    assert len(items) == 160
    for item in items:
        *_, article, noun, that, the, other, verb = (
            plain[item.id]["before"].replace("taxi d", "taxi_d").split()
        )
        expected = {"cue": [article, noun], "relative": [that], "rest": [the, other, verb]}
        for mask, words in expected.items():
            request = asked(task, item, attention_mask=mask)
            hidden = " ".join(request.text[slice(*span)] for span in request.hidden)
            assert hidden == " ".join(words).replace("_", " ")
            assert request.answers == (plain[item.id]["form"], plain[item.id]["wrong"])
    with pytest.raises(BenchError, match="must be `all` or a number"):
        load_dataset(Task(file, {"parameters": {"items": "many"}}), folder)
