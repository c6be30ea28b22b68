"""Every figure that a run stores or prints, and what must hold of any task, on answers that vary."""

import csv
import io
import math
import random
import re
import unicodedata
from pathlib import Path

import pytest

import recompute
from grounded_bench import Choice, Cloze, Generate, Infill, Response, Sentence, Similarity, load_dataset
from grounded_bench.requests import token_prefixes
from grounded_bench.tasks.catalog import Catalog
from grounded_bench.tasks.task import Task
from grounded_bench_local import TunedInfill
from support import run

NOT_FIGURES = {"schema_version", "task", "model", "method", "metric", "partial", "custom", "sees", "built_on"}
NOT_FIGURES |= {"prompts", "answer_words", "merged_prompts", "usage", "provenance", "folder", "warnings"}
NOT_FIGURES |= {"description", "higher_is_better", "human", "published", "variant", "checkpoint"}
FRAMES = {"bare": "{{ sentence }}", "so": "So {{ sentence }}", "quoted": '"{{ sentence }}"'}
CARRIERS = {"bare": "{{ phrase }}", "on": "On {{ phrase }}", "quoted": '"{{ phrase }}"'}
ASKED = {"plain": "{{ cue }}?", "polite": "Please: {{ cue }}", "shown": "{{ cue }}: {{ a }} or {{ b }}?"}
NO_CHOICES = {"choices": None, "gold": None}
OWN_TASKS = {
    "choice": {
        "choices": ["{{ a }}", "{{ b }}"],
        "gold": "{{ right }}",
        "prompts": ASKED,
        "conditions": {"loud": {"cue": "{{ cue | upper }}"}},
        "metrics": {"accuracy": {"gain": "gain from calm"}, "even": {"options": {"balance": "topic"}}},
    },
    "cloze": {
        "choices": ["1", "10", "100", "2"],
        "gold": "{{ number }}",
        "prompts": {"is": "{{ cue }} is {{ blank }}.", "has": "{{ cue }} has {{ blank }}."},
        "metrics": {"accuracy": {}, "ten": {"use": "auroc", "options": {"answer": "10"}}},
    },
    "minimal_pair": NO_CHOICES
    | {
        "better": "{{ cue }} {{ a }}",
        "worse": "{{ cue }} {{ b }}",
        "prompts": FRAMES,
        "tags": ["rating", "number", "family"],
        "metrics": {
            "accuracy": {},
            "steady": {"use": "consistency", "options": {"same": "family"}},
            "gap": {"use": "spearman", "options": {"ratings": ["rating", "number"], "gap": True}},
        },
    },
    "sentence_choice": {
        "choices": ["first", "second"],
        "gold": "{{ 'first' if right == a else 'second' }}",
        "sentences": ["{{ cue }} {{ a }}", "{{ cue }} {{ b }}"],
        "prompts": FRAMES,
    },
    "generation": {"choices": None, "gold": "{{ number }}", "prompts": ASKED},
    "similarity": NO_CHOICES | {"phrases": ["{{ cue }}", "{{ a }}"], "tags": "rating", "prompts": CARRIERS},
}
BUILT_IN = {
    "implica_fresh": {"limit": 45},
    "colors_fresh": {"limit": 40},
    "events_fresh": {},
    "spatial_scenes": {"limit": 40, "controls": "blind,shuffled"},
    "event_scenes": {"limit": 20},
    "coherence": {"limit": 30},
    "implica_reversed": {"limit": 24},
    "events_adapt": {"limit": 150},
    "relpron": {"limit": 20, "prompts": "bare,topic,index"},
    "novel_nouns": {"limit": 60},
}


def rows(count=48):
    chance = random.Random(0)
    for n in range(count):
        a, b = f"café{n}", f"thé{n}"
        yield {
            **{
                "id": f"i{n}",
                "cue": f"Écoute {n}",
                "a": a,
                "b": b,
                "right": a if chance.random() < 0.7 else b,
            },
            **{"number": chance.choice(["1", "10", "10", "100", "2"]), "rating": chance.randint(1, 7)},
            **{"topic": chance.choice(["été", "été", "hiver"]), "family": f"f{n // 2}"},
        }


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


