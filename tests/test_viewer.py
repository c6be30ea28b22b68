"""The page of items, opened from its file in Chromium and counted again from samples.jsonl."""

import base64
import io
import json
import math
import random
import re
import shutil
import zipfile
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pytest
from PIL import Image
from playwright.sync_api import expect
from pyarrow import parquet

from grounded_bench import Response, Similarity
from grounded_bench.cli import main
from support import run

STORED = Path(__file__).parent / "stored"
COLOURS = {"red": (255, 0, 0), "lime": (0, 255, 0), "blue": (0, 0, 255)}


class Viewer:
    def __init__(self, page):
        self.page = page

    def choose(self, **menus):
        for name, choice in menus.items():
            menu = self.page.get_by_role("combobox", name=name)
            menu.select_option(**{"value" if name in ("show", "order") else "label": choice})
            self.wait()
        return self

    def wait(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def items(self):
        """The ids on all the pages."""
        found, forward = [], self.page.locator(".bar button").last
        while True:
            found += self.page.locator("article").evaluate_all("cards => cards.map(c => c.dataset.item)")
            if forward.get_attribute("aria-disabled") == "true":
                break
            forward.press("Enter")
            self.wait()
        assert self.page.get_by_role("status").inner_text().startswith(f"{len(found)} of")
        return found


@pytest.fixture
def view(browser):
    """Writes a page and opens it offline, at a phone's width. An error or a request fails the test."""
    faults, context = [], browser.new_context(offline=True, viewport={"width": 390, "height": 800})

    def opened(*words):
        assert main(["view", *map(str, words), "--output_path", "out/page.html"]) == 0
        page, address = context.new_page(), Path("out/page.html").resolve().as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, faults.append)
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.goto(address)
        (viewer := Viewer(page)).wait()
        return viewer

    yield opened
    context.close()
    assert faults == []


def cells_of(lines, field, **where):
    cells = defaultdict(lambda: defaultdict(list))
    for line in lines:
        if all(line[key] == value for key, value in where.items()):
            cells[line["item"]][line["prompt"]].append(line[field])
    return cells


def outcomes_of(lines, **where):
    cells = cells_of(lines, "correct", **where)
    return {item: {prompt: math.prod(cell) for prompt, cell in row.items()} for item, row in cells.items()}


def test_the_filters_keep_the_items_that_the_samples_say(make_task, scripted, view):
    rows = "".join(f"Claim {n}.,{'Yes' if n % 2 else 'No'},{'abc'[n % 3]},{n % 4}\n" for n in range(70))
    task = make_task(
        f"claim,answer,topic,list\n{rows}",
        gold={"first": "{{ answer }}", "second": "Yes"},
        prompts={f"p{n}": {q: f"{{{{ claim }}}} {q} {n}?" for q in ("first", "second")} for n in range(7)},
        published_prompts="p0",
        prompts_per_item=2,
        slices="topic",
        conditions={"loud": {"claim": "{{ claim | upper }}"}},
    )
    scripted.score = lambda *seen: -random.Random(f"{scripted.name} {seen}").randint(2, 9) / 2
    scripted.name = "a"
    result, first = run(task, "scripted", no_cache=True)
    scripted.name = "b"
    _, second = run(task, "scripted", no_cache=True, limit=60)
    viewer = view("results")
    assert viewer.items() == [str(n) for n in range(1, 71)]
    assert "not the mean" not in viewer.page.locator("#headlines").inner_text()

    answers = cells_of([line for line in first if line["prompt"] != "p0"], "picked", condition="default")
    divided = [item for item, row in answers.items() if len(set(map(str, row.values()))) > 1]
    assert viewer.choose(show="disagree").items() == divided
    assert 0 < len(divided) == round(70 * (1 - result["prompt_agreement"])) < 70

    for menus, where in [
        ({}, {"condition": "default"}),
        ({"condition": "loud", "question": "second"}, {"condition": "loud", "question": "second"}),
    ]:
        a, b = outcomes_of(first, **where), outcomes_of(second, **where)
        expected = {
            "differ": [item for item in b if a[item] != b[item]],
            "first": [item for item in b if sum(a[item].values()) > sum(b[item].values())],
            "second": [item for item in b if sum(a[item].values()) < sum(b[item].values())],
            "wrong": [item for item in a if not any(a[item].values())],
        }
        for name, items in expected.items():
            assert viewer.choose(**menus, show=name).items() == items != [], name
    assert "For 10 of the items the models share no prompt" in viewer.page.locator("#meaning").inner_text()

    viewer.page.get_by_text("Filter by other columns").press("Enter")
    viewer.choose(show="all", topic="b", list="1", order="lowest").page.reload()
    viewer.wait()
    assert viewer.items() == sorted(map(str, range(2, 71, 12)), key=lambda item: sum(a[item].values()))

    viewer.page.get_by_label("Search").fill("claim 61.")
    expect(viewer.page.locator("article")).to_have_count(1)
    viewer.page.get_by_text("Scores under each prompt").press("Enter")
    shown = viewer.page.locator(".sides > :first-child .gold .score")
    own = [line for line in first if line["item"] == "62" and where.items() <= line.items()]
    expect(shown).to_have_text([f"\N{MINUS SIGN}{-line['scores'][0]:.3f}" for line in own])
    assert viewer.page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_marks_can_follow_a_headline_with_another_rule(make_task, scripted, view):
    scripted.score = lambda text, option: -1.2 if option == "Yes" else -1.0  # Yes wins only per character.
    run(make_task(metrics={"acc_norm": {"options": {"rule": "per_character"}}}), "scripted")
    viewer = view("results")
    assert viewer.choose(show="wrong").items() == ["1", "3"]
    assert "not the mean of the marks" in viewer.page.locator("#headlines").inner_text()
    assert viewer.choose(marks="As acc_norm counts").items() == ["2", "4"]


