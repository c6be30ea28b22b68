"""The kinds `probe` and `attention_masking` on a contributor's sentences, against plain computations."""

import csv
import json
import re
from itertools import product
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
import yaml
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grounded_bench import BenchError, HiddenStates, WordStates
from grounded_bench.cli import main
from grounded_bench.results import read_run
from grounded_bench_probing.fitting import held_out_guesses
from support import answer, load, run, trials_of

PAGE = (Path(__file__).parents[1] / "docs/probing.md").read_text(encoding="utf-8")
NOUNS = ["cat", "dog", "hen", "owl", "bee", "ant", "cow", "rat", "elk", "yak", "pig", "bat"]
PROBE = {
    "kind": "probe",
    "positions": {"opening": "{{ opening }}", "noun": "{{ noun }}", "rest": "{{ rest }}"},
    "label": "{{ number }}",
    "cluster": "lemma",
    "layers": ["0", "100%"],
    "seeds": [0, 1],
    **dict.fromkeys(["choices", "gold", "prompts"]),
}


def sentences(number_of=lambda place, count: count % 2):
    lines = ["id,opening,noun,rest,number,lemma"]
    for (place, lemma), count in product(enumerate(NOUNS), range(6)):
        plural = number_of(place, count)
        cells = ["So the", lemma + "s" * plural, f"near gate {place}{count}", ["one", "many"][plural], lemma]
        lines.append(f"{place:02}{count},{','.join(cells)}")
    return "\n".join(lines)


@pytest.fixture
def planted(scripted):
    """A backend whose state of each word is `planted.state(word, text)`, in three layers."""

    def respond(requests):
        for request in requests:
            words = [scripted.state(request.text[slice(*span)], request.text) for span in request.words]
            layers = request.layers_of(2)
            yield {request: WordStates.of([words] * len(layers), layers, request.text)}

    scripted.serves, scripted.respond = (HiddenStates,), respond
    return scripted


def noise(text):
    return np.random.default_rng(crc32(text.encode())).normal(size=16)


def test_each_outcome_is_that_of_scikit_learns_own_cross_validation(make_task, tiny_gpt2, capsys):
    rows = list(csv.DictReader(sentences().splitlines()))
    result, samples = run(make_task(sentences(), **PROBE), model_args={"pretrained": str(tiny_gpt2)})
    texts = [f"{row['opening']} {row['noun']} {row['rest']}" for row in rows]
    asked = [HiddenStates(text, ((len(text) - 1, len(text)),), subwords="last") for text in texts]
    states = np.array([response.vectors()[:, 0] for response in answer(load(tiny_gpt2), asked)], dtype=float)
    labels, groups = (np.array([row[key] for row in rows]) for key in ("number", "lemma"))
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, class_weight="balanced"))
    right = np.zeros((2, len(rows), 3))
    for seed, layer in product(range(2), range(3)):
        folds = GroupKFold(5, shuffle=True, random_state=seed)
        right[seed, :, layer] = (
            cross_val_predict(probe, states[:, layer], labels, groups=groups, cv=folds) == labels
        )
    for seed in range(2):
        stored = [s["extra"]["right"]["rest"] for s in samples if s["prompt"] == f"seed_{seed}"]
        assert stored == right[seed].tolist()
    assert (result["metric"], result["floor"]) == ("rest", 0.5)
    assert result["mean"] == pytest.approx(right[:, :, 1].mean())
    assert max(len(json.dumps(sample)) for sample in samples) < 900

    assert main(["plot-probes", "results", "--output_path", "probes.csv"]) == 0
    table = list(csv.DictReader(Path("probes.csv").read_text().splitlines()))
    cells = {(row["position"], row["labels"], row["layer"]): row for row in table}
    assert [*dict.fromkeys(row["position"] for row in table)] == ["opening", "noun", "rest"]
    assert float(cells["rest", "true", "2"]["accuracy"]) == pytest.approx(right[:, :, 2].mean())
    assert [float(cells["rest", "true", "1"][end]) for end in ("low", "high")] == pytest.approx(
        result["ci95"]
    )
    assert float(cells["rest", "shuffled", "1"]["accuracy"]) == result["metrics"]["shuffled"]["mean"]
    assert main(["plot-probes", "results"]) == 0
    assert len(Image.open("probes.png").convert("RGB").getcolors(10**6)) > 100
    assert main(["plot-probes", "results", "--output_path", "probes.txt"]) == 1
    assert "must end in one of" in capsys.readouterr().err