@pytest.fixture
def own_task(make_task):
    def make(kind, records=None, form="NFC", **keys):
        text = unicodedata.normalize(form, as_csv(records or list(rows())))
        return make_task(
            text, **{"kind": kind, "slices": "topic", "cluster": "family"} | OWN_TASKS[kind] | keys
        )

    return make


@pytest.fixture
def varied(scripted):
    """Its answers vary by item and prompt, and sometimes tie. `replies` makes it write them, or fail to."""

    def chance(*parts):
        return random.Random(repr(parts)).random()

    def response(request):
        seen = (request.text, request.picture and request.picture.sha256, getattr(request, "tuning", None))
        seen += (getattr(request, "phrase", None),)
        options = getattr(request, "answers", getattr(request, "others", (request.text,)))
        text, luck = request.text + getattr(request, "phrase", ""), chance(seen)
        if isinstance(request, Generate):
            return Response(
                text, (), None, None, "generation", reply=["1", "10\nSo.", "2", ""][int(luck * 4)]
            )
        if scripted.replies or luck < scripted.failing:
            reply = "Hmm" if luck < 0.2 else max(options, key=lambda option: chance(seen, option))
            return Response(text, options, None, None, "generation", reply=reply, truncated=luck < 0.02)
        # A number is less likely than the numbers that it begins with.
        scores = [-3.0 * len(o) if o.isdigit() else -1.0 for o in options]
        scores = tuple(s - round(2 * chance(seen, o), 1) for s, o in zip(scores, options, strict=True))
        prefixes = token_prefixes([tuple(o) if o.isdigit() else (o,) for o in options])
        tokens = tuple(1 + int(3 * chance(option)) for option in options)
        return Response(text, options, scores, tokens, "script", prefixes=prefixes)

    scripted.replies, scripted.failing = False, 0
    scripted.serves = (Choice, Cloze, Sentence, Generate, Similarity, Infill, TunedInfill)
    scripted.needs_questions = lambda request: scripted.replies
    scripted.respond = lambda requests: [{request: response(request) for request in requests}]
    return scripted


LISTED = {"choices": "{{ [b, a, rating, topic][: 2 + rating | int % 3] }}"}
LETTERED = {
    "lettered": True,
    "prompts": {name: f"{text}\n{{{{ lettered_options }}}}" for name, text in ASKED.items()},
}
RULES = {
    "metrics": {rule: {"options": {"rule": rule}} for rule in ("per_character", "per_token", "pmi", "sum")}
}
SHARED = {"choices": ["été", "hiver", "automne"], "gold": "{{ topic }}", "slices": "number"}
OPTIONS = {
    "listed": LISTED | RULES,
    "shown": LISTED
    | {"prompts": {"all": "{{ cue }}: {{ a }} {{ b }} {{ rating }} {{ topic }}", "no": "{{ cue }}"}},
    "lettered": LISTED | LETTERED,
    "lettered, shared": SHARED
    | LETTERED
    | {"metrics": {"accuracy": {}, "even": {"options": {"balance": "gold"}}}},
    "lettered, in one order": LETTERED | {"orders": "given"},
}


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        return {
            k: v
            for key, each in pairs
            if key not in NOT_FIGURES
            for k, v in leaves(each, (*path, key)).items()
        }
    return {path: str(value) if isinstance(value, dict | list) else value}