def test_users_text_stays_text(make_task, scripted, view):
    text = "</script><!--<script><img src=x onerror=alert(1)>$style" + "w" * 200
    scripted.name = "<b>model</b>"
    scripted.respond = lambda requests: [
        {request: Response(request.text, request.answers, None, None, "generation", reply="<i>Hm</i>")}
        for request in requests
    ]
    run(make_task(f"id,claim,answer,<u>,__proto__\n<s>,{text},Yes,<hr>,x\n2,Plain.,No,y,z\n"), "scripted")
    page = view("results").page
    for expected in (f"{text} True?", "<b>model</b>", "<i>Hm</i>", "Item <s>", "<u>", "<hr>", "no answer"):
        assert expected in page.locator("main").inner_text()
    assert page.locator("img, u, s, hr").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_values_have_no_right_answer(make_task, scripted, view):
    scripted.serves = (Similarity,)
    scripted.respond = lambda requests: [
        {request: Response("x", request.others, (int(request.others[0]) / 10,), None, "cosine")}
        for request in requests
    ]
    rows = "one,other,rating\n" + "".join(f"w,{n},{n % 4}\n" for n in (3, 9, 1, 5, 6))
    keys = {"phrases": ["{{ one }}", "{{ other }}"], "tags": "rating", "choices": None, "gold": None}
    run(make_task(rows, kind="similarity", prompts={"bare": "{{ phrase }}"}, **keys), "scripted")
    viewer = view("results")
    assert viewer.choose(order="highest").items() == ["2", "5", "4", "1", "3"]
    assert "Mean value 0.900" in viewer.page.locator("article").first.inner_text()
    assert "Wrong" not in viewer.page.locator("form").text_content()
    assert "This figure is not the mean of the values below" in viewer.page.locator("main").inner_text()


def test_what_a_kind_adds_to_a_sample_is_shown(contender, view):
    file = contender("a", 0.5, rows=2) / "samples.jsonl"
    extra = {"words": [{"word": "Ice", "surprisal": 3.25}, {"word": "melts", "surprisal": 8}], "note": "odd"}
    lines = [json.loads(line) | {"extra": extra} for line in file.read_text().splitlines()]
    file.write_text("\n".join(map(json.dumps, lines)))
    sample = view("results").page.locator(".sample").first
    sample.locator("summary").press("Enter")
    assert sample.locator("tr").all_inner_texts() == ["word\tsurprisal", "Ice\t3.250", "melts\t8"]
    assert "note odd" in sample.inner_text()


def test_other_data_under_one_name_is_not_compared(contender, view):
    contender("a", 0.5, rows=4), contender("b", 0.5, rows=6)
    viewer = view("results")
    assert viewer.page.get_by_label("Task").locator("option").count() == 2
    assert not viewer.page.get_by_label("Compare with").is_visible()


