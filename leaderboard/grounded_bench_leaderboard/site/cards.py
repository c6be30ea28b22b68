"""A task's card as HTML that loads nothing."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from grounded_bench import read_text

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def card_html(card: Path, pages: Mapping[Path, str]) -> Markup:
    """`pages` has the page of each card. A link to any other file becomes text."""
    tokens = _MARKDOWN.parse(re.sub(r"\A# .*\n", "", read_text(card)))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        links = [child for child in token.children or () if child.type in ("link_open", "link_close")]
        for start, end in zip(links[::2], links[1::2], strict=True):
            target = str(start.attrs["href"])
            if page := pages.get((card.parent / target.partition("#")[0].replace("\0", "")).resolve()):
                start.attrs["href"] = page
            elif not target.startswith(("https://", "http://")):
                start.type = end.type = "text"
    _label_cells(tokens)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Markup(html.replace("</table>", "</table></div>"))


def _label_cells(tokens: Sequence[Token]) -> None:
    """So that a table can be stacked where it does not fit, as the site's own tables are."""
    labels, column = list[str](), 0
    for token, following in pairwise([*tokens, *tokens[:1]]):
        if token.type == "table_open":
            labels, table = [], token
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            labels.append("".join(child.content for child in following.children or ()))
        elif token.type == "td_open":
            token.attrs, column = {"data-label": labels[column]}, column + 1
        elif token.type == "table_close":
            table.type, table.content = "html_block", f'<div class="fit" style="--needs:{9 * column}"><table>'