def check(capsys, task, **options):
    """Runs a task, and sets all that it stores and prints beside the independent figures."""
    result, lines = run(task, "scripted", verbose=True, **options)
    name, folders = (task, []) if isinstance(task, str) else (task.name, [task])
    found = Task(Catalog(folders).tasks[name])
    metrics = {key: metric.model_dump(exclude_defaults=True) for key, metric in found.metrics.items()}
    for own in (metric.get("options", {}) for metric in metrics.values()):
        own |= {key: value == "true" for key, value in own.items() if value in ("true", "false")}
    bank = [name for name in found.variants if name not in found.spec.published_prompts]
    bank = bank if found.spec.prompts_per_item and not result["provenance"]["named_prompts"] else None
    labels = {item.id: item.label for item in load_dataset(found, options.get("data_dir") or Path()).items}
    expected = recompute.figures(
        lines, metrics, found.spec.slices, found.kind.low_mass, bank, found.kind.rule, labels
    )
    assert leaves(result) == pytest.approx(leaves(expected), abs=1e-6)
    check_lines(lines, per_token=found.spec.kind == "sentence_choice")
    check_printed(capsys.readouterr().out, result, expected, lines)
    assert len({str([line["picked"], line.get("value")]) for line in lines}) > 1
    return result


def test_partial_credit_for_logical_forms(capsys, scripted, published):
    items = load_dataset(Task(Catalog().tasks["cogs"]), published("cogs")).items

    def response(request):
        form = next(item.values["form"] for item in items if item.values["sentence"] in request.text)
        chance, conjuncts = random.Random(request.text), re.split(" AND | ; ", form)
        said = " AND ".join(chance.choices([*conjuncts, "cat ( x _ 99 )"], k=chance.randrange(5)))
        reply = form if chance.random() < 0.2 else said
        return Response(request.text, (), None, None, "generation", reply=reply)

    scripted.serves = (Generate,)
    scripted.respond = lambda requests: [{request: response(request) for request in requests}]
    metrics = check(capsys, "cogs", data_dir=published("cogs"))["metrics"]
    assert 0 < metrics["exact_match"]["mean"] < metrics["conjunct_f1"]["mean"] - 0.1


def check_lines(lines, per_token):
    for line in (line for line in lines if line["scores"] and line["gold"] is not None):
        scores = [
            s / (n if per_token else 1)
            for s, n in zip(recompute.own_scores(line), line["tokens"], strict=True)
        ]
        assert line["picked"] == [place for place, score in enumerate(scores) if score == max(scores)]
        if options := line["answers"] or (line["gold"] in line["choices"] and line["choices"]):
            assert line["correct"] == (options.index(line["gold"]) in line["picked"]) / len(line["picked"])


