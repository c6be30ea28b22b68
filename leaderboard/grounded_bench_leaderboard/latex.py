"""A table that any LaTeX engine compiles, whatever its cells hold."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from grounded_bench_leaderboard.paper import FLOOR_MARK, LOWER, UNRANKED_MARK, Entered, PaperTable
from grounded_bench_leaderboard.words import one_line

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # After a row's end or a `!`, they would mean something.
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"\N{EN DASH}": "--", "\N{EM DASH}": "---"},
    **{FLOOR_MARK: r"\ensuremath{\dagger}", UNRANKED_MARK: r"\ensuremath{\ddagger}"},
    "\N{MULTIPLICATION SIGN}": r"\ensuremath{\times}",
    LOWER: r"\ensuremath{\downarrow}",
}
_BUILT_IN = re.compile("[a-zA-Z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]|[ßæÆøØłŁœŒ]")
"""Decomposed letters that pdfLaTeX sets without a font package."""
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").capitalize()
    for letter in "ΓΔΘΛΞΠΣΦΨΩ"
} | {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").lower()
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
"""The letters that mathematics has, and their names there."""
_OTHER_SCRIPTS = [
    "% pdfLaTeX shows characters of other scripts by their codes. For the characters themselves, use",
    "% XeLaTeX or LuaLaTeX with a font that has them.",
    r"\providecommand{\gbchar}[2]{\ifdefined\Umathcode#1\else{[}U+#2{]}\fi}",
]
_FITTED = r"""\begingroup\small\setlength{\tabcolsep}{4pt}%
\sbox0{%
TABULAR}%
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\begin{minipage}{\ifdim\wd0>0.7\linewidth\wd0\else0.7\linewidth\fi}
\centering\usebox0\par\smallskip
\raggedright\footnotesize """
"""The legend is as wide as the table, and a table that is too wide shrinks if graphicx is loaded."""


def tabular(grid: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    """`grid` starts with the header."""
    header, *rows = (_row(list(map(_escaped, row))) for row in grid)
    layout = "".join("r" if right else "l" for right in numeric)
    return _with_preamble(_ruled(layout, [[header], rows]) + "\n")


def paper_table(table: PaperTable) -> str:
    """Each interval stands under its mean, so that more tasks fit on a page."""
    headings = [
        [_escaped(one_line(title)), *(_small(line) for text in rest for line in _wrapped(text))]
        for title, *rest in table.headings
    ]
    header = [
        _row(["Model" * (depth == 0), *(lines[depth] if depth < len(lines) else "" for lines in headings)])
        for depth in range(max(map(len, headings)))
    ]
    models = [
        line
        for name, cells in table.models
        for line in (
            _row([_escaped(one_line(name)), *map(_value, cells)]) + "[-2pt]",
            _row(
                ["", *(rf"{{\scriptsize {_number(cell.interval)}}}" * bool(cell.interval) for cell in cells)]
            ),
        )
    ]
    references = [_row([name, *map(_value, cells)]) for name, cells in table.references]
    body = _ruled("l" + "c" * len(headings), [header, models, references])
    legend = _escaped(one_line(table.legend))
    return _with_preamble(_FITTED.replace("TABULAR", body) + legend + "\n\\end{minipage}\\endgroup\n")


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), 20, break_long_words=False)


def _small(text: str) -> str:
    return rf"{{\scriptsize {_escaped(text)}}}"


def _value(cell: Entered) -> str:
    value = rf"\textbf{{{_number(cell.value)}}}" if cell.is_bold else _number(cell.value)
    return value + rf"\rlap{{\textsuperscript{{{_escaped(cell.marks)}}}}}" * bool(cell.marks)


def _number(text: str) -> str:
    return re.sub(r"[-+](?=\d)", r"$\g<0>$", _escaped(text))


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _ruled(layout: str, blocks: Sequence[Sequence[str]]) -> str:
    body = "\n\\midrule\n".join("\n".join(block) for block in blocks)
    return "\n".join([rf"\begin{{tabular}}{{{layout}}}", r"\toprule", body, r"\bottomrule", r"\end{tabular}"])


def _with_preamble(body: str) -> str:
    return "\n".join([r"% Needs \usepackage{booktabs}", *_OTHER_SCRIPTS * (r"\gbchar" in body), body])


def _escaped(text: str) -> str:
    parts = re.split("(?<=-)(?=-)", unicodedata.normalize("NFC", text))  # Two hyphens are no dash.
    return "{}".join("".join(map(_character, part)) for part in parts)


def _character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    if character in _GREEK:
        return rf"\ensuremath{{\{_GREEK[character]}}}"
    if character < "\u0180" and _BUILT_IN.fullmatch(unicodedata.normalize("NFD", character)):
        return character
    return rf"\gbchar{{{character}}}{{{ord(character):04X}}}"
