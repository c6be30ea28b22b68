"""A task's card as HTML that loads nothing and links only within the site."""

import re
from collections.abc import Mapping
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from grounded_bench import read_text

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def card_html(card: Path, pages: Mapping[Path, str]) -> Markup:
    """`pages` has the page of each card. Any other link becomes text, with its address if it has one."""
    tokens = _MARKDOWN.parse(re.sub(r"\A# .*\n", "", read_text(card)))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        links = [child for child in token.children or () if child.type in ("link_open", "link_close")]
        for start, end in zip(links[::2], links[1::2], strict=True):
            target = str(start.attrs["href"])
            if page := pages.get((card.parent / target.partition("#")[0].replace("\0", "")).resolve()):
                start.attrs["href"] = page
            else:
                _as_text(start, "")
                _as_text(end, f" ({target})" if "://" in target and start.markup != "autolink" else "")
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    scrolling = '<div class="scroll" tabindex="0" role="group" aria-label="Table"><table>'
    return Markup(html.replace("<table>", scrolling).replace("</table>", "</table></div>"))


def _as_text(token: Token, text: str) -> None:
    token.type, token.content = "text", text