def check_printed(printed, result, expected, lines):
    """Every number that is printed is one of the expected ones, in its place."""

    def numbers(line):
        return [float(each) for each in re.findall(r"(?<![\w.])[-+]?\d+(?:\.\d+)?", line.replace("+/-", ""))]

    def row(name, figure, is_upwards=result["higher_is_better"] is not False, human=None):
        ends = [figure["min"], figure["max"]][:: 1 if is_upwards else -1]
        shown = [
            figure["n_items"],
            figure["mean"],
            *figure["ci95"],
            figure["sd"],
            *ends,
            figure["floor"],
            human,
        ]
        return name, [value for value in shown if value is not None]

    sizes = [expected["n_items"], *dict.fromkeys([expected["n_prompts"], expected["prompts_per_item"]])]
    floor = [] if expected["floor"] is None or result["higher_is_better"] is None else [expected["floor"]]
    wanted = [
        (f"{result['task']}:", sizes),
        ("scripted scores", [expected["mean"], 95, *expected["ci95"], *floor]),
    ]
    assert ("not clearly" in printed.partition("scripted scores")[2].partition("\n")[0]) == bool(
        floor and expected["ci95"][0] <= floor[0]
    )
    if expected["n_prompts"] > 1:
        _, *widths = expected["precision"].values()
        wanted.append(("Precision is limited by the", widths))
    if "behind that bias: " in printed:
        calibrated = expected["metrics"]["calibrated"]
        start = "Something lies" if calibrated["ci95"][0] > calibrated["floor"] else "Nothing shows"
        wanted.append((f"Warning: {start}", [calibrated["mean"], calibrated["floor"]]))
    for name, figure in expected["metrics"].items():
        stored = result["metrics"][name]
        wanted.append(row(f"{name} ", figure, stored["higher_is_better"] is not False, stored["human"]))
    for group in [
        expected["conditions"] if len(expected["conditions"]) > 1 else {},
        *expected["slices"].values(),
    ]:
        wanted += [row(f"{name} ", figure) for name, figure in group.items()]
    plotted = sorted(expected["by_prompt"].items(), key=lambda pair: pair[1])
    if len(plotted) > 16:
        between = dict.fromkeys(round(plotted[place][1], 3) for place in (3, -4))
        wanted.append((f"{len(plotted) - 6} others", list(between)))
        plotted = [("", value) for _, value in plotted[:3] + plotted[-3:]]
    wanted += [(name and f"{name} ", [value]) for name, value in plotted]
    for name, gains in expected["gains"].items():
        for other, gain in gains.items():
            label = result["gains"][name][other]["description"].capitalize()
            wanted.append((label, [gain["control_mean"], gain["mean"], *gain["ci95"]]))
    if expected["prompt_agreement"] is not None and result["prompts_per_item"] >= result["n_prompts"]:
        wanted.append((f"All {result['variant']}s agree", [round(100 * expected["prompt_agreement"])]))
    if mass := expected["answer_mass"]:
        wanted.append(("Probability on", [round(100 * end(mass.values()), 1) for end in (min, max)]))
    counted = [line for line in lines if line["condition"] not in recompute.CONTROLS] or lines
    wanted += [("Warning:", [expected["ties"], len(counted)])] * bool(expected["ties"])
    wanted += [("Warning:", [expected["truncated"]])] * bool(expected["truncated"])
    if expected["invalid_rate"]:
        wanted.append(("Warning:", [round(100 * expected["invalid_rate"], 1)]))
    left = [line.strip() for line in printed.splitlines()]
    for start, values in wanted:
        fitting = [
            line
            for line in left
            if line.startswith(start) and numbers(line[len(start) :]) == pytest.approx(values, abs=0.00051)
        ]
        assert fitting, f"no line {start} {values} in\n{printed}"
        left.remove(fitting[0])
    for line in left:
        if line.startswith("Warning: Under"):
            low = [round(100 * share, 1) for share in mass.values() if 100 * share < numbers(line)[0]]
            assert numbers(line)[1:] == (low if len(low) <= 8 else [len(low), len(mass), *low[:3]])
        else:
            prose = (
                rf"Published|Undefined|Saved in|Partial|({'|'.join(result['metrics'])}): |n +mean|.*\(o \w+|"
            )
            prose += "Warning: (/|One answer|Each prompt ranked)"
            assert not numbers(line) or re.match(prose, line), f"unchecked: {line}"


@pytest.mark.parametrize("kind", OWN_TASKS)
def test_every_figure_of_each_kind(varied, own_task, capsys, kind):
    check(capsys, own_task(kind))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_figure_of_the_built_in_tasks(varied, published, capsys, name):
    check(
        capsys,
        name,
        data_dir=published(name) if "data" in Catalog().tasks[name].keys else None,
        **BUILT_IN[name],
    )


@pytest.mark.parametrize("kind", ["choice", "cloze", "minimal_pair"])
def test_every_figure_from_replies(varied, own_task, capsys, kind):
    varied.replies = True
    assert check(capsys, own_task(kind))["invalid_rate"] > 0.05


BANK = {"prompts": {f"p{n}": f"{{{{ cue }}}} {'!' * n} {{{{ blank }}}}" for n in range(21)}}
BANK |= {"prompts_per_item": 6, "published_prompts": "p0"}


@pytest.mark.parametrize("limit", [None, 6])
def test_every_figure_of_a_sparse_design(varied, own_task, capsys, limit):
    result = check(capsys, own_task("cloze", list(rows(100)), **BANK), limit=limit)
    assert list(result["metrics"]) == [
        "accuracy",
        *["calibrated"] * (not limit),
        "published",
        *["ten"] * (not limit),
    ]
    assert len(result["by_prompt"]) == (0 if limit else 20)


@pytest.mark.parametrize("kind", ["choice", "cloze"])
def test_every_figure_under_each_rule(varied, own_task, capsys, kind):
    rules = ["per_character", "sum", "per_token", "pmi"]
    result = check(capsys, own_task(kind, metrics={rule: {"options": {"rule": rule}} for rule in rules}))
    assert len({str(result["metrics"][rule]["by_prompt"]) for rule in rules}) == len(rules)


