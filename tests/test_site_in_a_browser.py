"""The site that the submitted results give, opened from its files in Chromium."""

from pathlib import Path
from urllib.parse import urldefrag

import pytest

from grounded_bench.cli import main

SUBMITTED = Path(__file__).parent.parent / "leaderboard" / "results"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["leaderboard", str(SUBMITTED), "--output_path", str(folder)]) == 0
    return folder


@pytest.fixture
def visit(browser, site):
    """Opens a page, offline. A console message, an error or a request outside the site fails the test."""
    faults, contexts = [], []

    def opened(path="index.html", **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "requestfailed"):
            page.on(event, faults.append)
        page.on("request", lambda sent: sent.url.startswith(site.as_uri()) or faults.append(sent.url))
        page.goto((site / path).as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def column(table, number, key):
    found = table.locator("tbody tr:visible").evaluate_all(
        f"rows => rows.map(r => r.cells[{number}].dataset.{key})"
    )
    assert found == sorted(found, key=lambda value: value is None), "cells without a result come last"
    return [float(value) for value in found if value is not None]


def test_every_link_leads_to_a_page_that_fits_a_phone(visit, site):
    page = visit(viewport={"width": 360, "height": 700})
    waiting, anchors, wanted = [page.url], {}, set()
    while waiting:
        if (url := waiting.pop()) in anchors or not url.endswith(".html"):
            continue
        page.goto(url)
        anchors[url] = page.locator("[id]").evaluate_all("all => all.map(node => node.id)")
        assert len(set(anchors[url])) == len(anchors[url]), url
        page.locator("details").evaluate_all("all => all.forEach(node => node.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, url
        links = {urldefrag(href) for href in page.locator("a").evaluate_all("all => all.map(a => a.href)")}
        wanted |= links
        waiting += [link.url for link in links]
    assert {link.url for link in wanted} == {
        path.as_uri() for path in site.rglob("*") if path.suffix in (".html", ".csv", ".json")
    }
    assert [link for link in wanted if link.fragment and link.fragment not in anchors[link.url]] == []


def test_sorting_by_keyboard_by_mean_and_by_worst_prompt(visit):
    page = visit()
    table = page.locator("table", has=page.get_by_label("Sort by memory_colors"))
    button = page.get_by_label("Sort by memory_colors")
    number = button.evaluate("button => button.parentElement.cellIndex")
    table.get_by_role("button").nth(number % 2).click()
    button.press("Enter")
    means = column(table, number, "mean")
    assert len(means) >= 6
    assert means == sorted(means, reverse=True)
    page.get_by_role("combobox", name="Sort by").select_option("worst prompt")
    assert column(table, number, "worst") == sorted(column(table, number, "worst"), reverse=True)
    assert column(table, number, "mean") != means
    button.press("Space")
    assert column(table, number, "worst") == sorted(column(table, number, "worst"))


def test_where_lower_is_better_the_lowest_comes_first(visit):
    means = column(visit("tasks/coherence.html").locator("table.ranking"), 1, "mean")
    assert means == sorted(means) != sorted(means, reverse=True)


def test_filters(visit):
    page = visit()

    def shown(key):
        return set(
            page.locator("tr[data-name]:visible").evaluate_all(f"rows => rows.map(r => r.dataset.{key})")
        )

    everyone = shown("name")
    page.get_by_role("combobox", name="Type").select_option("masked")
    assert shown("family") == {"masked"}
    page.get_by_role("combobox", name="Size").select_option("under 100M")
    assert 0 < max(map(int, shown("size"))) < 1e8
    page.get_by_role("combobox", name="Type").select_option("any")
    page.get_by_role("combobox", name="Size").select_option("any")
    page.get_by_role("searchbox").fill(" smollm")
    assert shown("name") == {name for name in everyone if "SmolLM" in name} != set()
    assert page.locator("output").inner_text() == f"{len(shown('name'))} of {len(everyone)} models"


def test_the_sample_browser_finds_an_item(visit):
    page = visit()
    page.get_by_role("link", name="SmolLM2-135M-Instruct").first.click()
    samples = page.locator("#colors_fresh .samples")
    samples.locator("summary").click()
    rows = samples.locator("tbody tr:visible")
    count, text = rows.count(), rows.last.locator("pre").inner_text()
    samples.get_by_role("searchbox").fill(text.splitlines()[0])
    assert count > rows.count() == 1
    assert page.locator("#memory_colors .samples pre").count() == 0


def test_tables_work_without_javascript_and_in_the_dark(visit):
    plain, dark = visit(java_script_enabled=False), visit(color_scheme="dark")
    assert (
        plain.locator("td[data-mean]:visible").count() == dark.locator("td[data-mean]:visible").count() > 30
    )
    assert plain.locator(".controls:visible").count() == 0
    assert dark.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