def test_a_planted_label_is_found_where_it_is_and_nowhere_else(make_task, planted):
    planted.state = lambda word, text: noise(word + text) + 3 * word.endswith("s")
    result, _ = run(make_task(sentences(), **PROBE), "scripted")
    figures = result["metrics"]
    assert figures["noun"]["mean"] == 1
    assert all(figures[name]["ci95"][0] < 0.5 < figures[name]["ci95"][1] for name in ("rest", "shuffled"))


def test_rounding_cannot_leak_a_later_word_into_the_same_opening(make_task, planted):
    planted.state = lambda word, text: noise(word) * (1 + 2e-3 * ("s near" in text))
    assert run(make_task(sentences(), **PROBE), "scripted")[0]["metrics"]["opening"]["mean"] == 0.5


def test_clusters_keep_a_probe_from_learning_the_words(make_task, planted):
    planted.state = lambda word, text: noise(word)
    rows, figures = sentences(lambda place, count: place % 2), []
    for keys in ({}, {"cluster": None, "dyad": ["lemma", "id"]}, {"cluster": None}):
        figures.append(
            run(make_task(rows, **PROBE | keys | {"seeds": [0], "layers": []}), "scripted")[0]["metrics"][
                "noun"
            ]["mean"]
        )
    assert figures[0] == figures[1] < 0.7 < 0.95 < figures[2]


def test_a_rare_label_counts_as_much_and_the_interval_is_widened_also_when_read_back(make_task, planted):
    planted.state = lambda word, text: noise(word + text)
    result, samples = run(make_task(sentences(lambda place, count: count < 2), **PROBE), "scripted")
    by_label = [
        [s["extra"]["right"]["rest"][1] for s in samples if s["gold"] == gold] for gold in ("one", "many")
    ]
    assert result["mean"] == pytest.approx(np.mean([np.mean(own) for own in by_label]))
    stored = read_run(Path("results", result["folder"]))
    assert stored.result.ci95 == pytest.approx(result["ci95"])
    plain = type(stored.headline)(**vars(stored.headline) | {"design_effect": 1})
    variances = [table.analysis().each().from_items[0] for table in (stored.headline, plain)]
    assert variances[0] == pytest.approx(2 * variances[1])


def test_several_values_of_c_are_chosen_among_on_the_training_folds():
    """Only a weak penalty lets the probe subtract the noise that both features share."""
    labels, shared = np.arange(60) % 2, np.random.default_rng(0).normal(size=60)
    states, folds = np.column_stack([shared + 0.2 * labels, shared]), np.arange(60) // 20
    strong, chosen = (
        held_out_guesses(states, labels.astype(str), folds, c)[np.arange(60), labels].mean()
        for c in ([1e-4], [1e-4, 1e4])
    )
    assert strong < 0.7 < 0.95 < chosen


@pytest.mark.parametrize(
    ("keys", "layers", "layer"),
    [
        ({"layer": "-1", "layers": ["50%"]}, [1, 2], 2),
        ({"layer": "100%", "layers": ["0", "1"]}, [0, 1, 2], 2),
        ({"layers": "all"}, [0, 1, 2], 1),
    ],
)
def test_the_layers_are_those_that_the_task_names(make_task, planted, keys, layers, layer):
    planted.state = lambda word, text: noise(word + text)
    _, [sample, *_] = run(make_task(sentences(), **PROBE | keys | {"seeds": [0], "folds": 2}), "scripted")
    assert (sample["extra"]["layers"], sample["extra"]["layer"]) == (layers, layer)


