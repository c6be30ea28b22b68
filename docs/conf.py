"""Sphinx's settings for the manual. build.py runs it."""

from pygments.lexers.special import TextLexer
from sphinx.highlighting import lexers

project = html_title = "grounded-bench"
extensions = ["myst_parser"]
exclude_patterns = ["files"]

# As on GitHub: headings have anchors, and quotes and dashes stay as typed.
myst_heading_anchors = 4
smartquotes = False
highlight_language = "text"
lexers["csv"] = TextLexer()

html_theme = "furo"
html_theme_options = {"announcement": '<a href="../index.html">Go to the leaderboard</a>'}
html_static_path = ["manual.css"]
html_css_files = ["manual.css"]
html_copy_source = html_show_copyright = html_use_index = False
