"""The site of some made-up models, opened from its files in Chromium."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import world as made_up
from test_verdicts import rows_of

LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")
KINDS = ["index.html", "scores.html", "compare.html", "method.html", "submit.html", "groups/mine.html"]
KINDS += ["tasks/meals.html", "tasks/hues.html", "models/*seer*"]
PHONE, LAPTOP = ({"width": width, "height": 700} for width in (390, 1280))
REPEATED = "tr:nth-child(n+2):not(:nth-last-child(-n+2)), .run ~ .run, .tasks:not([open]), .cards > * ~ *"
"""axe takes its time over each node, so a few of a kind stand for all."""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return made_up.build(tmp_path_factory.mktemp("world"))


@pytest.fixture
def visit(browser, world):
    """Opens a page, offline. A console message, an error or a request outside the site fails the test."""
    faults, contexts = [], []

    def opened(path="index.html", **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror"):
            page.on(event, faults.append)
        # Leaving a page aborts what it was still loading.
        page.on("requestfailed", lambda sent: "ABORTED" in sent.failure or faults.append(sent.url))
        page.on("request", lambda sent: sent.url.startswith(world.site.as_uri()) or faults.append(sent.url))
        page.goto(f"{world.site.as_uri()}/{path}")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def each(page, world, patterns):
    for pattern in patterns:
        [file] = world.site.glob(pattern)
        page.goto(file.as_uri())
        if file.name == "compare.html":
            page.locator("#pair").wait_for()
        yield file.name


def names(page, table="table.chart"):
    return page.locator(f"{table} tr[data-models]:visible th > a").all_inner_texts()


def test_no_figure_is_clipped_no_name_is_broken_and_nothing_scrolls_sideways(visit, world):
    page, found = visit("submit.html"), {}
    for name in each(page, world, ["tasks/implica.html", "models/*long_name*", *KINDS]):
        for screen in (PHONE, LAPTOP):
            page.set_viewport_size(screen)
            found[name, screen["width"]] = page.evaluate(LAYOUT_FAULTS)
    assert {place: faults for place, faults in found.items() if faults} == {}
    page.add_style_tag(content="thead .score { width: 2rem !important }")
    assert page.evaluate(LAYOUT_FAULTS), "the check can fail"


def test_axe_finds_nothing_serious_wide_and_light_or_narrow_and_dark(visit, world):
    if not (axe := next(Path(sys.prefix).glob("axe-core-*/axe.min.js"), None)):
        pytest.skip("needs axe-core: make browser")
    page, found, inks = visit("submit.html"), {}, set()
    page.add_init_script(path=axe)
    for name in each(page, world, KINDS):
        page.evaluate(
            """repeated => {
                for (const node of document.querySelectorAll(repeated)) node.remove();
                for (const node of document.querySelectorAll("details")) node.open = true;
            }""",
            REPEATED,
        )
        for screen, scheme in [(LAPTOP, "light"), (PHONE, "dark")]:
            page.set_viewport_size(screen)
            page.emulate_media(color_scheme=scheme)
            inks.add(page.evaluate("getComputedStyle(document.body).color"))
            run = "axe.run({preload: false, resultTypes: ['violations']}).then(all => all.violations)"
            serious = (fault for fault in page.evaluate(run) if fault["impact"] in ("serious", "critical"))
            found |= {(name, scheme, fault["id"]): fault["nodes"][0]["html"] for fault in serious}
    assert found == {}
    assert len(inks) == 2


def test_the_view_survives_a_reload_going_back_and_sharing(visit, world):
    page = visit()
    everyone = names(page)
    page.get_by_role("searchbox").fill("lab/")
    page.get_by_role("combobox", name="Type").select_option("causal")
    page.get_by_role("combobox", name="Size").select_option("1B to 10B")
    page.get_by_role("combobox", name="Sort by").select_option("worst prompt")
    for _ in range(2):
        page.get_by_label("Sort by Space").click()
    worst = {
        name: 2 * world.results[f"lab/{name}"]["places"]["min"] - 1 for name in ("net-1b", "net-2b", "net-7b")
    }

    def assert_saved(page):
        assert names(page) == sorted(worst, key=worst.get) != [name for name in everyone if name in worst]
        shown = page.locator(".chart tr:visible td:last-child .worst").all_inner_texts()
        assert shown == [f"worst {figure:.3f}" for figure in sorted(worst.values())]
        assert page.get_by_role("searchbox").input_value() == "lab/"

    assert_saved(page)
    page.reload()
    assert_saved(page)
    page.get_by_role("link", name="Method").click()
    page.wait_for_url("**/method.html")
    page.go_back()
    assert_saved(page)
    assert_saved(visit(page.url.rpartition("/")[2]))
    assert names(visit("index.html?type=gone&sort=gone&by=gone&size=%3Cb%3E")) == everyone


def test_filters_reach_the_findings_and_say_when_nothing_is_left(visit):
    plain, page = visit(java_script_enabled=False), visit()

    def told(page, finding=""):
        return page.locator(f".finding{finding} :is(.answer, .sentence):visible").all_inner_texts()

    assert told(page) == told(plain), "the script tells what the build told"
    page.get_by_role("searchbox").fill(" GPT-2")
    assert names(page) == names(page, "#wording") == ["gpt2"]
    assert (
        "in 5 of 7 results, clearly shows only once calibrated in 2, and neither way in 0"
        in told(page, "#bias")[1]
    )
    assert page.locator("#wording tr:visible .score b").inner_text() in told(page, "#wording")[0]
    assert told(page, "#size") == ["No evidence on these models."]
    page.get_by_role("searchbox").fill("net 2b")
    assert told(page, "#size")[0] == "Not clearly."
    page.get_by_role("searchbox").fill("nobody")
    assert page.locator("output").inner_text() == page.locator(".chart + .note").inner_text()
    assert page.locator("output").inner_text() == "No model here matches the filters."
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_role("combobox", name="Size").select_option("100M to 1B")
    assert names(page) == ["gpt2", made_up.LONG.partition("/")[2]]
    assert page.locator("output").inner_text() == "3 of 8 models, 1 of unknown size"


def test_the_keyboard_reaches_everything_and_its_focus_is_never_hidden(visit):
    page = visit("tasks/meals.html", viewport=PHONE)
    is_in_sight = """() => {
        const own = document.activeElement, box = own.getClientRects()[0];
        const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
        return own.contains(top) ? own.ariaLabel ?? own.name ?? own.textContent : `hidden: ${own.outerHTML}`;
    }"""
    stops = []
    for key in ["Tab"] * 30 + ["Shift+Tab"] * 22:
        page.keyboard.press(key)
        stops.append(page.evaluate(is_in_sight))
    assert [stop for stop in stops if stop.startswith("hidden")] == []
    assert {"name", "type", "size", "by", "metric", "Sort by Score", "Which models really differ?"} <= {
        *stops
    }
    page.get_by_role("radio", checked=True).press("ArrowRight")
    assert page.locator("h2:visible").first.inner_text() == "Calibrated score"
    best_first = names(page, ".ranking")
    page.get_by_role("button", name="Sort by Score").press("Enter")
    page.reload()
    assert page.locator("h2:visible").first.inner_text() == "Calibrated score"
    assert names(page, ".ranking")[0] == best_first[-1]


def test_headings_stay_in_sight(visit):
    for screen in (PHONE, LAPTOP):
        page = visit("tasks/hues.html", viewport=screen | {"height": 250})
        page.locator(".ranking:visible tbody tr").last.scroll_into_view_if_needed()
        assert page.locator(".ranking:visible th.plot").bounding_box()["y"] == pytest.approx(0, abs=1)


def test_any_two_models_side_by_side_get_the_figures_of_the_compare_command(visit, world):
    page = visit("compare.html")
    for pair in [("lab/net-1b", "lab/seer"), ("lab/net-7b", "other/net-3b"), ("openai/gpt2", made_up.LONG)]:
        shorts = [name.partition("/")[2] for name in pair]
        for side, name in zip("ab", shorts, strict=True):
            page.locator(f"select[name={side}]").select_option(label=name)
        page.reload()
        compared = [row for row in rows_of("compare", *map(world.of, pair)) if row["difference"] is not None]
        wins = [sum(row["verdict"] == f"{name} is better" for row in compared) for name in pair]
        expect(page.get_by_role("status")).to_have_text(
            f"Of {len(compared)} tasks, {shorts[0]} is better on {wins[0]}, and {shorts[1]} on {wins[1]}."
        )
        shown = page.locator("tr[data-task]:visible").evaluate_all(
            "rows => rows.map(row => [row.querySelector('a').href, row.innerText])"
        )
        shown = {Path(link).stem: " ".join(text.split()) for link, text in shown}
        for row in compared:
            p = "< 0.001" if row["p_value"] < 0.001 else f"{row['p_value']:.3f}"
            verdict = row["verdict"].replace(pair[0], shorts[0]).replace(pair[1], shorts[1])
            test = (
                f"{row['difference']:+.3f} [{row['ci95_low']:+.3f}, {row['ci95_high']:+.3f}] {verdict} p {p}"
            )
            assert shown[row["task"]].endswith(test.replace("-0.000", "+0.000"))
            assert f"accuracy {row['mean_a']:.3f} [" in shown[row["task"]]
    assert page.locator("#alone").inner_text().strip() == "Only gpt2 is ranked on Shapes, Falls, Places."


def test_a_link_to_a_run_unfolds_it_and_its_items_can_be_searched(visit):
    page = visit("tasks/hues.html")
    page.locator("tr:visible", has_text="gpt2").get_by_role("link", name="warnings").click()
    expect(page.locator("#hues .warning").first).to_be_visible()
    page.locator("#meals > summary").click()
    samples = page.locator("#meals .samples")
    samples.locator("summary").click()
    rows = samples.locator("tbody tr:visible")
    count, text = rows.count(), rows.last.locator("pre").inner_text()
    samples.get_by_role("searchbox").fill(text.splitlines()[0])
    assert count > rows.count() == 1
    assert page.locator("#hues .samples pre").count() == 0


def test_without_javascript_every_model_and_metric_is_shown_with_a_note(visit):
    page = visit("tasks/meals.html", java_script_enabled=False)
    assert (
        page.locator("noscript p:visible").inner_text().startswith("Filtering and sorting need JavaScript.")
    )
    assert page.locator(".controls:visible, .switch:visible").count() == 0
    assert len(names(page, ".ranking")) == 7 * 4
