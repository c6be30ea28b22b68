"""The manual builds without a dead link, and works from a file."""

import re
import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.filterwarnings("ignore:::myst_parser.sphinx_ext.myst_refs")

ROOT = Path(__file__).resolve().parent.parent
build = runpy.run_path(str(ROOT / "docs/build.py"))["build"]
README = "# Project\n\n## Documentation\n\n| topic | pages |\n|---|---|\n| Start | {} |\n"


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "docs"
    assert build(ROOT, folder) == 0, "Sphinx's warnings name the page, by its name in the manual"
    return folder


def test_every_task_has_its_card_and_links_keep_their_anchors(manual):
    cards = {file.parent.name for name in ("tasks", "plugins") for file in (ROOT / name).rglob("task.yaml")}
    assert {file.stem.removeprefix("task-") for file in manual.glob("task-*.html")} == cards
    assert 'href="contributing.html#add-a-task"' in (manual / "index.html").read_text(encoding="utf-8")
    for page in manual.glob("*.html"):
        html = page.read_text(encoding="utf-8")
        assert not re.findall(r'href="(?!https?:)[^"]*\.md\b|(?:src=|<link[^>]*href=)"(?:https?:)?//', html)


def test_search_works_from_a_file_and_nothing_is_loaded_from_elsewhere(manual, browser):
    page, asked = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((manual / "index.html").as_uri())
    page.get_by_placeholder("Search").fill("minicons")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href^='coming-from.html']").first.click()
    assert page.locator("h1").inner_text().startswith("Coming from")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(address.startswith(manual.as_uri()) for address in asked)


def test_a_dead_link_a_dead_anchor_and_an_unlisted_page_each_fail_the_build(tmp_path, capsys):
    (tmp_path / "docs").mkdir()
    links = "[First](docs/index.md), [Guide](CONTRIBUTING.md), [Changes](CHANGELOG.md)"
    (tmp_path / "README.md").write_text(README.format(links))
    for name in ("CONTRIBUTING.md", "CHANGELOG.md", "docs/forgotten.md"):
        (tmp_path / name).write_text("# Title\n\nCode is no link: `table[0](row)`.\n")
    (tmp_path / "docs/index.md").write_text("# First\n\n[guide](../CONTRIBUTING.md#renamed)\n")
    assert build(tmp_path, tmp_path / "site") == 1
    warnings = capsys.readouterr().err
    assert re.search(r"index\.md.*renamed", warnings)
    assert re.search(r"forgotten\.md.*isn't included", warnings)

    (tmp_path / "docs/index.md").write_text("# First\n\n[gone](gone.md)\n")
    with pytest.raises(SystemExit, match=r"docs/index\.md links to gone\.md"):
        build(tmp_path, tmp_path / "site")