@pytest.mark.parametrize(
    ("keys", "limit", "message"),
    [
        ({"regions": {"late": ["nuon"]}}, None, "nuon.*noun"),
        ({"layer": "middle"}, None, "neither a layer's number"),
        ({"metrics": {"plain": {}}}, None, "use: probe_accuracy"),
        ({}, 2, "too few items to probe"),
    ],
)
def test_faults_are_named(make_task, planted, keys, limit, message):
    planted.state = lambda word, text: noise(word)
    with pytest.raises(BenchError, match=message):
        run(make_task(sentences(), **PROBE | keys), "scripted", limit=limit)


def from_the_page(name):
    """The folder of one of the page's two tasks."""
    (folder := Path(name)).mkdir()
    (folder / "items.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.S)[1], encoding="utf-8")
    [text] = [block for block in re.findall(r"```yaml\n(.*?)```", PAGE, re.S) if f"name: {name}\n" in block]
    (folder / "task.yaml").write_text(text, encoding="utf-8")
    return folder


def test_the_pages_probe_runs_on_a_causal_model_alone(tiny_gpt2, tiny_bert):
    folder = from_the_page("keys_probe")
    result, _ = run(folder, model_args={"pretrained": str(tiny_gpt2)}, prompts="seed_0")
    assert [*result["metrics"]] == ["context", "prefix", "shuffled"]
    assert "so they run low" in result["warnings"][-1]
    with pytest.raises(BenchError, match="needs a causal model"):
        run(folder, model_args={"pretrained": str(tiny_bert)})


def test_the_pages_masks_are_paired_with_the_ordinary_scores(tiny_gpt2):
    folder, model = from_the_page("keys_masking"), {"pretrained": str(tiny_gpt2)}
    hidden = {
        trial.condition: [request.text[slice(*span)] for span in request.hidden]
        for trial in reversed(trials_of(folder))
        for request in trial.requests
    }
    assert hidden == {"default": [], "cue": ["the key"], "between": ["to the", "cabinets"]}
    result, samples = run(folder, model_args=model)
    under = {name: [s for s in samples if s["condition"] == name] for name in hidden}
    odds = {name: np.array([s["scores"][0] - s["scores"][1] for s in own]) for name, own in under.items()}
    for name in ("cue", "between"):
        assert np.abs(odds["default"] - odds[name]).min() > 1e-4
        assert result["gains"]["log_odds"][name]["mean"] == pytest.approx(
            (odds["default"] - odds[name]).mean()
        )
        drops = (odds["default"] > 0).astype(int) - (odds[name] > 0)
        assert result["gains"]["accuracy"][name]["mean"] == pytest.approx(drops.mean())
        plural = [s["tags"]["number"] == "plural" for s in under[name]]
        assert result["gains"]["number: plural"][name]["mean"] == pytest.approx(drops[plural].mean())

    keys = yaml.safe_load((folder / "task.yaml").read_text())
    sentence = " ".join([*keys["positions"].values(), "{{ blank }}"])
    cloze = {"name": folder.name, "kind": "cloze", "data": "items.csv", "gold": keys["better"]}
    cloze["choices"] = [keys["better"], keys["worse"]]
    cloze["prompts"] = {
        name: text.replace("{{ sentence }}", sentence) for name, text in keys["prompts"].items()
    }
    (folder / "task.yaml").write_text(yaml.safe_dump(cloze, sort_keys=False))
    ordinary = [sample["scores"] for sample in run(folder, model_args=model)[1]]
    np.testing.assert_allclose([sample["scores"] for sample in under["default"]], ordinary, atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cue: [subject]", "cue: [subjcet]", "subjcet.*subject"),
        ('"{{ sentence }}"', '"{{ sentence }} so"', "must end with"),
        ('worse: "{{ wrong }}"', 'worse: "{{ verb }}"', "both forms are"),
        ('subject: "{{ subject }}"', 'subject: "{% if false %}a{% endif %}"', "would hide nothing"),
    ],
)
def test_faults_of_a_mask_are_named(old, new, message):
    file = from_the_page("keys_masking") / "task.yaml"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(BenchError, match=message):
        trials_of(file.parent)
