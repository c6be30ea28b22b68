"""Reading the answer out of a generated reply. Every backend's replies are read by this one rule."""

import re
from collections.abc import Sequence

from grounded_bench.requests import Choice, Generate

RETRY_FACTOR = 8
"""A reply that is cut off before any answer is asked for again, with this many times the tokens."""

_THOUGHT = r"(?:\w+:)?think\w*"
OPENS_REASONING = re.compile(rf"<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis")
CLOSES_REASONING = re.compile(rf"</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_MARKUP = re.compile(r"""[*_`#"“”()\[\]{}]|\\boxed|\\text|\$|(?<!\w)'|'(?!\w)""")
_REFUSAL = re.compile(
    r"\b(?:cannot|can.t|can not|unable to|not able to|won.t)\s+(?:really\s+)?(?:answer|assist|help|comply)\b"
)
_OPENING = r"\A\W*(?:(?:it is|it.s|option|sentence)\s+)?"
_ANNOUNCED = r"\b(?:answer|reply|verdict|plausible (?:sentence|one))(?:\s+is|\s+would be|\s*:)[\s:]*"
# An answer ends its phrase, or starts a clause: "No it is not" answers, and "No idea" does not.
_ENDS = (
    r"(?=[ \t]*(?:[^\w\s/'-](?!\d)|-\s|\n|\Z)|\s+(?:it|this|that|the|they|there|because|since)\b"
    r"|\s+is\s+(?:the\s+)?(?:more plausible|correct|right)\b)"
)


def _said(reply: str) -> str:
    return OPENS_REASONING.split(CLOSES_REASONING.split(reply)[-1])[0]


def without_reasoning(reply: str) -> str:
    return _said(reply).strip()


def first_line_of(reply: str) -> tuple[str, bool]:
    """The first line that says anything, with single spaces, and whether the reply went on past it."""
    line, ended, _ = _said(reply).lstrip().partition("\n")
    return " ".join(line.split()), bool(ended)


def settles(request: Choice | Generate, reply: str) -> bool:
    """Whether a reply that is not finished already holds all that will be read from it."""
    if isinstance(request, Choice):
        return parse(reply, request.answers, cut=True) is not None
    line, ended = first_line_of(reply)
    return ended or len(line) >= request.max_characters


def parse(reply: str, answers: Sequence[str], cut: bool = False) -> int | None:
    """The index of the answer that the reply gives, or None if it gives none, or more than one.

    The answer must open the reply, or follow words such as "the answer is". Reasoning is not searched. In
    a reply that was `cut` off, only the opening counts: what comes later may have been thinking aloud.
    """
    text = without_reasoning(reply)
    if text in answers:
        return answers.index(text)
    text, *plain = (_MARKUP.sub("", each).strip().casefold() for each in (text, *answers))
    if _REFUSAL.search(re.split(r"[.!?\n]", text, maxsplit=1)[0]):
        return None
    one = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    given = rf"({one}){_ENDS}(?:\W+(?:(?:and|or|but)\W+)?({one}){_ENDS})?"
    opening, announced = (_words(lead + given, text) for lead in (_OPENING, _ANNOUNCED))
    # A reply that goes through the options, as in "A: unlikely. B: likely.", has not picked the first.
    labels = _words(rf"(?:\n|[.;]\s)\W*({one})[:.]\s", text)
    if not (opening or (announced and not cut)) or len(words := opening | announced | labels) != 1:
        return None
    word = words.pop()
    return plain.index(word) if plain.count(word) == 1 else None


def _words(pattern: str, text: str) -> set[str]:
    return {word for match in re.finditer(pattern, text) for word in match.groups() if word}