def test_every_figure_where_some_responses_have_no_scores(varied, capsys):
    varied.failing = 0.05
    assert "cause_auroc" in check(capsys, "implica_fresh", limit=45, prompts="original,form,quiz")["metrics"]


def test_every_figure_of_a_blind_run_and_of_one_prompt(varied, capsys):
    varied.sees = False
    check(capsys, "spatial_scenes", limit=30)
    check(capsys, "events_fresh", prompts="bare")


def figures_of(task):
    return leaves(run(task, "scripted", no_cache=True)[0])


@pytest.mark.parametrize("kind", OWN_TASKS)
def test_the_order_of_rows_prompts_and_choices_and_the_unicode_form_change_nothing(varied, own_task, kind):
    keys = OWN_TASKS[kind]
    expected = pytest.approx(figures_of(own_task(kind)), abs=1e-9)
    assert figures_of(own_task(kind, random.Random(1).sample(list(rows()), 48))) == expected
    assert figures_of(own_task(kind, prompts=dict(reversed(keys["prompts"].items())))) == expected
    assert figures_of(own_task(kind, form="NFD")) == expected
    if keys["choices"]:
        turned = {key: keys[key][::-1] for key in ("choices", "sentences") if key in keys}
        assert figures_of(own_task(kind, **turned)) == expected


def plays(scripted, value):
    """Makes the backend score each option by `value(item, option, text)`, or write the best of the
    numbers."""
    items = {item["cue"].casefold(): item for item in rows(400)}

    def response(request):
        text = request.text + getattr(request, "phrase", "")
        item = items[re.search(r"écoute \d+", text.casefold())[0]]
        if isinstance(request, Generate):
            reply = max(["1", "10", "100", "2"], key=lambda option: value(item, option, text))
            return Response(text, (), None, None, "generation", reply=reply)
        options = getattr(request, "answers", getattr(request, "others", (text,)))
        words = [re.findall(r"\w+", option)[-1] for option in options]
        scores = tuple(float(value(item, word, text)) - 9 for word in words)
        return Response(text, options, scores, (1,) * len(options), "script")

    scripted.respond = lambda requests: [{request: response(request) for request in requests}]


@pytest.mark.parametrize("kind", OWN_TASKS)
def test_a_perfect_model_gets_one(varied, own_task, kind):
    def value(item, option, text):
        right = item["a" if kind == "minimal_pair" else "right"]
        return item["rating"] if kind == "similarity" else option in (right, item["number"])

    plays(varied, value)
    result, _ = run(own_task(kind), "scripted")
    assert [result["mean"], result["min"], result["ci95"][1]] == pytest.approx([1, 1, 1])
    assert [figure["mean"] for figure in result["slices"]["topic"].values()] == pytest.approx([1, 1])


@pytest.mark.parametrize("kind", OWN_TASKS)
@pytest.mark.parametrize("habit", ["guesses", "has a favourite", "picks what is shown first"])
def test_a_model_that_ignores_the_item_gets_at_most_the_floor(varied, own_task, kind, habit):
    def value(item, option, text):
        guess = random.Random(text + option).random()
        first = f"{option} or" in text
        return guess + 2 * {"guesses": 0, "has a favourite": option == "10"}.get(habit, first)

    plays(varied, value)
    result, _ = run(own_task(kind, list(rows(400))), "scripted")
    assert result["mean"] <= result["floor"] + 2.5 * math.sqrt(1 / 400 / result["n_prompts"])
    assert result["floor"] < 0.75


@pytest.mark.parametrize(
    ("form", "replies"),
    [*((form, False) for form in OPTIONS), ("lettered", True), ("lettered, shared", True)],
)
def test_options_that_vary_or_are_lettered(own_task, varied, capsys, form, replies):
    varied.replies = replies
    result = check(capsys, own_task("choice", **OPTIONS[form]))
    assert ("calibrated" in result["metrics"]) == ("lettered" in form and not replies)