def colours_in(page):
    """The colour of each picture, which is its strongest channel."""
    images = (
        Image.open(io.BytesIO(base64.b64decode(source)))
        for source in re.findall(r"webp(?:;base64,|\">)([^\"<]+)", page)
    )
    return [[*COLOURS][max(range(3), key=image.getpixel((0, 0)).__getitem__)] for image in images]


@pytest.fixture
def picture_task(make_task):
    rows = "".join(f"It is {name}.,{'No' if name == 'red' else 'Yes'},{name}/1.png\n" for name in COLOURS)
    for name, colour in COLOURS.items():
        Path("photos", name).mkdir(parents=True)
        Image.new("RGB", (640, 20), colour).save(f"photos/{name}/1.png")
    return make_task(f"claim,answer,picture\n{rows}", image="{{ picture }}")


def test_each_condition_shows_the_picture_that_the_model_saw(picture_task, scripted, view):
    run(picture_task, "scripted", image_dir="photos", controls="blind,shuffled")
    seen = defaultdict(set)
    for request in filter(lambda request: request.picture, scripted.asked):
        seen[re.search(r"is (\w+)\.", request.text)[1]].add(Path(request.picture.origin).parent.name)
    viewer = view("results")
    cards = viewer.page.locator("#items")
    assert colours_in(cards.inner_html()) == [*COLOURS]
    expect(viewer.page.locator("img").first).to_have_js_property("naturalWidth", 320)
    viewer.choose(condition="shuffled")
    assert colours_in(cards.inner_html()) == [min(seen[name] - {name}) for name in COLOURS]
    viewer.choose(condition="blind")
    assert colours_in(cards.inner_html()) == []


def written(*words):
    assert main(["view", *map(str, words)]) == 0
    return Path("items.html").read_text(encoding="utf-8")


def test_a_picture_that_moved_is_found_again_and_one_that_changed_is_not_shown(
    picture_task, scripted, capsys
):
    run(picture_task, "scripted", image_dir="photos")
    shutil.move("photos", "moved")
    shutil.copy("moved/red/1.png", "moved/lime/1.png")
    assert colours_in(written("results")) == []
    assert "3 of the pictures are missing" in capsys.readouterr().err
    assert colours_in(page := written("results", "--image_dir", "moved")) == ["red", "blue"]
    assert "1 of the pictures are missing or have changed" in capsys.readouterr().err
    assert str(Path.cwd()) not in page


def test_pictures_in_a_zip_file_are_not_copied(picture_task, scripted):
    with zipfile.ZipFile("photos.zip", "w") as archive:
        for file in Path("photos").rglob("*.png"):
            archive.write(file)
    shutil.rmtree("photos")
    run(picture_task, "scripted", image_dir="photos.zip")
    assert colours_in(written("results")) == [*COLOURS]
    assert not list(Path("results").rglob("previews.jsonl"))


def test_embedded_pictures_travel_with_the_result(picture_task, make_task, scripted):
    rows = [
        {"claim": name, "answer": "Yes", "picture": Path("photos", name, "1.png").read_bytes()}
        for name in COLOURS
    ]
    task = make_task(data="items.parquet", image="{{ picture }}")
    parquet.write_table(pa.Table.from_pylist(rows), task / "items.parquet")
    run(task, "scripted")
    shutil.rmtree(task), shutil.rmtree("cache")
    assert colours_in(written("results")) == [*COLOURS]


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_stored_results_open_with_their_pictures(folder, view):
    viewer = view(folder)
    lines = map(json.loads, (folder / "samples.jsonl").read_text(encoding="utf-8").splitlines())
    assert viewer.items() == [*{line["item"]: None for line in lines}]
    assert viewer.page.locator("img").count() == len(viewer.items())


def test_a_failure_keeps_the_page_that_was_there(contender, capsys):
    folder = contender("a", 0.5, rows=4)
    before = written(folder)
    (folder / "items.jsonl").write_text("{")
    assert main(["view", str(folder)]) == 1
    assert "items.jsonl is damaged" in capsys.readouterr().err
    assert Path("items.html").read_text(encoding="utf-8") == before
    assert main(["view", str(folder), "--output_path", "pages"]) == 1
    assert "ends in .html" in capsys.readouterr().err
