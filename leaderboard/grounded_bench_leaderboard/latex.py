"""A table that any LaTeX engine compiles, whatever its cells hold."""

import re
import unicodedata
from collections.abc import Sequence

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # After a row's end or a `!`, they would mean something.
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"\N{EN DASH}": "--", "\N{EM DASH}": "---"},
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


def tabular(grid: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    """`grid` starts with the header."""
    header, *rows = lines = [" & ".join(map(_escaped, row)) + r" \\" for row in grid]
    layout = "".join("r" if right else "l" for right in numeric)
    preamble = [r"% Needs \usepackage{booktabs}", *_OTHER_SCRIPTS * any(r"\gbchar" in line for line in lines)]
    body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*preamble, rf"\begin{{tabular}}{{{layout}}}", *body, r"\end{tabular}", ""])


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
